export const SIZES = ["tiny", "small", "large", "awkward"] as const;

/** `"tiny"` only shows that an op runs. `"awkward"` sizes are odd, so that no tile or vector fits them. */
export type Size = (typeof SIZES)[number];

export const DEFAULT_SIZES: readonly Size[] = ["small", "large", "awkward"];

/** The dimensions from which every op's default inputs are made. */
export interface Dimensions {
  readonly matrix: readonly [rows: number, columns: number];
  readonly product: readonly [rows: number, depth: number, columns: number];
  readonly image: readonly [batch: number, channels: number, height: number, width: number];
  /** The output channels of a convolution. */
  readonly filters: number;
  readonly sequence: readonly [batch: number, heads: number, length: number, features: number];
}

type Row = [Dimensions["matrix"], Dimensions["product"], Dimensions["image"], number, Dimensions["sequence"]];

export const DIMENSIONS: Readonly<Record<Size, Dimensions>> = {
  tiny: dimensions([3, 4], [2, 3, 4], [2, 2, 4, 4], 3, [2, 2, 3, 4]),
  small: dimensions([64, 64], [64, 64, 64], [4, 8, 16, 16], 8, [2, 2, 32, 16]),
  large: dimensions([1024, 1024], [512, 512, 512], [16, 32, 32, 32], 32, [4, 4, 256, 64]),
  awkward: dimensions([10007, 13], [1009, 131, 67], [7, 3, 61, 67], 13, [3, 5, 101, 23]),
};

function dimensions(...[matrix, product, image, filters, sequence]: Row): Dimensions {
  return { matrix, product, image, filters, sequence };
}

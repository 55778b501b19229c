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

export const DIMENSIONS: Readonly<Record<Size, Dimensions>> = {
  tiny: { matrix: [3, 4], product: [2, 3, 4], image: [2, 2, 4, 4], filters: 3, sequence: [2, 2, 3, 4] },
  small: { matrix: [64, 64], product: [64, 64, 64], image: [4, 8, 16, 16], filters: 8, sequence: [2, 2, 32, 16] },
  large: {
    matrix: [1024, 1024],
    product: [512, 512, 512],
    image: [16, 32, 32, 32],
    filters: 32,
    sequence: [4, 4, 256, 64],
  },
  awkward: {
    matrix: [10007, 13],
    product: [1009, 131, 67],
    image: [7, 3, 61, 67],
    filters: 13,
    sequence: [3, 5, 101, 23],
  },
};

/** The heart of a tiled contraction: it holds a tile's sums, and a slice of both operands in workgroup memory. */
export interface Multiplier {
  /** Moves what the loaders have fetched into workgroup memory. */
  stage(): void;
  /** Adds the staged slice's products to the sums. */
  multiply(): void;
  /** Gives each four neighbouring sums of a row to the epilogue, with their place in the tile. */
  drain(finish: (row: string, column: string, sums: string) => void): void;
}

import { type Access, type Affine, type ContractKernel, type LoopKernel, type Program, sizeOf } from "@kindling/graph";
import { WORKSPACE } from "../../codegen/kernel-builder.ts";
import { evenSpan, roundUp } from "../../codegen/sizes.ts";
import { INPUT_TRANSFORM } from "./transforms.ts";

/** Tiles go through in passes of about this many: enough to pay for packing the weights, and few enough to stay in cache. */
export const TILES_PER_PASS = 400;

/** The axes of a convolution, and of its weight's gradient, once they have been put in this order. */
export const [BATCH, HEIGHT, WIDTH, OUTPUTS, TAP_ROW, TAP_COLUMN, INPUTS] = [0, 1, 2, 3, 4, 5, 6];

/** Kernels to run in order. The workspace starts with the sizes of their sums. */
export interface Tiled {
  readonly kernels: readonly (LoopKernel | ContractKernel)[];
  readonly workspaceBytes: number;
}

export function tilesOf({ sizes: [batch, height, width] }: ContractKernel): number {
  return batch * Math.ceil(height / 2) * Math.ceil(width / 2);
}

export interface Pass {
  readonly tiles: number;
  readonly blocks: readonly Block[];
}

/** The first is the largest. */
export function passesOf({ sizes: [batch, height, width] }: ContractKernel): Pass[] {
  const [tileRows, tileColumns] = [Math.ceil(height / 2), Math.ceil(width / 2)];
  const images = evenSpan(batch, Math.max(1, Math.floor(TILES_PER_PASS / (tileRows * tileColumns))), 1);
  const band = evenSpan(tileRows, Math.ceil(TILES_PER_PASS / tileColumns), 1);
  const passes: Pass[] = [];
  for (let image = 0; image < batch; image += images) {
    for (let top = 0; top < height; top += 2 * band) {
      const [count, rows] = [Math.min(images, batch - image), Math.min(2 * band, height - top)];
      const grid = [count, Math.ceil(rows / 2), tileColumns];
      const blocks = spansOf(rows).flatMap((y) => spansOf(width).map((x) => new Block(grid, image, top, y, x)));
      passes.push({ tiles: sizeOf(grid), blocks });
    }
  }
  return passes;
}

export function transformInputs({ sizes, left }: ContractKernel, block: Block, planes: Planes): LoopKernel {
  const [loads, stores] = [block.corners(left, 4, INPUTS), block.places(planes, sizes[INPUTS])];
  return mapOver([...block.sizes, sizes[INPUTS]], { program: INPUT_TRANSFORM, loads, stores });
}

/** One for each place in a tile, over rows, columns and depth. The program may load what the products replace. */
export function products(
  sizes: readonly number[],
  left: Access,
  right: Access,
  sums: Access,
  program: Program,
): ContractKernel {
  const loads = program.instructions.length > 1 ? [sums] : [];
  const body = mapOver([16, ...sizes], { program, loads, stores: [sums] });
  return { ...body, kind: "contract", reduced: [false, false, false, true], left, right, float16: false };
}

/** Sixteen arrays in the workspace, one for each place in a tile. An extra line keeps them out of each other's cache sets. */
export class Planes {
  readonly end: number;
  readonly #start: number;
  readonly #pitch: number;

  constructor(start: number, length: number) {
    this.#start = start;
    this.#pitch = roundUp(length, 32) + 16;
    this.end = start + 16 * this.#pitch;
  }

  each(offset: number, strides: readonly number[]): Access[] {
    return square(4, (y, x) => ({ ...WORKSPACE, offset: this.#start + (4 * y + x) * this.#pitch + offset, strides }));
  }

  all(...strides: number[]): Access {
    return { ...WORKSPACE, offset: this.#start, strides: [this.#pitch, ...strides] };
  }
}

/** Tiles along one axis, of which each has `results`: 2, or 1 at the end of an odd length. */
interface Span {
  readonly first: number;
  readonly tiles: number;
  readonly results: number;
}

function spansOf(length: number): Span[] {
  const whole = { first: 0, tiles: length >> 1, results: 2 };
  return [whole, { first: whole.tiles, tiles: length & 1, results: 1 }].filter(({ tiles }) => tiles > 0);
}

/** Like tiles among the `grid` of a pass: images, rows and columns. */
export class Block {
  readonly sizes: readonly number[];
  readonly #grid: readonly number[];
  readonly #start: readonly number[];
  /** How many rows and columns of results each tile has. */
  readonly results: readonly number[];
  readonly #spans: readonly [Span, Span];

  constructor(grid: readonly number[], image: number, top: number, y: Span, x: Span) {
    this.sizes = [grid[0], y.tiles, x.tiles];
    this.#grid = grid;
    this.#start = [image, top + 2 * y.first, 2 * x.first];
    this.results = [y.results, x.results];
    this.#spans = [y, x];
  }

  /** An operand at each of `side` by `side` places of a tile. A place past the image's edge is moved onto the one before. */
  corners<A extends Affine>(operand: A, side: number, channels: number): A[] {
    const [image, row, column] = operand.strides;
    const offset = this.#start.reduce((sum, start, axis) => sum + start * operand.strides[axis], operand.offset);
    const strides = [image, 2 * row, 2 * column, operand.strides[channels]];
    const [lastRow, lastColumn] = this.results.map((results) => side - 3 + results);
    return square(side, (y, x) => ({
      ...operand,
      offset: offset + Math.min(y, lastRow) * row + Math.min(x, lastColumn) * column,
      strides,
    }));
  }

  places(planes: Planes, channels: number): Access[] {
    const [, rows, columns] = this.#grid;
    const [y, x] = this.#spans;
    const strides = [rows * columns * channels, columns * channels, channels, 1];
    return planes.each(y.first * strides[1] + x.first * channels, strides);
  }
}

export function square<T>(side: number, item: (row: number, column: number) => T): T[] {
  return Array.from({ length: side * side }, (_, i) => item(Math.floor(i / side), i % side));
}

export function mapOver(
  sizes: readonly number[],
  body: Pick<LoopKernel, "program" | "loads" | "stores"> & Partial<LoopKernel>,
): LoopKernel {
  return { kind: "loop", sizes, reduced: sizes.map(() => false), indices: [], numbers: [], guards: [], ...body };
}

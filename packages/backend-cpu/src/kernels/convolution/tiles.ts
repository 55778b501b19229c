import {
  type Access,
  type Affine,
  type ContractKernel,
  denseStrides,
  type LoopKernel,
  type Program,
  sizeOf,
} from "@kindling/graph";
import { type Chain, type PartitionedKernel, WORKSPACE } from "../../codegen/kernel-builder.ts";
import { clamp, evenSpan, roundUp } from "../../codegen/sizes.ts";
import { INPUT_TRANSFORM } from "./transforms.ts";

/** Tiles go through in passes of about this many: enough to pay for packing the weights, and few enough to stay in cache. */
export const TILES_PER_PASS = 400;

/** The axes of a convolution, and of its weight's gradient, once they have been put in this order. */
export const [BATCH, HEIGHT, WIDTH, OUTPUTS, TAP_ROW, TAP_COLUMN, INPUTS] = [0, 1, 2, 3, 4, 5, 6];

/** Chains to run in order. The workspace starts with the sizes of their sums. */
export interface Tiled {
  readonly chains: readonly Chain[];
  readonly sizeCount: number;
  readonly workspaceBytes: number;
}

/** A chain of one place, whose stages all threads share. */
export function once(stages: readonly PartitionedKernel[]): Chain {
  return { sizes: [], stagesAt: () => stages };
}

export function tilesOf({ sizes: [batch, height, width] }: ContractKernel): number {
  return batch * Math.ceil(height / 2) * Math.ceil(width / 2);
}

/** Some images, rows and columns, whose tiles go through together. */
export interface Band {
  readonly tiles: number;
  readonly blocks: readonly Block[];
}

/** A grid of like bands. */
export interface Bands {
  readonly sizes: readonly number[];
  at(place: readonly number[]): Band;
}

/** Cuts the result into bands of at most `limit` tiles. The first is the largest, and the others are those at its edges. */
export function bandsOf({ sizes: [batch, height, width] }: ContractKernel, limit: number): Bands[] {
  const spanOf = (total: number, inner: number): number =>
    evenSpan(total, clamp(Math.floor(limit / inner), 1, total), 1);
  const columns = spanOf(Math.ceil(width / 2), 1);
  const rows = spanOf(Math.ceil(height / 2), columns);
  const cuts = [cut(batch, spanOf(batch, rows * columns)), cut(height, 2 * rows), cut(width, 2 * columns)];
  const kinds = cuts[0].flatMap((images) => cuts[1].flatMap((y) => cuts[2].map((x) => [images, y, x])));
  return kinds.map((spans) => ({
    sizes: spans.map(({ count }) => count),
    at(place: readonly number[]): Band {
      const start = spans.map(({ first, length }, axis) => first + place[axis] * length);
      const [images, y, x] = spans.map(({ length }) => length);
      const grid = [images, Math.ceil(y / 2), Math.ceil(x / 2)];
      const blocks = cut(y, 2).flatMap((down) => cut(x, 2).map((across) => new Block(grid, start, down, across)));
      return { tiles: sizeOf(grid), blocks };
    },
  }));
}

/** From `first` on, `count` spans of one length. */
interface Spans {
  readonly first: number;
  readonly count: number;
  readonly length: number;
}

/** The whole spans, and what is left. */
function cut(total: number, length: number): Spans[] {
  const whole = { first: 0, count: Math.floor(total / length), length };
  const rest = { first: whole.count * length, count: 1, length: total % length };
  return [whole, rest].filter((spans) => spans.count * spans.length > 0);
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

/** Like tiles among the `grid` of a band: images, rows and columns. */
export class Block {
  readonly sizes: readonly number[];
  readonly #grid: readonly number[];
  readonly #start: readonly number[];
  /** How many rows and columns of results each tile has. */
  readonly results: readonly number[];
  readonly #spans: readonly [Spans, Spans];

  constructor(grid: readonly number[], [image, top, left]: readonly number[], y: Spans, x: Spans) {
    this.sizes = [grid[0], y.count, x.count];
    this.#grid = grid;
    this.#start = [image, top + y.first, left + x.first];
    this.results = [y.length, x.length];
    this.#spans = [y, x];
  }

  /** Its tiles' places among those of the whole result, in the workspace. */
  among({ sizes: [, height, width] }: ContractKernel): Access {
    const [image, top, left] = this.#start;
    const strides = denseStrides([1, Math.ceil(height / 2), Math.ceil(width / 2)]);
    return { ...WORKSPACE, offset: image * strides[0] + (top / 2) * strides[1] + left / 2, strides: [...strides, 0] };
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
    return planes.each((y.first * strides[1] + x.first * channels) / 2, strides);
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

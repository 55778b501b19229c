import { type Access, type Affine, type ContractKernel, denseStrides, type LoopKernel, sizeOf } from "@kindling/graph";
import { WORKSPACE } from "../../codegen/kernel-builder.ts";
import { evenSpan, roundUp } from "../../codegen/sizes.ts";
import type { Target } from "../../codegen/target.ts";
import { tilingOf } from "../contract/tiling.ts";
import { INPUT_TRANSFORM, outputTransform, PRODUCT, WEIGHT_TRANSFORM } from "./transforms.ts";

/** Tiles go through in passes of about this many: enough to pay for packing the weights, and few enough to stay in cache. */
const TILES_PER_PASS = 400;
/** For one transformed element: to write and read it back, if it is of an image or of the weights; and to pack it. */
const CYCLES = { image: 0.5, weight: 0.9, packed: 0.4 };

/** The axes of a convolution, which are always these in this order, once a batch of one has been given its axis. */
const [BATCH, HEIGHT, WIDTH, OUTPUTS, TAP_ROW, TAP_COLUMN, INPUTS] = [0, 1, 2, 3, 4, 5, 6];

/** Whether a contraction is a 3 by 3 convolution that Winograd's way makes faster. It depends on shapes and tier alone. */
export function suitsWinograd(given: ContractKernel, target: Target): boolean {
  const rank = given.sizes.length;
  if (rank < 6 || rank > 7 || given.parts || given.reduced.indexOf(true) !== rank - 3) return false;
  const { sizes, left, right } = withBatch(given);
  if (left.format || right.format || given.bfloat16) return false;
  const slides = (place: number, tap: number): boolean =>
    sizes[tap] === 3 && left.strides[place] === left.strides[tap] && right.strides[place] === 0;
  if (!slides(HEIGHT, TAP_ROW) || !slides(WIDTH, TAP_COLUMN)) return false;
  if (left.strides[OUTPUTS] !== 0 || right.strides[BATCH] !== 0 || left.strides[INPUTS] !== 1) return false;

  const [batch, height, width, outputs, , , inputs] = sizes;
  const weights = inputs * outputs;
  const rate = tilingOf(target).multiplyAddsPerCycle * 0.75;
  const tiles = tilesOf(given);
  const direct = 9 * weights * ((batch * height * width) / rate + CYCLES.packed);
  const perTile = weights / rate + (inputs + outputs) * CYCLES.image;
  const perWeight = CYCLES.weight + CYCLES.packed * Math.ceil(tiles / TILES_PER_PASS);
  return 16 * (tiles * perTile + weights * perWeight) < 0.9 * direct;
}

export function tilesOf(kernel: ContractKernel): number {
  const [batch, height, width] = withBatch(kernel).sizes;
  return batch * Math.ceil(height / 2) * Math.ceil(width / 2);
}

/**
 * Winograd's F(2 × 2, 3 × 3), as kernels to run in order. Each tile of 4 by 4 inputs is transformed, as is each filter;
 * 16 matrix products then do the work of 36; and a last transform gives 2 by 2 results, which go through the epilogue.
 * Larger tiles would save more, but round ten times worse. The workspace starts with the size of each tile.
 */
export function winograd(given: ContractKernel): { kernels: (LoopKernel | ContractKernel)[]; workspaceBytes: number } {
  const kernel = withBatch(given);
  const [batch, height, width, outputs, , , inputs] = kernel.sizes;
  const [tileRows, tileColumns] = [Math.ceil(height / 2), Math.ceil(width / 2)];
  const images = evenSpan(batch, Math.max(1, Math.floor(TILES_PER_PASS / (tileRows * tileColumns))), 1);
  const band = evenSpan(tileRows, Math.ceil(TILES_PER_PASS / tileColumns), 1);
  const tiles = images * band * tileColumns;
  const filters = new Planes(roundUp(tilesOf(kernel), 16), inputs * outputs);
  const sources = new Planes(filters.end, tiles * inputs);
  const sums = new Planes(sources.end, tiles * outputs);

  // Filters keep the order that they have, so that both sides of their transform run along it.
  const { right } = kernel;
  const byInput = Math.abs(right.strides[INPUTS]) <= Math.abs(right.strides[OUTPUTS]);
  const channels = byInput ? [OUTPUTS, INPUTS] : [INPUTS, OUTPUTS];
  const filterSizes = channels.map((axis) => kernel.sizes[axis]);
  const taps = square(3, (row, column) => ({
    ...right,
    offset: right.offset + row * right.strides[TAP_ROW] + column * right.strides[TAP_COLUMN],
    strides: channels.map((axis) => right.strides[axis]),
  }));
  const kernels: (LoopKernel | ContractKernel)[] = [
    mapOver(filterSizes, { program: WEIGHT_TRANSFORM, loads: taps, stores: filters.each(0, [filterSizes[1], 1]) }),
  ];

  const program = outputTransform(kernel);
  let tilesDone = 0;
  for (let image = 0; image < batch; image += images) {
    for (let top = 0; top < height; top += 2 * band) {
      const [count, rows] = [Math.min(images, batch - image), Math.min(2 * band, height - top)];
      const grid = [count, Math.ceil(rows / 2), tileColumns];
      const blocks = spansOf(rows).flatMap((y) => spansOf(width).map((x) => new Block(grid, image, top, y, x)));
      const product: ContractKernel = {
        ...mapOver([16, sizeOf(grid), outputs, inputs], {
          program: PRODUCT,
          loads: [],
          stores: [sums.all(outputs, 1, 0)],
        }),
        kind: "contract",
        reduced: [false, false, false, true],
        left: sources.all(inputs, 0, 1),
        right: byInput ? filters.all(0, inputs, 1) : filters.all(0, 1, outputs),
        float16: false,
      };
      const before = blocks.map((block) => {
        const [loads, stores] = [block.corners(kernel.left, 4, INPUTS), block.places(sources, inputs)];
        return mapOver([...block.sizes, inputs], { program: INPUT_TRANSFORM, loads, stores });
      });
      const after = blocks.map((block) => {
        const corners = <A extends Affine>(all: readonly A[]): A[] =>
          all.flatMap((it) => block.corners(it, 2, OUTPUTS));
        const size = { ...WORKSPACE, offset: tilesDone, strides: [...denseStrides(block.sizes), 0] };
        tilesDone += sizeOf(block.sizes);
        return mapOver([...block.sizes, outputs], {
          program,
          reduced: [false, false, false, true],
          loads: [...block.places(sums, outputs), ...corners(kernel.loads)],
          // The first corner is stored last, over any that was moved onto it.
          stores: [...corners(kernel.stores).reverse(), size],
          indices: corners(kernel.indices),
          numbers: kernel.numbers,
        });
      });
      kernels.push(...before, product, ...after);
    }
  }
  return { kernels, workspaceBytes: 4 * sums.end };
}

/** Sixteen arrays in the workspace, one for each place in a tile. An extra line keeps them out of each other's cache sets. */
class Planes {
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
class Block {
  readonly sizes: readonly number[];
  readonly #grid: readonly number[];
  readonly #start: readonly number[];
  readonly #spans: readonly [Span, Span];

  constructor(grid: readonly number[], image: number, top: number, y: Span, x: Span) {
    this.sizes = [grid[0], y.tiles, x.tiles];
    this.#grid = grid;
    this.#start = [image, top + 2 * y.first, 2 * x.first];
    this.#spans = [y, x];
  }

  /** An operand at each of `side` by `side` places of a tile. A place past the image's edge is moved onto the one before. */
  corners<A extends Affine>(operand: A, side: number, channels: number): A[] {
    const [image, row, column] = operand.strides;
    const offset = this.#start.reduce((sum, start, axis) => sum + start * operand.strides[axis], operand.offset);
    const strides = [image, 2 * row, 2 * column, operand.strides[channels]];
    const [lastRow, lastColumn] = this.#spans.map(({ results }) => side - 3 + results);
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

function square<T>(side: number, item: (row: number, column: number) => T): T[] {
  return Array.from({ length: side * side }, (_, i) => item(Math.floor(i / side), i % side));
}

function mapOver(
  sizes: readonly number[],
  body: Pick<LoopKernel, "program" | "loads" | "stores"> & Partial<LoopKernel>,
): LoopKernel {
  return { kind: "loop", sizes, reduced: sizes.map(() => false), indices: [], numbers: [], guards: [], ...body };
}

function withBatch(kernel: ContractKernel): ContractKernel {
  if (kernel.sizes.length === 7) return kernel;
  const widen = <A extends Affine>(affine: A): A => ({ ...affine, strides: [0, ...affine.strides] });
  const { sizes, reduced, left, right, loads, stores, indices } = kernel;
  const body = { loads: loads.map(widen), stores: stores.map(widen), indices: indices.map(widen) };
  return {
    ...kernel,
    ...body,
    sizes: [1, ...sizes],
    reduced: [false, ...reduced],
    left: widen(left),
    right: widen(right),
  };
}

// Checks ops that are linear in each input against naive references. With small whole numbers as data, values and
// finite differences are exact.
import type { Shape } from "@kindling/graph";
import fc from "fast-check";
import { expect } from "vitest";
import { compile, type DType, grad, scope, type Tensor, tensor } from "../../src/index.ts";
import { viewOf } from "../../src/primitives/copy.ts";

export const count = (shape: Shape) => shape.reduce((a, b) => a * b, 1);
export const range = (length: number) => Array.from({ length }, (_, i) => i);

export function pointsOf(shape: Shape): number[][] {
  return range(count(shape)).map((i) => shape.map((size, dim) => Math.floor(i / count(shape.slice(dim + 1))) % size));
}

/** A row-major array on the host. */
export class Grid {
  readonly shape: Shape;
  readonly data: number[];

  constructor(shape: Shape, data: number[]) {
    this.shape = shape;
    this.data = data;
  }

  static from(shape: Shape, value: (point: number[]) => number) {
    return new Grid(shape, pointsOf(shape).map(value));
  }

  /** Broadcasts. */
  position(point: readonly number[]) {
    const added = point.length - this.shape.length;
    return this.shape.reduce((sum, size, dim) => sum * size + (size === 1 ? 0 : point[dim + added]), 0);
  }

  get(point: readonly number[]) {
    return this.data[this.position(point)];
  }
}

export interface Input extends Grid {
  upload(): Tensor;
}

export class Draw {
  readonly #generate: fc.GeneratorValue;

  constructor(generate: fc.GeneratorValue) {
    this.#generate = generate;
  }

  int(min: number, max: number) {
    return this.#generate(fc.integer, { min, max });
  }

  oneOf<const T>(...choices: T[]) {
    return choices[this.int(0, choices.length - 1)];
  }

  size() {
    return this.oneOf(2, 3, 1, 4, 2, 3, 5, 1, 2, 3, 0, 4);
  }

  shape(minRank: number, maxRank = 3) {
    return range(this.int(minRank, maxRank)).map(() => this.size());
  }

  shuffled<T>(items: readonly T[]) {
    const left = [...items];
    return items.map(() => left.splice(this.int(0, left.length - 1), 1)[0]);
  }

  /** The dimension, or the same one counted from the end. */
  spelled(dim: number, rank: number) {
    return this.oneOf(dim, dim - rank);
  }

  dtype(): DType {
    return this.oneOf("float32", "float32", "int32", "float32", "uint8", "bool", "float32");
  }

  /** Whole numbers in a random layout: transposed, stepped, flipped, expanded and offset. */
  input(shape: Shape, dtype: DType = "float32", [low, high] = RANGES[dtype]): Input {
    const strides = shape.map(() => 0);
    let [span, offset] = [1, this.oneOf(0, 0, 1, 4, 7)];
    const start = offset;
    for (const dim of this.oneOf(range(shape.length).reverse(), this.shuffled(range(shape.length)))) {
      const step = this.oneOf(1, 1, 1, 2, 1, -1, 1, 0, 1);
      strides[dim] = step * span;
      if (step < 0) offset += Math.max(shape[dim] - 1, 0) * span;
      span *= Math.max(Math.abs(step) * shape[dim], 1);
    }
    let state = this.int(1, 2 ** 30);
    const stored = range(start + span).map(() => {
      state = (state * 48271) % 2147483647;
      return low + (state % Math.max(high - low + 1, 1));
    });
    const grid = Grid.from(shape, (point) => stored[point.reduce((sum, i, dim) => sum + i * strides[dim], offset)]);
    return Object.assign(grid, { upload: () => viewOf(tensor(stored, { dtype }), { shape, strides, offset }) });
  }
}

const RANGES: Record<DType, [number, number]> = { float32: [-4, 4], int32: [-9, 9], uint8: [0, 255], bool: [0, 1] };

export interface Case {
  readonly inputs: readonly Input[];
  run(...inputs: Tensor[]): Tensor | Tensor[] | Promise<Tensor>;
  reference(...inputs: Grid[]): Grid | Grid[];
  /** By default, that of the first input. */
  readonly dtype?: DType;
  readonly isAsync?: boolean;
}

/** Compares values, gradients and the gradients' own gradients, eager or compiled, over random cases. */
export function forAll(make: (draw: Draw) => Case, numRuns = 40) {
  const property = fc.asyncProperty(fc.gen(), fc.boolean(), (generate, compiled) =>
    check(make(new Draw(generate)), compiled),
  );
  return fc.assert(property, { seed: 1, numRuns, unbiased: true, endOnFailure: true });
}

async function check({ inputs, run, reference, dtype, isAsync }: Case, compiled: boolean) {
  const tensors = inputs.map((input) => input.upload());
  const floats = range(inputs.length).filter((i) => tensors[i].dtype === "float32");
  for (const i of floats) tensors[i].requiresGrad = true;
  const evaluate = (grids: readonly Grid[]) => [reference(...grids)].flat();
  const expected = evaluate(inputs);
  const outputs = [await (compiled && !isAsync ? compile(run) : run)(...tensors)].flat();
  expect(outputs.map(read)).toEqual(expected.map(plain));
  for (const output of outputs) expect(output.dtype).toBe(dtype ?? tensors[0].dtype);
  if (floats.length === 0 || outputs.length === 0) return;

  const weights = expected.map(({ shape }, k) => pattern(shape, k));
  const moved = (i: number, by: (element: number) => number) => {
    const data = inputs[i].data.map((value, element) => value + by(element));
    return evaluate((inputs as readonly Grid[]).with(i, new Grid(inputs[i].shape, data)));
  };
  const score = (grids: Grid[]) => sum(grids.flatMap(({ data }, k) => data.map((y, j) => y * weights[k].data[j])));
  const slopes = floats.map((i) => {
    const data = inputs[i].data.map((_, element) => score(moved(i, (e) => Number(e === element))) - score(expected));
    return new Grid(inputs[i].shape, data);
  });
  const directions = floats.map((i) => pattern(inputs[i].shape, i + 3));
  const changes = floats.map((i, n) => moved(i, (element) => directions[n].data[element]));
  const tangents = expected.map(({ shape, data }, k) => {
    const summed = data.map((y, j) => sum(changes.map((change) => change[k].data[j] - y)));
    return new Grid(shape, summed);
  });

  const derivatives = () => {
    const seeds = weights.map(({ shape, data }) => tensor(data, { shape, requiresGrad: true }));
    const variables = floats.map((i) => tensors[i]);
    const first = grad(outputs, variables, { gradOutputs: seeds, createGraph: true });
    const gradOutputs = directions.map(({ shape, data }) => tensor(data, { shape }));
    return [...first, ...grad(first, seeds, { gradOutputs })];
  };
  const found = compiled ? compile(derivatives)() : scope(derivatives);
  expect(found.map(read)).toEqual([...slopes, ...tangents].map(plain));
}

export const sum = (values: number[]) => values.reduce((a, b) => a + b, 0);

function pattern(shape: Shape, salt: number) {
  const data = range(count(shape)).map((i) => ((i * i + 3 * i + salt) % 7) - 2);
  return new Grid(shape, data);
}

// Adding 0 drops the sign of a zero.
const plain = ({ shape, data }: Grid) => ({ shape, data: data.map((value) => value + 0) });
const read = (result: Tensor) => plain(new Grid(result.shape, Array.from(result.dataSync())));

/** What a value of the dtype holds after overflow. */
export function wrapped(value: number, dtype: DType) {
  return dtype === "uint8" ? value & 255 : dtype === "bool" ? Number(value !== 0) : value;
}

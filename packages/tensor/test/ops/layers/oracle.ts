import fc from "fast-check";
import { expect } from "vitest";
import { compile, grad, scope, type Tensor, tensor } from "../../../src/index.ts";
import "../../setup.ts";

/** A row-major array in double precision. */
export class Plain {
  readonly shape: readonly number[];
  readonly data: readonly number[];

  constructor(shape: readonly number[], data: readonly number[]) {
    this.shape = shape;
    this.data = data;
  }

  static from(shape: readonly number[], element: (index: number[]) => number): Plain {
    return new Plain(shape, indices(shape).map(element));
  }

  /** The index may have extra leading dimensions, and dimensions of size 1 broadcast. */
  at(...index: number[]): number {
    const own = index.slice(index.length - this.shape.length);
    return this.data[this.shape.reduce((flat, size, dim) => flat * size + (size === 1 ? 0 : own[dim]), 0)];
  }
}

export function indices(shape: readonly number[]): number[][] {
  return shape.reduce<number[][]>((heads, size) => heads.flatMap((head) => range(size).map((i) => [...head, i])), [[]]);
}

export const range = (length: number): number[] => Array.from({ length }, (_, i) => i);
export const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);

export class Random {
  #state: number;

  constructor(seed: number) {
    this.#state = seed >>> 0;
  }

  unit(): number {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return (Math.imul(this.#state ^ (this.#state >>> 15), 0x2c1b3c6d) >>> 0) / 2 ** 32;
  }

  int(low: number, high: number): number {
    return low + Math.floor(this.unit() * (high - low + 1));
  }

  flip(): boolean {
    return this.unit() < 0.5;
  }

  pick<const T>(...choices: T[]): T {
    return choices[this.int(0, choices.length - 1)];
  }

  ints(count: number, low: number, high: number): number[] {
    return range(count).map(() => this.int(low, high));
  }

  values(shape: readonly number[], low = -2, high = 2): Plain {
    return Plain.from(shape, () => Math.fround(low + (high - low) * this.unit()));
  }

  shuffled(length: number): number[] {
    const keys = range(length).map(() => this.unit());
    return range(length).sort((a, b) => keys[a] - keys[b]);
  }
}

export function forRandomCases(numRuns: number, check: (random: Random) => void): void {
  const property = fc.property(fc.noBias(fc.integer()), (seed) => scope(() => check(new Random(seed))));
  fc.assert(property, { seed: 20, numRuns, endOnFailure: true });
}

export function toTensor({ shape, data }: Plain, dtype: Tensor["dtype"] = "float32"): Tensor {
  return tensor(Float32Array.from(data)).reshape(shape).to(dtype).clone();
}

/** The same values in a random memory order, perhaps flipped, or with gaps and an offset. */
export function scrambled(plain: Plain, random: Random): Tensor {
  const rank = plain.shape.length;
  if (rank === 0 || random.unit() < 0.2) return toTensor(plain);
  const order = random.shuffled(rank);
  let stored = toTensor(plain).permute(order);
  const dim = random.int(0, rank - 1);
  const trick = random.pick("dense", "flipped", "gaps");
  if (trick === "flipped") stored = stored.flip([dim]).contiguous().flip([dim]);
  else if (trick === "gaps") stored = stored.repeatInterleave(2, { dim }).contiguous().slice(dim, 1, null, 2);
  else stored = stored.contiguous();
  return stored.permute(range(rank).map((d) => order.indexOf(d))).detach();
}

export function expectClose(actual: Tensor, expected: Plain, tolerance = 1e-4): void {
  expect(actual.shape).toEqual(expected.shape);
  const data = actual.dataSync();
  const isClose = (want: number, i: number) =>
    Object.is(data[i], want) || Math.abs(data[i] - want) <= tolerance * (1 + Math.abs(want));
  const bad = expected.data.findIndex((want, i) => !isClose(want, i));
  if (bad >= 0) expect.fail(`element ${bad} of [${actual.shape}] is ${data[bad]}, not ${expected.data[bad]}`);
}

export const toPlain = (source: Tensor): Plain => new Plain(source.shape, Array.from(source.dataSync()));

const dot = (a: Plain, b: Plain): number => sum(a.data.map((value, i) => value * b.data[i]));

/**
 * Compares an op with a reference, eagerly or compiled: its value, each gradient along a random direction, and a
 * second derivative. The derivatives of the reference are finite differences.
 */
export function expectMatches(
  random: Random,
  inputs: Plain[],
  op: (...inputs: Tensor[]) => Tensor,
  reference: (...inputs: Plain[]) => Plain,
): void {
  const expected = reference(...inputs);
  const weights = random.values(expected.shape);
  const [first, second] = range(2).map(() => inputs.map(({ shape }) => random.values(shape, -1, 1)));
  const moved = (a: number[], b = 0): number => {
    const shifted = inputs.map(({ shape, data }, k) => {
      const values = data.map((value, i) => value + a[k] * first[k].data[i] + b * second[k].data[i]);
      return new Plain(shape, values);
    });
    // Squared, so that the gradient that reaches the op depends on the inputs too.
    const { shape, data } = reference(...shifted);
    return dot(
      new Plain(
        shape,
        data.map((value) => value + (value * value) / 8),
      ),
      weights,
    );
  };

  const leaves = inputs.map((input) => scrambled(input, random));
  for (const leaf of leaves) leaf.requiresGrad = true;
  const scale = scrambled(weights, random);
  const along = (grads: readonly (Tensor | null)[], directions: Plain[]): Tensor[] =>
    directions.map((direction, k) =>
      toTensor(direction)
        .mul(grads[k] ?? 0)
        .sum(),
    );
  const lossOf = (output: Tensor): Tensor => output.add(output.square().div(8)).mul(scale).sum();
  const run = () => {
    const output = op(...leaves);
    const slopes = along(grad(lossOf(output), leaves, { allowUnused: true }), first);
    const grads = grad(lossOf(op(...leaves)), leaves, { createGraph: true, allowUnused: true });
    const slope = along(grads, first).reduce((a, b) => a.add(b));
    const curvature = along(grad(slope, leaves, { allowUnused: true }), second).reduce((a, b) => a.add(b));
    return { output, slopes, curvature };
  };
  const { output, slopes, curvature } = random.flip() ? run() : compile(run)();

  expectClose(output, expected);
  const h = 1e-5;
  slopes.forEach((slope, k) => {
    const step = (size: number) => moved(inputs.map((_, i) => (i === k ? size : 0)));
    expectClose(slope, new Plain([], [(step(h) - step(-h)) / (2 * h)]), 1e-3);
  });
  const corner = (a: number, b: number) =>
    moved(
      inputs.map(() => a),
      b,
    );
  const mixed = (corner(h, h) - corner(h, -h) - corner(-h, h) + corner(-h, -h)) / (4 * h * h);
  expectClose(curvature, new Plain([], [mixed]), 1e-2);
}

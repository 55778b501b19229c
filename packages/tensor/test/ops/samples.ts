import fc from "fast-check";
import { expect } from "vitest";
import { type DType, type Tensor, tensor } from "../../src/index.ts";

/** A tensor's elements in row-major order, and a way to lay them out in memory. */
export interface Sample {
  shape: number[];
  values: number[];
  layout: "dense" | "transposed" | "flipped" | "sliced";
}

export const sizeOf = (shape: readonly number[]) => shape.reduce((a, b) => a * b, 1);

export const shapes = (min = 0) => fc.array(fc.integer({ min, max: 5 }), { maxLength: 3 });

/** Exact in float32, and never on a kink at a multiple of 1/2. */
export const floats = (low: number, high: number) =>
  fc.integer({ min: low * 64, max: high * 64 - 1 }).map((n) => (n + 0.5) / 64);

export function samples(shape: number[], element: fc.Arbitrary<number>): fc.Arbitrary<Sample> {
  const length = sizeOf(shape);
  return fc.record({
    shape: fc.constant(shape),
    values: fc.array(element, { minLength: length, maxLength: length }),
    layout: fc.constantFrom("dense", "transposed", "flipped", "sliced"),
  });
}

export function build({ shape, values, layout }: Sample, dtype: DType = "float32"): Tensor {
  const dense = tensor(values, { shape, dtype });
  if (layout === "dense" || shape.length === 0) return dense;
  if (layout === "flipped") return dense.flip([-1]).contiguous().flip([-1]);
  if (layout === "transposed") return dense.transpose(0, -1).contiguous().transpose(0, -1);
  return tensor(
    values.flatMap((value) => [99, value]),
    { shape: [...shape, 2], dtype },
  ).select(-1, 1);
}

export function leaf(sample: Sample): Tensor {
  const x = build(sample).detach();
  x.requiresGrad = true;
  return x;
}

export function coordinatesOf(position: number, shape: readonly number[]): number[] {
  return shape.map((size, dim) => Math.floor(position / sizeOf(shape.slice(dim + 1))) % size);
}

/** The row-major position in `shape` that the coordinates broadcast from. */
export function positionIn(shape: readonly number[], coordinates: readonly number[]): number {
  const own = coordinates.slice(coordinates.length - shape.length);
  return shape.reduce((position, size, dim) => position * size + (size === 1 ? 0 : own[dim]), 0);
}

/** The gradient of `f` by central differences. */
export function differences(f: (values: number[]) => number, values: number[], h = 1e-5): number[] {
  return values.map((value, i) => (f(values.with(i, value + h)) - f(values.with(i, value - h))) / (2 * h));
}

/** Unequal, so that a gradient in the wrong place shows. */
export const weightAt = (position: number) => (((position * 7) % 11) - 4.5) / 4;

export const weighted = (values: number[]) => values.reduce((sum, value, i) => sum + value * weightAt(i), 0);

export function weightedSum(x: Tensor): Tensor {
  const weights = Array.from({ length: x.numel() }, (_, i) => weightAt(i));
  return x.mul(tensor(weights, { shape: x.shape })).sum();
}

export const read = (x: Tensor | null) => Array.from((x as Tensor).dataSync());

export function expectClose(actual: Tensor | null, expected: number[], rtol = 1e-4, atol = 1e-5): void {
  const snapped = read(actual).map((value, i) =>
    value === expected[i] || Math.abs(value - expected[i]) / (atol + rtol * Math.abs(expected[i])) <= 1
      ? expected[i]
      : value,
  );
  expect(snapped).toEqual(expected);
}

export function check<T>(inputs: fc.Arbitrary<T>, numRuns: number, body: (input: T) => void): void {
  fc.assert(
    fc.property(inputs, (input) => void body(input)),
    { seed: 4, numRuns },
  );
}

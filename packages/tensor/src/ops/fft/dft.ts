import { sizeOf, specialisedKernels } from "@kindling/graph";
import { differentiable } from "../../autograd/differentiable.ts";
import { withPrecision } from "../../core/context.ts";
import { opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { contract } from "../../primitives/contract.ts";
import { filled } from "../../primitives/copy.ts";
import { runKernel } from "../../primitives/custom.ts";
import { coordinate } from "../../primitives/map.ts";
import { hasKernels } from "../../primitives/specialised.ts";
import { type Axis, axesOf, part, strided, UNIT } from "../layers/views.ts";
import { pad } from "../shape/pad.ts";
import { inShape } from "../shape/rearrange.ts";
import { complexProduct, turnsTable } from "./turns.ts";

specialisedKernels.wanted = true;

/** The first `length` values of a Fourier transform of `n` points: their real parts, or with 2 `parts`, both. */
export interface Dft {
  readonly n: number;
  /** Of the exponent. */
  readonly sign: number;
  readonly scale: number;
  readonly length: number;
  readonly parts: number;
}

/** Up to here a transform is one matrix product. A longer one is several, of about the second size or less. */
const [LARGEST_WHOLE, LARGEST_RADIX] = [64, 32];
/** A length with a larger factor is faster as a convolution. */
const LARGEST_PRIME = 127;
/** Beyond it, float32 cannot count the turns of a chirp. */
const LONGEST_CHIRP = 2 ** 24;

/** Transforms `[..., points, parts]`. Points that are missing are 0, and so is a missing imaginary part. */
export const dft: (inputs: [Tensor], transform: Dft) => Tensor = differentiable<[Tensor], Dft>({
  name: "fft",
  forward([x], transform): Tensor {
    const { n, length, parts } = transform;
    if (x.numel() === 0 || length === 0)
      return filled([...x.shape.slice(0, -2), length, parts], 0, "float32", x.device);
    if (suitsButterflies(x, n)) return byButterflies(x, transform);
    const radices = radicesOf(n);
    return withPrecision("float32", () => (radices ? inStages(x, transform, radices) : byChirp(x, transform)));
  },
  backward(grad, { attributes, shapes: [shape] }): Tensor[] {
    const [length, parts] = shape.slice(-2);
    return [dft([grad], { ...attributes, sign: -attributes.sign, length, parts })];
  },
});

const BUTTERFLIES = { kindling_routine: "fourier", takesBatches: true };
/** Two copies of a signal must fit in a thread's scratch. */
const MOST_BUTTERFLIES = 2 ** 15;

/** The CPU has a kernel for complex signals whose length is a power of two, which keeps each in its cache throughout. */
function suitsButterflies(x: Tensor, n: number): boolean {
  const isSuited = n > LARGEST_WHOLE && n <= MOST_BUTTERFLIES && (n & (n - 1)) === 0 && x.size(-1) === 2;
  return isSuited && Boolean(x.view.storage.stream.backend.hasRoutines) && hasKernels(x);
}

function byButterflies(x: Tensor, { n, sign, scale, length, parts }: Dft): Tensor {
  const batch = x.shape.slice(0, -2);
  const signals = inShape(x.size(-2) < n ? pad(x, [0, 0, 0, n - x.size(-2)]) : x, [sizeOf(batch), n, 2]);
  const shape = [1, n / 2, 2];
  const turns = { first: coordinate(shape, 1, sign), second: coordinate(shape, 0, 0, 1), period: n };
  const inputs = [signals, turnsTable(turns, shape, x.device, 2)];
  const all = inShape(runKernel(BUTTERFLIES, { inputs, numbers: [scale], shape: signals.shape }), [...batch, n, 2]);
  return part(part(all, batch.length, 0, length), batch.length + 1, 0, parts);
}

/** Few factors of `n`, of about equal size; null if it has a large prime one. */
function radicesOf(n: number): number[] | null {
  if (n <= LARGEST_WHOLE) return [n];
  const radices = new Array<number>(Math.ceil(Math.log2(n) / Math.log2(LARGEST_RADIX))).fill(1);
  const primes: number[] = [];
  let rest = n;
  for (let factor = 2; factor <= LARGEST_PRIME; factor++)
    for (; rest % factor === 0; rest /= factor) primes.push(factor);
  for (const prime of primes.reverse()) radices[radices.indexOf(Math.min(...radices))] *= prime;
  return rest > 1 ? null : radices.filter((radix) => radix > 1).sort((a, b) => b - a);
}

/**
 * Stockham's algorithm, with each stage as one matrix product, which is what backends are tuned for. Before a stage
 * there are `radix * left` interleaved transforms of `done` points, and it joins them into `left` longer ones.
 */
function inStages(x: Tensor, { n, sign, scale, length, parts }: Dft, radices: readonly number[]): Tensor {
  const { device } = x;
  const missing = (n / radices[0] - (x.size(-2) % (n / radices[0]))) % (n / radices[0]);
  let values = missing > 0 ? pad(x, [0, 0, 0, missing]) : x;
  let [transforms, given] = axesOf(values).slice(-2);
  let done = 1;
  const batchOf = (source: Tensor): Axis[] => axesOf(source).slice(0, x.ndim - 2);
  for (const radix of radices) {
    const left = n / done / radix;
    const terms: Axis = [transforms[0] / left, left * transforms[1]];
    let axes: Axis[] = [terms, [left, transforms[1]], given, [done, 1]];
    if (done > 1) {
      const shape = [radix, 1, 2, done];
      const twiddles = { first: coordinate(shape, 0, sign), second: coordinate(shape, 3), period: radix * done };
      values = complexProduct(
        strided(values, [...batchOf(values), ...axes]),
        turnsTable(twiddles, shape, device, 2),
        -2,
      );
      axes = axesOf(values).slice(-4);
    }
    // The last stage computes only what is asked for.
    const shape = [...(left > 1 ? [2, radix] : [parts, Math.ceil(length / done)]), 1, terms[0], given[0]];
    const roots = { first: coordinate(shape, 1, sign), second: coordinate(shape, 3), period: radix };
    const matrix = turnsTable({ ...roots, scale: done === 1 ? scale : 1 }, shape, device, 0, 4);
    values = contract(strided(values, [...batchOf(values), axes[1], UNIT, UNIT, axes[3], axes[0], axes[2]]), matrix, 2);
    [transforms, given] = axesOf(values).slice(-4);
    done *= radix;
  }
  return strided(values, [...batchOf(values), [length, 1], given]);
}

/** Bluestein's algorithm: `jk = (j² + k² - (k - j)²) / 2` makes a transform a convolution, which can have any length. */
function byChirp(x: Tensor, { n, sign, scale, length, parts }: Dft): Tensor {
  if (n > LONGEST_CHIRP) {
    throw opError(
      `a length with a large prime factor can be at most ${LONGEST_CHIRP}, not ${n}. Pad it with n.`,
      RangeError,
    );
  }
  const chirp = (count: number, direction: number, start = 0): Tensor => {
    const shape = [2, count];
    const [first, second] = [direction, 1].map((step) => coordinate(shape, 1, step, step * start));
    return turnsTable({ first, second, period: 2 * n }, shape, x.device, 0).transpose(0, 1);
  };
  const points = x.size(-2);
  const span = points + length - 1;
  const size = 2 ** Math.ceil(Math.log2(span));
  const forward = { n: size, sign: -1, scale: 1, length: size, parts: 2 };
  const spectrum = dft([complexProduct(x, chirp(points, sign), -1)], forward);
  const filtered = complexProduct(spectrum, dft([chirp(span, -sign, 1 - points)], forward), -1);
  const convolved = dft([filtered], { ...forward, sign: 1, scale: scale / size, length: span });
  const result = complexProduct(part(convolved, x.ndim - 2, points - 1, length), chirp(length, sign), -1);
  return part(result, x.ndim - 1, 0, parts);
}

import { asOffset, derived, offsetOf } from "../flow/size-facts.ts";
import type { Affine } from "../ir/kernel.ts";
import { type Layout, memoryOrder } from "../record/layout.ts";

/**
 * Folds a view into indexing. A kernel over `sizes` reads a dense `output` at `reader`; the map that makes the
 * output reads its operand at `operand`, which has a stride for each of the output's dimensions. The result is
 * where the kernel must read that operand to compute the same element itself, or null if that is not affine.
 */
export function compose(sizes: readonly number[], reader: Affine, output: Layout, operand: Affine): Affine | null {
  const { shape, strides } = output;
  const at = asOffset(reader.offset);
  const found = composed(sizes, at, reader.strides, shape, strides, asOffset(operand.offset), operand.strides);
  return found && { offset: offsetOf(found[0]), strides: found[1] };
}

type Numbers = readonly number[];

const composed = derived(
  (sizes: Numbers, at: number, steps: Numbers, shape: Numbers, strides: Numbers, offset: number, moves: Numbers) => {
    const found = composeAffines(
      sizes,
      { offset: offsetOf(at), strides: steps },
      { shape, strides, offset: 0 },
      { offset: offsetOf(offset), strides: moves },
    );
    return found && ([asOffset(found.offset), found.strides] as const);
  },
);

function composeAffines(sizes: Numbers, reader: Affine, output: Layout, operand: Affine): Affine | null {
  const digits = digitsOf(output, operand);
  const start = toDigits(reader.offset, digits);
  const lowest = start.slice();
  const highest = start.slice();
  const strides = reader.strides.map((stride, axis) => {
    if (sizes[axis] === 1) return 0;
    const steps = toDigits(Math.abs(stride), digits);
    steps.forEach((step, i) => {
      if (stride < 0) lowest[i] -= step * (sizes[axis] - 1);
      else highest[i] += step * (sizes[axis] - 1);
    });
    return Math.sign(stride) * addressOf(steps, digits) + 0;
  });
  // A carry from one digit into the next would be a jump in the operand.
  const carries = digits.some(({ size }, i) => lowest[i] < 0 || highest[i] >= size);
  return carries ? null : { offset: operand.offset + addressOf(start, digits), strides };
}

/** A run of the output's dimensions that the operand walks as one. */
interface Digit {
  size: number;
  readonly stride: number;
}

/** Innermost first. */
function digitsOf({ shape, strides }: Layout, operand: Affine): Digit[] {
  const digits: Digit[] = [];
  for (const dim of memoryOrder(shape, strides).reverse()) {
    if (shape[dim] === 1) continue;
    const inner = digits.at(-1);
    if (inner && operand.strides[dim] === inner.stride * inner.size) inner.size *= shape[dim];
    else digits.push({ size: shape[dim], stride: operand.strides[dim] });
  }
  return digits;
}

function toDigits(position: number, digits: readonly Digit[]): number[] {
  let rest = position;
  return digits.map(({ size }, i) => {
    const digit = i === digits.length - 1 ? rest : rest % size;
    rest = (rest - digit) / size;
    return digit;
  });
}

function addressOf(values: readonly number[], digits: readonly Digit[]): number {
  return values.reduce((address, value, i) => address + value * digits[i].stride, 0);
}

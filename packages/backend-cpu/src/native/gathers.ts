import type { Affine, Instruction, LoopKernel } from "@kindling/graph";
import { widthOf } from "../codegen/sizes.ts";

type Interval = readonly [least: number, most: number];

const UNKNOWN: Interval = [-Infinity, Infinity];

/** Each of these is monotonic in either operand, so its extremes are at the corners. */
const ARITHMETIC: Partial<Record<Instruction["op"], (a: number, b: number) => number>> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => (b > 0 ? Math.trunc(a / b) : Number.NaN),
  min: Math.min,
  max: Math.max,
};

/**
 * Padding and pooling gather at offsets that follow from coordinates alone. This tells whether a kernel's gathers are
 * all of that kind, and are proved to stay inside their buffers.
 */
export function gathersInside(kernel: LoopKernel, bytesOf: (buffer: number) => number): boolean {
  const intervals: Interval[] = [];
  for (const instruction of kernel.program.instructions) {
    const args = instruction.args.map((arg) => intervals[arg]);
    intervals.push(intervalOf(instruction, args, kernel));
    if (instruction.op !== "gather") continue;
    const load = kernel.loads[instruction.ref];
    const [least, most] = rangeOf(load, kernel).map((end, i) => end + args[0][i]);
    const isInside = least >= 0 && (most + 1) * widthOf(load) <= bytesOf(load.buffer);
    if (!isInside || load.shift !== undefined) return false;
  }
  return true;
}

function intervalOf(instruction: Instruction, [a, b]: readonly Interval[], kernel: LoopKernel): Interval {
  if (instruction.type !== "i32") return UNKNOWN;
  const apply = ARITHMETIC[instruction.op];
  let ends: readonly number[] = UNKNOWN;
  if (instruction.op === "const") ends = [instruction.value];
  else if (instruction.op === "index") ends = rangeOf(kernel.indices[instruction.ref], kernel);
  else if (apply && a !== UNKNOWN && b !== UNKNOWN) ends = a.flatMap((x) => b.map((y) => apply(x, y)));
  // Past 32 bits a value wraps.
  return ends.every((end) => Math.abs(end) < 2 ** 31) ? [Math.min(...ends), Math.max(...ends)] : UNKNOWN;
}

function rangeOf({ offset, strides }: Affine, { sizes }: LoopKernel): number[] {
  return [Math.min, Math.max].map((end) =>
    strides.reduce((sum, stride, axis) => sum + end(0, stride * (sizes[axis] - 1)), offset),
  );
}

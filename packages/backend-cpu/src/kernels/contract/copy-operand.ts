import { type Access, type ContractKernel, type Format, type LoopKernel, ProgramBuilder, round } from "@kindling/graph";
import { WORKSPACE } from "../../codegen/kernel-builder.ts";
import { product } from "../../codegen/sizes.ts";
import { asDepthwise } from "./orientation.ts";

/** An operand is worth copying into a better order if each element is then read at least this often. */
const MIN_REUSE = 16;

/** A copy of an operand into the workspace, and the contraction that reads the copy. */
interface WithCopy {
  readonly copy: LoopKernel;
  readonly contraction: ContractKernel;
}

/** A depthwise convolution reads one operand where it lies, so in bfloat16 all the memory that it spans is rounded first. */
export function roundInPlaceOperand(given: ContractKernel): WithCopy | undefined {
  const kernel = given.bfloat16 && asDepthwise(given)?.kernel;
  if (!kernel) return undefined;
  const { left, sizes } = kernel;
  const [first, last] = [Math.min, Math.max].map((limit) =>
    left.strides.reduce((sum, stride, axis) => sum + limit(0, stride * (sizes[axis] - 1)), 0),
  );
  const source = { ...left, offset: left.offset + first, strides: [1] };
  return {
    copy: copyKernel([last - first + 1], source, { ...WORKSPACE, strides: [1] }, "bf16"),
    contraction: { ...kernel, left: { ...WORKSPACE, offset: -first, strides: left.strides } },
  };
}

/**
 * If a small operand is strided along the axis where the other is contiguous, as depthwise weights are: a copy of it
 * with that axis innermost.
 */
export function alignOperands(kernel: ContractKernel): WithCopy | undefined {
  const { sizes } = kernel;
  for (const [side, other] of [
    ["right", kernel.left],
    ["left", kernel.right],
  ] as const) {
    const operand = kernel[side];
    const lane = other.strides.findIndex((stride, axis) => stride === 1 && Math.abs(operand.strides[axis]) > 1);
    const reuse = product(sizes.filter((_, axis) => operand.strides[axis] === 0));
    if (lane < 0 || operand.format || reuse < MIN_REUSE) continue;

    const axes = [...[...sizes.keys()].filter((axis) => axis !== lane && operand.strides[axis] !== 0), lane];
    const copySizes = axes.map((axis) => sizes[axis]);
    const dense = copySizes.map((_, i) => product(copySizes.slice(i + 1)));
    const source = { ...operand, strides: axes.map((axis) => operand.strides[axis]) };
    const copied = { ...WORKSPACE, strides: sizes.map((_, axis) => dense[axes.indexOf(axis)] ?? 0) };
    return {
      copy: copyKernel(copySizes, source, { ...WORKSPACE, strides: dense }),
      contraction: { ...kernel, [side]: copied },
    };
  }
  return undefined;
}

export function copyKernel(
  sizes: readonly number[],
  source: Access,
  target: Access,
  rounding: Format = "f32",
): LoopKernel {
  const builder = new ProgramBuilder();
  const program = builder.finish([
    builder.apply((x) => round(rounding, x), builder.add({ op: "load", ref: 0 }, "f32")),
  ]);
  const reduced = sizes.map(() => false);
  return {
    kind: "loop",
    sizes,
    reduced,
    program,
    loads: [source],
    stores: [target],
    indices: [],
    numbers: [],
    guards: [],
  };
}

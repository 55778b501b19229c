import { type Access, type Allocation, BLOCK, type Kernel, type Plan } from "@kindling/graph";
import { product, roundUp, widthOf } from "../codegen/sizes.ts";

/** The bytes of an allocation that accesses reach, before the run's number at `shift` moves them. */
interface Extent {
  readonly allocation: number;
  readonly shift: number | undefined;
  /** The bytes that each element of the shift moves them by. */
  readonly width: number;
  first: number;
  end: number;
}

/**
 * Machine code has no bounds checks, and follows no index from data. So this gives the check, for the start of each
 * run, that every address which a plan's loops and products can reach lies inside its allocation.
 */
export function extentCheck({
  kernels,
  buffers,
}: Plan): (allocations: readonly Allocation[], numbers: Int32Array) => void {
  const merged = new Map<number | string, Extent>();
  const cover = (allocation: number, shift: number | undefined, width: number, first: number, end: number): void => {
    const key = shift === undefined ? allocation : `${allocation} ${shift} ${width}`;
    const known = merged.get(key);
    if (!known) merged.set(key, { allocation, shift, width, first, end });
    else {
      known.first = Math.min(first, known.first);
      known.end = Math.max(end, known.end);
    }
  };
  const include = (access: Access, sizes: readonly number[], extra: number): void => {
    const { buffer, offset, strides, shift, scales } = access;
    const { allocation, byteOffset } = buffers[buffer];
    let first = offset;
    let end = offset + extra + 1;
    for (let axis = 0; axis < strides.length; axis++) {
      first += Math.min(0, strides[axis] * (sizes[axis] - 1));
      end += Math.max(0, strides[axis] * (sizes[axis] - 1));
    }
    if (scales) end = roundUp(end, BLOCK);
    const coverFrom = (start: number, width: number): void =>
      cover(allocation, shift, width, start + width * first, start + width * end);
    coverFrom(byteOffset, widthOf(access));
    if (scales) coverFrom(byteOffset + scales, widthOf({ format: "bf16" }) / BLOCK);
  };
  const visit = (kernel: Kernel): void => {
    if ("members" in kernel) kernel.members.forEach(visit);
    if (kernel.kind === "attention") {
      for (const each of [...Object.values(kernel.loads), ...Object.values(kernel.stores)])
        include(each, each.sizes, 0);
    }
    if (kernel.kind === "custom" && "kindling_routine" in kernel.source) {
      for (const { buffer, shape } of [kernel.output, ...kernel.inputs])
        include({ buffer, offset: 0, strides: [] }, [], product(shape) - 1);
    }
    if (kernel.kind !== "loop" && kernel.kind !== "contract") return;
    const { sizes, reduced, parts, loads, stores } = kernel;
    if (kernel.kind === "contract") for (const operand of [kernel.left, kernel.right]) include(operand, sizes, 0);
    for (const instruction of kernel.program.instructions) {
      if (instruction.op === "load") include(loads[instruction.ref], sizes, 0);
      if (instruction.op !== "gather") continue;
      // In machine code, a gather has been proved to stay inside its buffer.
      const { allocation, byteOffset, bytes } = buffers[loads[instruction.ref].buffer];
      cover(allocation, undefined, 0, byteOffset, byteOffset + bytes);
    }
    for (const store of stores) {
      const isResult = store.strides.every((stride, axis) => stride === 0 || !reduced[axis]);
      include(store, sizes, parts && isResult ? (parts.count - 1) * parts.stride : 0);
    }
  };
  kernels.forEach(visit);
  const extents = [...merged.values()];
  return (allocations: readonly Allocation[], numbers: Int32Array): void => {
    for (let i = 0; i < extents.length; i++) {
      const { allocation, shift, width, first, end } = extents[i];
      const moved = shift === undefined ? 0 : width * numbers[shift];
      if (first + moved >= 0 && end + moved <= allocations[allocation].bytes) continue;
      throw new RangeError(
        `a kernel would reach bytes ${first + moved} to ${end + moved} of an allocation of ${allocations[allocation].bytes}`,
      );
    }
  };
}

import { type Access, type Allocation, BLOCK, type Kernel, type Plan } from "@kindling/graph";
import { product, roundUp, widthOf } from "../codegen/sizes.ts";

/** Each element's share of its block's scale, in bytes. */
const SCALE_WIDTH = widthOf({ format: "bf16" }) / BLOCK;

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
      const reach = strides[axis] * (sizes[axis] - 1);
      if (reach < 0) first += reach;
      else end += reach;
    }
    if (scales) end = roundUp(end, BLOCK);
    const width = widthOf(access);
    cover(allocation, shift, width, byteOffset + width * first, byteOffset + width * end);
    if (!scales) return;
    const start = byteOffset + scales;
    cover(allocation, shift, SCALE_WIDTH, start + SCALE_WIDTH * first, start + SCALE_WIDTH * end);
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
    kernel.program.instructions.forEach((instruction) => {
      if (instruction.op === "load") include(loads[instruction.ref], sizes, 0);
      if (instruction.op !== "gather") return;
      // In machine code, a gather has been proved to stay inside its buffer.
      const { allocation, byteOffset, bytes } = buffers[loads[instruction.ref].buffer];
      cover(allocation, undefined, 0, byteOffset, byteOffset + bytes);
    });
    stores.forEach((store) => {
      const isPartial = parts && store.strides.every((stride, axis) => stride === 0 || !reduced[axis]);
      include(store, sizes, isPartial ? (parts.count - 1) * parts.stride : 0);
    });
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

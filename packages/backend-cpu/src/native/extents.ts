import {
  type Access,
  type Allocation,
  BLOCK,
  type Call,
  type Kernel,
  oncePerKernel,
  type PlanBuffer,
} from "@kindling/graph";
import { product, roundUp, widthOf } from "../codegen/sizes.ts";

/** Each element's share of its block's scale, in bytes. */
const SCALE_WIDTH = widthOf({ format: "bf16" }) / BLOCK;

/** The bytes of a buffer or an allocation that accesses reach, before the number at `shift` moves them. */
interface Extent {
  readonly owner: number;
  readonly shift: number | undefined;
  /** The bytes that each element of the shift moves them by. */
  readonly width: number;
  first: number;
  end: number;
}

/** Stands for the end of a buffer. */
const WHOLE = Infinity;

/**
 * Machine code has no bounds checks, and follows no index from data. So this gives the check, for the start of each
 * run, that every address which a plan's loops and products can reach lies inside its allocation.
 */
export function extentCheck(
  calls: readonly Call[],
  places: readonly PlanBuffer[],
): (allocations: readonly Allocation[], numbers: Int32Array) => void {
  const merged = new Extents();
  calls.forEach(({ kernel, buffers, numbers }) => {
    extentsOf(kernel).forEach(({ owner, shift, width, first, end }) => {
      const { allocation, byteOffset, bytes } = places[buffers[owner]];
      const number = shift === undefined ? shift : numbers[shift];
      merged.cover(allocation, number, width, byteOffset + first, byteOffset + (end === WHOLE ? bytes : end));
    });
  });
  const extents = merged.all;
  return (allocations: readonly Allocation[], numbers: Int32Array): void => {
    for (let i = 0; i < extents.length; i++) {
      const { owner, shift, width, first, end } = extents[i];
      const moved = shift === undefined ? 0 : width * numbers[shift];
      if (first + moved >= 0 && end + moved <= allocations[owner].bytes) continue;
      throw new RangeError(
        `a kernel would reach bytes ${first + moved} to ${end + moved} of an allocation of ${allocations[owner].bytes}`,
      );
    }
  };
}

/** Extents, of which those that move together are merged. */
class Extents {
  readonly all: Extent[] = [];
  readonly #known = new Map<number | string, Extent>();

  cover(owner: number, shift: number | undefined, width: number, first: number, end: number): void {
    const key = shift === undefined ? owner : `${owner} ${shift} ${width}`;
    const known = this.#known.get(key);
    if (!known) this.#known.set(key, this.all[this.all.push({ owner, shift, width, first, end }) - 1]);
    else {
      if (first < known.first) known.first = first;
      if (end > known.end) known.end = end;
    }
  }
}

const extentsOf = oncePerKernel((whole: Kernel): readonly Extent[] => {
  const [extents, gathered] = [new Extents(), [] as Extent[]];
  const include = (access: Access, sizes: readonly number[], extra: number): void => {
    const { buffer, offset, strides, shift, scales } = access;
    let first = offset;
    let end = offset + extra + 1;
    for (let axis = 0; axis < strides.length; axis++) {
      const reach = strides[axis] * (sizes[axis] - 1);
      if (reach < 0) first += reach;
      else end += reach;
    }
    if (scales) end = roundUp(end, BLOCK);
    const width = widthOf(access);
    extents.cover(buffer, shift, width, width * first, width * end);
    if (scales) extents.cover(buffer, shift, SCALE_WIDTH, scales + SCALE_WIDTH * first, scales + SCALE_WIDTH * end);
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
      gathered.push({ owner: loads[instruction.ref].buffer, shift: undefined, width: 0, first: 0, end: WHOLE });
    });
    stores.forEach((store) => {
      const isPartial = parts && store.strides.every((stride, axis) => stride === 0 || !reduced[axis]);
      include(store, sizes, isPartial ? (parts.count - 1) * parts.stride : 0);
    });
  };
  visit(whole);
  return extents.all.concat(gathered);
});

import type { Affine, ContractKernel, Kernel, LoopKernel } from "../ir/kernel.ts";
import { sizeOf } from "../record/layout.ts";

/** A kernel that is a nest of loops around scalar code, which is what can be fused. */
export type Nest = LoopKernel | ContractKernel;

export function isNest(kernel: Kernel): kernel is Nest {
  return kernel.kind === "loop" || kernel.kind === "contract";
}

export function isMap(kernel: Kernel): kernel is LoopKernel {
  return kernel.kind === "loop" && !kernel.reduced.includes(true);
}

export function rowsOf({ sizes, reduced }: Nest): number {
  return sizeOf(sizes.filter((_, axis) => !reduced[axis]));
}

/** An axis of a new space: a step along it is `step` steps along the old axis `from`, or none if that is -1. */
export interface NewAxis {
  readonly size: number;
  readonly reduced: boolean;
  readonly from: number;
  readonly step: number;
}

/** The same kernel over other axes: split, merged, reordered or added. */
export function reindex<N extends Nest>(nest: N, newAxes: readonly NewAxis[]): N {
  const axes = newAxes.length > 0 ? newAxes : [{ size: 1, reduced: false, from: -1, step: 0 }];
  const move = <A extends Affine>(affine: A): A => ({
    ...affine,
    // Adding 0 turns -0 into 0.
    strides: axes.map(({ from, step }) => (from < 0 ? 0 : affine.strides[from] * step + 0)),
  });
  return {
    ...nest,
    ...(nest.kind === "contract" && { left: move(nest.left), right: move(nest.right) }),
    sizes: axes.map(({ size }) => size),
    reduced: axes.map(({ reduced }) => reduced),
    loads: nest.loads.map(move),
    stores: nest.stores.map(move),
    indices: nest.indices.map(move),
  };
}

/** Drops axes of size 1, and merges neighbours that every operand walks as one. */
export function collapse<N extends Nest>(nest: N): N {
  const operands = nest.kind === "contract" ? [nest.left, nest.right] : [];
  const affines = [...operands, ...nest.loads, ...nest.stores, ...nest.indices];
  const axes: NewAxis[] = [];
  nest.sizes.forEach((size, from) => {
    if (size === 1) return;
    const reduced = nest.reduced[from];
    const outer = axes.at(-1);
    const joins =
      outer?.reduced === reduced && affines.every(({ strides }) => strides[outer.from] === strides[from] * size);
    if (joins) axes.pop();
    axes.push({ size: joins ? outer.size * size : size, reduced, from, step: 1 });
  });
  return reindex(nest, axes);
}

export function reorder<N extends Nest>(nest: N, order: readonly number[]): N {
  return reindex(
    nest,
    order.map((from) => ({ size: nest.sizes[from], reduced: nest.reduced[from], from, step: 1 })),
  );
}

/**
 * Puts two kernels over the same axes, by splitting theirs. The guest's points are matched, in order, with the
 * host's points or, if `byRow`, with its rows. Null if the sizes have no common refinement.
 */
export function align(host: Nest, guest: Nest, byRow: boolean): [host: Nest, guest: Nest] | null {
  const hostAxes: NewAxis[] = [];
  const guestAxes: NewAxis[] = [];
  const guestReduces = guest.reduced.includes(true);
  let guestAxis = guest.sizes.length;
  let guestLeft = 1;
  for (let axis = host.sizes.length - 1; axis >= 0; axis--) {
    const reduced = host.reduced[axis];
    for (let left = host.sizes[axis]; left > 1; ) {
      let size = left;
      if (byRow && reduced) {
        guestAxes.unshift({ size, reduced, from: -1, step: 0 });
      } else {
        while (guestLeft === 1) guestLeft = guest.sizes[--guestAxis];
        size = Math.min(left, guestLeft);
        if (left % size !== 0 || guestLeft % size !== 0) return null;
        if (guestReduces && guest.reduced[guestAxis] !== reduced) return null;
        guestAxes.unshift({ size, reduced, from: guestAxis, step: guest.sizes[guestAxis] / guestLeft });
        guestLeft /= size;
      }
      hostAxes.unshift({ size, reduced, from: axis, step: host.sizes[axis] / left });
      left /= size;
    }
  }
  return [reindex(host, hostAxes), reindex(guest, guestAxes)];
}

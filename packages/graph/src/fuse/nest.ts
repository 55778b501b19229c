import { decided, derived, product } from "../flow/size-facts.ts";
import { withStrides } from "../ir/analysis.ts";
import type { Affine, Body, ContractKernel, Kernel, LoopKernel } from "../ir/kernel.ts";

/** A kernel that is a nest of loops around scalar code, which is what can be fused. */
export type Nest = LoopKernel | ContractKernel;

export function isNest(kernel: Kernel): kernel is Nest {
  return kernel.kind === "loop" || kernel.kind === "contract";
}

export function isMap(kernel: Kernel): kernel is LoopKernel {
  return kernel.kind === "loop" && !kernel.reduced.includes(true);
}

export function rowsOf({ sizes, reduced }: Nest): number {
  return product(sizes.filter((_, axis) => !reduced[axis]));
}

export const LOOP = { kind: "loop" } as const;

/** A nest of the same kind as `like`, and with its operands if it is a contraction. */
export function nestOf(
  like: typeof LOOP | ContractKernel,
  sizes: Nest["sizes"],
  reduced: Nest["reduced"],
  body: Body,
): Nest {
  const { program, loads, stores, indices, numbers, guards } = body;
  const loop = { kind: "loop", sizes, reduced, program, loads, stores, indices, numbers, guards } as const;
  return like.kind === "loop" ? loop : Object.assign({}, like, loop as Body, { kind: like.kind });
}

// Adding 0 turns -0 into 0.
const times = derived((a: number, b: number) => a * b + 0);
const quotient = derived((a: number, b: number) => a / b);
const over = (a: number, b: number): number => (a === b ? 1 : quotient(a, b));
const isProduct = decided((outer: number, stride: number, size: number) => outer === stride * size);
/** The usual cases hold for any sizes, and so need no note. */
const follows = (outer: number, stride: number, size: number): boolean =>
  stride === 0 ? outer === 0 : (stride === 1 && outer === size) || isProduct(outer, stride, size);
/** The smaller of two sizes if it divides the other. */
const commonPart = derived((a: number, b: number) => (Math.max(a, b) % Math.min(a, b) === 0 ? Math.min(a, b) : null));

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
  const stays = ({ size, reduced, from }: NewAxis, axis: number): boolean =>
    from === axis && size === nest.sizes[axis] && reduced === nest.reduced[axis];
  if (axes.length === nest.sizes.length && axes.every(stays)) return nest;
  const move = <A extends Affine>(affine: A): A => {
    const { strides } = affine;
    return withStrides(
      affine,
      axes.map(({ from, step }) => (from < 0 ? 0 : step === 1 ? strides[from] + 0 : times(strides[from], step))),
    );
  };
  const { program, loads, stores, indices, numbers, guards } = nest;
  const body = {
    program,
    loads: loads.map(move),
    stores: stores.map(move),
    indices: indices.map(move),
    numbers,
    guards,
  };
  const like =
    nest.kind === "loop" ? LOOP : { ...(nest as ContractKernel), left: move(nest.left), right: move(nest.right) };
  return nestOf(
    like,
    axes.map(({ size }) => size),
    axes.map(({ reduced }) => reduced),
    body,
  ) as N;
}

/** Drops axes of size 1, and merges neighbours that every operand walks as one. */
export function collapse<N extends Nest>(nest: N): N {
  const operands: Affine[] = nest.kind === "contract" ? [nest.left, nest.right] : [];
  const affines = operands.concat(nest.loads, nest.stores, nest.indices);
  const axes: NewAxis[] = [];
  nest.sizes.forEach((size, from) => {
    if (size === 1) return;
    const reduced = nest.reduced[from];
    const outer = axes.at(-1);
    const joins =
      outer?.reduced === reduced && affines.every(({ strides }) => follows(strides[outer.from], strides[from], size));
    if (joins) axes.pop();
    axes.push({ size: joins ? times(outer.size, size) : size, reduced, from, step: 1 });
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
        if (guestReduces && guest.reduced[guestAxis] !== reduced) return null;
        const common = left === guestLeft ? left : commonPart(left, guestLeft);
        if (common === null) return null;
        size = common;
        guestAxes.unshift({ size, reduced, from: guestAxis, step: over(guest.sizes[guestAxis], guestLeft) });
        guestLeft = over(guestLeft, size);
      }
      hostAxes.unshift({ size, reduced, from: axis, step: over(host.sizes[axis], left) });
      left = over(left, size);
    }
  }
  return [reindex(host, hostAxes), reindex(guest, guestAxes)];
}

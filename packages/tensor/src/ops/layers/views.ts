import type { Shape } from "@kindling/graph";
import { Tensor } from "../../core/tensor.ts";
import { viewOf } from "../../primitives/copy.ts";

/** One dimension of a view. */
export type Axis = readonly [size: number, stride: number];

/** A dimension to broadcast along. */
export const UNIT: Axis = [1, 0];

export function axesOf({ view }: Tensor): Axis[] {
  return view.shape.map((size, dim) => [size, view.strides[dim]]);
}

/** Any view of the source's storage, starting `skip` elements after the source does. It has no gradient. */
export function strided(source: Tensor, axes: readonly Axis[], skip = 0): Tensor {
  const shape = axes.map(([size]) => size);
  return viewOf(source, { shape, strides: axes.map(([, stride]) => stride), offset: source.view.offset + skip });
}

/** The elements from `start` to `start + length` along `dim`, with no gradient. */
export function part(source: Tensor, dim: number, start: number, length: number): Tensor {
  const { shape, strides, offset } = source.view;
  return viewOf(source, { shape: shape.with(dim, length), strides, offset: offset + start * strides[dim] });
}

/** Splits an axis into `count` equal runs, and the position within a run. */
export function splitAxis([size, stride]: Axis, count: number): [Axis, Axis] {
  return [
    [count, (size / count) * stride],
    [size / count, stride],
  ];
}

/** A fresh result under other dimensions. It takes the temporary's place, so it does not count as a view. */
export function relabelled(temporary: Tensor, shape: Shape, strides: readonly number[]): Tensor {
  const { storage, offset } = temporary.view;
  return Tensor.of({ storage, shape, strides, offset }, temporary.dtype);
}

/** A fresh reduction without its last `count` dimensions, which have size 1. */
export function withoutLast(reduced: Tensor, count: number): Tensor {
  return relabelled(reduced, reduced.shape.slice(0, -count), reduced.view.strides.slice(0, -count));
}

export function dimsFrom(first: number, end: number): number[] {
  const dims: number[] = [];
  for (let dim = first; dim < end; dim++) dims.push(dim);
  return dims;
}

/** `flatMap`, which is several times slower, and every step of a convolutional network would call it often. */
export function gathered<T, U>(items: readonly T[], each: (item: T, index: number) => readonly U[]): U[] {
  const all: U[] = [];
  for (let i = 0; i < items.length; i++) for (const made of each(items[i], i)) all.push(made);
  return all;
}

/** Every way to take one item from each list, in row-major order. */
export function combinations<T>(lists: readonly (readonly T[])[]): T[][] {
  return lists.reduce<T[][]>((heads, list) => gathered(heads, (head) => list.map((item) => [...head, item])), [[]]);
}

/** Regroups a formula's variable arguments. */
export function inGroupsOf<T>(size: number, items: readonly T[]): T[][] {
  return Array.from({ length: items.length / size }, (_, i) => items.slice(i * size, (i + 1) * size));
}

import { type Access, type ContractKernel, contractionAxes, sizeOf } from "@kindling/graph";
import { fastestAxis, movedLast } from "../../wgsl/axes.ts";
import { type Cut, cutOf } from "../loop/parts.ts";

/** An operand, and the axes of the result that only it moves along. */
export interface Side {
  readonly access: Access;
  readonly axes: readonly number[];
  readonly count: number;
}

/** A contraction as a batch of matrix products, turned so that the result's memory runs along the columns. */
export interface Problem {
  readonly kernel: ContractKernel;
  readonly rows: Side;
  readonly columns: Side;
  readonly batchAxes: readonly number[];
  readonly batches: number;
  readonly depthAxes: readonly number[];
  readonly cut: Cut;
}

export function problemOf(kernel: ContractKernel): Problem {
  const { sizes, left, right, stores } = kernel;
  const { batch, rows, columns, depth } = contractionAxes(kernel);
  const countOf = (axes: readonly number[]): number => sizeOf(axes.map((axis) => sizes[axis]));
  const storeAxis = fastestAxis(stores[0], sizes);
  // An operand is read many times and the result written once, so the operand's order comes first.
  const sideOf = (access: Access, axes: readonly number[]): Side => ({
    access,
    axes: movedLast(movedLast(axes, storeAxis), fastestAxis(access, sizes)),
    count: countOf(axes),
  });
  const sides = [sideOf(left, rows), sideOf(right, columns)];
  if (rows.some((axis) => axis === storeAxis)) sides.reverse();
  return {
    kernel,
    rows: sides[0],
    columns: sides[1],
    batchAxes: batch,
    batches: countOf(batch),
    depthAxes: depth,
    cut: cutOf(kernel),
  };
}

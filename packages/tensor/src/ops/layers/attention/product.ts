import { broadcastStrides, type Shape } from "@kindling/graph";
import { differentiable } from "../../../autograd/differentiable.ts";
import { broadcastShapes } from "../../../core/shape.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { contract } from "../../../primitives/contract.ts";
import { orderOf } from "../../../primitives/copy.ts";
import { type Axis, axesOf, dimsFrom, strided, UNIT } from "../views.ts";

/** A result's shape, and its dimensions from outermost to innermost in memory (row-major by default). */
export interface Target {
  readonly shape: Shape;
  readonly order?: readonly number[];
}

export function like(tensor: Tensor): Target {
  return { shape: tensor.shape, order: orderOf(tensor) };
}

export function transposed(matrices: Tensor): Tensor {
  return matrices.transpose(-1, -2);
}

/**
 * The matrix products of two stacks of the target's rank, summed over the batch dimensions where the target has
 * size 1. Each gradient lies in memory as its operand does, so that splitting and merging heads copies nothing.
 */
export const product: (operands: [Tensor, Tensor], target: Target) => Tensor = differentiable<[Tensor, Tensor], Target>(
  {
    name: "attention",
    forward: ([left, right], target, { save }) => {
      save(left, right);
      return multiply(left, right, target);
    },
    backward: (grad, { saved: [left, right], needs }) => [
      needs[0] && product([grad, transposed(right)], like(left)),
      needs[1] && product([transposed(left), grad], like(right)),
    ],
  },
);

function multiply(left: Tensor, right: Tensor, { shape, order }: Target): Tensor {
  const batch = [left.shape, right.shape, shape].map((full): Shape => full.slice(0, -2)).reduce(broadcastShapes);
  const summed = dimsFrom(0, batch.length).filter((dim) => shape[dim] !== batch[dim]);
  const spread = ({ view }: Tensor, matrix: readonly Axis[], depth: Axis): Axis[] => {
    const strides = broadcastStrides(view, view.shape);
    const kept = batch.map((_, dim): Axis => [shape[dim], strides[dim]]);
    return [...kept, ...matrix, ...summed.map((dim): Axis => [batch[dim], strides[dim]]), depth];
  };
  const [rows, leftDepth] = axesOf(left).slice(-2);
  const [rightDepth, columns] = axesOf(right).slice(-2);
  return contract(
    strided(left, spread(left, [rows, UNIT], leftDepth)),
    strided(right, spread(right, [UNIT, columns], rightDepth)),
    summed.length + 1,
    order,
  );
}

import type { TensorData } from "../../core/dtype.ts";
import { opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { rowMajorOrder } from "../../primitives/copy.ts";
import { reduce } from "../../primitives/reduce.ts";

/** The least and the greatest of integers, to read. There must be at least one. */
export function extremesOf(integers: Tensor): Tensor[] {
  const dims = rowMajorOrder(integers.shape);
  return dims.length === 0 ? [integers, integers] : [reduce("min", integers, dims), reduce("max", integers, dims)];
}

/** How many bins hold integers with those extremes, counting from 0. */
export function binsFor([[least], [greatest]]: TensorData[]): number {
  if (least < 0) throw opError(`the input holds ${least}, but no value may be negative`, RangeError);
  return greatest + 1;
}

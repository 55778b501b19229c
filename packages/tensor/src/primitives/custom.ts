import { denseStrides, type Shape, type Storage, type View } from "@kindling/graph";
import type { DType } from "../core/dtype.ts";
import type { Tensor } from "../core/tensor.ts";
import { runOp } from "../execution/run-op.ts";
import { copy, inLayoutOf, rowMajorOrder } from "./copy.ts";
import { dataNumber } from "./map.ts";
import { record } from "./record.ts";

export interface KernelCall {
  readonly inputs: readonly Tensor[];
  /** Passed as float32. Changing them compiles nothing. */
  readonly numbers?: readonly number[];
  /** Of the result. */
  readonly shape: Shape;
  readonly dtype?: DType;
}

/**
 * Runs a kernel of your own, in the form that the inputs' backend documents. It sees every tensor dense and
 * row-major. Make `source` once: it is compiled once for each object. The result has no gradient.
 */
export function runKernel(source: object, { inputs, numbers = [], shape, dtype = "float32" }: KernelCall): Tensor {
  return runOp("runKernel", () => {
    const seen = new Set<Storage>();
    const views = inputs.map((input): View => {
      let { view } = inLayoutOf(input, { shape: input.shape, strides: denseStrides(input.shape) });
      if (seen.has(view.storage)) view = copy(input, rowMajorOrder(input.shape)).view;
      seen.add(view.storage);
      return view;
    });
    const operands = [...views, ...numbers.map((value) => dataNumber(value, "float32"))];
    return record({ kind: "custom", source }, operands, { shape: shape.slice(), dtype });
  });
}

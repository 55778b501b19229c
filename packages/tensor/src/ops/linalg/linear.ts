import { formatShape, opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { input, op, tensorType } from "../op.ts";
import { assertAddend, assertMultipliable, MATMUL_OP } from "./arguments.ts";
import { product } from "./product.ts";

/** `input.matmul(weight.t()).add(bias)` in one step, for an input `[..., in]` and a weight `[out, in]` or `[in]`. */
export const linear = op("linear", {
  args: [input, tensorType.arg("weight"), tensorType.optional("bias")],
  returns: tensorType,
  meta: MATMUL_OP,
}).implement((x, weight, bias): Tensor => {
  assertMultipliable(x, weight);
  if (weight.ndim !== 1 && weight.ndim !== 2) {
    throw opError(`the weight must have shape [out, in] or [in], not ${formatShape(weight.shape)}`);
  }
  if (x.shape.at(-1) !== weight.size(-1)) {
    throw opError(
      `the input has shape ${formatShape(x.shape)}, but a weight of shape ${formatShape(weight.shape)} needs ` +
        `its last dimension to be ${weight.size(-1)}`,
    );
  }
  const left = x.shape.map((_, dim) => dim);
  const [features, outputs] = [x.ndim - 1, x.ndim];
  const pattern =
    weight.ndim === 2
      ? { left, right: [outputs, features], result: left.with(-1, outputs), shape: x.shape.with(-1, weight.shape[0]) }
      : { left, right: [features], result: left.slice(0, -1), shape: x.shape.slice(0, -1) };
  if (bias) assertAddend("the bias", bias, x, pattern.shape);
  return product(x, weight, pattern, bias);
});

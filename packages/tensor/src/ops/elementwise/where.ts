import { t } from "@kindling/dispatch";
import { formatShape, opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { input, op, tensorType } from "../op.ts";
import { asElement } from "../promotion.ts";
import { operandType, twoOperands } from "./declare.ts";
import { type Pointwise, pointwise } from "./pointwise.ts";

/** `input` where the bool `condition` is true, and `other` elsewhere. */
export const where = op("where", {
  args: [tensorType.arg("condition"), ...twoOperands],
  returns: tensorType,
  meta: { category: "compare" },
}).implement((condition, ifTrue, ifFalse) => choose(ifTrue, ifFalse, checkedMask(condition, "condition")));

/** `input` with `value` wherever the bool `mask` is true. The dtype stays. */
export const maskedFill = op("maskedFill", {
  args: [input, tensorType.arg("mask"), t.union(operandType, t.boolean).arg("value")],
  returns: tensorType,
  meta: { category: "index" },
}).implement((x, mask, value) => {
  if (typeof value === "object" && value.ndim > 0) {
    throw opError(`value must be a number or have no dimensions, not shape ${formatShape(value.shape)}. Use where().`);
  }
  const fill = typeof value === "object" ? value.to(x.dtype) : asElement(value, x.dtype);
  const result = choose(fill, x, checkedMask(mask, "mask"));
  return result.dtype === x.dtype ? result : result.to(x.dtype);
});

const choose: Pointwise = pointwise({
  promotion: "common",
  masked: true,
  value: (ifTrue, ifFalse, mask) => mask.select(ifTrue, ifFalse),
  saves: [[2], [2]],
  gradients: [(grad, _a, _b, mask) => choose(grad, 0, mask), (grad, _a, _b, mask) => choose(0, grad, mask)],
});

function checkedMask(mask: Tensor, name: string): Tensor {
  if (mask.dtype === "bool") return mask;
  throw opError(`${name} must be bool, not ${mask.dtype}. Compare it, or convert it with to("bool").`, TypeError);
}

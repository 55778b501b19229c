import { t } from "@kindling/dispatch";
import { DIGITS } from "../../core/dtype.ts";
import { opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { input, op, tensorType } from "../op.ts";
import { operandType } from "./declare.ts";
import { type Pointwise, pointwise } from "./pointwise.ts";
import { where } from "./where.ts";

const meta = { category: "unary" };
const bound = t.nullable(operandType).default(null);
const replacement = t.nullable(t.number).default(null);

/** Limits each element to between `min` and `max`, which may be tensors. Where they cross, `max` wins. */
export const clamp = op("clamp", {
  args: [input],
  options: { min: bound, max: bound },
  positional: ["min", "max"],
  returns: tensorType,
  meta,
}).implement((x, { min, max }) => {
  if (min === null && max === null) throw opError("give min, max or both, as in clamp({ min: 0 })", TypeError);
  const raised = min === null ? x : atLeast(x, min);
  return max === null ? raised : atMost(raised, max);
});

const atLeast = limit("max", "ge", "lt");
const atMost = limit("min", "le", "gt");

/** Replaces NaN, Infinity and -Infinity: by default with 0 and the largest and lowest floats. */
export const nanToNum = op("nanToNum", {
  args: [input],
  options: { nan: t.number.default(0), posinf: replacement, neginf: replacement },
  returns: tensorType,
  meta: { ...meta, takesHalves: true },
}).implement((x, { nan, posinf, neginf }): Tensor => {
  const { dtype } = x;
  const digits = DIGITS[dtype];
  if (!digits) return x.clone();
  const largest = (1 - 2 ** -digits) * 2 ** (dtype === "float16" ? 16 : 128);
  return replaceNonFinite(x.to("float32"), nan, posinf ?? largest, neginf ?? -largest).to(dtype);
});

const replaceNonFinite = pointwise({
  value(x, nan, posinf, neginf) {
    const bounded = x.abs().eq(Infinity).select(x.gt(0).select(posinf, neginf), x);
    return x.isNan().select(nan, bounded);
  },
  saves: [[0]],
  gradients: [(grad, x) => where(x.isfinite(), grad, 0)],
});

/** Unlike `maximum` and `minimum`, a tie gives the whole gradient to the input. */
function limit(pick: "max" | "min", passes: "ge" | "le", stops: "lt" | "gt"): Pointwise {
  return pointwise({
    promotion: "numeric",
    value: (x, edge) => x[pick](edge),
    gradients: [(grad, x, edge) => where(x[passes](edge), grad, 0), (grad, x, edge) => where(x[stops](edge), grad, 0)],
  });
}

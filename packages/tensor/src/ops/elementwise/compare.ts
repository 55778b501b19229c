import { t } from "@kindling/dispatch";
import type { Expr } from "@kindling/graph";
import { opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { runOp } from "../../execution/run-op.ts";
import { op, tensorType } from "../op.ts";
import { binary, twoOperands, unary } from "./declare.ts";
import { pointwise } from "./pointwise.ts";

/** `input == other`. */
export const eq = binary("eq", { promotion: "comparison", value: (a, b) => a.eq(b) }, "compare");
/** `input != other`. */
export const ne = binary("ne", { promotion: "comparison", value: (a, b) => a.ne(b) }, "compare");
/** `input < other`. */
export const lt = binary("lt", { promotion: "comparison", value: (a, b) => a.lt(b) }, "compare");
/** `input <= other`. */
export const le = binary("le", { promotion: "comparison", value: (a, b) => a.le(b) }, "compare");
/** `input > other`. */
export const gt = binary("gt", { promotion: "comparison", value: (a, b) => a.gt(b) }, "compare");
/** `input >= other`. */
export const ge = binary("ge", { promotion: "comparison", value: (a, b) => a.ge(b) }, "compare");

/** Whether both are nonzero. */
export const logicalAnd = binary("logicalAnd", { promotion: "logical", value: (a, b) => a.and(b) }, "compare");
/** Whether either is nonzero. */
export const logicalOr = binary("logicalOr", { promotion: "logical", value: (a, b) => a.or(b) }, "compare");
/** Whether exactly one is nonzero. */
export const logicalXor = binary("logicalXor", { promotion: "logical", value: (a, b) => a.xor(b) }, "compare");
/** Whether it is zero. */
export const logicalNot = unary("logicalNot", { promotion: "logical", value: (x) => x.not() }, "compare");

/** Whether it is NaN. */
export const isnan = unary("isnan", { value: (x) => x.isNan() }, "compare");
/** Whether it is Infinity or -Infinity. */
export const isinf = unary("isinf", { value: (x) => x.abs().eq(Infinity) }, "compare");
/** Whether it is neither infinite nor NaN. */
export const isfinite = unary("isfinite", { value: isBounded }, "compare");

/** Whether `|input - other| <= atol + rtol * |other|`. An infinity is close only to itself. */
export const isclose = op("isclose", {
  args: twoOperands,
  options: { rtol: t.number.default(1e-5), atol: t.number.default(1e-8), equalNan: t.boolean.default(false) },
  returns: tensorType,
  meta: { category: "compare" },
}).implement((a, b, { rtol, atol, equalNan }) => {
  if (!(rtol >= 0 && atol >= 0)) throw opError(`rtol and atol must be 0 or more, not ${rtol} and ${atol}`, RangeError);
  // Large integers that differ can be equal as floats.
  if (rtol === 0 && atol === 0 && !equalNan) return eq(a, b);
  return areClose(a, b, rtol, atol, Number(equalNan));
});

const areClose = pointwise({
  value(a, b, rtol, atol, equalNan) {
    const error = a.sub(b).abs();
    const near = isBounded(error).and(error.le(b.abs().mul(rtol).add(atol)));
    const bothNan = a.isNan().and(b.isNan());
    return near.or(a.eq(b)).or(bothNan.and(equalNan.ne(0)));
  },
});

/** Resolves to whether `isclose` holds everywhere. */
export async function allclose(
  input: Tensor,
  other: Tensor | number,
  options?: { rtol?: number; atol?: number; equalNan?: boolean },
): Promise<boolean> {
  const verdict = runOp("allclose", () => isclose(input, other, options).all());
  const read = verdict.item();
  verdict.dispose();
  return (await read) === 1;
}

function isBounded(x: Expr): Expr {
  return x.abs().lt(Infinity);
}

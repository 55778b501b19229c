import type { DataNumber, Expr } from "@kindling/graph";
import type { Tensor } from "../core/tensor.ts";
import { runOp } from "../execution/run-op.ts";
import { Formula, map } from "./map.ts";

/** An elementwise float expression that is recorded as one node, unchecked and without a gradient. Its numbers are data. */
/* @__NO_SIDE_EFFECTS__ */
export function formula(
  name: string,
  value: (...operands: Expr[]) => Expr,
): (...operands: (Tensor | number | DataNumber)[]) => Tensor {
  const inFloats = new Formula((...operands: Expr[]): Expr => value(...operands.map((operand) => operand.cast("f32"))));
  return (...operands: (Tensor | number | DataNumber)[]): Tensor =>
    runOp(name, () => map(inFloats, operands), operands);
}

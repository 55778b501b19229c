import { type Dispatched, t } from "@kindling/dispatch";
import type { Tensor } from "../../core/tensor.ts";
import { input, op, tensorType } from "../op.ts";
import type { Operand } from "../promotion.ts";
import { type PointwiseRule, pointwise } from "./pointwise.ts";

export type UnaryOp = Dispatched<(input: Tensor) => Tensor, [Tensor], Tensor>;
export type BinaryOp = Dispatched<(input: Operand, other: Operand) => Tensor, [Operand, Operand], Tensor>;

export const operandType = t.union(tensorType, t.number);
export const twoOperands = [operandType.arg("input"), operandType.arg("other")] as const;

/** Declares the op for a rule with one operand. */
/* @__NO_SIDE_EFFECTS__ */
export function unary(name: string, rule: PointwiseRule, category = "unary"): UnaryOp {
  const apply = pointwise(rule);
  return op(name, { args: [input], returns: tensorType, meta: { category } }).implement((x) => apply(x));
}

/** Declares the op for a rule with two operands, either of which may be a number. */
export function binary(name: string, rule: PointwiseRule, category = "binary"): BinaryOp {
  const apply = pointwise(rule);
  return op(name, { args: twoOperands, returns: tensorType, meta: { category } }).implement((a, b) => apply(a, b));
}

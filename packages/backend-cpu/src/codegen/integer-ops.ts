import type { Instruction } from "@kindling/graph";
import { type Int, int } from "../builder/int.ts";

/** The primitives that are one instruction. */
const SAME_NAME = { add: "add", sub: "sub", mul: "mul", and: "and", or: "or", xor: "xor", eq: "eq", ne: "ne" } as const;
const METHODS = { ...SAME_NAME, shl: "shl", shr: "shrSigned", ushr: "shr", lt: "ltSigned", le: "leSigned" } as const;

/**
 * A primitive on i32 and bool (0 or 1) values that are the same in every lane, as index arithmetic is cheaper in
 * scalar registers. Undefined for any other instruction.
 */
export function integerOp(
  { op, type }: Instruction,
  operands: readonly Instruction[],
  [a, b, c]: readonly Int[],
): Int | undefined {
  if (op in METHODS) return a[METHODS[op as keyof typeof METHODS]](b);
  switch (op) {
    case "neg":
      return int(0).sub(a);
    case "abs":
      return a.ltSigned(0).select(int(0).sub(a), a);
    case "min":
      return a.ltSigned(b).select(a, b);
    case "max":
      return a.ltSigned(b).select(b, a);
    case "not":
      return a.xor(type === "bool" ? 1 : -1);
    case "select":
      return a.select(b, c);
    case "cast":
      return type === "bool" ? a.ne(0) : a;
    case "div": {
      if (operands[1].op === "const" && operands[1].value > 0) return a.divSigned(b);
      // Dividing by 0 or -1 can trap; for those and for 1, the product is the answer.
      const isUnit = b.add(1).le(2);
      return isUnit.select(a.mul(b), a.divSigned(isUnit.select(1, b)));
    }
    default:
      return undefined;
  }
}

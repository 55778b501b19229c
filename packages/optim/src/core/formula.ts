import { definePointwise, type Expr, type Tensor } from "@kindling/tensor";

type Pointwise = (...operands: (Tensor | number)[]) => Tensor;

/** An elementwise float expression that is recorded as a single node. Its numbers are data to the plan. */
export function formula(name: string, value: (...operands: Expr[]) => Expr): Pointwise {
  const args = Array.from({ length: value.length }, (_, index) => `operand${index}`);
  let op: Pointwise | undefined;
  // Declared on first use, so that importing the package adds nothing to the list of ops.
  return (...operands: (Tensor | number)[]): Tensor => {
    op ??= definePointwise(`optim.${name}`, { args, value });
    return op(...operands);
  };
}

import type { Operand, Size, Value } from "../graph/value.ts";
import { numeric, type Rows } from "./row.ts";
import { swapped } from "./shapes.ts";

const matmul = (a: Value, b: Value): Value => numeric(a).op("MatMul", numeric(b));

export const PRODUCTS: Rows = {
  matmul,
  bmm: matmul,
  dot: matmul,
  linear,
  addmm(x: Value, a: Value, b: Value, { alpha, beta }: Record<string, Size>) {
    const result = matmul(a, b).mul(alpha);
    return beta === 0 ? result : result.add(numeric(x).mul(beta));
  },
  einsum(equation: string, operands: readonly Value[]) {
    const [first, ...rest] = operands.map(numeric);
    return first.op("Einsum", ...rest, { equation: equation.replace(/\s/g, "") });
  },
};

/** The weight stays as the state dict has it, so that a tied one is written once. Runtimes transpose it as they load. */
export function linear(x: Operand, weight: Operand, bias: Value | null): Value {
  const isGemm = x.ndim === 2 && weight.ndim === 2 && x.type === "float32";
  if (isGemm) return x.op("Gemm", weight, ...(bias ? [bias] : []), { transB: 1 });
  const result = matmul(x, swapped(weight, 0, -1));
  return bias ? result.add(bias) : result;
}

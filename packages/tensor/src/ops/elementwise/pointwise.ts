import type { Expr } from "@kindling/graph";
import { differentiable } from "../../autograd/differentiable.ts";
import { sumTo } from "../../autograd/sum-to.ts";
import { context } from "../../core/context.ts";
import { DTYPES, type DType, scalarTypeOf } from "../../core/dtype.ts";
import { opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { filled } from "../../primitives/copy.ts";
import { Formula, type MapOptions, map } from "../../primitives/map.ts";
import { computeDtype, type Operand, type Promotion, typeNumbers } from "../promotion.ts";

/** The gradient of one operand, in the result's shape. Saved operands arrive as float32 tensors, numbers too. */
export type Gradient = (grad: Tensor, ...saved: Tensor[]) => Tensor;

/** One row of a table of pointwise ops. */
export interface PointwiseRule {
  /** One element of the result. The operands arrive promoted; bools are integers unless the op is `"logical"`. */
  readonly value: (...operands: Expr[]) => Expr;
  /** `"float"` by default. */
  readonly promotion?: Promotion;
  /** Whether the last operand is a bool tensor that is not promoted. */
  readonly masked?: boolean;
  /**
   * What the gradients get: the inputs (the default), the output, nothing, or for each gradient the positions of
   * the inputs that it reads.
   */
  readonly saves?: "inputs" | "output" | "nothing" | readonly (readonly number[])[];
  /** One for each operand that can have one. */
  readonly gradients?: readonly Gradient[];
}

/** Must be called inside an op. */
export type Pointwise = (...operands: Operand[]) => Tensor;

const AS_UINT8: MapOptions = { dtype: "uint8" };

/** Adds promotion, broadcasting and autograd to a rule. */
/* @__NO_SIDE_EFFECTS__ */
export function pointwise(rule: PointwiseRule): Pointwise {
  const { promotion = "float" } = rule;
  const formulas = Object.fromEntries(DTYPES.map((dtype) => [dtype, formulaFor(rule, dtype)]));
  const compute = (operands: readonly Operand[]): Tensor => {
    const dtype = computeDtype(promotion, operands);
    return map(formulas[dtype], typeNumbers(operands, dtype, promotion), dtype === "uint8" ? AS_UINT8 : undefined);
  };
  if (promotion === "comparison" || promotion === "logical") return (...operands) => compute(operands);
  const tracked = withGradients(rule, compute);
  return (...operands) => (context.gradEnabled && operands.some(requiresGrad) ? tracked(operands) : compute(operands));
}

/** The gradient of an operand that the result does not vary with. */
export function zeroGradient(grad: Tensor): Tensor {
  return filled(grad.shape, 0, "float32", grad.device);
}

/** `value` as an element of a tensor of the dtype. */
export function convert(value: Expr, dtype: DType): Expr {
  const cast = value.cast(scalarTypeOf(dtype));
  return dtype === "uint8" ? cast.and(255) : cast;
}

function formulaFor({ value, promotion, masked }: PointwiseRule, dtype: DType): Formula {
  const working = dtype === "bool" && promotion !== "logical" ? "int32" : dtype;
  return new Formula((...args: Expr[]): Expr => {
    const result = value(...args.map((arg, i) => (masked && i === args.length - 1 ? arg : convert(arg, working))));
    return dtype === "uint8" || dtype === "bool" ? convert(result, dtype) : result;
  });
}

function withGradients(
  { saves = "inputs", gradients = [], masked }: PointwiseRule,
  compute: (operands: readonly Operand[]) => Tensor,
): (operands: readonly Operand[]) => Tensor {
  const isRead = (position: number, needs: readonly boolean[]): boolean =>
    typeof saves === "string" ? saves === "inputs" : saves.some((reads, i) => needs[i] && reads.includes(position));

  const tracked = differentiable<readonly Operand[], readonly (number | null)[]>({
    name: "pointwise",
    forward(operands, _, { save, needs }) {
      const output = compute(operands);
      if (saves === "output") save(output);
      else if (saves !== "nothing") save(...operands.map((x, i) => (isTensor(x) && isRead(i, needs) ? x : null)));
      return output;
    },
    backward(grad, { saved, attributes: numbers, needs, shapes }) {
      const values = saved.map((tensor, i) => {
        if (tensor) return tensor.dtype === "float32" || (masked && i === saved.length - 1) ? tensor : asFloat(tensor);
        return numbers[i] !== null && isRead(i, needs) ? filled([], numbers[i], "float32", grad.device) : tensor;
      });
      return needs.map((needed, i) => {
        if (needed && !gradients[i])
          throw opError(`argument ${i} has no gradient defined. Define one, or detach() it.`);
        return needed && sumTo(gradients[i](grad, ...values), shapes[i]);
      });
    },
  });
  return (operands) => tracked(operands, operands.map(numberOrNull));
}

function asFloat(tensor: Tensor): Tensor {
  return tensor.to("float32");
}

function isTensor(operand: Operand): operand is Tensor {
  return typeof operand !== "number";
}

function numberOrNull(operand: Operand): number | null {
  return isTensor(operand) ? null : operand;
}

function requiresGrad(operand: Operand): boolean {
  return isTensor(operand) && operand.requiresGrad;
}

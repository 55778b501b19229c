import { type DType, isFloat, promoteTypes } from "../core/dtype.ts";
import { opError } from "../core/errors.ts";
import type { Tensor } from "../core/tensor.ts";
import { assertFits } from "../host/upload.ts";
import { dataNumber, type MapOperand } from "../primitives/map.ts";

export type Operand = Tensor | number;

/** How an op chooses the dtype that it computes in. */
export type Promotion =
  /** Always float32. */
  | "float"
  /** The operands' common dtype. */
  | "common"
  /** The same, but not bool. */
  | "numeric"
  /** Wide enough for every operand, so that none wraps. */
  | "comparison"
  /** Always bool. */
  | "logical";

export function computeDtype(promotion: Promotion, operands: readonly Operand[]): DType {
  if (promotion === "float") return "float32";
  if (promotion === "logical") return "bool";
  const common = commonDtype(operands);
  if (promotion === "comparison") return common === "float32" || operands.some(isBeyondInt32) ? "float32" : "int32";
  if (promotion === "numeric" && common === "bool") {
    throw opError('bool tensors are not supported. Convert with to("int32"), or use the logical ops.', TypeError);
  }
  return common;
}

/**
 * PyTorch's rule: the widest dtype wins, except that numbers and tensors without dimensions do not widen uint8 to
 * int32. A whole number counts as an integer.
 */
export function commonDtype(operands: readonly Operand[]): DType {
  let sized: DType = "bool";
  let scalars: DType = "bool";
  let hasWholeNumber = false;
  for (let i = 0; i < operands.length; i++) {
    const operand = operands[i];
    if (typeof operand === "number") {
      if (!Number.isSafeInteger(operand)) return "float32";
      hasWholeNumber = true;
    } else if (operand.dtype === "float32") return "float32";
    else if (operand.shape.length > 0) sized = promoteTypes(sized, operand.dtype);
    else scalars = promoteTypes(scalars, operand.dtype);
  }
  if (sized !== "bool") return sized;
  return scalars === "bool" && hasWholeNumber ? "int32" : scalars;
}

/** Gives the numbers among the operands the dtype that the op computes in. */
export function typeNumbers(operands: readonly Operand[], dtype: DType, promotion: Promotion): readonly MapOperand[] {
  if (dtype !== "float32") {
    return operands.map((operand) =>
      typeof operand === "number" ? dataNumber(asElement(operand, dtype), dtype) : operand,
    );
  }
  if (promotion !== "comparison" || commonDtype(operands) === "float32") return operands;
  // As floats, the largest integers would round to a number that is just beyond them.
  return operands.map((operand) => (isBeyondInt32(operand) ? operand * Infinity : operand));
}

/** What a tensor of the dtype stores for `value`, which must fit. */
export function asElement(value: number | boolean, dtype: DType): number {
  const number = Number(value);
  assertFits(number, dtype);
  return isFloat(dtype) ? number : dtype === "bool" ? Number(number !== 0) : Math.trunc(number);
}

/** Throws unless each tensor that is present is float32, as which ops are given every float. */
export function assertFloat(tensors: Readonly<Record<string, Tensor | null>>): void {
  for (const name in tensors) {
    const dtype = tensors[name]?.dtype ?? "float32";
    if (dtype === "float32") continue;
    throw opError(`${name} must be float32, not ${dtype}. Convert it with to("float32").`, TypeError);
  }
}

function isBeyondInt32(operand: Operand): operand is number {
  return typeof operand === "number" && (operand | 0) !== operand;
}

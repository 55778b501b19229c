import { t } from "@kindling/dispatch";
import type { Shape } from "@kindling/graph";
import { formatShape, opError } from "../../core/errors.ts";
import { broadcastShapes } from "../../core/shape.ts";
import type { Tensor } from "../../core/tensor.ts";
import { filled } from "../../primitives/copy.ts";
import { checkedTotal } from "../../primitives/totals.ts";
import { input, op, tensorType } from "../op.ts";
import { assertAddend, assertMultipliable, assertRanks, MATMUL_OP } from "./arguments.ts";
import { type Pattern, product } from "./product.ts";

const OF_TWO = { args: [input, tensorType.arg("other")], returns: tensorType, meta: MATMUL_OP } as const;

/** The matrix product over the last two dimensions; those before them broadcast. Either side may be a vector. */
export const matmul = op("matmul", OF_TWO).implement((a, b): Tensor => product(a, b, matmulPattern(a, b)));

/** The products of two equally long stacks of matrices. */
export const bmm = op("bmm", OF_TWO).implement((a, b): Tensor => {
  assertRanks(3, a, b);
  if (a.shape[0] !== b.shape[0]) throw mismatch(a, b, "their batch sizes differ. Use matmul() to broadcast.");
  return product(a, b, matmulPattern(a, b));
});

/** The sum of the products of two vectors' elements. */
export const dot = op("dot", OF_TWO).implement((a, b): Tensor => {
  assertRanks(1, a, b);
  return product(a, b, matmulPattern(a, b));
});

/** The matrix of each element of one vector times each of another. */
export const outer = op("outer", OF_TWO).implement((a, b): Tensor => {
  assertRanks(1, a, b);
  return a.unsqueeze(1).mul(b);
});

/** `beta * input + alpha * mat1.matmul(mat2)` for matrices. With a `beta` of 0, even NaN in `input` is ignored. */
export const addmm = op("addmm", {
  args: [input, tensorType.arg("mat1"), tensorType.arg("mat2")],
  options: { beta: t.number.default(1), alpha: t.number.default(1) },
  returns: tensorType,
  meta: MATMUL_OP,
}).implement((x, a, b, { beta, alpha }): Tensor => {
  assertRanks(2, a, b);
  const pattern = matmulPattern(a, b);
  assertAddend("input", x, a, pattern.shape);
  if (x.dtype !== "float32" && !(Number.isInteger(alpha) && Number.isInteger(beta))) {
    throw opError(`alpha ${alpha} and beta ${beta} must be whole numbers for ${x.dtype} tensors`, TypeError);
  }
  if (x.dtype === "int32")
    return checkedTotal([product(a, b, pattern), x], (sums, y) => sums.mul(alpha).add(y.mul(beta)));
  const addend = beta === 1 ? x : beta === 0 ? x.maskedFill(filled([], 1, "bool", x.device), 0) : x.mul(beta);
  return alpha === 1 ? product(a, b, pattern, addend) : product(a, b, pattern).mul(alpha).add(addend);
});

/** Batch dimensions are labelled from the last one back, which lines them up as broadcasting does. */
const [DEPTH, ROW, COLUMN, LAST_BATCH] = [0, 1, 2, 3];

function matmulPattern(a: Tensor, b: Tensor): Pattern {
  assertMultipliable(a, b);
  if (a.ndim === 0 || b.ndim === 0) throw mismatch(a, b, "both need a dimension. Use mul() to scale a tensor.");
  const [hasRows, hasColumns] = [a.ndim > 1, b.ndim > 1];
  const [depth, otherDepth] = [a.size(-1), b.size(hasColumns ? -2 : -1)];
  if (depth !== otherDepth) throw mismatch(a, b, `the inner sizes ${depth} and ${otherDepth} differ`);

  const [leftBatch, rightBatch] = [a.shape.slice(0, -2), b.shape.slice(0, -2)];
  const clashes = (size: number, dim: number): boolean =>
    size !== 1 && ![size, 1].includes(rightBatch[dim + rightBatch.length - leftBatch.length] ?? 1);
  if (leftBatch.some(clashes)) throw mismatch(a, b, "their batch dimensions do not broadcast");
  const shape = broadcastShapes(leftBatch, rightBatch).slice();
  const result = batchLabels(shape);
  if (hasRows) {
    shape.push(a.size(-2));
    result.push(ROW);
  }
  if (hasColumns) {
    shape.push(b.size(-1));
    result.push(COLUMN);
  }
  return {
    left: hasRows ? [...batchLabels(leftBatch), ROW, DEPTH] : [DEPTH],
    right: hasColumns ? [...batchLabels(rightBatch), DEPTH, COLUMN] : [DEPTH],
    result,
    shape,
  };
}

function batchLabels(batch: Shape): number[] {
  return batch.map((_, dim) => LAST_BATCH + batch.length - 1 - dim);
}

function mismatch(a: Tensor, b: Tensor, reason: string): Error {
  return opError(`shapes ${formatShape(a.shape)} and ${formatShape(b.shape)} cannot be multiplied: ${reason}`);
}

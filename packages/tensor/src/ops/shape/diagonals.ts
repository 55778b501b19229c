import { t } from "@kindling/dispatch";
import type { Expr } from "@kindling/graph";
import { differentiable } from "../../autograd/differentiable.ts";
import { formatShape, opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { filled } from "../../primitives/copy.ts";
import { dataNumber, Formula, map } from "../../primitives/map.ts";
import { input, op, tensorType } from "../op.ts";
import { distinctDims, SHAPE_OP } from "./arguments.ts";
import { diagonalRegion } from "./layouts.ts";
import { overlaid, partOf } from "./parts.ts";

const BY_DIAGONAL = {
  args: [input],
  options: { diagonal: t.int.default(0) },
  positional: ["diagonal"],
  returns: tensorType,
  meta: SHAPE_OP,
} as const;

const keepUpTo = new Formula((x: Expr, distance: Expr, limit: Expr): Expr => distance.le(limit).select(x, 0));

/** Keeps the elements where `side * (column - row) <= limit`. */
const triangle = differentiable<[Tensor], { side: 1 | -1; limit: number }>({
  name: "tril",
  forward([x], { side, limit }): Tensor {
    assertMatrices(x);
    const shape = x.shape.slice(-2);
    const distances = { shape, strides: [-side, side], offset: 0 };
    const reach = Math.max(...shape);
    const bounded = dataNumber(Math.min(Math.max(limit, -reach), reach), "int32");
    return map(keepUpTo, [x, distances, bounded], { dtype: x.dtype });
  },
  backward: (grad, { attributes }): Tensor[] => [triangle([grad], attributes)],
});

/** Zeroes each matrix above a diagonal. A positive `diagonal` is above the main one. */
export const tril = op("tril", BY_DIAGONAL).implement(
  (x, { diagonal }): Tensor => triangle([x], { side: 1, limit: diagonal }),
);

/** Zeroes each matrix below a diagonal. A positive `diagonal` is above the main one. */
export const triu = op("triu", BY_DIAGONAL).implement(
  (x, { diagonal }): Tensor => triangle([x], { side: -1, limit: -diagonal }),
);

/** A view in which `dim1` and `dim2` give way to their diagonal, as the last dimension. */
export const diagonal = op("diagonal", {
  args: [input],
  options: { offset: t.int.default(0), dim1: t.int.default(0), dim2: t.int.default(1) },
  positional: ["offset", "dim1", "dim2"],
  returns: tensorType,
  meta: SHAPE_OP,
}).implement((x, { offset, dim1, dim2 }): Tensor => {
  assertMatrices(x);
  const [rows, columns] = distinctDims([dim1, dim2], x.ndim);
  return partOf(x, diagonalRegion(rows, columns, offset));
});

/** The square matrix with a vector on one diagonal, or one diagonal of a matrix. */
export const diag = op("diag", BY_DIAGONAL).implement((x, { diagonal: above }): Tensor => {
  const region = diagonalRegion(0, 1, above);
  if (x.ndim === 2) return partOf(x, region).clone();
  if (x.ndim !== 1) throw opError(`shape ${formatShape(x.shape)} is neither a vector nor a matrix. See diagonal().`);
  const size = x.shape[0] + Math.abs(above);
  return overlaid([filled([size, size], 0, x.dtype, x.device), x], region);
});

function assertMatrices({ shape }: Tensor): void {
  if (shape.length < 2) throw opError(`the input needs at least 2 dimensions, but has shape ${formatShape(shape)}`);
}

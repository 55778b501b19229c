import { t } from "@kindling/dispatch";
import { differentiable } from "../../autograd/differentiable.ts";
import { opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { input, op, tensorType } from "../op.ts";
import { cat } from "../shape/join.ts";
import { block, upperFactor } from "./blocks.ts";
import { householder } from "./kernels/reflections.ts";
import { substituted } from "./solve.ts";
import {
  assertFitsWorkgroup,
  assertMatrices,
  assertSquare,
  LINALG_OP,
  overStack,
  requireFinite,
  requirement,
  scaleOver,
  transposed,
} from "./stacks.ts";

/** The lower triangular L with `L @ Lᵀ = input`, from its lower triangle; with `upper`, Lᵀ from its upper one. */
export const cholesky = op("linalg.cholesky", {
  args: [input],
  options: { upper: t.boolean.default(false) },
  returns: tensorType,
  meta: LINALG_OP,
}).implement((a, { upper }): Tensor => {
  assertSquare(a);
  return overStack(a, (stack) => [upper ? upperCholesky([stack]) : transposed(upperCholesky([transposed(stack)]))])[0];
});

/** `[Q, R]` with `Q @ R = input`, where Q has orthonormal columns and R is upper triangular. A `"complete"` Q is square. */
export const qr = op("linalg.qr", {
  args: [input],
  options: { mode: t.literal("reduced", "complete").default("reduced") },
  positional: ["mode"],
  returns: t.tuple(tensorType, tensorType),
  meta: LINALG_OP,
}).implement((a, { mode }): [Tensor, Tensor] => {
  assertMatrices(a);
  const [rows, columns] = a.shape.slice(-2);
  return overStack(a, (stack) => {
    // A reflection would pass over NaN below the diagonal, and leave R finite.
    requireFinite(stack);
    if (rows >= columns) return tallQr([stack], mode === "complete");
    const [q, r] = tallQr([stack.narrow(2, 0, rows)], false);
    return [q, cat([r, transposed(q).matmul(stack.narrow(2, rows, columns - rows))], 2)];
  });
});

const requireDefinite = requirement(
  (pivot) => pivot.gt(0).and(pivot.lt(Infinity)),
  "is not positive definite, or not finite. Adding a little to its diagonal may help.",
);

const upperCholesky = differentiable<[Tensor]>({
  name: "cholesky",
  forward([a], _, { save }): Tensor {
    const r = upperFactor(a).triu();
    requireDefinite(r.diagonal(0, 1, 2));
    save(r);
    return r;
  },
  backward(grad, { saved: [r] }): Tensor[] {
    const middle = fromLower(r.matmul(transposed(grad))).mul(0.5);
    return [substituted(r, transposed(substituted(r, middle, true)), true)];
  },
});

const MOST_ELEMENTS_ON_GPU = 2 ** 20;

/** For stacks with no more columns than rows. The attribute is whether Q is square. */
export const tallQr = differentiable<[Tensor], boolean, [Tensor, Tensor]>({
  name: "qr",
  forward([a], isComplete, { save }): [Tensor, Tensor] {
    const [, rows, columns] = a.shape;
    const size = isComplete ? rows : columns;
    assertFitsWorkgroup(a, [rows, size], MOST_ELEMENTS_ON_GPU);
    const scale = scaleOver(a, [1]);
    const both = householder([a.mul(scale)], [rows + 1, columns + size]);
    const [q, r] = [block(both, 0, columns, rows).clone(), block(both, 0, 0, size, columns).div(scale).triu()];
    save(q, r);
    return [q, r];
  },
  backward([ofQ, ofR], { saved: [q, r] }): Tensor[] {
    if (r.size(1) > r.size(2)) throw opError('the further columns of a "complete" Q have no gradient. Use "reduced".');
    const middle = fromLower(r.matmul(transposed(ofR)).sub(transposed(ofQ).matmul(q)));
    return [transposed(substituted(r, transposed(q.matmul(middle).add(ofQ)), true))];
  },
});

/** The symmetric matrices that have this lower triangle. */
export function fromLower(a: Tensor): Tensor {
  return a.tril().add(transposed(a.tril(-1)));
}

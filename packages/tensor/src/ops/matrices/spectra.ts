import { t } from "@kindling/dispatch";
import { differentiable } from "../../autograd/differentiable.ts";
import type { Tensor } from "../../core/tensor.ts";
import { filled } from "../../primitives/copy.ts";
import { eye } from "../create/constant.ts";
import { where } from "../elementwise/where.ts";
import { input, op, tensorType } from "../op.ts";
import { cat } from "../shape/join.ts";
import { block } from "./blocks.ts";
import { fromLower, tallQr } from "./factors.ts";
import { eigenvectors } from "./kernels/eigenvectors.ts";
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

/** `[values, vectors]` of symmetric matrices, from the triangle `UPLO`: rising eigenvalues, and eigenvectors as columns. */
export const eigh = op("linalg.eigh", {
  args: [input],
  options: { UPLO: t.literal("L", "U").default("L") },
  positional: ["UPLO"],
  returns: t.tuple(tensorType, tensorType),
  meta: LINALG_OP,
}).implement((a, { UPLO }): [Tensor, Tensor] => {
  assertSquare(a);
  return overStack(a, (stack) => eigenpairs([UPLO === "L" ? stack : transposed(stack)]));
});

/** `[U, S, Vh]` with `U @ diag(S) @ Vh = input` and S falling. Without `fullMatrices`, U and Vh have only the vectors of S. */
export const svd = op("linalg.svd", {
  args: [input],
  options: { fullMatrices: t.boolean.default(true) },
  returns: t.tuple(tensorType, tensorType, tensorType),
  meta: LINALG_OP,
}).implement((a, { fullMatrices }): [Tensor, Tensor, Tensor] => {
  assertMatrices(a);
  const isTall = a.size(-2) >= a.size(-1);
  return overStack(a, (stack) => {
    const [u, s, v] = tallSvd([isTall ? stack : transposed(stack)], fullMatrices);
    return isTall ? [u, s, transposed(v)] : [v, s, transposed(u)];
  });
});

const MOST_ELEMENTS_ON_GPU = 512 ** 2;
const requireConverged = requirement((flag) => flag.eq(1), "did not converge");

/** The eigenvectors of square stacks A, or of AᵀA, as columns. Each one's largest element is positive, so devices agree. */
function vectorsOf(a: Tensor, isSquared: boolean): Tensor {
  const n = a.size(1);
  if (a.numel() === 0) return filled(a.shape, 0, "float32", a.device);
  assertFitsWorkgroup(a, [n, n], MOST_ELEMENTS_ON_GPU);
  requireFinite(a);
  const found = eigenvectors([a], [2 * n + 1, n], Number(isSquared));
  requireConverged(block(found, 2 * n, 0, 1, 1));
  const rows = block(found, 0, 0, n);
  // A step of Newton's iteration takes out what many rotations have rounded.
  const v = transposed(rows.mul(1.5).sub(rows.matmul(transposed(rows)).matmul(rows).mul(0.5)));
  return negatedWhere(v.amax(1).add(v.amin(1)).lt(0), v);
}

function negatedWhere(isNegated: Tensor, columns: Tensor): Tensor {
  return where(isNegated.unsqueeze(1), columns.neg(), columns);
}

function inOrder(columns: Tensor, order: Tensor): Tensor {
  return columns.takeAlongDim(order.unsqueeze(1), 2);
}

const eigenpairs = differentiable<[Tensor], void, [Tensor, Tensor]>({
  name: "eigh",
  forward([lower], _, { save }): [Tensor, Tensor] {
    const symmetric = fromLower(lower);
    const scale = scaleOver(symmetric, [1, 2]);
    const a = symmetric.mul(scale);
    const v = vectorsOf(a, false);
    const [values, order] = a.matmul(v).mul(v).div(scale).sum(1).sort(1);
    const vectors = inOrder(v, order);
    save(values, vectors);
    return [values, vectors];
  },
  backward([ofValues, ofVectors], { saved: [values, v], reached }): Tensor[] {
    let inner = onDiagonal(ofValues);
    // Vectors have no gradient where values are equal, which must not spoil that of the values alone.
    if (reached[1]) inner = inner.add(skew(v, ofVectors).div(gaps(values)).mul(0.5));
    return [v.matmul(inner).matmul(transposed(v))];
  },
});

/** `[U, S, V]` of stacks with no more columns than rows. The attribute is whether U is square. */
const tallSvd = differentiable<[Tensor], boolean, [Tensor, Tensor, Tensor]>({
  name: "svd",
  forward([given], isFull, { save }): [Tensor, Tensor, Tensor] {
    const [, rows, n] = given.shape;
    const scale = scaleOver(given, [1, 2]);
    const scaled = given.mul(scale);
    const [outer, triangle] = rows > n ? tallQr([scaled], isFull) : [null, scaled];
    const square = block(triangle, 0, 0, n);
    const unsorted = vectorsOf(square, true);
    const images = square.matmul(unsorted);
    const [norms, order] = images.square().sum(1).sqrt().sort(1, { descending: true });
    // The images are orthogonal already. This gives them unit length, even those that are 0.
    const [q, r] = tallQr([inOrder(images, order)], false);
    const inner = negatedWhere(r.diagonal(0, 1, 2).lt(0), q);
    const u = outer ? cat([block(outer, 0, 0, rows, n).matmul(inner), block(outer, 0, n)], 2) : inner;
    const [s, v] = [norms.div(scale.squeeze(2)), inOrder(unsorted, order)];
    save(u, s, v);
    return [u, s, v];
  },
  backward([ofAll, ofS, ofV], { saved: [all, s, v], reached }): Tensor[] {
    const [rows, n] = [all.size(1), s.size(1)];
    const [[u, further], [ofU, ofFurther]] = [all, ofAll].map((each) => each.split([n, each.size(2) - n], 2));
    const [across, down] = [s.unsqueeze(1), s.unsqueeze(2)];
    let inner = onDiagonal(ofS);
    if (reached[0] || reached[2]) {
      inner = inner.add(skew(u, ofU).mul(across).add(skew(v, ofV).mul(down)).div(gaps(s.square())));
    }
    let inBasis = u.matmul(inner);
    if (reached[0] && rows > n) {
      const outside = ofU.sub(u.matmul(transposed(u).matmul(ofU)));
      inBasis = inBasis.add(outside.sub(further.matmul(transposed(ofFurther).matmul(u))).div(across));
    }
    return [inBasis.matmul(transposed(v))];
  },
});

function identityFor(values: Tensor): Tensor {
  return eye(values.size(1), { dtype: "bool", device: values.device });
}

function onDiagonal(values: Tensor): Tensor {
  return where(identityFor(values), values.unsqueeze(1), 0);
}

/** `values[j] - values[i]` in row `i` and column `j`, with ones on the diagonal. */
function gaps(values: Tensor): Tensor {
  return values.unsqueeze(1).sub(values.unsqueeze(2)).maskedFill(identityFor(values), 1);
}

/** How the gradient of orthonormal columns turns each towards each other one. */
function skew(columns: Tensor, grad: Tensor): Tensor {
  const products = transposed(columns).matmul(grad);
  return products.sub(transposed(products));
}

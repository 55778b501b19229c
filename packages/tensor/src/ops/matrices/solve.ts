import { t } from "@kindling/dispatch";
import { Expr, sameNumbers, sizeOf } from "@kindling/graph";
import { differentiable } from "../../autograd/differentiable.ts";
import { formatShape, opError } from "../../core/errors.ts";
import { broadcastShapes } from "../../core/shape.ts";
import type { Tensor } from "../../core/tensor.ts";
import { Formula, linearIndex, map } from "../../primitives/map.ts";
import { eye } from "../create/constant.ts";
import { uniform } from "../create/draws.ts";
import { input, op, tensorType } from "../op.ts";
import { assertFloat } from "../promotion.ts";
import { cat } from "../shape/join.ts";
import { inShape, spreadTo } from "../shape/rearrange.ts";
import { backSubstituted, block, eliminated } from "./blocks.ts";
import {
  asStack,
  assertSquare,
  LINALG_OP,
  largestOver,
  overStack,
  requirement,
  scaleOver,
  transposed,
} from "./stacks.ts";

const OF_ONE = { args: [input], returns: tensorType, meta: LINALG_OP } as const;
const OF_TWO = { ...OF_ONE, args: [input, tensorType.arg("other")] } as const;
const left = t.boolean.default(true);

/**
 * X in `input @ X = other`, or without `left` in `X @ input = other`. `other` may be vectors. It throws if a matrix is
 * so near to singular that float32 leaves no digit of X sure.
 */
export const solve = op("linalg.solve", { ...OF_TWO, options: { left } }).implement((a, b, options): Tensor => {
  const isVector = b.ndim === 1 || sameNumbers(b.shape, a.shape.slice(0, -1));
  const dim = options.left ? -1 : -2;
  const x = broadcastSolve(a, isVector ? b.unsqueeze(dim) : b, options.left, (...system) => solved(system, true));
  return isVector ? x.squeeze(dim) : x;
});

/** `solve` for matrices of which only the `upper` or else the lower triangle is read, with ones on the diagonal if `unitriangular`. */
export const solveTriangular = op("linalg.solveTriangular", {
  ...OF_TWO,
  options: { upper: t.boolean, left, unitriangular: t.boolean.default(false) },
}).implement(
  (a, b, options): Tensor =>
    broadcastSolve(a, b, options.left, (matrices, sides) => {
      const ones = options.unitriangular && eye(matrices.size(1), { dtype: "bool", device: a.device });
      const triangles = ones ? matrices.maskedFill(ones, 1) : matrices;
      return substituted(triangles, sides, options.upper === options.left);
    }),
);

/** The inverse of each matrix. It throws as `solve` does. */
export const inv = op("linalg.inv", OF_ONE).implement((a): Tensor => {
  assertSquare(a);
  return overStack(a, (stack) => [inverse(stack)])[0];
});

/** `[sign, logabsdet]`: the sign of each determinant, and the logarithm of its size. A pivot of 0 gives 0 and -Infinity. */
export const slogdet = op("linalg.slogdet", { ...OF_ONE, returns: t.tuple(tensorType, tensorType) }).implement(
  (a): [Tensor, Tensor] => {
    assertSquare(a);
    return overStack(a, (stack) => {
      const [sign, logarithm] = signedLogarithm([stack]);
      return [sign.detach(), logarithm];
    });
  },
);

function broadcastSolve(a: Tensor, b: Tensor, isLeft: boolean, ofStacks: (a: Tensor, b: Tensor) => Tensor): Tensor {
  assertSquare(a);
  assertFloat({ other: b });
  if (b.ndim < 2 || b.size(isLeft ? -2 : -1) !== a.size(-1)) {
    const needed = `${a.size(-1)} ${isLeft ? "rows" : "columns"}`;
    throw opError(`for an input of ${formatShape(a.shape)}, other needs ${needed}, but it is ${formatShape(b.shape)}`);
  }
  if (!isLeft) return transposed(broadcastSolve(transposed(a), transposed(b), true, ofStacks));
  const batch = broadcastShapes(a.shape.slice(0, -2), b.shape.slice(0, -2));
  const [n, count] = b.shape.slice(-2);
  if (sizeOf(batch) > 1 && a.numel() === n * n) {
    // One matrix is factored once, with all the sides next to each other.
    const sides = b.movedim(-2, 0).reshape([n, sizeOf(batch) * count]);
    const x = broadcastSolve(a.reshape([n, n]), sides, true, ofStacks);
    return x.reshape([n, ...batch, count]).movedim(0, -2);
  }
  const sides = asStack(spreadTo(b, [...batch, n, count]));
  return overStack(spreadTo(a, [...batch, n, n]), (stack) => [ofStacks(stack, sides)])[0];
}

/** Rounding seldom leaves a singular matrix a pivot of 0. What shows it is a huge solution for some arbitrary side. */
const PROBES = 3;
const WORST_CONDITION = 2 ** 22;
const probe = new Formula(
  (position: Expr): Expr => uniform(position, Expr.constant(1, "i32"), Expr.constant(2, "i32")).fma(2, -1),
);
const SINGULAR = "is singular, too near to that for float32, or not finite. Adding a little to its diagonal may help.";
const requireConditioned = requirement((condition) => condition.lt(WORST_CONDITION), SINGULAR);
const requirePivots = requirement((pivot) => pivot.ne(0), "is singular: its triangular form has 0 on the diagonal");

/** The attribute is whether to check the condition, which a backward pass need not do again. */
const solved: (system: [Tensor, Tensor], checks: boolean) => Tensor = differentiable<[Tensor, Tensor], boolean>({
  name: "solve",
  forward([a, b], checks, { save }): Tensor {
    const [count, n, sides] = b.shape;
    // With rows and columns of like size, neither the pivots nor the check depend on anyone's units.
    const rowScale = scaleOver(a, [2]);
    const evenRows = a.mul(rowScale);
    const columnScale = scaleOver(evenRows, [1]);
    const balanced = evenRows.mul(columnScale);
    const shape = [count, n, checks ? PROBES : 0];
    const probes = map(probe, [linearIndex(shape.slice(1))], { shape, device: a.device });
    const upper = eliminated(cat([balanced, b.mul(rowScale), probes], 2));
    const all = backSubstituted(block(upper, 0, 0, n, n), block(upper, 0, n));
    if (checks && n > 0) {
      const norm = largestOver(balanced.abs().sum(2, { keepdim: true }), [1]);
      requireConditioned(largestOver(block(all, 0, sides), [1, 2]).mul(norm));
    }
    const x = block(all, 0, 0, n, sides).mul(transposed(columnScale));
    save(a, x);
    return x;
  },
  backward(grad, { saved: [a, x], needs }): (Tensor | false)[] {
    const ofSides = solved([transposed(a), grad], false);
    return [needs[0] && ofSides.matmul(transposed(x)).neg(), ofSides];
  },
});

function inverse(a: Tensor): Tensor {
  return solved([a, spreadTo(eye(a.size(1), { device: a.device }), a.shape)], true);
}

/** X in `a @ X = b`, for stacks of triangular matrices. */
export function substituted(a: Tensor, b: Tensor, isUpper: boolean): Tensor {
  return triangularSolution([a, b], isUpper);
}

const triangularSolution = differentiable<[Tensor, Tensor], boolean>({
  name: "solveTriangular",
  forward([a, b], isUpper, { save }): Tensor {
    requirePivots(a.diagonal(0, 1, 2));
    const x = isUpper
      ? backSubstituted(a, b)
      : backSubstituted(a.flip([1, 2]), b.flip([1]))
          .flip([1])
          .contiguous();
    save(a, x);
    return x;
  },
  backward(grad, { saved: [a, x], attributes: isUpper, needs }): (Tensor | false)[] {
    const ofSides = substituted(transposed(a), grad, !isUpper);
    const ofAll = needs[0] && ofSides.matmul(transposed(x)).neg();
    return [ofAll && (isUpper ? ofAll.triu() : ofAll.tril()), ofSides];
  },
});

const signedLogarithm = differentiable<[Tensor], void, [Tensor, Tensor]>({
  name: "slogdet",
  forward([a], _, { save }): [Tensor, Tensor] {
    save(a);
    const pivots = eliminated(a).diagonal(0, 1, 2);
    return [pivots.sign().prod(1), pivots.abs().log().sum(1)];
  },
  backward: ([, grad], { saved: [a] }): Tensor[] => [transposed(inverse(a)).mul(inShape(grad, [grad.numel(), 1, 1]))],
});

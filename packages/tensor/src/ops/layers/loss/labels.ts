import { type Expr, type Shape, sameNumbers } from "@kindling/graph";
import { differentiable } from "../../../autograd/differentiable.ts";
import { isGradEnabled } from "../../../autograd/modes.ts";
import { formatShape, opError } from "../../../core/errors.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { orderOf } from "../../../primitives/copy.ts";
import { coordinate, dataNumber, Formula, map, structural } from "../../../primitives/map.ts";
import { reduce } from "../../../primitives/reduce.ts";
import { exponentials } from "../exponentials.ts";
import { axesOf, strided, UNIT } from "../views.ts";
import type { Reduction } from "./reduction.ts";

/** What an ignored label becomes: it equals no class. */
export const IGNORED = -1;
export const DEFAULT_IGNORE_INDEX = -100;

const checkLabel = new Formula((label: Expr, ignoreIndex: Expr, classes: Expr): Expr => {
  const ignored = label.eq(ignoreIndex);
  const isValid = ignored.or(label.ge(0).and(label.lt(classes)));
  return ignored.select(IGNORED, label.guard(isValid, outOfRange, classes));
});
const ifLabel = new Formula((x: Expr, label: Expr, index: Expr): Expr => label.eq(index).select(x, 0));
const isLabel = new Formula((label: Expr, index: Expr): Expr => label.eq(index));
export const surprise = new Formula(
  (picked: Expr, max: Expr, total: Expr, label: Expr): Expr =>
    label.eq(IGNORED).select(0, total.log().sub(picked.sub(max))),
);
export const surpriseGradient = new Formula(
  (x: Expr, max: Expr, total: Expr, label: Expr, index: Expr, grad: Expr): Expr => {
    const probability = x.sub(max).exp().mul(total.reciprocal());
    return probability.sub(label.eq(index).select(1, 0)).mul(label.eq(IGNORED).select(0, grad));
  },
);

function outOfRange(label: number, classes: number): string {
  return `label ${label} is out of range for ${classes} classes (0 to ${classes - 1})`;
}

/** Scores have shape `[classes]` or `[batch, classes, ...]`. */
export function classDim(shape: Shape): number {
  return shape.length === 1 ? 0 : 1;
}

/** The labels, checked, with a dimension of size 1 in place of the classes. */
export function checkedLabels({ shape }: Pick<Tensor, "shape">, labels: Tensor, ignoreIndex: number): Tensor {
  const dim = classDim(shape);
  const expected = shape.toSpliced(dim, 1);
  if (labels.dtype !== "int32" && labels.dtype !== "uint8") {
    throw opError(
      `class labels must be int32 or uint8, not ${labels.dtype}. Convert them with to("int32").`,
      TypeError,
    );
  }
  if (!sameNumbers(labels.shape, expected)) {
    const isLast = sameNumbers(labels.shape, shape.slice(0, -1));
    throw opError(
      `for an input of shape ${formatShape(shape)} the labels must have shape ${formatShape(expected)}, ` +
        `not ${formatShape(labels.shape)}${isLast ? ". The classes must be dimension 1: flatten or transpose the input." : ""}`,
    );
  }
  if (ignoreIndex !== (ignoreIndex | 0)) throw opError(`ignoreIndex ${ignoreIndex} does not fit int32`, RangeError);
  const aligned = strided(labels, axesOf(labels).toSpliced(dim, 0, UNIT));
  return map(checkLabel, [aligned, dataNumber(ignoreIndex, "int32"), structural(shape[dim])]);
}

/** A mean is over the labels that are not ignored, each counted by its class's weight. */
export function reducedByLabel(losses: Tensor, labels: Tensor, shares: Tensor | null, how: Reduction): Tensor {
  if (how === "none") return losses.squeeze({ dim: classDim(losses.shape) });
  return how === "sum" ? losses.sum() : losses.sum().div((shares ?? labels.ne(IGNORED).to("float32")).sum());
}

/** Comparing, unlike gathering, fuses with the other passes over the classes. */
export function pick(scores: Tensor, labels: Tensor): Tensor {
  const dim = classDim(scores.shape);
  return reduce("sum", map(ifLabel, [scores, labels, coordinate(scores.shape, dim)]), [dim]);
}

function oneHotOf(labels: Tensor, shape: Shape, order?: readonly number[]): Tensor {
  return map(isLabel, [labels, coordinate(shape, classDim(shape))], { order });
}

/** The score of each label, or 0 where it is ignored. */
export const scoreOfLabel = differentiable<[scores: Tensor, labels: Tensor]>({
  name: "nllLoss",
  forward: ([scores, labels], _, { save }) => {
    save(labels);
    return pick(scores, labels);
  },
  backward: (grad, { saved: [labels], shapes: [shape] }) => [
    grad.expand(shape).maskedFill(oneHotOf(labels, shape).logicalNot(), 0),
  ],
});

/** `-logSoftmax(logits)` at each label, or 0 where it is ignored. No probability is stored. */
export const negativeLogLikelihood = differentiable<[logits: Tensor, labels: Tensor]>({
  name: "crossEntropy",
  forward: ([logits, labels], _, { save }) => {
    const { max, total } = exponentials(logits, classDim(logits.shape));
    save(logits, labels, max, total);
    return map(surprise, [pick(logits, labels), max, total, labels]);
  },
  backward: (grad, { saved: [logits, labels, max, total] }) => {
    if (isGradEnabled()) return [logitsGradient(grad, logits, labels)];
    const { shape } = logits;
    return [map(surpriseGradient, [logits, max, total, labels, coordinate(shape, classDim(shape)), grad])];
  },
});

/** The gradient of `negativeLogLikelihood`, in differentiable ops. */
export function logitsGradient(grad: Tensor, logits: Tensor, labels: Tensor): Tensor {
  const { shape } = logits;
  const errors = logits.softmax({ dim: classDim(shape) }).sub(oneHotOf(labels, shape, orderOf(logits)).to("float32"));
  return errors.mul(grad.maskedFill(labels.eq(IGNORED), 0));
}

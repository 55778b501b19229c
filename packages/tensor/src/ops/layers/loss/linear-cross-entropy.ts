import { t } from "@kindling/dispatch";
import { type Expr, type Layout, LOWEST_FLOAT, sameNumbers } from "@kindling/graph";
import { differentiable } from "../../../autograd/differentiable.ts";
import { isGradEnabled } from "../../../autograd/modes.ts";
import { formatShape, opError } from "../../../core/errors.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { assemble } from "../../../primitives/assemble.ts";
import { filled, orderOf } from "../../../primitives/copy.ts";
import { coordinate, Formula, map, structural } from "../../../primitives/map.ts";
import { reduce } from "../../../primitives/reduce.ts";
import { slicesAt } from "../../indexing/take.ts";
import { linear } from "../../linalg/linear.ts";
import { input, op, tensorType } from "../../op.ts";
import { assertFloat } from "../../promotion.ts";
import { assertParameters } from "../arguments.ts";
import { exponentials } from "../exponentials.ts";
import { part } from "../views.ts";
import {
  checkedLabels,
  DEFAULT_IGNORE_INDEX,
  IGNORED,
  logitsGradient,
  negativeLogLikelihood,
  pick,
  reducedByLabel,
  surprise,
  surpriseGradient,
} from "./labels.ts";
import { asLoss, reduction, target } from "./reduction.ts";

/** Up to this many logits are simply held, as computing them again for the weight's gradient takes time. */
const MOST_LOGITS_AT_ONCE = 2 ** 23;
const LOGITS_PER_BLOCK = 2 ** 22;
/** Fewer classes would make the matrix products inefficient. */
const SMALLEST_BLOCK = 256;

/**
 * `crossEntropy(linear(input, weight, bias), target)` for an input `[..., in]`, a weight `[classes, in]` and integer
 * labels `[...]`. It holds the logits of only a few classes at a time, however large the vocabulary is.
 */
export const linearCrossEntropy = op("linearCrossEntropy", {
  ...asLoss,
  args: [input, tensorType.arg("weight"), target, tensorType.optional("bias")],
  options: { ignoreIndex: t.int.default(DEFAULT_IGNORE_INDEX), reduction },
}).implement((x, weight, truth, bias, { ignoreIndex, reduction: how }) => {
  assertFloat({ input: x, weight });
  if (weight.ndim !== 2 || x.shape.at(-1) !== weight.shape[1] || !sameNumbers(truth.shape, x.shape.slice(0, -1))) {
    const [first, second, third] = [x, weight, truth].map(({ shape }) => formatShape(shape));
    throw opError(
      `input ${first}, weight ${second} and target ${third} must have shapes [..., in], [classes, in] and [...]`,
    );
  }
  const [count, [classes, features]] = [truth.numel(), weight.shape];
  assertParameters({ bias }, [classes], () => `for ${classes} classes`);
  const rows = x.reshape([count, features]);
  const labels = checkedLabels({ shape: [count, classes] }, truth.reshape([count]), ignoreIndex);
  // A power of two, so that most lengths have the same number of blocks, and share their fusion.
  const blockSize = Math.max(SMALLEST_BLOCK, 2 ** Math.round(Math.log2(LOGITS_PER_BLOCK / count)));
  const losses =
    count * classes <= MOST_LOGITS_AT_ONCE
      ? negativeLogLikelihood([linear(rows, weight, bias), labels])
      : lossesInBlocks([rows, weight, bias, labels], blockSize);
  const loss = reducedByLabel(losses, labels, null, how);
  return how === "none" ? loss.reshape(truth.shape) : loss;
});

type Operands = [rows: Tensor, weight: Tensor, bias: Tensor | null, labels: Tensor];

/** An online softmax over the classes so far. `total` and `mixture` are relative to `exp(max)`. */
interface Running {
  readonly max: Tensor;
  readonly total: Tensor;
  /** The label's logit, once it has been met. */
  readonly picked: Tensor;
  /** The sum of the weight's rows, each times its exponential. */
  readonly mixture: Tensor | null;
}

/** The floor keeps a block whose classes are all barred by a bias of -Infinity from giving NaN. */
const higher = new Formula((max: Expr, before?: Expr): Expr => max.max(before ?? LOWEST_FLOAT));
const decayOf = new Formula((before: Expr, max: Expr): Expr => before.sub(max).exp());
const carried = new Formula((added: Expr, before: Expr, decay: Expr): Expr => before.fma(decay, added));
/** A label among a block's classes. One that is elsewhere equals none of them, and is not taken for ignored. */
const shifted = new Formula((label: Expr, first: Expr, size: Expr): Expr => {
  const own = label.sub(first);
  return label.eq(IGNORED).select(label, own.lt(0).select(size, own));
});

/**
 * Each row's loss, from blocks of classes. The gradient of a row is the mean of the weight's rows under its softmax,
 * less the label's row. That mean is taken on the way, so only the weight's gradient needs the logits again.
 */
export const lossesInBlocks = differentiable<Operands, number>({
  name: "linearCrossEntropy",
  forward(operands, blockSize, { save, needs }) {
    let running: Running | undefined;
    for (const block of blocksOf(operands, blockSize)) running = advanced(running, block, needs[0]);
    const { max, total, picked, mixture } = running as Running;
    save(...operands, max, total, mixture);
    return map(surprise, [picked, max, total, operands[3]]);
  },
  backward(grad, { saved: [rows, weight, bias, labels, max, total, mixture], attributes: blockSize, needs }) {
    // A graph for second derivatives keeps every logit anyway.
    if (isGradEnabled()) {
      const errors = logitsGradient(grad, linear(rows, weight, bias), labels);
      return [needs[0] && errors.matmul(weight), needs[1] && errors.t().matmul(rows), needs[2] && errors.sum(0)];
    }
    const blank = (like: Tensor): Tensor => filled(like.shape, 0, "float32", like.device, orderOf(like));
    let [ofWeight, ofBias] = [needs[1] && blank(weight), needs[2] && blank(bias)];
    for (const block of ofWeight || ofBias ? blocksOf([rows, weight, bias, labels], blockSize) : []) {
      const { logits, first } = block;
      const errors = map(surpriseGradient, [logits, max, total, block.labels, coordinate(logits.shape, 1), grad]);
      ofWeight &&= withRows(ofWeight, first, errors.t().matmul(rows));
      ofBias &&= withRows(ofBias, first, errors.sum(0));
    }
    if (!needs[0]) return [false, ofWeight, ofBias];
    const ofLabel = slicesAt(weight, 0, labels.squeeze(1).clamp(0));
    return [
      mixture
        .div(total)
        .sub(ofLabel)
        .mul(grad.maskedFill(labels.eq(IGNORED), 0)),
      ofWeight,
      ofBias,
    ];
  },
});

interface Block {
  readonly first: number;
  readonly weight: Tensor;
  readonly labels: Tensor;
  readonly logits: Tensor;
}

/** Each block's logits are recorded only when it is its turn, so that the recorded order holds one at a time. */
function* blocksOf([rows, whole, bias, labels]: Operands, blockSize: number): Generator<Block> {
  const [classes] = whole.shape;
  for (let first = 0; first < classes; first += blockSize) {
    const size = Math.min(blockSize, classes - first);
    const weight = part(whole, 0, first, size);
    const logits = linear(rows, weight, bias && part(bias, 0, first, size));
    yield { first, weight, logits, labels: map(shifted, [labels, structural(first), structural(size)]) };
  }
}

function advanced(before: Running | undefined, { logits, labels, weight }: Block, mixes: boolean): Running {
  const max = map(higher, [reduce("max", logits, [1]), ...(before ? [before.max] : [])]);
  const { terms, total } = exponentials(logits, 1, max);
  const picked = pick(logits, labels);
  const mixture = mixes ? terms.matmul(weight) : null;
  if (!before) return { max, total, picked, mixture };
  const decay = map(decayOf, [before.max, max]);
  return {
    max,
    total: map(carried, [total, before.total, decay]),
    picked: picked.add(before.picked),
    mixture: mixture && map(carried, [mixture, before.mixture as Tensor, decay]),
  };
}

/** Writes in place, as nothing else needs `whole`. */
function withRows(whole: Tensor, first: number, source: Tensor): Tensor {
  const region = ({ strides }: Layout): Layout => ({ shape: source.shape, strides, offset: first * strides[0] });
  return assemble(whole, [{ region, source }]);
}

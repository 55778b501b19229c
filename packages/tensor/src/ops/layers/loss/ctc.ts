import { t } from "@kindling/dispatch";
import type { Expr } from "@kindling/graph";
import { formatShape, opError } from "../../../core/errors.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { tensor } from "../../../host/upload.ts";
import { filled } from "../../../primitives/copy.ts";
import { along, Formula, linearIndex, map, structural } from "../../../primitives/map.ts";
import { arange } from "../../create/range.ts";
import { assertIntegers } from "../../indexing/arguments.ts";
import { intOrList, op, tensorType } from "../../op.ts";
import { assertFloat } from "../../promotion.ts";
import { assertBetween } from "../arguments.ts";
import { alignmentLoss } from "./alignments.ts";
import { asLoss, reduced, reduction } from "./reduction.ts";

type Lengths = Tensor | number | readonly number[];

const lengthsType = t.union(tensorType, intOrList);

/**
 * The connectionist temporal classification loss of log-probabilities `[time, batch?, classes]`, against int32 targets
 * that are padded to `[batch, longest]` or joined into one vector. `"mean"` divides each loss by its target's length.
 *
 * As in PyTorch, the gradient takes it that `logProbs` come from `logSoftmax`, and there is no second derivative.
 * Time and memory grow as time × batch × longest. For joined targets, give `targetLengths` as numbers: a tensor does
 * not tell the longest, so the whole vector counts, up to `time`.
 */
export const ctcLoss = op("ctcLoss", {
  ...asLoss,
  args: [
    tensorType.arg("logProbs"),
    tensorType.arg("targets"),
    lengthsType.arg("inputLengths"),
    lengthsType.arg("targetLengths"),
  ],
  options: { blank: t.int.default(0), reduction, zeroInfinity: t.boolean.default(false) },
}).implement((given, targets, inputLengths, targetLengths, options): Tensor => {
  assertFloat({ logProbs: given });
  if (targets.numel() > 0) assertIntegers("targets", targets);
  if (given.ndim < 2 || given.ndim > 3 || given.numel() === 0) {
    throw opError(`logProbs must have shape [time, batch?, classes] and not be empty, not ${formatShape(given.shape)}`);
  }
  const logProbs = given.ndim === 3 ? given : given.unsqueeze(1);
  const [time, batch, classes] = logProbs.shape;
  assertBetween("blank", options.blank, 0, classes - 1);
  if (targets.ndim !== 1 && (targets.ndim !== 2 || targets.size(0) !== batch)) {
    throw opError(
      `targets must be a vector or [${batch}, longest], not ${formatShape(targets.shape)}. logProbs has time first.`,
    );
  }
  const frames = map(checkedFrames, [column("inputLengths", inputLengths, logProbs), structural(time)]);
  const counts = map(checkedCounts, [column("targetLengths", targetLengths, logProbs), structural(targets.size(-1))]);
  const known = Array.isArray(targetLengths) ? targetLengths.reduce((a, b) => Math.max(a, b), 0) : Infinity;
  // A target that is longer than the input cannot be aligned, whatever it holds.
  const longest = Math.min(known, targets.size(-1), time);
  const labels = withBlanks(targets, counts, longest, options.blank, classes);
  const losses = alignmentLoss([logProbs, labels, frames, counts], options.zeroInfinity);
  const each = options.reduction === "mean" ? losses.div(counts.squeeze(1).clamp(1)) : losses;
  return reduced(given.ndim === 3 ? each : each.squeeze(0), options.reduction);
});

/** One length for each sequence, as `[batch, 1]`. */
function column(name: string, given: Lengths, { shape: [, batch], device }: Tensor): Tensor {
  const lengths = tensorType.accepts(given) ? (given as Tensor) : tensor(given as number[], { dtype: "int32", device });
  assertIntegers(name, lengths);
  if (lengths.ndim <= 1 && lengths.numel() === batch) return lengths.reshape([batch, 1]);
  throw opError(`${name} has shape ${formatShape(lengths.shape)}, but the batch is ${batch}. logProbs has time first.`);
}

function lengthRule(name: string): Formula {
  const message = (length: number, most: number): string => `${name} must be from 0 to ${most}, but one is ${length}`;
  return new Formula(
    (length: Expr, most: Expr): Expr => length.guard(length.ge(0).and(length.le(most)), message, most),
  );
}

const checkedFrames = lengthRule("inputLengths");
const checkedCounts = lengthRule("targetLengths");

/** `[batch, 2 * longest + 1]`: a blank before each label, and after the last. */
function withBlanks(targets: Tensor, counts: Tensor, longest: number, blank: number, classes: number): Tensor {
  const { device } = counts;
  const [batch, states, total] = [counts.size(0), 2 * longest + 1, targets.numel()];
  if (targets.ndim === 1) map(checkedTotal, [counts.sum(), structural(total)]);
  if (longest === 0) return filled([batch, 1], blank, "int32", device);
  const starts =
    targets.ndim === 1 ? counts.cumsum(0).sub(counts) : arange(batch, { device }).unsqueeze(1).mul(targets.size(1));
  const sizes = [total - 1, blank, classes].map(structural);
  return map(labelOfState, [...along(targets.flatten(), [0]), starts, counts, linearIndex([states]), ...sizes]);
}

const checkedTotal = new Formula(
  (sum: Expr, total: Expr): Expr =>
    sum.guard(sum.eq(total), (found, held) => `targetLengths add up to ${found}, but targets holds ${held}`, total),
);

const labelOfState = new Formula((...[targets, stride, start, count, state, last, blank, classes]: Expr[]): Expr => {
  const position = state.shr(1);
  const isBlank = state.and(1).eq(0).or(position.ge(count));
  const label = isBlank.select(blank, targets.gather(start.add(position).max(0).min(last).mul(stride)));
  const known = label.guard(
    label.ge(0).and(label.lt(classes)),
    (found, all) => `label ${found} is out of range for ${all} classes`,
    classes,
  );
  const isMistaken = isBlank.not().and(label.eq(blank));
  return known
    .min(label.guard(isMistaken.not(), (found) => `a target holds the blank, ${found}, within its length`))
    .max(0);
});

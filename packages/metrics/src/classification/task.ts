import { arange, onesLike, type Tensor, where } from "@kindling/tensor";
import { type Checked, is, type Rule, show } from "@kindling/tensor/internal";
import { assertSameShape, type Measured, type MetricDefinition, type Totals } from "../core/definition.ts";
import { choice, orNull, settingsOf } from "../core/options.ts";

export type TaskKind = "binary" | "multiclass" | "multilabel";

/** A metric that exists for several tasks, such as `BinaryROC` and `MulticlassROC`. */
export interface Family {
  /** What follows the task in the name. */
  readonly name: string;
  define(kind: TaskKind, options: unknown): MetricDefinition<unknown>;
}

/** What predictions are. */
export type InputKind = "logits" | "probabilities" | "labels";

export interface BinaryOptions {
  /**
   * What predictions are. Without it, a batch holds logits if any value is outside [0, 1], and batches that lead to
   * different guesses are an error.
   */
  readonly input?: InputKind | null;
  /** Positions with this target are left out. It may lie outside the classes, as -100 does. */
  readonly ignoreIndex?: number | null;
}

/** Options of every metric whose samples each have one of several classes. */
export interface MulticlassOptions extends BinaryOptions {
  readonly numClasses: number;
}

/** Options of every metric whose samples each have any number of labels. */
export interface MultilabelOptions extends BinaryOptions {
  readonly numLabels: number;
}

export interface ThresholdOption {
  /** A probability above it is a positive prediction; 0.5 by default. */
  readonly threshold?: number;
}

export interface Task {
  readonly kind: TaskKind;
  /** The number of classes or labels; 1 if binary. */
  readonly size: number;
  readonly input: InputKind | null;
  readonly ignoreIndex: number | null;
  readonly threshold: number;
  readonly topK: number;
  /** Whether predicted labels will not do. */
  readonly needsScores: boolean;
}

/** A batch in one layout, [samples, classes or labels, other positions], where a dimension may be 1. */
export interface Batch {
  /** As given: scores, or for a multiclass task perhaps labels. */
  readonly preds: Tensor;
  /** int32, and 0 where it is ignored or bad. */
  readonly target: Tensor;
  /** False where the target is ignored. */
  readonly kept: Tensor;
  readonly hasLabels: boolean;
  /** The checks of `taskChecks`. */
  readonly flags: Measured;
}

/** Splits options into the task and the rest. With `decides`, scores become labels, so `threshold` or `topK` applies. */
export function resolveTask<Table extends Record<string, Rule>>(
  kind: TaskKind,
  options: unknown,
  rules: Table,
  decides: boolean,
): [Task, Checked<Table>] {
  const isMulticlass = kind === "multiclass";
  const allRules = {
    ...(kind !== "binary" && { [isMulticlass ? "numClasses" : "numLabels"]: is.whole(isMulticlass ? 2 : 1) }),
    ...(decides && !isMulticlass && { threshold: is.fraction.default(0.5) }),
    ...(decides && isMulticlass && { topK: is.whole(1).default(1) }),
    input: choice(null, "logits", "probabilities", ...(decides ? ["labels"] : [])),
    ignoreIndex: orNull(is.integer),
    ...rules,
  };
  const resolved = settingsOf(options, allRules as Table) as Checked<Table> &
    Partial<Task & MulticlassOptions & MultilabelOptions>;
  const { numClasses, numLabels, input = null, ignoreIndex = null, threshold = 0.5, topK = 1 } = resolved;
  const size = numClasses ?? numLabels ?? 1;
  if (topK > size) throw new RangeError(`topK (${topK}) cannot be more than numClasses (${size})`);
  if (topK > 1 && input === "labels") throw new RangeError("topK above 1 needs scores, not labels");
  return [{ kind, size, input, ignoreIndex, threshold, topK, needsScores: topK > 1 || !decides }, resolved];
}

export function taskChecks({ kind, size, ignoreIndex }: Task): Record<string, string> {
  const expected = kind === "multiclass" ? `a whole number from 0 to ${size - 1}` : "0 or 1";
  return {
    badTarget: `a target is {}, but must be ${expected}${ignoreIndex === null ? ". To skip it, set ignoreIndex" : `, or ${ignoreIndex}`}.`,
    badLabel: `a predicted label is {}, but must be ${expected}.`,
    badScore: 'a prediction is {}. None may be NaN, nor outside [0, 1] with input: "probabilities".',
  };
}

/** Checks the shapes now and the values on the device. */
export function readBatch(task: Task, givenPreds: Tensor, givenTarget: Tensor): Batch {
  const { kind, size, input, ignoreIndex } = task;
  const isMulticlass = kind === "multiclass";
  const hasLabels = isMulticlass
    ? givenPreds.ndim === givenTarget.ndim
    : input === "labels" || (input === null && givenPreds.dtype !== "float32");
  assertShapes(task, givenPreds, givenTarget, hasLabels);
  const arranged = (x: Tensor, width: number): Tensor => x.reshape([x.shape[0] ?? 1, width, -1]);
  const preds = arranged(givenPreds, isMulticlass && hasLabels ? 1 : size).to("float32");
  const target = arranged(givenTarget, isMulticlass ? 1 : size);
  const kept = ignoreIndex === null ? onesLike(target, { dtype: "bool" }) : target.ne(ignoreIndex);
  const classes = isMulticlass ? size : 2;
  const [labels, badTarget] = checkedLabels(target, kept, classes);
  const flags: Measured = { badTarget: [badTarget, target] };
  if (hasLabels) {
    const [predicted, badLabel] = checkedLabels(preds, kept, classes);
    return { preds: predicted, target: labels, kept, hasLabels, flags: { ...flags, badLabel: [badLabel, preds] } };
  }
  const bad = input === "probabilities" ? preds.isnan().logicalOr(isOutside(preds)) : preds.isnan();
  return { preds, target: labels, kept, hasLabels, flags: { ...flags, badScore: [bad.logicalAnd(kept), preds] } };
}

/** The labels as int32, with 0 for those that are ignored or bad, and where they are bad. */
export function checkedLabels(labels: Tensor, kept: Tensor, classes: number): [labels: Tensor, bad: Tensor] {
  const values = labels.to("float32");
  const valid = values.ge(0).logicalAnd(values.lt(classes)).logicalAnd(values.floor().eq(values));
  return [where(valid.logicalAnd(kept), values, 0).to("int32"), kept.logicalAnd(valid.logicalNot())];
}

function assertShapes(
  { kind, size, input, needsScores }: Task,
  preds: Tensor,
  target: Tensor,
  hasLabels: boolean,
): void {
  if (kind === "multiclass" && (input === null ? !hasLabels || needsScores : input !== "labels")) {
    const expected = target.shape.toSpliced(1, 0, size);
    if (preds.shape.join() === expected.join()) return;
    throw new RangeError(
      `a target of shape ${show(target.shape)} needs scores of shape ${show(expected)}, not ${show(preds.shape)}`,
    );
  }
  assertSameShape(preds, target);
  if (kind === "multilabel" && target.shape[1] !== size) {
    throw new RangeError(
      `with numLabels: ${size}, inputs must have shape [N, ${size}, ...], not ${show(target.shape)}`,
    );
  }
}

function isOutside(scores: Tensor): Tensor {
  return scores.lt(0).logicalOr(scores.gt(1));
}

/** How many batches were taken for logits, and how many for probabilities. */
export const GUESSES = { logitBatches: "count", probabilityBatches: "count" } as const;

/** The probabilities of a batch, and the guess that led to them. As in torchmetrics, `among` limits the evidence. */
export function probabilitiesOf(task: Task, { preds, kept }: Batch, among?: Tensor): [Tensor, Measured] {
  const squashed = (): Tensor => (task.kind === "multiclass" ? preds.softmax(1) : preds.to("float32").sigmoid());
  if (task.input !== null) return [task.input === "logits" ? squashed() : preds.to("float32"), {}];
  const areLogits = (among ? isOutside(preds).logicalAnd(among) : isOutside(preds)).any();
  const guess = (taken: Tensor): Tensor => taken.logicalAnd(kept.any());
  const guesses = { logitBatches: guess(areLogits), probabilityBatches: guess(areLogits.logicalNot()) };
  return [where(areLogits, squashed(), preds), guesses];
}

/** Whether the predictions were logits. Throws if the batches disagreed. */
export function wereLogits({ input }: Task, { logitBatches: [logits], probabilityBatches: [others] }: Totals): boolean {
  if (logits === 0 || others === 0) return input === "logits" || logits > 0;
  throw new Error(
    `${logits} of the batches looked like logits, and ${others} like probabilities, with every value in [0, 1]. ` +
      'Say which they are with the option input: "logits" or "probabilities".',
  );
}

/** The batch with a predicted label, as int32, for each target. */
export function decide(task: Task, preds: Tensor, target: Tensor): Batch {
  const batch = readBatch(task, preds, target);
  if (task.kind === "multiclass") return batch.hasLabels ? batch : { ...batch, preds: topClass(task, batch) };
  const [probabilities, guesses] = probabilitiesOf(task, batch);
  const labels = batch.hasLabels ? batch.preds : probabilities.gt(task.threshold).to("int32");
  return { ...batch, preds: labels, flags: { ...batch.flags, ...guesses } };
}

/** The target where it is among the `topK` best, and otherwise the best. Of equal scores the first is better. */
function topClass({ topK, size }: Task, { preds, target }: Batch): Tensor {
  const best = preds.argmax({ dim: 1, keepdim: true });
  if (topK === 1) return best;
  const own = preds.gather(1, target);
  const ahead = where(classIndices(size, preds).lt(target), preds.ge(own), preds.gt(own));
  return where(ahead.sum({ dim: 1, keepdim: true }).lt(topK), target, best);
}

/** 0 to `size - 1`, in a shape that broadcasts along the classes of a batch. */
export function classIndices(size: number, { device }: Tensor): Tensor {
  return arange(size, { dtype: "int32", device }).unsqueeze(1);
}

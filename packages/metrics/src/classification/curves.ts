import { type Tensor, tensor, where } from "@kindling/tensor";
import { type Checked, is, type Rule } from "@kindling/tensor/internal";
import type { Measured, MetricDefinition, Totals } from "../core/definition.ts";
import { ratio, times, total, weightedMean } from "../core/numbers.ts";
import { choice, orNull, someOf } from "../core/options.ts";
import { isIgnoredClass } from "./scores.ts";
import { binnedSweep, exactSweep, type Sweep, sigmoid, softmaxInPlace } from "./sweep.ts";
import {
  classIndices,
  type Family,
  GUESSES,
  probabilitiesOf,
  readBatch,
  resolveTask,
  type Task,
  type TaskKind,
  taskChecks,
  wereLogits,
} from "./task.ts";

export type Thresholds = number | readonly number[] | null;

export interface ThresholdsOption<T = Thresholds> {
  /**
   * With null, the default, every score is kept and the curve is exact. A number of even steps on [0, 1], or a list,
   * takes constant memory.
   */
  readonly thresholds?: T;
}

export interface MaxFprOption {
  /** Gives the area up to this false positive rate, with McClish's correction. */
  readonly maxFpr?: number | null;
}

/** Two coordinates for each point, and the thresholds. */
export type Curve = [number[], number[], thresholds: number[]];

/** A curve for each class. Binned ones have their thresholds in common. */
export type Curves<T = Thresholds> = [number[][], number[][], thresholds: T extends null ? number[][] : number[]];

const MAX_THRESHOLDS = 100_000;

interface Sweeps {
  readonly task: Task;
  readonly isExact: boolean;
  /** One for each class or label; or with `pooled`, one for all. */
  of(pooled?: boolean): Sweep[];
}

function fromSweeps<Table extends Record<string, Rule>, Value>(
  kind: TaskKind,
  options: unknown,
  rules: Table,
  finish: (sweeps: Sweeps, settings: Checked<Table>) => Value,
): MetricDefinition<Value> {
  const thresholds = orNull(is.either(is.whole(2, MAX_THRESHOLDS), someOf(is.fraction)));
  const [task, settings] = resolveTask(kind, options, { ...rules, thresholds }, false);
  const given = settings.thresholds as Thresholds;
  const levels = typeof given === "number" ? times(given, (i) => i / (given - 1)) : given?.toSorted((a, b) => a - b);
  const { size } = task;
  return {
    key: JSON.stringify(["curve", task, levels]),
    states: levels
      ? {
          ...GUESSES,
          positives: ["count", size * (levels.length + 1)],
          negatives: ["count", size * (levels.length + 1)],
        }
      : { ...GUESSES, scores: ["cat", size], targets: "cat" },
    checks: taskChecks(task),
    maxInputs: 2,
    measure(preds: Tensor, target: Tensor): Measured {
      const batch = readBatch(task, preds, target);
      const [probabilities, guesses] = probabilitiesOf(task, batch, kind === "multilabel" ? undefined : batch.kept);
      const flags = { ...batch.flags, ...guesses };
      // Raw scores are kept, as in float32 a sigmoid would make all large logits equal.
      if (!levels)
        return {
          ...flags,
          scores: batch.preds.transpose(1, 2),
          targets: where(batch.kept, batch.target, -1).transpose(1, 2),
        };
      const isPositive = batch.target.eq(kind === "multiclass" ? classIndices(size, target) : 1);
      // Every score reaches the first level, which thereby counts them all.
      const reaches = probabilities.unsqueeze(3).ge(tensor([-1, ...levels], { device: target.device }));
      const count = (mask: Tensor): Tensor =>
        reaches.logicalAnd(mask.logicalAnd(batch.kept).unsqueeze(3)).sum({ dim: [0, 2] });
      return { ...flags, positives: count(isPositive), negatives: count(isPositive.logicalNot()) };
    },
    finish(totals: Totals): Value {
      const areLogits = wereLogits(task, totals);
      const of = (pooled = false): Sweep[] => {
        const groups = pooled ? [times(size, Number)] : times(size, (i) => [i]);
        if (levels) return groups.map((classes) => binnedSweep(totals.positives, totals.negatives, classes, levels));
        return exactSweeps(task, totals, groups, areLogits);
      };
      return finish({ task, isExact: !levels, of }, settings as Checked<Table>);
    },
  };
}

function exactSweeps(
  { kind, size }: Task,
  { scores, targets }: Totals,
  groups: number[][],
  areLogits: boolean,
): Sweep[] {
  const isMulticlass = kind === "multiclass";
  if (isMulticlass && areLogits) softmaxInPlace(scores, size);
  return groups.map((classes) => {
    const [positives, negatives]: number[][] = [[], []];
    for (const index of classes) {
      for (let row = 0, at = index; at < scores.length; row++, at += size) {
        const target = targets[isMulticlass ? row : at];
        if (target >= 0) (target === (isMulticlass ? index : 1) ? positives : negatives).push(scores[at]);
      }
    }
    return exactSweep(positives, negatives, areLogits && !isMulticlass ? sigmoid : Number);
  });
}

function rocOf({ tps, fps, thresholds, positives, negatives }: Sweep, { isExact }: Sweeps): Curve {
  const curve: Curve = [fps.map((fp) => ratio(fp, negatives)), tps.map((tp) => ratio(tp, positives)), thresholds];
  if (isExact) for (const [i, start] of [0, 0, 1].entries()) curve[i].unshift(start);
  return curve;
}

function precisionRecallOf({ tps, fps, thresholds, positives }: Sweep, { task, isExact }: Sweeps): Curve {
  const recallWithoutPositives = isExact && task.kind !== "multiclass" ? 1 : NaN;
  const precision = tps.map((tp, i) => tp / (tp + fps[i])).reverse();
  const recall = tps.map((tp) => ratio(tp, positives, recallWithoutPositives)).reverse();
  return [precision.concat(1), recall.concat(0), thresholds.reverse()];
}

function curves<Value>(
  kind: TaskKind,
  options: unknown,
  curveOf: (sweep: Sweep, sweeps: Sweeps) => Curve,
): MetricDefinition<Value> {
  return fromSweeps(kind, options, {}, (sweeps) => {
    const each = sweeps.of().map((sweep) => curveOf(sweep, sweeps));
    const [xs, ys, thresholds] = times(3, (part) => each.map((curve) => curve[part]));
    return (kind === "binary" ? each[0] : [xs, ys, sweeps.isExact ? thresholds : thresholds[0]]) as Value;
  });
}

function areas<Value>(
  kind: TaskKind,
  options: unknown,
  rules: Record<string, Rule>,
  areaOf: (sweep: Sweep, sweeps: Sweeps, settings: Record<string, unknown>, index: number) => number,
): MetricDefinition<Value> {
  const averages = kind !== "binary" && {
    average: choice("macro", "weighted", "none", ...(kind === "multilabel" ? ["micro"] : [])),
  };
  const allRules: Record<string, Rule> = { ...rules, ...averages };
  const definition = fromSweeps(kind, options, allRules, (sweeps, { average = "micro", ...settings }) => {
    const each = sweeps.of(average === "micro");
    const values = each.map((sweep, i) => areaOf(sweep, sweeps, settings, i));
    if (average === "micro" || average === "none") return average === "none" ? values : values[0];
    const weights = each.map(({ positives }, i) => {
      if (Number.isNaN(values[i]) || isIgnoredClass(sweeps.task, i)) return 0;
      return average === "weighted" ? positives : 1;
    });
    return weightedMean(values, weights);
  });
  return { ...(definition as MetricDefinition<Value>), higherIsBetter: true };
}

function auroc<Value>(kind: TaskKind, options: unknown): MetricDefinition<Value> {
  const rate = is.numberThat("above 0 and at most 1", (x) => x > 0 && x <= 1);
  const rules = kind === "binary" && { maxFpr: orNull(rate) };
  let hasWarned = false;
  return areas(kind, options, { ...rules }, (sweep, sweeps, { maxFpr }, index) => {
    if (!hasWarned && sweep.positives > 0 !== sweep.negatives > 0 && !isIgnoredClass(sweeps.task, index)) {
      hasWarned = true;
      const lacking = sweep.positives > 0 ? "negative" : "positive";
      console.warn(`kindling: AUROC is undefined for a class with no ${lacking} targets, and counts it as 0.`);
    }
    const [fpr, tpr] = rocOf(sweep, sweeps);
    const limit = typeof maxFpr === "number" && sweep.positives > 0 && sweep.negatives > 0 ? maxFpr : 1;
    let area = 0;
    for (let i = 1; i < fpr.length && fpr[i - 1] < limit; i++) {
      const width = Math.min(fpr[i], limit) - fpr[i - 1];
      area += width * (tpr[i - 1] + ((tpr[i] - tpr[i - 1]) * ratio(width, fpr[i] - fpr[i - 1])) / 2);
    }
    const chance = limit ** 2 / 2;
    return limit === 1 ? area : (1 + (area - chance) / (limit - chance)) / 2;
  });
}

function averagePrecision<Value>(kind: TaskKind, options: unknown): MetricDefinition<Value> {
  return areas(kind, options, {}, ({ tps, fps, positives }, { isExact }) => {
    const gains = tps.map((tp, i) => (tp - (i > 0 ? tps[i - 1] : 0)) * ratio(tp, tp + fps[i]));
    // As in torchmetrics, only here does a class without targets have no value, and so stay out of averages.
    return ratio(total(gains), positives, isExact && kind === "multiclass" ? NaN : 0);
  });
}

export const ROC: Family = { name: "ROC", define: (kind, options) => curves(kind, options, rocOf) };
export const PR_CURVE: Family = {
  name: "PrecisionRecallCurve",
  define: (kind, options) => curves(kind, options, precisionRecallOf),
};
export const AUROC: Family = { name: "AUROC", define: auroc };
export const AVERAGE_PRECISION: Family = { name: "AveragePrecision", define: averagePrecision };

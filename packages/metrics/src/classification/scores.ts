import { stack } from "@kindling/tensor";
import { is, type Rule } from "@kindling/tensor/internal";
import type { MetricDefinition, Totals } from "../core/definition.ts";
import { ratio, times, weightedMean } from "../core/numbers.ts";
import { choice } from "../core/options.ts";
import { type Counts, countsIn, decidedRows, decisions, outcomes, pooled } from "./counts.ts";
import {
  type BinaryOptions,
  type Family,
  type MulticlassOptions,
  type MultilabelOptions,
  resolveTask,
  type Task,
  type TaskKind,
  type ThresholdOption,
} from "./task.ts";

/** `micro` pools the counts, `macro` weighs classes equally, `weighted` by their targets; `none` gives each class. */
export type Average = "micro" | "macro" | "weighted" | "none";

/** `samplewise` gives a value for each sample, over its other dimensions. */
export type MultidimAverage = "global" | "samplewise";

/** One `T`, or one for each class. */
export type Averaged<A, T = number> = A extends "none" ? T[] : T;

/** One `T`, or one for each sample. */
export type Sampled<M, T = number> = M extends "samplewise" ? T[] : T;

export interface AverageOption<A> {
  /** How classes are combined; `"macro"` by default. */
  readonly average?: A;
}

export interface MultidimOption<M> {
  /** `"global"` by default. */
  readonly multidimAverage?: M;
}

export interface TopKOption {
  /** A prediction is right if the target is among this many best scores; 1 by default. */
  readonly topK?: number;
}

export interface ZeroDivisionOption {
  /** The value of 0/0; 0 by default. */
  readonly zeroDivision?: 0 | 1;
}

export interface BetaOption extends ZeroDivisionOption {
  /** How many times more recall matters than precision. */
  readonly beta: number;
}

/** Options of the binary scores that count predictions, such as accuracy and F1. */
export interface BinaryScoreOptions<M> extends BinaryOptions, ThresholdOption, MultidimOption<M> {}

/** Options of the multiclass scores that count predictions. */
export interface MulticlassScoreOptions<A, M>
  extends MulticlassOptions,
    TopKOption,
    AverageOption<A>,
    MultidimOption<M> {}

/** Options of the multilabel scores that count predictions. */
export interface MultilabelScoreOptions<A, M>
  extends MultilabelOptions,
    ThresholdOption,
    AverageOption<A>,
    MultidimOption<M> {}

interface Settings {
  readonly kind: TaskKind;
  readonly zeroDivision?: number;
  readonly beta?: number;
}

/** A number that follows from the counts of one class. */
interface Score {
  of(counts: Counts, settings: Settings): number;
  /** The options that it takes. */
  readonly takes?: readonly ("zeroDivision" | "beta")[];
  readonly lowerIsBetter?: true;
  /** With `topK` above 1, a macro mean leaves out classes that were predicted but never the target. */
  readonly topKNeedsTargets?: true;
  /** A micro average leaves out predictions of the ignored class. */
  readonly microDropsIgnored?: true;
}

function familyOf(name: string, score: Score): Family & Score {
  return { ...score, name, define: (kind, options) => scored(kind, options, score) };
}

export const ACCURACY = /* @__PURE__ */ familyOf("Accuracy", {
  of: ({ tp, fp, tn, fn }, { kind }) =>
    kind === "multiclass" ? ratio(tp, tp + fn) : ratio(tp + tn, tp + fp + tn + fn),
  topKNeedsTargets: true,
});

export const HAMMING = /* @__PURE__ */ familyOf("HammingDistance", {
  of: (counts, settings) => 1 - ACCURACY.of(counts, settings),
  lowerIsBetter: true,
});

export const PRECISION = /* @__PURE__ */ familyOf("Precision", {
  of: ({ tp, fp }, { zeroDivision }) => ratio(tp, tp + fp, zeroDivision),
  takes: ["zeroDivision"],
  topKNeedsTargets: true,
});

export const RECALL = /* @__PURE__ */ familyOf("Recall", {
  of: ({ tp, fn }, { zeroDivision }) => ratio(tp, tp + fn, zeroDivision),
  takes: ["zeroDivision"],
  topKNeedsTargets: true,
});

export const SPECIFICITY = /* @__PURE__ */ familyOf("Specificity", { of: ({ tn, fp }) => ratio(tn, tn + fp) });

export const F1 = /* @__PURE__ */ familyOf("F1Score", {
  of: ({ tp, fp, fn }, { beta = 1, zeroDivision }) =>
    ratio(tp, tp + (beta ** 2 * fn + fp) / (1 + beta ** 2), zeroDivision),
  takes: ["zeroDivision"],
});

export const F_BETA = /* @__PURE__ */ familyOf("FBetaScore", {
  of: (counts, settings) => F1.of(counts, settings),
  takes: ["beta", "zeroDivision"],
});

export const JACCARD = /* @__PURE__ */ familyOf("JaccardIndex", {
  of: ({ tp, fp, fn }, { zeroDivision }) => ratio(tp, tp + fp + fn, zeroDivision),
  takes: ["zeroDivision"],
  microDropsIgnored: true,
});

export function isIgnoredClass({ kind, ignoreIndex }: Task, index: number): boolean {
  return kind === "multiclass" && index === ignoreIndex;
}

function scored<Value>(kind: TaskKind, options: unknown, score: Score): MetricDefinition<Value> {
  const known = { zeroDivision: choice(0, 1), beta: is.positive };
  const rules = Object.fromEntries((score.takes ?? []).map((name) => [name, known[name]]));
  return {
    higherIsBetter: !score.lowerIsBetter,
    ...fromCounts<Value>(kind, options, rules, (classes, task, average, settings) => {
      if (average === "micro") {
        const counted = classes.filter((_, i) => !(score.microDropsIgnored && isIgnoredClass(task, i)));
        return score.of(pooled(counted), settings);
      }
      const values = classes.map((counts) => score.of(counts, settings));
      if (average === "none") return values;
      const weights = classes.map(({ tp, fp, fn }, i) => {
        if (average === "weighted") return tp + fn;
        const occurrences = tp + fn + (task.topK > 1 && score.topKNeedsTargets ? 0 : fp);
        return Number(kind === "multilabel" || (occurrences > 0 && !isIgnoredClass(task, i)));
      });
      return weightedMean(values, weights);
    }),
  };
}

function statScores<Value>(kind: TaskKind, options: unknown): MetricDefinition<Value> {
  const row = ({ tp, fp, tn, fn }: Counts): number[] => [tp, fp, tn, fn, tp + fn];
  return fromCounts(kind, options, {}, (classes, task, average) => {
    if (average === "micro") return row(pooled(classes));
    const rows = classes.map(row);
    if (average === "none") return rows;
    const weights = classes.map(({ tp, fn }, i) => (average === "macro" ? Number(!isIgnoredClass(task, i)) : tp + fn));
    return times(5, (column) =>
      weightedMean(
        rows.map((each) => each[column]),
        weights,
      ),
    );
  });
}

function fromCounts<Value>(
  kind: TaskKind,
  options: unknown,
  rules: Record<string, Rule>,
  combine: (classes: Counts[], task: Task, average: Average, settings: Settings) => unknown,
): MetricDefinition<Value> {
  const averages = kind !== "binary" && { average: choice("macro", "micro", "weighted", "none") };
  const allRules: Record<string, Rule> = {
    ...rules,
    ...averages,
    multidimAverage: choice("global", "samplewise"),
  };
  const [task, { average = "micro", multidimAverage, ...settings }] = resolveTask(kind, options, allRules, true);
  const samplewise = multidimAverage === "samplewise";
  return {
    ...outcomes(task, samplewise),
    finish(totals: Totals): Value {
      const values = countsIn(task, totals).map((classes) =>
        combine(classes, task, average as Average, { ...settings, kind }),
      );
      return (samplewise ? values : values[0]) as Value;
    },
  };
}

function exactMatch<Value>(kind: TaskKind, options: unknown): MetricDefinition<Value> {
  const [task, { multidimAverage }] = resolveTask(
    kind,
    options,
    { multidimAverage: choice("global", "samplewise") },
    true,
  );
  const samplewise = multidimAverage === "samplewise";
  // A multiclass sample must match at all of its positions; each position of a multilabel one is a case of its own.
  const dim = kind === "multiclass" ? 2 : 1;
  return {
    higherIsBetter: true,
    ...decisions(task, "matches", [samplewise ? "cat" : "count", 2], ({ preds, target, kept }) => {
      const counted = kept.any({ dim });
      const matched = preds.ne(target).logicalAnd(kept).any({ dim }).logicalNot().logicalAnd(counted);
      return stack([matched, counted], { dim: -1 }).sum({ dim: samplewise ? [1] : [0, 1] });
    }),
    finish(totals: Totals): Value {
      const values = decidedRows(task, totals, 2).map(([matched, counted]) => ratio(matched, counted));
      return (samplewise ? values : values[0]) as Value;
    },
  };
}

export const STAT_SCORES: Family = { name: "StatScores", define: statScores };
export const EXACT_MATCH: Family = { name: "ExactMatch", define: exactMatch };

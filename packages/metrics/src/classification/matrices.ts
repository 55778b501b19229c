import type { Checked, Rule } from "@kindling/tensor/internal";
import type { MetricDefinition, Totals } from "../core/definition.ts";
import { ratio, total } from "../core/numbers.ts";
import { choice } from "../core/options.ts";
import { type Counts, countsIn, decidedRows, decisions, histogram, outcomes, pooled } from "./counts.ts";
import { type Family, resolveTask, type TaskKind } from "./task.ts";

/** Rows are targets and columns are predictions. */
export type Matrix = number[][];

export interface NormalizeOption {
  /** Divides by the sum of each row (`"true"`), of each column (`"pred"`) or of `"all"`. 0/0 is 0. */
  readonly normalize?: "true" | "pred" | "all" | "none" | null;
}

export interface KappaWeightsOption {
  /** Makes a disagreement cost more the further apart the classes are. */
  readonly weights?: "linear" | "quadratic" | "none" | null;
}

/** The most classes whose matrix fits the smallest buffer limit of WebGPU, 128 MiB. */
const MAX_CLASSES = 4096;
const FLOAT32_EPSILON = 2 ** -23;

export function rowSums(matrix: readonly (readonly number[])[]): number[] {
  return matrix.map(total);
}

export function columnSums(matrix: readonly (readonly number[])[]): number[] {
  return matrix.map((_, column) => total(matrix.map((row) => row[column])));
}

function twoByTwo({ tp, fp, tn, fn }: Counts): Matrix {
  return [
    [tn, fp],
    [fn, tp],
  ];
}

/** `finish` gets one matrix, or for a multilabel task one for each label. */
function fromMatrices<Table extends Record<string, Rule>, Value>(
  kind: TaskKind,
  options: unknown,
  rules: Table,
  finish: (matrices: Matrix[], settings: Checked<Table>) => Value,
): MetricDefinition<Value> {
  const [task, settings] = resolveTask(kind, options, rules, true);
  const { size } = task;
  if (kind !== "multiclass") {
    const matrices = (totals: Totals): Matrix[] => countsIn(task, totals)[0].map(twoByTwo);
    return { ...outcomes(task), finish: (totals) => finish(matrices(totals), settings) };
  }
  if (size > MAX_CLASSES) throw new RangeError(`numClasses can be at most ${MAX_CLASSES} here, not ${size}`);
  return {
    ...decisions(task, "matrix", ["count", size * size], ({ preds, target, kept }) =>
      histogram(target.mul(size).add(preds), kept, size * size),
    ),
    finish: (totals) => finish([decidedRows(task, totals, size)], settings),
  };
}

function confusionMatrix<Value>(kind: TaskKind, options: unknown): MetricDefinition<Value> {
  const rules = { normalize: choice(null, "true", "pred", "all", "none") };
  return fromMatrices(kind, options, rules, (matrices, { normalize }) => {
    const normalized = matrices.map((matrix) => {
      if (normalize === null || normalize === "none") return matrix;
      const [rows, columns] = [rowSums(matrix), columnSums(matrix)];
      const all = total(rows);
      return matrix.map((row, i) =>
        row.map((count, j) => ratio(count, { true: rows[i], pred: columns[j], all }[normalize])),
      );
    });
    return (kind === "multilabel" ? normalized : normalized[0]) as Value;
  });
}

function cohenKappa(kind: TaskKind, options: unknown): MetricDefinition<number> {
  const rules = { weights: choice(null, "linear", "quadratic", "none") };
  const definition = fromMatrices(kind, options, rules, ([matrix], { weights }) => {
    const [rows, columns] = [rowSums(matrix), columnSums(matrix)];
    const power = weights === "linear" ? 1 : weights === "quadratic" ? 2 : 0;
    const cost = (count: (i: number, j: number) => number): number =>
      total(rows.map((_, i) => total(columns.map((_, j) => (i === j ? 0 : Math.abs(i - j) ** power * count(i, j))))));
    return 1 - (cost((i, j) => matrix[i][j]) * total(rows)) / cost((i, j) => rows[i] * columns[j]);
  });
  return { ...definition, higherIsBetter: true };
}

function matthewsCorrCoef(kind: TaskKind, options: unknown): MetricDefinition<number> {
  const [task] = resolveTask(kind, options, {}, true);
  return {
    ...outcomes(task),
    higherIsBetter: true,
    finish(totals: Totals): number {
      const classes = countsIn(task, totals)[0];
      if (kind !== "multiclass") return binaryMatthews(pooled(classes));
      if (task.size === 2) return binaryMatthews(classes[1]);
      const over = (term: (counts: Counts) => number): number => total(classes.map(term));
      const spread =
        over(({ tp, fp, tn, fn }) => (tp + fp) * (tn + fn)) * over(({ tp, fp, tn, fn }) => (tp + fn) * (tn + fp));
      return ratio(
        over(({ tp, fp, tn, fn }) => tp * tn - fp * fn),
        Math.sqrt(spread),
      );
    },
  };
}

function binaryMatthews({ tp, fp, tn, fn }: Counts): number {
  if (tp + tn === 0 || fp + fn === 0) return Math.sign(tp + tn - fp - fn);
  const spread = (extra: number): number =>
    Math.sqrt((tp + fp + extra) * (tp + fn + extra) * (tn + fp + extra) * (tn + fn + extra));
  if (spread(0) > 0) return (tp * tn - fp * fn) / spread(0);
  // With one class missing from the targets or the predictions, this is the limit that torchmetrics takes.
  return (Math.sqrt(FLOAT32_EPSILON) * (tp + tn - fp - fn)) / spread(FLOAT32_EPSILON);
}

export const CONFUSION: Family = { name: "ConfusionMatrix", define: confusionMatrix };
export const KAPPA: Family = { name: "CohenKappa", define: cohenKappa };
export const MATTHEWS: Family = { name: "MatthewsCorrCoef", define: matthewsCorrCoef };

import { arange, stack, type Tensor, where, zeros } from "@kindling/tensor";
import type { Measured, Measurement, StateDeclaration, Totals } from "../core/definition.ts";
import { rowsOf, times, total } from "../core/numbers.ts";
import { type Batch, decide, GUESSES, type Task, taskChecks, wereLogits } from "./task.ts";

/** The outcomes for one class or label. */
export interface Counts {
  readonly tp: number;
  readonly fp: number;
  readonly tn: number;
  readonly fn: number;
}

/** A state `counts` that is worked out from predicted labels. `layout` tells apart the ways of doing so. */
export function decisions(
  task: Task,
  layout: string,
  state: StateDeclaration,
  count: (batch: Batch) => Tensor,
): Measurement {
  return {
    key: JSON.stringify([layout, task, state]),
    states: { counts: state, ...(task.kind !== "multiclass" && GUESSES) },
    checks: taskChecks(task),
    maxInputs: 2,
    measure(preds: Tensor, target: Tensor): Measured {
      const batch = decide(task, preds, target);
      return { ...batch.flags, counts: count(batch) };
    },
  };
}

/** The state of `decisions`, in rows. */
export function decidedRows(task: Task, totals: Totals, width: number): number[][] {
  if (task.kind !== "multiclass") wereLogits(task, totals);
  return rowsOf(totals.counts, width);
}

/** How often each of `size` bins is named where `counted` is true. */
export function histogram(bins: Tensor, counted: Tensor, size: number): Tensor {
  const empty = zeros([size], { dtype: "int32", device: bins.device });
  return empty.scatterAdd(0, bins.reshape([-1]), counted.to("int32").reshape([-1]));
}

/**
 * For each class, over all samples or for each: the hits, the predictions, the targets and, unless the targets of all
 * classes add up to it, the number of positions.
 */
export function outcomes(task: Task, samplewise = false): Measurement {
  const { size } = task;
  return decisions(
    task,
    "outcomes",
    [samplewise ? "cat" : "count", widthOf(task) * size],
    ({ preds, target, kept }) => {
      const range = (end: number): Tensor => arange(end, { dtype: "int32", device: target.device }).reshape([-1, 1, 1]);
      if (task.kind !== "multiclass") {
        const masks = [preds.logicalAnd(target), preds, target, kept];
        return stack(
          masks.map((mask) => mask.logicalAnd(kept).sum({ dim: samplewise ? [2] : [0, 2] })),
          { dim: -1 },
        );
      }
      const groups = samplewise ? target.size(0) : 1;
      const column = range(3).unsqueeze(3);
      const row = where(column.eq(1), preds, target).add(range(groups).mul(size));
      const counted = column.gt(0).logicalOr(preds.eq(target)).logicalAnd(kept);
      return histogram(row.mul(3).add(column), counted, groups * size * 3);
    },
  );
}

function widthOf({ kind }: Task): number {
  return kind === "multiclass" ? 3 : 4;
}

/** The state of `outcomes`: each class's counts, once or for each sample. */
export function countsIn(task: Task, totals: Totals): Counts[][] {
  const rows = decidedRows(task, totals, widthOf(task));
  return times(rows.length / task.size, (group) => {
    const classes = rows.slice(group * task.size, (group + 1) * task.size);
    const targets = total(classes.map(([, , support]) => support));
    return classes.map(([tp, predicted, support, positions = targets]) =>
      countsOf([tp, predicted, support, positions]),
    );
  });
}

export function countsOf([tp, predicted, support, positions]: readonly number[]): Counts {
  return { tp, fp: predicted - tp, fn: support - tp, tn: positions - predicted - support + tp };
}

export function pooled(classes: readonly Counts[]): Counts {
  const add = (a: Counts, b: Counts): Counts => ({
    tp: a.tp + b.tp,
    fp: a.fp + b.fp,
    tn: a.tn + b.tn,
    fn: a.fn + b.fn,
  });
  return classes.reduce(add, { tp: 0, fp: 0, tn: 0, fn: 0 });
}

import { type Tensor, tensor, where } from "@kindling/tensor";
import { is } from "@kindling/tensor/internal";
import type { Measured, MetricDefinition, Totals } from "../core/definition.ts";
import { times, weightedMean } from "../core/numbers.ts";
import { choice } from "../core/options.ts";
import type { Family, Task, TaskKind } from "./task.ts";
import { GUESSES, probabilitiesOf, readBatch, resolveTask, taskChecks, wereLogits } from "./task.ts";

export interface BinsOption {
  /** The number of equal bins of confidence; 15 by default. */
  readonly nBins?: number;
}

export interface NormOption {
  /** How the gaps of the bins are combined: their mean (`"l1"`, the default), root mean square or largest. */
  readonly norm?: "l1" | "l2" | "max";
}

/** For each bin that is not empty: its mean confidence, its share of hits, and its number of samples. */
export type CalibrationCurve = [confidence: number[], accuracy: number[], count: number[]];

const BINS = is.whole(1).default(15);

function binned(task: Task, nBins: number): MetricDefinition<CalibrationCurve> {
  // As in torchmetrics, a confidence of exactly 1 has a bin of its own.
  const size = nBins + 1;
  return {
    key: JSON.stringify(["calibration", task, nBins]),
    states: { ...GUESSES, count: ["count", size], hits: ["count", size], confidence: ["sum", size] },
    checks: taskChecks(task),
    maxInputs: 2,
    measure(preds: Tensor, target: Tensor): Measured {
      const batch = readBatch(task, preds, target);
      const [probabilities, guesses] = probabilitiesOf(task, batch, batch.kept);
      const confidence = probabilities.amax({ dim: 1 }).reshape([-1, 1]);
      const isHit = batch.target.eq(task.kind === "binary" ? 1 : batch.preds.argmax({ dim: 1, keepdim: true }));
      const edges = (first: number): Tensor =>
        tensor(
          times(size, (i) => (first + i) / nBins),
          { device: target.device },
        );
      const inBin = confidence
        .ge(edges(0))
        .logicalAnd(confidence.lt(edges(1)))
        .logicalAnd(batch.kept.reshape([-1, 1]));
      return {
        ...batch.flags,
        ...guesses,
        count: inBin.sum({ dim: 0 }),
        hits: inBin.logicalAnd(isHit.reshape([-1, 1])).sum({ dim: 0 }),
        confidence: where(inBin, confidence, 0).sum({ dim: 0 }),
      };
    },
    finish(totals: Totals): CalibrationCurve {
      wereLogits(task, totals);
      const { count, hits, confidence } = totals;
      const used = times(size, Number).filter((bin) => count[bin] > 0);
      const means = (sums: Float64Array): number[] => used.map((bin) => sums[bin] / count[bin]);
      return [means(confidence), means(hits), used.map((bin) => count[bin])];
    },
  };
}

function calibrationCurve(kind: TaskKind, options: unknown): MetricDefinition<CalibrationCurve> {
  const [task, { nBins }] = resolveTask(kind, options, { nBins: BINS }, false);
  return binned(task, nBins);
}

function calibrationError(kind: TaskKind, options: unknown): MetricDefinition<number> {
  const [task, { norm, nBins }] = resolveTask(kind, options, { norm: choice("l1", "l2", "max"), nBins: BINS }, false);
  const curve = binned(task, nBins);
  const power = norm === "l2" ? 2 : 1;
  const finish = (totals: Totals): number => {
    const [confidence, accuracy, count] = curve.finish(totals);
    const gaps = confidence.map((value, bin) => Math.abs(value - accuracy[bin]) ** power);
    return norm === "max" ? Math.max(0, ...gaps) : weightedMean(gaps, count) ** (1 / power);
  };
  return { ...curve, finish, higherIsBetter: false };
}

export const ECE: Family = { name: "CalibrationError", define: calibrationError };
export const RELIABILITY: Family = { name: "CalibrationCurve", define: calibrationCurve };

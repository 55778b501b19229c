import type { AnyMetric } from "@kindling/metrics";
import type { Tensor } from "@kindling/tensor";
import type { TrainingModule } from "./module.ts";

/**
 * All that the loops know of other processes. Every rank makes the same calls in the same order. Loaders are
 * sharded by `rank` and `worldSize`, and only rank 0 prints and writes files.
 */
export interface Strategy {
  readonly rank: number;
  readonly worldSize: number;
  /** Gives every rank the parameters and buffers of rank 0, before training. */
  broadcastWeights(module: TrainingModule): Promise<void>;
  /** Averages the gradients, between backward and clipping. Where there is one, the step is compiled on either side. */
  exchangeGradients?(parameters: readonly Tensor[]): Promise<void>;
  /** Rank 0's value, so that all decide alike. */
  agreeOn(value: number): Promise<number>;
  /** Whether it is true on any rank. */
  onAnyRank(value: boolean): Promise<boolean>;
  /** A metric's value over the data of all ranks. */
  computeMetric(metric: AnyMetric): Promise<unknown>;
}

export const SINGLE_PROCESS: Strategy = {
  rank: 0,
  worldSize: 1,
  broadcastWeights: async (): Promise<void> => {},
  agreeOn: async (value: number): Promise<number> => value,
  onAnyRank: async (value: boolean): Promise<boolean> => value,
  computeMetric: (metric: AnyMetric): Promise<unknown> => metric.compute(),
};

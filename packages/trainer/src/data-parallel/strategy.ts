import type { AnyMetric } from "@kindling/metrics";
import type { Module } from "@kindling/nn";
import type { Tensor } from "@kindling/tensor";

/**
 * All that the loops know of other processes. Every rank makes the same calls in the same order. Loaders are
 * sharded by `rank` and `worldSize`, and only rank 0 prints and writes files.
 */
export interface Strategy {
  readonly rank: number;
  readonly worldSize: number;
  /** Before a run: gives every rank the parameters and buffers of rank 0, and makes the metrics span all ranks. */
  connect(module: Module): Promise<void>;
  /** Before an epoch's end: makes the metrics that its steps have made span all ranks too. */
  spanMetrics?(module: Module): void;
  /** Gives every rank the buffers of rank 0, after each training batch. */
  shareBuffers?(): Promise<void>;
  /** Averages the gradients, between backward and clipping. Where there is one, the step is compiled on either side. */
  exchangeGradients?(parameters: readonly Tensor[]): Promise<void>;
  /** Throws on every rank unless all describe `what` in the same lines. */
  assertSame?(what: string, occasion: string, lines: readonly string[]): Promise<void>;
  /** Throws on every rank unless all have the same parameters, bit for bit. */
  assertSameWeights(occasion: string): Promise<void>;
  /** Every rank's plain data, by rank. It throws if they name different occasions. */
  gather<T>(occasion: string, value: T): Promise<T[]>;
  gatherBytes(bytes: Uint8Array): Promise<Uint8Array[]>;
  /** Rank 0's plain data, so that all decide alike. No rank goes on before all have called it. */
  broadcast<T>(value: T): Promise<T>;
  /** Whether it is true on any rank. */
  onAnyRank(value: boolean): Promise<boolean>;
  /** A metric's value over the data of all ranks. */
  computeMetric(metric: AnyMetric): Promise<unknown>;
}

export const SINGLE_PROCESS: Strategy = {
  rank: 0,
  worldSize: 1,
  connect: async (): Promise<void> => {},
  assertSameWeights: async (): Promise<void> => {},
  gather: async <T>(_occasion: string, value: T): Promise<T[]> => [value],
  gatherBytes: async (bytes: Uint8Array): Promise<Uint8Array[]> => [bytes],
  broadcast: async <T>(value: T): Promise<T> => value,
  onAnyRank: async (value: boolean): Promise<boolean> => value,
  computeMetric: (metric: AnyMetric): Promise<unknown> => metric.compute(),
};

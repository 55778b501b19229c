import type { AnyMetric, MetricState } from "@kindling/metrics";
import { type RandomState, scope, type Tensor } from "@kindling/tensor";
import type { BatchSource } from "../data/batch-source.ts";
import { randomStateOf } from "../data-parallel/random-states.ts";
import type { Strategy } from "../data-parallel/strategy.ts";
import type { Logbook } from "../logging/logbook.ts";
import { combineRanks, emptied } from "../logging/series.ts";
import { metricsIn } from "../support/metrics.ts";
import type { Checkpoint } from "./checkpoint.ts";
import { decodeCheckpoint, downloadCheckpoint, encodeCheckpoint, type HostCheckpoint } from "./format.ts";
import type { StateOwners, TrainingState } from "./state.ts";

/** The part of a checkpoint that differs from rank to rank. */
export interface RankState extends Pick<TrainingState, "random" | "logs" | "metrics" | "gradients"> {
  readonly epochRandom: RandomState | null;
}

function rankStateIn({ random, progress, logs, metrics, gradients }: TrainingState): RankState {
  return { random, epochRandom: progress.epochRandom, logs, metrics, gradients };
}

/** What rank 0 writes: its own checkpoint, with the other ranks' parts. The others send theirs and get null. */
export async function collectOnRankZero(strategy: Strategy, checkpoint: Checkpoint): Promise<HostCheckpoint | null> {
  const { training } = checkpoint;
  if (strategy.rank > 0) {
    if (training) await strategy.gatherBytes(await encodePart(strategy.rank, training));
    return null;
  }
  const own = await downloadCheckpoint(checkpoint);
  if (!training || strategy.worldSize === 1) return own;
  const [, ...messages] = await strategy.gatherBytes(new Uint8Array(0));
  const parts = await Promise.all(messages.map(decodeCheckpoint));
  const otherRanks = parts.flatMap(({ state }) => Object.values(state.extra as object));
  return {
    state: { ...own.state, training: { ...(own.state.training as object), otherRanks } },
    arrays: new Map([own, ...parts].flatMap(({ arrays }) => [...arrays])),
  };
}

/** A part travels as a small checkpoint, under a key that keeps its tensors' names apart from all others. */
async function encodePart(rank: number, training: TrainingState): Promise<Uint8Array> {
  const extra = { [`kindling.rank${rank}`]: rankStateIn(training) };
  return encodeCheckpoint(await downloadCheckpoint({ stateDict: {}, extra }));
}

/** The checkpoint as this rank is to load it. Any new tensors in it are the caller's to free. */
export function forThisRank(owners: StateOwners, checkpoint: Checkpoint): Checkpoint {
  const { training } = checkpoint;
  if (!training) return checkpoint;
  const ranks = [rankStateIn(training), ...(training.otherRanks ?? [])];
  const { rank, worldSize } = owners.strategy;
  const { epochRandom, ...own } = ranks.length === worldSize ? ranks[rank] : scope(() => redistribute(owners, ranks));
  return { ...checkpoint, training: { ...training, ...own, progress: { ...training.progress, epochRandom } } };
}

/** At another number of ranks, rank 0 takes over all that has been counted, and the others start from nothing. */
function redistribute(
  { strategy: { rank }, module, logs: logbook }: StateOwners,
  ranks: readonly RankState[],
): RankState {
  const [{ random, epochRandom, logs, metrics }] = ranks;
  const series = combineRanks(
    ranks.map((each) => each.logs.series),
    0,
  );
  const owned = metricsIn(module);
  const shareOf = (path: string): MetricState => {
    const metric = owned.get(path);
    if (!metric) return metrics[path];
    return mergedState(logbook, metric, rank === 0 ? ranks.map((each) => each.metrics[path]) : []);
  };
  return {
    random: randomStateOf(rank, random),
    epochRandom: epochRandom && randomStateOf(rank, epochRandom),
    logs: { ...logs, series: rank === 0 ? series : series.map(emptied) },
    metrics: Object.fromEntries(Object.keys(metrics).map((path) => [path, shareOf(path)])),
    gradients: meanGradients(ranks),
  };
}

function mergedState(logs: Logbook, metric: AnyMetric, [first, ...others]: readonly MetricState[]): MetricState {
  const [merged, part] = [metric.clone(), metric.clone()];
  try {
    if (first) merged.loadStateDict(first);
    else merged.reset();
    for (const state of others) {
      part.loadStateDict(state);
      try {
        merged.merge(part);
      } catch (error) {
        logs.warnOnce(`${(error as Error).message}. It resumes with the batches of rank 0 alone.`);
      }
    }
    return merged.stateDict();
  } finally {
    merged.dispose();
    part.dispose();
  }
}

/** Of an accumulation window that was open. */
function meanGradients(ranks: readonly RankState[]): Record<string, Tensor> {
  const means = new Map<string, Tensor>();
  for (const [name, gradient] of ranks.flatMap(({ gradients }) => Object.entries(gradients))) {
    const share = gradient.div(ranks.length);
    means.set(name, means.get(name)?.add(share) ?? share);
  }
  return Object.fromEntries(means);
}

/** Moves the place in the epoch to this number of ranks. Less than one batch for each rank is seen again. */
export function atSamePlaceInEpoch(saved: TrainingState, ranksNow: number, source: BatchSource): TrainingState {
  const { progress, worldSize, loaders } = saved;
  if (worldSize === ranksNow || progress.next !== "batches") return saved;
  const samples = progress.batch * worldSize * (loaders[0].batchSize ?? source.batchSize);
  const batch = Math.floor(samples / (ranksNow * source.batchSize));
  const { length } = source.stateDict();
  return { ...saved, progress: { ...progress, batch }, loaders: loaders.with(0, { ...loaders[0], length }) };
}

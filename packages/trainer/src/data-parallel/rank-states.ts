import type { AnyMetric, MetricState } from "@kindling/metrics";
import { type RandomState, scope, type Tensor } from "@kindling/tensor";
import type { TrainingState } from "../checkpoint/capture.ts";
import type { Checkpoint } from "../checkpoint/checkpoint.ts";
import { decodeCheckpoint, downloadCheckpoint, encodeCheckpoint, type HostCheckpoint } from "../checkpoint/format.ts";
import { metricsIn } from "../logging/metric-values.ts";
import { combineRanks, emptied } from "../logging/series.ts";
import type { Run } from "../run.ts";
import { streamOf } from "./random-streams.ts";

/** The part of a checkpoint that differs from rank to rank. */
export interface RankState extends Pick<TrainingState, "random" | "logs" | "metrics" | "gradients"> {
  readonly epochRandom: RandomState | null;
}

function rankStateIn({ random, progress, logs, metrics, gradients }: TrainingState): RankState {
  return { random, epochRandom: progress.epochRandom, logs, metrics, gradients };
}

/** What rank 0 writes: its own checkpoint, with the other ranks' parts. The others send theirs and get null. */
export async function collectOnRankZero(run: Run, checkpoint: Checkpoint): Promise<HostCheckpoint | null> {
  const { strategy, isWriter } = run;
  const { training } = checkpoint;
  await strategy.gather(training ? "a checkpoint" : "a checkpoint of weights", null);
  if (!isWriter) {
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
  return encodeCheckpoint(await downloadCheckpoint({ epoch: 0, globalStep: 0, stateDict: {}, hparams: {}, extra }));
}

/** The checkpoint as this rank is to load it. Any new tensors in it are the caller's to free. */
export function forThisRank(run: Run, checkpoint: Checkpoint): Checkpoint {
  const { training } = checkpoint;
  if (!training) return checkpoint;
  const ranks = [rankStateIn(training), ...(training.otherRanks ?? [])];
  const { rank, worldSize } = run.strategy;
  const { epochRandom, ...own } = ranks.length === worldSize ? ranks[rank] : scope(() => redistribute(run, ranks));
  return { ...checkpoint, training: { ...training, ...own, progress: { ...training.progress, epochRandom } } };
}

/** At another number of ranks, rank 0 takes over all that has been counted, and the others start from nothing. */
function redistribute(run: Run, ranks: readonly RankState[]): RankState {
  const { rank } = run.strategy;
  const [{ random, epochRandom, logs, metrics }] = ranks;
  const series = combineRanks(
    ranks.map((each) => each.logs.series),
    0,
  );
  const owned = metricsIn(run.module);
  const shareOf = (path: string): MetricState => {
    const metric = owned.get(path);
    if (!metric) return metrics[path];
    return mergedState(run, metric, rank === 0 ? ranks.map((each) => each.metrics[path]) : []);
  };
  return {
    random: streamOf(rank, random),
    epochRandom: epochRandom && streamOf(rank, epochRandom),
    logs: { ...logs, series: rank === 0 ? series : series.map(emptied) },
    metrics: Object.fromEntries(Object.keys(metrics).map((path) => [path, shareOf(path)])),
    gradients: meanGradients(ranks),
  };
}

function mergedState(run: Run, metric: AnyMetric, [first, ...others]: readonly MetricState[]): MetricState {
  const [merged, part] = [metric.clone(), metric.clone()];
  try {
    if (first) merged.loadStateDict(first);
    else merged.reset();
    for (const state of others) {
      part.loadStateDict(state);
      try {
        merged.merge(part);
      } catch (error) {
        run.logs.warnOnce(`${(error as Error).message}. It resumes with the batches of rank 0 alone.`);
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
export function atSamePlaceInEpoch({ strategy, trainFeed }: Run, saved: TrainingState): TrainingState {
  const { progress, worldSize, loaders } = saved;
  if (worldSize === strategy.worldSize || progress.next !== "batches" || !trainFeed) return saved;
  const samples = progress.batch * worldSize * (loaders[0].batchSize ?? trainFeed.batchSize);
  const batch = Math.floor(samples / (strategy.worldSize * trainFeed.batchSize));
  const { length } = trainFeed.stateDict();
  return { ...saved, progress: { ...progress, batch }, loaders: loaders.with(0, { ...loaders[0], length }) };
}

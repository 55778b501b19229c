import { decodeSafetensors, type HostArray, type OpenFile, storage } from "@kindling/io";
import { safetensorsBlocks } from "@kindling/io/internal";
import type { AnyMetric, MetricState } from "@kindling/metrics";
import { type RandomState, scope, type Tensor } from "@kindling/tensor";
import type { BatchSource } from "../data/batch-source.ts";
import { randomStateOf } from "../data-parallel/random-states.ts";
import type { Strategy } from "../data-parallel/strategy.ts";
import type { Logbook } from "../logging/logbook.ts";
import { combineRanks, emptied } from "../logging/series.ts";
import { flatten } from "../support/json.ts";
import { metricsIn } from "../support/metrics.ts";
import type { Checkpoint } from "./checkpoint.ts";
import type { FlatCheckpoint } from "./format.ts";
import type { StateOwners, TrainingState } from "./state.ts";

/** The part of a checkpoint that differs from rank to rank. */
export interface RankState extends Pick<TrainingState, "random" | "logs" | "metrics" | "gradients"> {
  readonly epochRandom: RandomState | null;
}

function rankStateIn({ random, progress, logs, metrics, gradients }: TrainingState): RankState {
  return { random, epochRandom: progress.epochRandom, logs, metrics, gradients };
}

/** What rank 0 writes: its own checkpoint, with the other ranks' parts. The others send theirs and get null. */
export async function collectOnRankZero(strategy: Strategy, checkpoint: Checkpoint): Promise<FlatCheckpoint | null> {
  const { training } = checkpoint;
  if (strategy.rank > 0) {
    if (training) await strategy.gatherBytes(await encodePart(strategy.rank, training));
    return null;
  }
  const tensors = new Map<string, Tensor>();
  const state = flatten(checkpoint, tensors) as Record<string, unknown>;
  if (!training || strategy.worldSize === 1) return { state, tensors };
  const parts = (await strategy.gatherBytes(new Uint8Array(0))).slice(1).map(decodeSafetensors);
  const otherRanks = parts.map(({ metadata }) => JSON.parse(metadata.state));
  return {
    state: { ...state, training: { ...(state.training as object), otherRanks } },
    tensors: new Map<string, Tensor | HostArray>([
      ...tensors,
      ...parts.flatMap((part) => Object.entries(part.tensors)),
    ]),
  };
}

/** A part travels as a safetensors file of one block, under a path that keeps its tensors' names apart from all others. */
async function encodePart(rank: number, training: TrainingState): Promise<Uint8Array> {
  const tensors = new Map<string, Tensor>();
  const state = JSON.stringify(flatten(rankStateIn(training), tensors, ["extra", `kindling.rank${rank}`]));
  let bytes: Uint8Array = new Uint8Array(0);
  for await (const block of safetensorsBlocks([...tensors], { state }, Infinity)) bytes = block;
  return bytes;
}

/** Only rank 0 need see the file. It shares each piece, so every rank must read the same ones. */
export async function openOnRankZero(strategy: Strategy, path: string): Promise<OpenFile> {
  const file = strategy.rank === 0 ? await storage.open(path) : null;
  return {
    size: await strategy.broadcast(file?.size ?? 0),
    read: async (start: number, length: number): Promise<Uint8Array> =>
      (await strategy.gatherBytes((await file?.read(start, length)) ?? new Uint8Array(0)))[0],
    close: async (): Promise<void> => file?.close(),
  };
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

import { type OpenFile, storage } from "@kindling/io";
import type { StateDict } from "@kindling/nn";
import type { Device } from "@kindling/tensor";
import { checkOptions, is } from "@kindling/tensor/internal";
import { unflatten } from "../support/json.ts";
import type { Fingerprint } from "./base.ts";
import { openCheckpoint } from "./format.ts";
import type { TrainingState } from "./state.ts";

/** The files that a `ModelCheckpoint` keeps, best first. Without a monitor there are no scores, and newest is best. */
export interface Ranking {
  readonly folder: string;
  readonly kept: readonly { readonly name: string; readonly score: number | null }[];
}

/** What a checkpoint file holds. */
export interface Checkpoint<Hparams = Record<string, unknown>> {
  /** How many epochs had ended. */
  epoch: number;
  globalStep: number;
  /** The module's weights; with `WeightAveraging`, their average. The frozen base of a LoRA adapter is left out. */
  stateDict: StateDict;
  hparams: Hparams;
  /** Yours to fill in `onSaveCheckpoint`. */
  extra: Record<string, unknown>;
  /** What the data module's `stateDict()` returned. */
  dataModule?: unknown;
  /** By the `stateKey` of the callback that keeps each, so that `"best"` can be found from any file. */
  rankings: Record<string, Ranking>;
  /** @internal Of the base that was left out. */
  base?: Fingerprint;
  /** @internal All else that resuming needs; absent from a weights-only checkpoint. */
  training?: TrainingState;
}

/**
 * Reads and checks a checkpoint, for use without a trainer: `model.loadStateDict(checkpoint.stateDict)`.
 * `loadCheckpoint<MyModule>(path)` gives `hparams` the type that they have in that module. Their own type will do too.
 */
export async function loadCheckpoint<Source = Record<string, unknown>>(
  path: string,
  options: { readonly device?: Device } = {},
): Promise<Checkpoint<Source extends { readonly hparams: infer Hparams } ? Hparams : Source>> {
  const { device } = checkOptions("loadCheckpoint", options, { device: is.optional(is.text) });
  return readCheckpoint(path, await storage.open(path), device, (part) => part !== "training") as never;
}

/** Checks the whole file, puts on the device only the top-level parts that are `wanted`, and closes it. */
export async function readCheckpoint(
  path: string,
  file: OpenFile,
  device: Device | undefined,
  wanted: (part: string) => boolean,
): Promise<Checkpoint> {
  return naming(path, async () => {
    const { state, tensors } = await openCheckpoint(file);
    const parts = Object.fromEntries(Object.entries(state).filter(([part]) => wanted(part)));
    const names: string[] = [];
    unflatten(parts, (name) => names.push(name));
    const loaded = await tensors.loadAll(names, { device, dtype: "auto" });
    return unflatten(parts, (name) => loaded[name]) as Checkpoint;
  }).finally(() => file.close());
}

/** Runs `work`, and names the checkpoint in any error from it. */
export async function naming<R>(path: string, work: () => Promise<R>): Promise<R> {
  try {
    return await work();
  } catch (cause) {
    throw new Error(`cannot load the checkpoint ${path}: ${cause instanceof Error ? cause.message : cause}`, { cause });
  }
}

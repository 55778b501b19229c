import type { StateDict } from "@kindling/nn";
import type { Ranking } from "../checkpoint/checkpoint.ts";
import type { TrainingModule } from "../module.ts";
import type { Run } from "../run.ts";
import type { Trainer } from "../trainer.ts";
import type { Hooks, Saved } from "./hooks.ts";

/**
 * A moment of `fit` at which no hook is under way and all schedulers have stepped, so that a checkpoint holds
 * everything: after a batch and its validation, after an epoch, or when training stops.
 */
export type Rest =
  | { readonly after: "batch"; readonly epoch: number; readonly stepped: boolean; readonly validated: boolean }
  | { readonly after: "epoch"; readonly epoch: number }
  | { readonly after: "stop"; readonly epoch: number; readonly why: "finished" | "cut" | "interrupted" };

export interface Callback extends Hooks<[trainer: Trainer, module: TrainingModule]>, Saved {
  /** Names its state in a checkpoint. Without one, state is matched by position. */
  readonly stateKey?: string;
  onSanityCheckStart?(trainer: Trainer, module: TrainingModule): unknown;
  onSanityCheckEnd?(trainer: Trainer, module: TrainingModule): unknown;
  /** Runs in place of the end hooks when a run fails or is aborted. */
  onException?(trainer: Trainer, module: TrainingModule, error: unknown): unknown;
  /** @internal */
  beforeOptimizers?(run: Run): Promise<void>;
  /** @internal Forgets any earlier run, before a checkpoint is loaded. */
  beginFit?(run: Run): void;
  /** @internal */
  atRest?(run: Run, rest: Rest): Promise<void>;
  /** @internal */
  readonly ranking?: Ranking;
  /** @internal New handles to the weights that validation uses in place of the module's, if any. */
  evaluatedWeights?(): StateDict | null;
}

/** Extends the trainer through hooks. Subclass it, or pass a plain object with the hooks that you need. */
// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: every merged member is optional
export abstract class Callback {}

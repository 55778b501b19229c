import { rm } from "node:fs/promises";
import { type BatchOutcome, Callback, type StopReason, type Trainer } from "@kindling/trainer";
import type { Recipe } from "../recipes/recipe.ts";
import type { RunFolder } from "./run-folder.ts";
import { isNoWorse, type Scores, scoresIn } from "./train.ts";

/** The best epoch so far, counted from 1. */
export interface Best extends Scores {
  readonly epoch: number;
}

/** Inside an epoch, checkpoints are at least this far apart. In all they take at most this share of the time. */
const [CHECKPOINT_MS, CHECKPOINT_SHARE] = [20_000, 0.05];

/** Saves the model of each best epoch, and checkpoints to go on from. */
export class Keeper extends Callback {
  override readonly stateKey = "Keeper";
  best: Best | null = null;
  readonly #recipe: Recipe;
  readonly #folder: RunFolder;
  /** The best epoch as the checkpoint has it, whose model must stay until the next. */
  #named: number | undefined;
  #savedAt = performance.now();
  #pauseMs = 0;

  constructor(recipe: Recipe, folder: RunFolder) {
    super();
    this.#recipe = recipe;
    this.#folder = folder;
  }

  override async onAfterTrainBatch(trainer: Trainer, _module: unknown, { stepped }: BatchOutcome): Promise<void> {
    if (stepped && this.#isDue(CHECKPOINT_MS)) await this.#checkpoint(trainer);
  }

  override async onAfterTrainEpoch(trainer: Trainer): Promise<void> {
    const [now, old] = [{ ...scoresIn(trainer.callbackMetrics), epoch: trainer.currentEpoch }, this.best];
    if (isNoWorse(now, old)) {
      for (const part of [this.#recipe.model, this.#recipe.preprocessor])
        await part.savePretrained(this.#folder.modelAt(now.epoch));
      this.best = now;
      await this.#drop(old?.epoch);
    }
    if (now.epoch < trainer.settings.maxEpochs && this.#isDue(0)) await this.#checkpoint(trainer);
  }

  override async onTrainStop(trainer: Trainer, _module: unknown, reason: StopReason): Promise<void> {
    if (reason === "aborted") await this.#checkpoint(trainer);
  }

  override stateDict(): { best: Best | null } {
    return { best: this.best };
  }

  override loadStateDict({ best }: { best: Best | null }): void {
    this.best = best;
    this.#named = best?.epoch;
  }

  async #checkpoint(trainer: Trainer): Promise<void> {
    const start = performance.now();
    await trainer.saveCheckpoint(this.#folder.checkpoint);
    const before = this.#named;
    [this.#named, this.#savedAt] = [this.best?.epoch, performance.now()];
    this.#pauseMs = (this.#savedAt - start) / CHECKPOINT_SHARE;
    await this.#drop(before);
  }

  #isDue(leastMs: number): boolean {
    return performance.now() - this.#savedAt >= Math.max(leastMs, this.#pauseMs);
  }

  async #drop(epoch: number | undefined): Promise<void> {
    if (epoch && epoch !== this.#named) await rm(this.#folder.modelAt(epoch), { recursive: true });
  }
}

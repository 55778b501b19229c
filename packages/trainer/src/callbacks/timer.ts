import { Callback } from "../hooks/callback.ts";
import type { Stage } from "../hooks/hooks.ts";
import type { TrainingModule } from "../hooks/module.ts";
import { type Duration, durationInSeconds } from "../support/amounts.ts";
import type { Trainer } from "../trainer.ts";

export interface TimerOptions {
  /** Stops training after this long, counted across resumes. */
  readonly duration?: Duration;
  /** Whether it stops after any batch, the default, or only at the end of an epoch. */
  readonly interval?: "step" | "epoch";
}

/** Measures how long training has taken, and can limit it. The trainer's `maxTime` makes one. */
export class Timer extends Callback {
  override readonly stateKey: string = "Timer";
  readonly #limit: number;
  readonly #interval: "step" | "epoch";
  #earlierSeconds = 0;
  #startedAt: number | null = null;

  constructor(options?: TimerOptions) {
    super();
    const { duration, interval } = Callback.checkOptions(["Timer", this], options, (is) => ({
      duration: is.optional(is.anything),
      interval: is.oneOf("step", "epoch").default("step"),
    }));
    this.#limit = duration === undefined ? Infinity : durationInSeconds(duration, "Timer: duration");
    this.#interval = interval;
  }

  /** In seconds, with validation, and with the runs that this one resumes. */
  get timeElapsed(): number {
    return this.#earlierSeconds + (this.#startedAt === null ? 0 : (performance.now() - this.#startedAt) / 1000);
  }

  /** In seconds. */
  get timeRemaining(): number {
    return Math.max(0, this.#limit - this.timeElapsed);
  }

  override setup(_trainer: Trainer, _module: TrainingModule, stage: Stage): void {
    if (stage === "fit") this.loadStateDict({ seconds: 0 });
  }

  override onTrainStart(trainer: Trainer): void {
    if (this.#earlierSeconds > 0) this.#check(trainer);
    this.#startedAt = performance.now();
  }

  override onTrainBatchEnd(trainer: Trainer): void {
    if (this.#interval === "step") this.#check(trainer);
  }

  override onTrainEpochEnd(trainer: Trainer): void {
    this.#check(trainer);
  }

  override onTrainEnd(): void {
    this.loadStateDict(this.stateDict());
  }

  override onException(): void {
    this.onTrainEnd();
  }

  override stateDict(): { seconds: number } {
    return { seconds: this.timeElapsed };
  }

  override loadStateDict({ seconds }: { seconds: number }): void {
    this.#earlierSeconds = seconds;
    this.#startedAt = null;
  }

  #check(trainer: Trainer): void {
    if (this.timeRemaining === 0) trainer.shouldStop = true;
  }
}

import type { HookRunner } from "../hooks/hook-runner.ts";
import type { Monitor } from "../logging/monitor.ts";
import type { ResolvedSchedulerConfig } from "./configuration.ts";

export interface SchedulerDriverState {
  /** What the scheduler's `stateDict()` returned. */
  readonly scheduler: unknown;
  /** How many epochs, steps or monitored values have counted towards `frequency`. */
  readonly ticks: number;
  /** Its optimizer's step count at the last tick. */
  readonly optimizerSteps: number;
  /** The stamp of the last monitored value that it took. */
  readonly seen: number;
}

/** Decides when one scheduler steps: never unless its own optimizer has stepped since the last time. */
export class SchedulerDriver {
  readonly config: ResolvedSchedulerConfig;
  readonly #hooks: HookRunner;
  readonly #monitor: Monitor;
  #counts = { ticks: 0, optimizerSteps: 0, seen: 0 };

  constructor(config: ResolvedSchedulerConfig, hooks: HookRunner, monitor: Monitor) {
    this.config = config;
    this.#hooks = hooks;
    this.#monitor = monitor;
  }

  /** Counts an epoch or a step, or a fresh monitored value. */
  async tick(optimizerSteps: number, validationOnly = false): Promise<void> {
    const counts = this.#counts;
    const { scheduler, optIdx, frequency, reduceOnPlateau, monitor, strict } = this.config;
    let metric: number | undefined;
    if (reduceOnPlateau && monitor) {
      const options = { after: counts.seen, validationOnly, strict, owner: "A plateau scheduler" };
      const reading = await this.#monitor(monitor, options);
      if (!reading) return;
      [metric, counts.seen] = [reading.value, reading.stamp];
    }
    if (optimizerSteps === counts.optimizerSteps) return;
    counts.optimizerSteps = optimizerSteps;
    if (++counts.ticks % frequency === 0) await this.#hooks.ofModule("lrSchedulerStep", scheduler, optIdx, metric);
  }

  stateDict(): SchedulerDriverState {
    return { scheduler: this.config.scheduler.stateDict(), ...this.#counts };
  }

  loadStateDict({ scheduler, ...counts }: SchedulerDriverState): void {
    this.config.scheduler.loadStateDict(scheduler);
    this.#counts = counts;
  }
}

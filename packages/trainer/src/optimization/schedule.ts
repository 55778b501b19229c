import { Monitor } from "../logging/monitor.ts";
import type { Run } from "../run.ts";
import type { ResolvedSchedulerConfig } from "./configuration.ts";

export interface ScheduleState {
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
export class Schedule {
  readonly config: ResolvedSchedulerConfig;
  readonly #monitor: Monitor | null;
  #ticks = 0;
  #optimizerSteps = 0;

  constructor(config: ResolvedSchedulerConfig) {
    this.config = config;
    const { reduceOnPlateau, monitor, strict } = config;
    this.#monitor = reduceOnPlateau && monitor ? new Monitor("A plateau scheduler", monitor, strict) : null;
  }

  /** Counts an epoch or a step, or a fresh monitored value from the given source. */
  async tick(run: Run, optimizerSteps: number, source: "validation" | "anywhere" = "anywhere"): Promise<void> {
    const { scheduler, optIdx, frequency } = this.config;
    const monitor = this.#monitor;
    const metric = await monitor?.takeFresh(run, source);
    if (optimizerSteps === this.#optimizerSteps || (monitor && metric === undefined)) return;
    this.#optimizerSteps = optimizerSteps;
    if (++this.#ticks % frequency === 0) await run.hooks.ofModule("lrSchedulerStep", scheduler, optIdx, metric);
  }

  stateDict(): ScheduleState {
    const scheduler = this.config.scheduler.stateDict();
    return { scheduler, ticks: this.#ticks, optimizerSteps: this.#optimizerSteps, seen: this.#monitor?.seen ?? 0 };
  }

  loadStateDict({ scheduler, ticks, optimizerSteps, seen }: ScheduleState): void {
    this.config.scheduler.loadStateDict(scheduler);
    this.#ticks = ticks;
    this.#optimizerSteps = optimizerSteps;
    if (this.#monitor) this.#monitor.seen = seen;
  }
}

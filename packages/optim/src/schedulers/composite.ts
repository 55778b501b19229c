import { is, isPlainObject, type Type } from "@kindling/tensor/internal";
import type { Optimizer } from "../core/optimizer.ts";
import { ReduceLROnPlateau } from "./plateau.ts";
import { LRScheduler, type SchedulerState } from "./scheduler.ts";

/** A scheduler that is made of others. */
export abstract class CompositeScheduler extends LRScheduler {
  readonly schedulers: readonly LRScheduler[];

  protected constructor(name: string, optimizer: Optimizer, schedulers: readonly LRScheduler[]) {
    if (schedulers.length === 0) throw new TypeError(`${name}: there must be at least one scheduler`);
    for (const [index, scheduler] of schedulers.entries()) {
      const which = `${name}: scheduler ${index} (${scheduler.name})`;
      if (scheduler.optimizer !== optimizer) throw new Error(`${which} belongs to another optimizer`);
      if (scheduler instanceof ReduceLROnPlateau) throw new TypeError(`${which} needs a metric. Step it by itself.`);
    }
    super(name, optimizer);
    this.schedulers = schedulers;
    this.definition = schedulers.map(({ definition }) => definition);
    this.lengths = schedulers.flatMap(({ lengths }) => lengths);
    this.startLrs = schedulers[0].startLrs;
  }

  override stateDict(): SchedulerState {
    return { ...super.stateDict(), schedulers: this.schedulers.map((scheduler) => scheduler.stateDict()) };
  }

  /** @internal */
  override restore(saved: SchedulerState): void {
    super.restore(saved);
    for (const [index, state] of (saved.schedulers as SchedulerState[]).entries()) {
      this.schedulers[index].loadStateDict(asPart(state));
    }
  }

  /** @internal */
  override checkState(saved: SchedulerState): void {
    super.checkState(saved);
    const states = saved.schedulers;
    if (!Array.isArray(states) || states.length !== this.schedulers.length) {
      throw new Error(`${this.name}.loadStateDict: expected the states of ${this.schedulers.length} schedulers`);
    }
    for (const [index, scheduler] of this.schedulers.entries()) scheduler.checkState(asPart(states[index]));
  }

  /** @internal */
  override rewind(): void {
    super.rewind();
    for (const scheduler of this.schedulers) scheduler.rewind();
  }
}

/** A change of length is for the whole to follow. */
function asPart(state: SchedulerState): SchedulerState {
  return isPlainObject(state) ? { ...state, lengths: undefined } : state;
}

export const schedulerList: Type = is.listOf(is.that("a scheduler", (value) => value instanceof LRScheduler));

import { checkOptions, fixOptions, is, show } from "@kindling/tensor/internal";
import type { Optimizer } from "../core/optimizer.ts";
import { CompositeScheduler, schedulerList } from "./composite.ts";
import type { LRScheduler } from "./scheduler.ts";

export interface SequentialLROptions {
  readonly schedulers: readonly LRScheduler[];
  /** The step at which each scheduler after the first takes over. */
  readonly milestones: readonly number[];
}

const RULES = { schedulers: schedulerList, milestones: is.listOf(is.whole(0)) };

/** Runs schedulers one after another, such as a warm-up and then a decay. Each starts from its base rate. */
export class SequentialLR extends CompositeScheduler {
  readonly #milestones: readonly number[];

  constructor(optimizer: Optimizer, options: SequentialLROptions) {
    const { schedulers, milestones } = checkOptions("SequentialLR", options, RULES);
    if (milestones.length !== schedulers.length - 1 || milestones.some((at, index) => at < milestones[index - 1])) {
      throw new RangeError(
        `SequentialLR: ${schedulers.length} schedulers need one milestone fewer, in rising order, not ${show(milestones)}`,
      );
    }
    super("SequentialLR", optimizer, schedulers);
    this.#milestones = milestones;
    this.lengths = [...this.lengths, ...milestones];
    fixOptions(this, { milestones });
    this.rewind();
    this.step();
  }

  protected advance(): void {
    const scheduler = this.schedulers[this.#milestones.filter((at) => at <= this.lastEpoch).length];
    if (this.lastEpoch === 0 || this.#milestones.includes(this.lastEpoch)) {
      this.setLrs(scheduler.baseLrs);
      scheduler.rewind();
    }
    scheduler.step();
  }
}

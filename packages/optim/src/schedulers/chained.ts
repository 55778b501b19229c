import { check } from "@kindling/tensor/internal";
import { CompositeScheduler, schedulerList } from "./composite.ts";
import type { LRScheduler } from "./scheduler.ts";

/** Steps several schedulers of one optimizer in turn, so that their effects multiply. */
export class ChainedScheduler extends CompositeScheduler {
  constructor(schedulers: readonly LRScheduler[]) {
    check("ChainedScheduler", "the argument", schedulers, schedulerList);
    super("ChainedScheduler", schedulers[0]?.optimizer, [...schedulers]);
  }

  protected advance(): void {
    for (const scheduler of this.schedulers) scheduler.step();
  }
}

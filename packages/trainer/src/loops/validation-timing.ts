import { countOf, isDuration, secondsOf } from "../options/amounts.ts";
import type { Run } from "../run.ts";

/** Decides after which training batches validation runs. */
export class ValidationTiming {
  readonly #run: Run;
  /** The batches between validations; infinite where the end of the epoch, or the clock, decides. */
  readonly #batches: number = Infinity;
  #lastAt = performance.now();

  constructor(run: Run, epochLength: number) {
    this.#run = run;
    const { valCheckInterval, checkValEveryNEpoch } = run.settings;
    if (valCheckInterval === "all" || isDuration(valCheckInterval) || run.evalFeeds.length === 0) return;
    this.#batches = Math.max(1, countOf("valCheckInterval", valCheckInterval, epochLength));
    if (this.#batches > epochLength && checkValEveryNEpoch !== null) {
      throw new RangeError(
        `valCheckInterval is ${this.#batches} batches, but an epoch has ${epochLength}. ` +
          "Set checkValEveryNEpoch: null to count across epochs.",
      );
    }
  }

  async isDueAfterBatch(): Promise<boolean> {
    const { settings, progress, strategy } = this.#run;
    if (!this.#isAllowed()) return false;
    if (isDuration(settings.valCheckInterval)) {
      return strategy.onAnyRank((performance.now() - this.#lastAt) / 1000 >= secondsOf(settings.valCheckInterval));
    }
    return (settings.checkValEveryNEpoch === null ? progress.totalBatches : progress.batch) % this.#batches === 0;
  }

  isDueAfterEpoch(): boolean {
    return this.#isAllowed() && this.#run.settings.valCheckInterval === "all";
  }

  restartClock(): void {
    this.#lastAt = performance.now();
  }

  #isAllowed(): boolean {
    const { evalFeeds, settings, progress } = this.#run;
    return evalFeeds.length > 0 && (progress.epoch + 1) % (settings.checkValEveryNEpoch ?? 1) === 0;
  }
}

import type { Strategy } from "../data-parallel/strategy.ts";
import type { TrainerSettings } from "../options.ts";
import { countOf, durationInSeconds, isDuration } from "../support/amounts.ts";
import type { Progress } from "../support/progress.ts";

/** Decides after which training batches validation runs. */
export class ValidationTiming {
  readonly #settings: TrainerSettings;
  readonly #strategy: Strategy;
  readonly #hasData: boolean;
  /** The batches between validations; infinite where the end of the epoch, or the clock, decides. */
  readonly #batches: number = Infinity;
  #lastAt = performance.now();

  constructor(settings: TrainerSettings, strategy: Strategy, epochLength: number, hasData: boolean) {
    this.#settings = settings;
    this.#strategy = strategy;
    this.#hasData = hasData;
    const { valCheckInterval, checkValEveryNEpoch } = settings;
    if (valCheckInterval === "all" || isDuration(valCheckInterval) || !hasData) return;
    this.#batches = Math.max(1, countOf("valCheckInterval", valCheckInterval, epochLength));
    if (this.#batches > epochLength && checkValEveryNEpoch !== null) {
      throw new RangeError(
        `valCheckInterval is ${this.#batches} batches, but an epoch has ${epochLength}. ` +
          "Set checkValEveryNEpoch: null to count across epochs.",
      );
    }
  }

  isDueAfterBatch({ epoch, batch, totalBatches }: Readonly<Progress>): Promise<boolean> | boolean {
    const { valCheckInterval: interval, checkValEveryNEpoch } = this.#settings;
    if (!this.#isAllowedIn(epoch)) return false;
    if (!isDuration(interval)) return (checkValEveryNEpoch === null ? totalBatches : batch) % this.#batches === 0;
    return this.#strategy.onAnyRank((performance.now() - this.#lastAt) / 1000 >= durationInSeconds(interval));
  }

  isDueAfterEpoch({ epoch }: Readonly<Progress>): boolean {
    return this.#isAllowedIn(epoch) && this.#settings.valCheckInterval === "all";
  }

  restartClock(): void {
    this.#lastAt = performance.now();
  }

  #isAllowedIn(epoch: number): boolean {
    return this.#hasData && (epoch + 1) % (this.#settings.checkValEveryNEpoch ?? 1) === 0;
  }
}

import type { Run } from "../run.ts";

/** Follows one logged value, and hands over each new reading of it once. */
export class Monitor {
  /** The stamp of the last reading that it took. */
  seen = 0;
  readonly #owner: string;
  readonly #name: string;
  readonly #strict: boolean;

  constructor(owner: string, name: string, strict: boolean) {
    this.#owner = owner;
    this.#name = name;
    this.#strict = strict;
  }

  /** The value, if it has been logged anew since the last call; with `"validation"`, only if validation logged it. */
  async takeFresh(run: Run, source: "validation" | "anywhere"): Promise<number | undefined> {
    // Rank 0 reads for all, since another rank may have logged another value, or none.
    return run.strategy.agreeOn(run.isWriter ? await this.#takeOwn(run, source) : undefined);
  }

  async #takeOwn(run: Run, source: "validation" | "anywhere"): Promise<number | undefined> {
    const { logs } = run;
    // Validation's values are all in already, while one from training may still be on the device.
    if (source === "anywhere" && logs.latest.get(this.#name)?.loop !== "eval") await logs.flush();
    const reading = logs.latest.get(this.#name);
    if (!reading) return this.#reportIfOverdue(run);
    if (reading.stamp === this.seen || (source === "validation" && reading.loop !== "eval")) return undefined;
    this.seen = reading.stamp;
    return reading.value;
  }

  /** A value is missing only once every loop that could log it has ended. */
  #reportIfOverdue({ logs, progress, evalFeeds }: Run): undefined {
    const epochHasEnded = progress.epoch > 0 || progress.next === "close";
    if (!epochHasEnded || (evalFeeds.length > 0 && progress.validations === 0)) return;
    const logged = [...logs.latest.keys()].map((name) => `"${name}"`).join(", ") || "none";
    const message = `${this.#owner} monitors "${this.#name}", which has not been logged. The logged values are: ${logged}.`;
    if (this.#strict) throw new Error(message);
    logs.warnOnce(message);
  }
}

/** Whether `value` beats `other` by more than `margin`. NaN beats nothing. */
export function isBetter(mode: "min" | "max", value: number, other: number, margin = 0): boolean {
  return mode === "min" ? value + margin < other : value - margin > other;
}

export function worstScore(mode: "min" | "max"): number {
  return mode === "min" ? Infinity : -Infinity;
}

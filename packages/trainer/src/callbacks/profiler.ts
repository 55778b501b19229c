import { type Profile, profile } from "@kindling/tensor";
import { Callback } from "../hooks/callback.ts";
import type { Trainer } from "../trainer.ts";

export interface ProfilerOptions {
  /** How many training batches pass before kernels are timed, so that compiling is over; 3 by default. */
  readonly skipBatches?: number;
  /** On how many batches kernels are timed; 10 by default. A GPU needs timestamp queries for it, or else 0. */
  readonly batches?: number;
  /** Whether the report is printed when the run ends; true by default. */
  readonly print?: boolean;
}

interface Total {
  calls: number;
  milliseconds: number;
}

/** Reports where time goes: on the host by hook, and on the device by layer. */
export class Profiler extends Callback {
  /** Without the hooks inside each. A compiled step's hooks only record, and the rest is listed as its plan. */
  readonly hooks = new Map<string, Total>();
  /** By layer path. A kernel that fuses several layers is shared equally among them. */
  readonly layers = new Map<string, Total>();
  readonly #options: Required<ProfilerOptions>;
  #batchesSeen = 0;
  #finishTiming: (() => Promise<Profile>) | null = null;

  constructor(options?: ProfilerOptions) {
    super();
    this.#options = Callback.checkOptions(["Profiler", this], options, (is) => ({
      skipBatches: is.whole(0).default(3),
      batches: is.whole(0).default(10),
      print: is.boolean.default(true),
    }));
  }

  override setup(): void {
    this.hooks.clear();
    this.layers.clear();
    this.#batchesSeen = 0;
  }

  override onHookTimed(hook: string, milliseconds: number): void {
    add(this.hooks, hook, milliseconds);
  }

  override async onTrainBatchStart(): Promise<void> {
    await this.#collect();
    const { skipBatches, batches } = this.#options;
    const place = this.#batchesSeen++ - skipBatches;
    if (place < 0 || place >= batches) return;
    let end = (): void => {};
    const ended = new Promise<void>((resolve) => {
      end = resolve;
    });
    const timing = profile(() => ended);
    this.#finishTiming = (): Promise<Profile> => {
      end();
      return timing;
    };
  }

  override onTrainBatchEnd(): Promise<void> {
    return this.#collect();
  }

  override async teardown(trainer: Trainer): Promise<void> {
    await this.#collect();
    if (this.#options.print) trainer.print(`${this.report()}\n`);
  }

  override async onException(): Promise<void> {
    // The run's own error says what went wrong.
    await this.#collect().catch(() => {});
  }

  /** Both tables, slowest first. */
  report(): string {
    return [table("Hook", "Calls", this.hooks), table("Layer", "Kernels", this.layers)].filter(Boolean).join("\n\n");
  }

  async #collect(): Promise<void> {
    const finish = this.#finishTiming;
    this.#finishTiming = null;
    for (const { sources, milliseconds } of (await finish?.())?.timings ?? []) {
      const layers = new Set(sources.flatMap(({ layer }) => layer ?? []));
      if (layers.size === 0) layers.add("(loss, optimizer and metrics)");
      for (const layer of layers) add(this.layers, layer, milliseconds / layers.size);
    }
  }
}

function add(totals: Map<string, Total>, name: string, milliseconds: number): void {
  const total = totals.get(name) ?? { calls: 0, milliseconds: 0 };
  totals.set(name, { calls: total.calls + 1, milliseconds: total.milliseconds + milliseconds });
}

function table(title: string, counted: string, totals: ReadonlyMap<string, Total>): string {
  if (totals.size === 0) return "";
  const sorted = [...totals].sort(([, a], [, b]) => b.milliseconds - a.milliseconds);
  const sum = sorted.reduce((total, [, { milliseconds }]) => total + milliseconds, 0) || 1;
  const rows = sorted.map(([name, { calls, milliseconds }]) => [
    name,
    String(calls),
    milliseconds.toFixed(2),
    `${((100 * milliseconds) / sum).toFixed(1)}%`,
  ]);
  const width = Math.max(title.length, ...rows.map(([name]) => name.length));
  return [[title, counted, "ms", "Share"], ...rows]
    .map(([name, ...cells]) => name.padEnd(width) + cells.map((cell) => cell.padStart(12)).join(""))
    .join("\n");
}

import { storage } from "@kindling/io";
import { checkOptions, is } from "@kindling/tensor/internal";
import type { Logger } from "./logger.ts";

export interface FileLoggerOptions {
  /** By default, the run's folder. */
  readonly dir?: string;
  /** Rows are written out when this many wait (100 by default), after 10 seconds, and before every checkpoint. */
  readonly flushLogsEveryNSteps?: number;
}

export interface Row {
  readonly metrics: Record<string, number>;
  readonly step: number;
  /** Seconds since 1970. */
  readonly time: number;
}

const FLUSH_AFTER_MS = 10_000;

/** Buffers rows, and writes them to a folder in batches. */
export abstract class FileLogger implements Logger {
  /** @internal The folder that it was given in place of the run's. */
  readonly ownDir: string | null;
  readonly #flushAfterRows: number;
  #dir = "";
  #waiting: Row[] = [];
  #savedAt = 0;

  protected constructor(name: string, options: FileLoggerOptions) {
    const given = checkOptions([name, this], options, {
      dir: is.optional(is.text),
      flushLogsEveryNSteps: is.whole(1).default(100),
    });
    this.ownDir = given.dir ?? null;
    this.#flushAfterRows = given.flushLogsEveryNSteps;
  }

  /** The folder that it writes to, once a run has started. */
  get dir(): string {
    return this.#dir;
  }

  protected get rowsWaiting(): number {
    return this.#waiting.length;
  }

  protected abstract open(resumedStep: number | null): Promise<void>;
  protected abstract write(rows: readonly Row[]): Promise<void>;

  start(logDir: string, resumedStep: number | null): Promise<void> {
    this.#dir = this.ownDir ?? logDir;
    this.#savedAt = performance.now();
    return this.open(resumedStep);
  }

  async logHyperparams(hparams: Readonly<Record<string, unknown>>): Promise<void> {
    await storage.write(`${this.#dir}/hparams.json`, new TextEncoder().encode(`${JSON.stringify(hparams, null, 2)}\n`));
  }

  async logMetrics(metrics: Record<string, number>, step: number): Promise<void> {
    const count = this.#waiting.push({ metrics, step, time: Date.now() / 1000 });
    if (count >= this.#flushAfterRows || performance.now() - this.#savedAt > FLUSH_AFTER_MS) await this.save();
  }

  async save(): Promise<void> {
    if (this.#waiting.length > 0) await this.write(this.#waiting.splice(0));
    this.#savedAt = performance.now();
  }
}

import type { data } from "kindling";
import type { Choice, Examples, KeptModel, TuningProgress } from "../../protocol.ts";
import { type Odds, Reader } from "./reader.ts";
import { Sheet } from "./sheet.ts";
import { ownShelf, removeKept, withKept, zipOf } from "./shelf.ts";
import { Tuning } from "./tuning.ts";

/** What the fine-tuning view asks of the worker. The visitor's file stays in memory: only the model is stored. */
export class FineTuner {
  readonly #freeDevice: () => Promise<void>;
  #sheet!: Sheet;
  #reader: Reader | undefined;
  #running: AbortController | undefined;

  constructor(freeDevice: () => Promise<void>) {
    this.#freeDevice = freeDevice;
  }

  get isRunning(): boolean {
    return this.#running !== undefined;
  }

  /** Gives the names of the file's columns. */
  async read(file: File, options: data.CsvOptions): Promise<readonly string[]> {
    this.#sheet = await Sheet.read(file, options);
    return this.#sheet.table.columns;
  }

  complete(choice: Choice): Choice {
    return this.#sheet.complete(choice);
  }

  examples(choice: Choice): Examples {
    return this.#sheet.examples(choice);
  }

  async train(choice: Choice, onProgress: (progress: TuningProgress) => void): Promise<"finished" | "stopped"> {
    this.#running = new AbortController();
    const { signal } = this.#running;
    const tuning = new Tuning(this.#sheet, signal, onProgress);
    try {
      await ownShelf(() => this.#freeDevice().then(() => tuning.run(choice)));
      return "finished";
    } catch (error) {
      if (error === signal.reason) return "stopped";
      throw error;
    } finally {
      this.#running = undefined;
    }
  }

  stop(): void {
    this.#running?.abort();
  }

  kept(): Promise<KeptModel | null> {
    return withKept((kept) => kept);
  }

  classify(text: string): Promise<Odds> {
    return withKept(async (kept) => {
      if (!kept) return [];
      if (this.#reader?.savedAt !== kept.savedAt) {
        this.#dropReader();
        this.#reader = await Reader.load(kept);
      }
      return this.#reader.classify(text);
    });
  }

  zip(): Promise<Blob> {
    return withKept((kept) => (kept ? zipOf(kept) : Promise.reject(new Error("Another tab has deleted the model."))));
  }

  async remove(): Promise<void> {
    if (this.isRunning) throw new Error("Stop training first.");
    await ownShelf(removeKept);
    this.#dropReader();
  }

  #dropReader(): void {
    this.#reader?.dispose();
    this.#reader = undefined;
  }
}

import { existsSync } from "node:fs";
import { readdir, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { type Lock, storage } from "@kindling/io";
import { REPORT_FILE } from "../recipes/recipe.ts";

/** Holds all of a run until it ends. */
const WORK = "kindling-training";
/** A folder is a model once it has one of these, so they arrive last. */
const MARKERS = ["config.json", "adapter_config.json"];

/** The folder of a run's result. Whenever the run is killed, the same command can go on in it. */
export class RunFolder {
  readonly checkpoint: string;
  readonly #out: string;
  readonly #work: string;
  readonly #record: string;
  /** The finished model, while it is moved into place. */
  readonly #done: string;

  constructor(out: string) {
    this.#out = out;
    this.#work = join(out, WORK);
    [this.checkpoint, this.#record, this.#done] = ["last.ckpt", "run.json", "done"].map((name) =>
      join(this.#work, name),
    );
  }

  get isResumable(): boolean {
    return existsSync(this.checkpoint);
  }

  get isFinishing(): boolean {
    return existsSync(this.#done);
  }

  async assertFree(): Promise<void> {
    const names = await readdir(this.#out).catch((error: NodeJS.ErrnoException): string[] => {
      if (error.code === "ENOENT") return [];
      throw new Error(`cannot write to ${this.#out}: ${error.code === "ENOTDIR" ? "it is a file" : error.message}`);
    });
    const others = names.filter((name) => name !== WORK && !name.startsWith("."));
    if (others.length === 0 || this.isFinishing) return;
    const held = others.some((name) => MARKERS.includes(name))
      ? "already holds a model"
      : `is not empty: it holds ${others[0]}`;
    throw new Error(`${this.#out} ${held}. Choose another folder for the result, or remove that one.`);
  }

  async lock(): Promise<Lock> {
    const lock = await storage.lock(this.#out);
    if (!lock) throw new Error(`another run is writing to ${this.#out}`);
    return lock;
  }

  /** What the stopped run noted, if it got far enough to go on from. It must be the run that `identity` describes. */
  async earlier<Notes>(identity: Record<string, unknown>): Promise<Notes | null> {
    await this.assertFree();
    if (!this.isResumable && !this.isFinishing) {
      await rm(this.#work, { recursive: true, force: true });
      await storage.prepareFolder(this.#work);
      return null;
    }
    const record = JSON.parse(await readFile(this.#record, "utf8"));
    const differing = Object.keys(identity).filter(
      (key) => JSON.stringify(identity[key]) !== JSON.stringify(record.identity[key]),
    );
    if (differing.length === 0) return storage.prepareFolder(this.#work).then(() => record.notes);
    throw new Error(
      `${this.#out} holds an unfinished run with another ${differing.join(", ")}. ` +
        "Repeat its command to finish it, or choose another folder.",
    );
  }

  begin(identity: object, notes: object): Promise<void> {
    return writeJson(this.#record, { identity, notes });
  }

  modelAt(epoch: number): string {
    return join(this.#work, `epoch-${epoch}`);
  }

  /** Makes one epoch's model the result. */
  async choose(epoch: number, report: object): Promise<void> {
    await writeJson(join(this.modelAt(epoch), REPORT_FILE), report);
    await rename(this.modelAt(epoch), this.#done);
  }

  /** Moves the result into place, and gives its report. */
  async finish<Report>(): Promise<Report> {
    await rm(this.checkpoint, { force: true });
    const names = (await readdir(this.#done)).sort((a, b) => MARKERS.indexOf(a) - MARKERS.indexOf(b));
    for (const name of names) await rename(join(this.#done, name), join(this.#out, name));
    await rm(this.#done, { recursive: true });
    await rm(this.#work, { recursive: true });
    return JSON.parse(await readFile(join(this.#out, REPORT_FILE), "utf8"));
  }
}

function writeJson(path: string, value: object): Promise<void> {
  return storage.write(path, new TextEncoder().encode(`${JSON.stringify(value, null, 2)}\n`));
}

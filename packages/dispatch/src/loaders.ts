import { type Key, showKey } from "./keys.ts";

/** Runs, at most once, the code that registers one backend's implementations. */
export class Loader {
  readonly key: Key;
  /** Set while an async load runs. It never rejects: see `failure`. */
  pending: Promise<void> | undefined;
  failure: Error | undefined;
  #load: (() => unknown) | undefined;

  constructor(key: Key, load: () => unknown) {
    this.key = key;
    this.#load = load;
  }

  /** Whether the backend has loaded, with no failure. */
  get done(): boolean {
    return !this.#load && !this.pending && !this.failure;
  }

  start(): void {
    const load = this.#load;
    if (!load) return;
    this.#load = undefined;
    const keep = (cause: unknown): void => {
      this.failure = new Error(`the backend for ${showKey(this.key)} failed to load: ${String(cause)}`, { cause });
    };
    try {
      const result = load() as Partial<PromiseLike<unknown>> | undefined;
      if (typeof result?.then !== "function") return;
      this.pending = Promise.resolve(result)
        .catch(keep)
        .then(() => {
          this.pending = undefined;
        });
    } catch (cause) {
      keep(cause);
    }
  }
}

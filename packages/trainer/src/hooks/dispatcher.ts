import type { TrainingModule } from "../module.ts";
import type { Trainer } from "../trainer.ts";
import type { Callback } from "./callback.ts";

type Method = (...args: unknown[]) => unknown;
type CallbackHook = keyof Callback;
type ModuleHook = keyof TrainingModule;

/** Calls hooks, and knows which one is running. */
export class Dispatcher {
  /** The innermost hook under way, which decides what `log` does. */
  current: string | null = null;
  /** Hears how long each hook took, without the hooks inside it. */
  onTimed: ((hook: string, milliseconds: number) => void) | null = null;
  callbacks: readonly Callback[] = [];
  readonly #trainer: Trainer;
  readonly #module: TrainingModule;
  #timeInChildren = 0;

  constructor(trainer: Trainer, module: TrainingModule) {
    this.#trainer = trainer;
    this.#module = module;
  }

  /** Awaits the callbacks, then the module, whose result it returns. */
  async all(hook: CallbackHook & ModuleHook, ...args: unknown[]): Promise<unknown> {
    await this.ofCallbacks(hook, ...args);
    return this.ofModule(hook, ...args);
  }

  async ofCallbacks(hook: CallbackHook, ...args: unknown[]): Promise<void> {
    for (const callback of this.callbacks) {
      if (callback[hook]) await this.#awaited(callback, hook, [this.#trainer, this.#module, ...args]);
    }
  }

  async ofModule(hook: ModuleHook, ...args: unknown[]): Promise<unknown> {
    return this.#module[hook] && this.#awaited(this.#module, hook, args);
  }

  /** Like `all`, inside a step. */
  allSync(hook: CallbackHook & ModuleHook, ...args: unknown[]): void {
    for (const callback of this.callbacks) {
      if (callback[hook]) this.#synchronous(callback, hook, [this.#trainer, this.#module, ...args]);
    }
    this.ofModuleSync(hook, ...args);
  }

  ofModuleSync(hook: ModuleHook, ...args: unknown[]): unknown {
    return this.#module[hook] && this.#synchronous(this.#module, hook, args);
  }

  /** Times work that is no hook. */
  timed<R>(name: string, work: () => R): R {
    const leave = this.#enter(name);
    try {
      return work();
    } finally {
      leave();
    }
  }

  async #awaited(target: object, hook: string | symbol, args: unknown[]): Promise<unknown> {
    const leave = this.#enter(String(hook));
    try {
      return await (Reflect.get(target, hook) as Method).apply(target, args);
    } finally {
      leave();
    }
  }

  #synchronous(target: object, hook: string | symbol, args: unknown[]): unknown {
    const leave = this.#enter(String(hook));
    try {
      const result = (Reflect.get(target, hook) as Method).apply(target, args);
      if (!(result instanceof Promise)) return result;
      // It will probably reject because of this error, which must not end the process as well.
      result.catch(() => {});
      throw new TypeError(
        `${String(hook)} returned a promise, but it runs inside the compiled step and must be synchronous. ` +
          "Use log() to record a value, or await in a hook at the start or the end of the batch.",
      );
    } finally {
      leave();
    }
  }

  /** Returns the function that ends the hook. */
  #enter(hook: string): () => void {
    const [outer, timeInSiblings, start] = [this.current, this.#timeInChildren, performance.now()];
    this.current = hook;
    this.#timeInChildren = 0;
    return (): void => {
      const elapsed = performance.now() - start;
      this.onTimed?.(hook, elapsed - this.#timeInChildren);
      this.#timeInChildren = timeInSiblings + elapsed;
      this.current = outer;
    };
  }
}

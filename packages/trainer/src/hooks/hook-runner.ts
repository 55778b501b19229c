import type { Callback } from "./callback.ts";
import type { TrainerLink, TrainingModule } from "./module.ts";

type Method = (...args: unknown[]) => unknown;
type CallbackHook = keyof Callback & string;
type ModuleHook = keyof TrainingModule & string;

const LIGHTNING_HOOK =
  /^(on_(train|validation|test|predict|fit|before|after|save|load)_|(training|validation|test|predict)_step$|configure_)/;

/** A hook with Lightning's spelling would never be called. */
function assertSpelling(target: object): void {
  for (let holder = target; holder; holder = Object.getPrototypeOf(holder)) {
    for (const name of Object.getOwnPropertyNames(holder)) {
      const meant = LIGHTNING_HOOK.test(name) && name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
      if (meant && !(meant in target)) throw new TypeError(`${name} would never be called. Name it ${meant}.`);
    }
  }
}

/** Calls hooks, and knows which one is running. */
export class HookRunner {
  readonly callbacks: readonly Callback[];
  /** The innermost hook under way, which decides what `log` does. */
  current: string | null = null;
  /** The calls of other trainers that began during that hook, and that must end before the loop goes on. */
  readonly borrowers: Promise<unknown>[] = [];
  readonly #link: TrainerLink;
  readonly #module: TrainingModule;
  readonly #timers: readonly Callback[];
  #timeInChildren = 0;

  constructor(link: TrainerLink, module: TrainingModule, callbacks: readonly Callback[]) {
    for (const target of [module, ...callbacks]) assertSpelling(target);
    this.callbacks = callbacks;
    this.#link = link;
    this.#module = module;
    this.#timers = callbacks.filter(({ onHookTimed }) => onHookTimed);
  }

  moduleHas(hook: ModuleHook): boolean {
    return this.#module[hook] !== undefined;
  }

  /** The callbacks, then the module, whose result it gives. Like the next two, it makes a promise only if a hook does. */
  all(hook: CallbackHook & ModuleHook, ...args: unknown[]): unknown {
    return (
      this.#ofCallbacksFrom(0, hook, args)?.then(() => this.ofModule(hook, ...args)) ?? this.ofModule(hook, ...args)
    );
  }

  ofCallbacks(hook: CallbackHook, ...args: unknown[]): Promise<void> | undefined {
    return this.#ofCallbacksFrom(0, hook, args);
  }

  ofModule(hook: ModuleHook, ...args: unknown[]): unknown {
    return this.#module[hook] && this.#awaitable(this.#module, hook, args);
  }

  /** Like `all`, inside a step. */
  allSync(hook: CallbackHook & ModuleHook, ...args: unknown[]): void {
    for (const callback of this.callbacks) {
      if (callback[hook]) this.#synchronous(callback, hook, [this.#link.trainer, this.#module, ...args]);
    }
    this.ofModuleSync(hook, ...args);
  }

  ofModuleSync(hook: ModuleHook, ...args: unknown[]): unknown {
    return this.#module[hook] && this.#synchronous(this.#module, hook, args);
  }

  /** Runs synchronous work as if it were a hook of that name. */
  timed<R>(name: string, work: () => R): R {
    const leave = this.#enter(name);
    try {
      return work();
    } finally {
      leave();
    }
  }

  #ofCallbacksFrom(first: number, hook: CallbackHook, args: unknown[]): Promise<void> | undefined {
    for (let index = first; index < this.callbacks.length; index++) {
      const callback = this.callbacks[index];
      const result = callback[hook] && this.#awaitable(callback, hook, [this.#link.trainer, this.#module, ...args]);
      if (result instanceof Promise) return result.then(() => this.#ofCallbacksFrom(index + 1, hook, args));
    }
  }

  #awaitable(target: object, hook: string, args: unknown[]): unknown {
    this.#link.runner.throwIfFailed();
    const leave = this.#enter(hook);
    let result: unknown;
    try {
      result = (Reflect.get(target, hook) as Method).apply(target, args);
    } catch (error) {
      result = Promise.reject(error);
    }
    if (typeof (result as Promise<unknown> | null)?.then === "function" || this.borrowers.length > 0) {
      return Promise.resolve(result).finally(async () => {
        while (this.borrowers.length > 0) await Promise.allSettled(this.borrowers.splice(0));
        leave();
      });
    }
    leave();
    return result;
  }

  #synchronous(target: object, hook: string, args: unknown[]): unknown {
    const result = this.timed(hook, () => (Reflect.get(target, hook) as Method).apply(target, args));
    if (!(result instanceof Promise)) return result;
    // It will probably reject because of this error, which must not end the process as well.
    result.catch(() => {});
    throw new TypeError(
      `${hook} returned a promise, but it runs inside the compiled step and must be synchronous. ` +
        "Use log() to record a value, or await in a hook at the start or the end of the batch.",
    );
  }

  /** Returns the function that ends the hook. */
  #enter(hook: string): () => void {
    const [outer, timeInSiblings] = [this.current, this.#timeInChildren];
    const start = this.#timers.length > 0 ? performance.now() : null;
    // Several trainers may be predicting with the module.
    if (outer === null) this.#module.attach(this.#link);
    this.current = hook;
    this.#timeInChildren = 0;
    return (): void => {
      this.current = outer;
      if (start === null) return;
      const elapsed = performance.now() - start;
      for (const timer of this.#timers) timer.onHookTimed?.(hook, elapsed - this.#timeInChildren);
      this.#timeInChildren = timeInSiblings + elapsed;
    };
  }
}

import { addHook, check, is } from "@kindling/tensor/internal";
import type { Optimizer } from "./optimizer.ts";

type Closure = (() => unknown) | undefined;

/** Runs before a step and its closure. A function that it returns takes the place of the closure. */
export type StepPreHook = (optimizer: Optimizer, closure: Closure) => unknown;
/** Runs after a step. */
export type StepPostHook = (optimizer: Optimizer) => void;

/** Removes the hook that it was returned for. */
export interface StepHookHandle {
  remove(): void;
}

/** The hooks of one optimizer. */
export class StepHooks {
  readonly before = new Set<{ hook: StepPreHook }>();
  readonly after = new Set<{ hook: StepPostHook }>();
  #isStepping = false;

  static add<Hook>(hooks: Set<{ hook: Hook }>, hook: Hook): StepHookHandle {
    return addHook(hooks, check("", "a step hook", hook, is.func));
  }

  /** The hooks run once, although a subclass's `step` calls `super.step`. */
  around(optimizer: Optimizer, step: (closure: Closure) => unknown, given: Closure): unknown {
    if (this.#isStepping) return step.call(optimizer, given);
    check(`${optimizer.name}.step`, "the closure", given ?? step, is.func);
    this.#isStepping = true;
    try {
      let closure = given;
      for (const { hook } of [...this.before]) {
        const other = hook(optimizer, closure);
        if (typeof other === "function") closure = other as Closure;
      }
      const result = step.call(optimizer, closure);
      for (const { hook } of [...this.after]) hook(optimizer);
      return result;
    } finally {
      this.#isStepping = false;
      optimizer.skipFlag = null;
    }
  }
}

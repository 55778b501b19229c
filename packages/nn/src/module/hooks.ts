// biome-ignore-all lint/suspicious/noConfusingVoidType: a hook that only looks must be able to return nothing

import { Tensor } from "@kindling/tensor";
import { addHook, check, is, noteHook, show } from "@kindling/tensor/internal";
import type { Module } from "./module.ts";
import { layerError } from "./running.ts";

type InputsOf<M> = M extends { forward(...inputs: infer Inputs): unknown } ? Inputs : unknown[];
type OutputOf<M> = M extends { forward(...inputs: never[]): infer Output } ? Output : unknown;

/** Runs before `forward`. It may return other inputs. */
export type ForwardPreHook<M = Module> = (module: M, inputs: InputsOf<M>) => InputsOf<M> | Tensor | void;

/** Runs after `forward`. It may return another output. */
export type ForwardHook<M = Module> = (module: M, inputs: InputsOf<M>, output: OutputOf<M>) => OutputOf<M> | void;

/** Removes the hook that it was returned for. */
export interface HookHandle {
  remove(): void;
}

/** The hooks of one module. */
export class Hooks {
  readonly before = new Set<{ hook: ForwardPreHook }>();
  readonly after = new Set<{ hook: ForwardHook }>();

  static add<Hook>(hooks: Set<{ hook: Hook }>, hook: Hook): HookHandle {
    return addHook(hooks, check("", "a hook", hook, is.func));
  }

  around(module: Module, forward: (...inputs: unknown[]) => unknown, given: unknown[]): unknown {
    if (this.before.size + this.after.size === 0) return forward.apply(module, given);
    for (const { hook } of [...this.before, ...this.after]) noteHook(hook);
    let inputs = given;
    for (const { hook } of [...this.before]) {
      const result = hook(module, inputs);
      inputs = replaced(module, inputs, result instanceof Tensor ? [result] : result);
    }
    let output = forward.apply(module, inputs);
    for (const { hook } of [...this.after]) output = replaced(module, output, hook(module, inputs, output));
    return output;
  }
}

/** An arrow function such as `() => seen.push(x)` returns something by accident, which must not replace a tensor. */
function replaced<T>(module: Module, value: T, result: unknown): T {
  if (result === undefined) return value;
  if (value instanceof Tensor ? result instanceof Tensor : Array.isArray(value) === Array.isArray(result)) {
    return result as T;
  }
  throw layerError(module, `a hook returned ${show(result)} in place of ${show(value)}. To keep that, return nothing.`);
}

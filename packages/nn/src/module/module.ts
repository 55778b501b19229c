/// <reference lib="esnext.disposable" preserve="true" />

import { type Device, type DType, type Role, type Stateful, Tensor } from "@kindling/tensor";
import {
  blankCopy,
  check,
  convertState,
  DTYPES,
  is,
  moveState,
  stateFields,
  walkState,
} from "@kindling/tensor/internal";
import { nameOf } from "../checks.ts";
import { deepCopy } from "./clone.ts";
import { formatSummary, formatTree, type SummaryOptions, settingsOf } from "./describe.ts";
import { type ForwardHook, type ForwardPreHook, type HookHandle, Hooks } from "./hooks.ts";
import { isTraining, setTraining } from "./mode.ts";
import { runAs, tracked, trackMethods } from "./running.ts";
import { type LoadOptions, type LoadResult, loadState, type StateDict } from "./state-dict.ts";
import { admitContainers, objectsIn, refusal, Watched, wrapMethod } from "./watched.ts";

/** What to do in place of setting a tensor's property on a module. */
const TENSOR_PROPERTIES = new Map([
  ["grad", "Call zeroGrad(), or set a parameter's grad."],
  ["device", "Call `await module.to(device)`."],
  ["dtype", "Call to(dtype)."],
]);

/** The key of the method that a built-in layer has for more inputs than its `forward` names. */
export const refuseExtra: unique symbol = Symbol();

export type Forward = (...inputs: unknown[]) => unknown;

/**
 * The base of layers and models. Keep sub-modules, `parameter`s and `buffer`s in fields, directly or in arrays,
 * plain objects, `Map`s and `Set`s, and write a `forward` method with any signature.
 * Parameters and buffers in `#private` fields are not seen.
 */
export abstract class Module extends Watched implements Stateful {
  /**
   * The names that fields have in paths and state dicts, where they differ: `{ runningMean: "running_mean" }`.
   * An empty name puts a container's entries directly under the module. Those of base classes apply too.
   */
  static readonly stateNames: Readonly<Record<string, string>> = {};

  readonly #hooks = new Hooks();
  #switchingMode = false;

  constructor() {
    super();
    trackMethods(new.target.prototype, Module.prototype);
    // It is shadowed on this instance alone, so that `super.forward` reaches the bare method and hooks run once.
    const forward: unknown = Reflect.get(this, "forward");
    if (typeof forward !== "function") return;
    const value = this.#withHooks(forward as Forward);
    Object.defineProperty(this, "forward", { value, writable: true, configurable: true });
  }

  /** Whether layers such as dropout and batch norm behave as in training. Set it with `train` and `eval`. */
  get training(): boolean {
    return isTraining(this);
  }

  set training(mode: boolean) {
    setTraining(this, check(nameOf(this), "training", mode, is.boolean));
  }

  /** The trainable tensors, frozen ones included, each once and in PyTorch's order. */
  parameters(): Tensor[] {
    return this.namedParameters().map(([, parameter]) => parameter);
  }

  namedParameters(): [name: string, parameter: Tensor][] {
    return this.#withRole("parameter");
  }

  buffers(): Tensor[] {
    return this.namedBuffers().map(([, buffer]) => buffer);
  }

  namedBuffers(): [name: string, buffer: Tensor][] {
    return this.#withRole("buffer");
  }

  /** This module and all those inside it, parents first. */
  modules(): Module[] {
    return this.namedModules().map(([, module]) => module);
  }

  namedModules(): [name: string, module: Module][] {
    return walkState(this).flatMap(({ path, value }) => (value instanceof Module ? [named(path, value)] : []));
  }

  /** The modules directly inside this one. */
  children(): Module[] {
    return this.namedChildren().map(([, child]) => child);
  }

  namedChildren(): [name: string, child: Module][] {
    return firstOfEach(
      walkState(this, { repeats: true }).flatMap(({ path, value, owner }) =>
        owner === this && value instanceof Module ? [named(path, value)] : [],
      ),
    );
  }

  /** Calls `fn` with each module inside this one and then with this one: children come before their parents. */
  apply(fn: (module: Module) => void): this {
    const seen = new Set<Module>();
    const visit = (module: Module): void => {
      if (seen.has(module)) return;
      seen.add(module);
      for (const child of module.children()) visit(child);
      fn(module);
    };
    visit(this);
    return this;
  }

  /** A snapshot of the parameters and buffers, which later training does not change. A tied one has all its names. */
  stateDict(): StateDict {
    return Object.fromEntries([...this.#state()].map(([key, tensor]) => [key, tensor.detach()]));
  }

  /** Gives the parameters and buffers the values in `dict`. If anything does not match, it changes nothing. */
  loadStateDict(dict: Readonly<StateDict> | ReadonlyMap<string, Tensor>, options?: LoadOptions): LoadResult {
    return loadState(this.#state(), dict, options);
  }

  /** Sets `training` here, and calls `train` on each child, which may override it. */
  train(mode = true): this {
    check("train", "mode", mode, is.boolean);
    // A child may refer back to its parent.
    if (this.#switchingMode) return this;
    this.#switchingMode = true;
    try {
      this.training = mode;
      for (const child of this.children()) child.train(mode);
    } finally {
      this.#switchingMode = false;
    }
    return this;
  }

  eval(): this {
    return this.train(false);
  }

  /** Unfreezes all parameters, or with `false` freezes them. */
  requiresGrad(value = true): this {
    check("requiresGrad", "value", value, is.boolean);
    for (const parameter of this.parameters()) parameter.requiresGrad = value;
    return this;
  }

  /** Sets every parameter's `grad` to null. */
  zeroGrad(): void {
    for (const parameter of this.parameters()) parameter.grad = null;
  }

  /** Moves every tensor and metric in the module, in place, starting the device if needed. */
  to(device: Device): Promise<this>;
  /** Converts the float parameters and buffers, in place and at once. */
  to(dtype: "float32" | "float16" | "bfloat16"): this;
  to(target: Device | DType): this | Promise<this> {
    if (!DTYPES.includes(target as DType)) return moveState(this, target as Device).then(() => this);
    convertState(this, target as DType);
    return this;
  }

  /**
   * An independent copy, with the same values, modes and ties between weights, and no gradients. It throws if the module
   * holds what it cannot copy: `#private` members, or a function or hook that uses more than its arguments and ops.
   */
  clone(): this {
    return deepCopy(this, (module, copy, copyOf) => {
      if (!(#hooks in module && #hooks in copy)) return;
      copy.training = module.training;
      for (const { hook } of module.#hooks.before) copy.registerForwardPreHook(copyOf(hook));
      for (const { hook } of module.#hooks.after) copy.registerForwardHook(copyOf(hook));
    });
  }

  /** For `clone`: an instance without fields. A class that has `#private` members must make its own. */
  [blankCopy](): object {
    return Reflect.construct(Module, [], this.constructor);
  }

  /** Frees every tensor in the module, even one that another module shares. */
  dispose(): void {
    for (const { value } of walkState(this)) if (value instanceof Tensor) value.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  registerForwardPreHook<M extends Module>(this: M, hook: ForwardPreHook<M>): HookHandle {
    return Hooks.add(this.#usableHooks().before, hook as unknown as ForwardPreHook);
  }

  /** Inside a scope or a compiled step, call `keep()` on a tensor that the hook stores. */
  registerForwardHook<M extends Module>(this: M, hook: ForwardHook<M>): HookHandle {
    return Hooks.add(this.#usableHooks().after, hook as unknown as ForwardHook);
  }

  /** The settings that `toString` shows. By default, the fields that hold numbers, booleans or text. */
  extraRepr(): string {
    return settingsOf(this);
  }

  /** The tree of layers. */
  override toString(): string {
    return formatTree(this);
  }

  /** A table of the layers and their parameter counts. */
  summary(options?: SummaryOptions): string {
    return formatSummary(this, options);
  }

  /** As in PyTorch: a module's own parameters, then its buffers, then whatever holds more. */
  [stateFields](): [name: string, value: unknown][] {
    const names = stateNamesOf(this.constructor);
    const rank = (value: object): number =>
      #hooks in value || !(value instanceof Tensor) ? 2 : value.role === "parameter" ? 0 : 1;
    return objectsIn(this)
      .map(([field, value]) => named(Object.hasOwn(names, field) ? names[field] : field, value))
      .sort(([, a], [, b]) => rank(a) - rank(b));
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.toString();
  }

  /** @internal */
  override [refusal](key: string, value: unknown): string | undefined {
    if (typeof value === "function") return undefined;
    if (/^requires_?grad$/i.test(key)) return `Call requiresGrad(${value === true}).`;
    if (key === "train" || key === "eval") return "Call train() or eval().";
    const field = Object.entries(stateNamesOf(this.constructor)).find(([, name]) => name === key)?.[0];
    if (field && field !== key) return `The field is called ${field}.`;
    const advice = TENSOR_PROPERTIES.get(key);
    const differs = (tensor: Tensor): boolean => key === "grad" || Reflect.get(tensor, key) !== value;
    if (!advice || ![...this.#state().values()].some(differs)) return undefined;
    return `${advice} For a field of your own with that name, declare it in the class.`;
  }

  /** @internal */
  override [wrapMethod](key: string | symbol, method: Forward): Forward {
    if (key === "forward") return this.#withHooks(method);
    // One that uses `this` or a layer is a method written as a field. Others, such as ops, stay the very same function.
    return !method.prototype && /\b(this|forward)\b/.test(String(method)) ? tracked(method, this) : method;
  }

  /** @internal */
  [refuseExtra]?(forward: Forward, inputs: unknown[]): void;

  #withHooks(forward: Forward): Forward {
    // Read once, as each read through the proxy takes time.
    const [hooks, { length }] = [this.#hooks, forward];
    return (...inputs: unknown[]): unknown =>
      runAs(this, () => {
        if (inputs.length > length) this[refuseExtra]?.(forward, inputs);
        return hooks.around(this, forward, inputs);
      });
  }

  #state(): Map<string, Tensor> {
    const state = new Map<string, Tensor>();
    for (const { path, value, owner } of walkState(this, { repeats: true })) {
      // `#hooks in` finds a module far sooner than `instanceof`, which has to go through its proxy.
      if (#hooks in value) {
        if (admitContainers(value, path || nameOf(this))) return this.#state();
        continue;
      }
      if (!(value instanceof Tensor && value.role && owner && #hooks in owner)) continue;
      if ((state.get(path) ?? value) !== value) throw new Error(`${nameOf(this)}: two tensors are named "${path}"`);
      state.set(path, value);
    }
    return state;
  }

  #withRole(role: Role): [string, Tensor][] {
    return firstOfEach([...this.#state()].filter(([, tensor]) => tensor.role === role));
  }

  #usableHooks(): Hooks {
    if (!("forward" in this)) throw new TypeError(`${nameOf(this)} has no forward(), so a hook would never run`);
    return this.#hooks;
  }
}

/** A module from one tensor to another, as `Sequential` takes. */
export interface UnaryModule extends Module {
  forward(input: Tensor): Tensor;
}

const allStateNames = new WeakMap<object, typeof Module.stateNames>([[Module, {}]]);

function stateNamesOf(type: object): typeof Module.stateNames {
  const names = allStateNames.get(type) ?? {
    ...stateNamesOf(Object.getPrototypeOf(type)),
    ...(type as typeof Module).stateNames,
  };
  allStateNames.set(type, names);
  return names;
}

function named<T>(name: string, value: T): [string, T] {
  return [name, value];
}

function firstOfEach<T>(entries: [string, T][]): [string, T][] {
  const seen = new Set<T>();
  return entries.filter(([, value]) => !seen.has(value) && seen.add(value));
}

/// <reference lib="esnext.disposable" preserve="true" />
import { type Device, type Role, type Stateful, Tensor } from "@kindling/tensor";
import { moveState, stateFields, walkState } from "@kindling/tensor/internal";
import { nameOf, show } from "../options.ts";
import { formatSummary, formatTree, type SummaryOptions, settingsOf } from "./describe.ts";
import { type ForwardHook, type ForwardPreHook, type HookHandle, Hooks } from "./hooks.ts";
import { runAs } from "./running.ts";
import { type LoadOptions, type LoadResult, loadState, type StateDict } from "./state-dict.ts";

/**
 * The base of layers and models. Keep sub-modules, `parameter`s and `buffer`s in fields, directly or in arrays,
 * plain objects, `Map`s and `Set`s, and write a `forward` method with any signature. `#private` fields are not seen.
 */
export abstract class Module implements Stateful {
  /**
   * The names that fields have in paths and state dicts, where they differ: `{ runningMean: "running_mean" }`.
   * An empty name puts a container's entries directly under the module. Those of base classes apply too.
   */
  static readonly stateNames: Readonly<Record<string, string>> = {};

  /** Whether layers such as dropout and batch norm behave as in training. Set it with `train` and `eval`. */
  training = true;
  #hooks: Hooks | null = null;
  #switchingMode = false;

  constructor() {
    this.#wrapForward();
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
    assertBoolean("train", mode);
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
    assertBoolean("requiresGrad", value);
    for (const parameter of this.parameters()) parameter.requiresGrad = value;
    return this;
  }

  /** Sets every parameter's `grad` to null. */
  zeroGrad(): void {
    for (const parameter of this.parameters()) parameter.grad = null;
  }

  /** Moves every tensor and metric in the module, in place, starting the device if needed. */
  async to(device: Device): Promise<this> {
    await moveState(this, device);
    return this;
  }

  /** Frees every tensor in the module, even one that another module shares. */
  dispose(): void {
    for (const { value } of walkState(this)) if (value instanceof Tensor) value.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  registerForwardPreHook<M extends Module>(this: M, hook: ForwardPreHook<M>): HookHandle {
    return Hooks.add(this.#ensureHooks().before, hook as unknown as ForwardPreHook);
  }

  /** Inside a scope or a compiled step, call `keep()` on a tensor that the hook stores. */
  registerForwardHook<M extends Module>(this: M, hook: ForwardHook<M>): HookHandle {
    return Hooks.add(this.#ensureHooks().after, hook as unknown as ForwardHook);
  }

  /** The settings that `toString` shows. By default, the fields that hold numbers, booleans or text. */
  extraRepr(): string {
    return settingsOf(this);
  }

  /** The tree of layers. */
  toString(): string {
    return formatTree(this);
  }

  /** A table of the layers and their parameter counts. */
  summary(options?: SummaryOptions): string {
    return formatSummary(this, options);
  }

  /** As in PyTorch: a module's own parameters, then its buffers, then whatever holds more. */
  [stateFields](): [name: string, value: unknown][] {
    const names = stateNamesOf(this.constructor as typeof Module);
    const rank = (value: unknown): number => (value instanceof Tensor ? (value.role === "parameter" ? 0 : 1) : 2);
    return Object.entries(this)
      .map(([field, value]) => named(Object.hasOwn(names, field) ? names[field] : field, value))
      .sort(([, a], [, b]) => rank(a) - rank(b));
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return this.toString();
  }

  #state(): Map<string, Tensor> {
    const state = new Map<string, Tensor>();
    for (const { path, value, owner } of walkState(this, { repeats: true })) {
      if (!(value instanceof Tensor && value.role && owner instanceof Module)) continue;
      if ((state.get(path) ?? value) !== value) throw new Error(`${nameOf(this)}: two tensors are named "${path}"`);
      state.set(path, value);
    }
    return state;
  }

  #withRole(role: Role): [string, Tensor][] {
    return firstOfEach([...this.#state()].filter(([, tensor]) => tensor.role === role));
  }

  /** Shadows `forward` on this instance alone, so that `super.forward` reaches the bare method and hooks run once. */
  #wrapForward(): void {
    const forward = Reflect.get(this, "forward") as ((...inputs: unknown[]) => unknown) | undefined;
    if (typeof forward !== "function") return;
    const value = (...inputs: unknown[]): unknown =>
      runAs(this, () => (this.#hooks ? this.#hooks.around(this, forward, inputs) : forward.apply(this, inputs)));
    Object.defineProperty(this, "forward", { value, writable: true, configurable: true, enumerable: false });
  }

  #ensureHooks(): Hooks {
    if (!("forward" in this)) throw new TypeError(`${nameOf(this)} has no forward(), so a hook would never run`);
    // A `forward` that is a field was defined after the constructor ran.
    if (Object.prototype.propertyIsEnumerable.call(this, "forward")) this.#wrapForward();
    this.#hooks ??= new Hooks();
    return this.#hooks;
  }
}

/** A module from one tensor to another, as `Sequential` takes. */
export interface UnaryModule extends Module {
  forward(input: Tensor): Tensor;
}

function stateNamesOf(type: typeof Module): Readonly<Record<string, string>> {
  return type === Module ? type.stateNames : { ...stateNamesOf(Object.getPrototypeOf(type)), ...type.stateNames };
}

function named<T>(name: string, value: T): [string, T] {
  return [name, value];
}

function firstOfEach<T>(entries: [string, T][]): [string, T][] {
  const seen = new Set<T>();
  return entries.filter(([, value]) => !seen.has(value) && seen.add(value));
}

function assertBoolean(method: string, value: unknown): void {
  if (typeof value !== "boolean") throw new TypeError(`${method}: expected true or false, not ${show(value)}`);
}

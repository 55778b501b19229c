import { Tensor } from "@kindling/tensor";
import { context, type Layer, walkState, withDeepStack, withModuleCall } from "@kindling/tensor/internal";
import { nameOf } from "../checks.ts";
import type { Module } from "./module.ts";

/** A module's method that is running. */
export interface ModuleCall {
  readonly module: Module;
  /** The module that paths start from: that of the outermost `forward`, or of `withRoot`. */
  readonly root: Module | null;
  readonly caller: ModuleCall | null;
}

export function currentCall(): ModuleCall | null {
  return context.moduleCall as ModuleCall | null;
}

/** A module's place under a root. The path is looked up only for an error or a profile, which may come much later. */
class Place implements Layer {
  readonly root: Module;
  readonly #module: Module;

  constructor(outermost: Module, module: Module) {
    this.root = outermost;
    this.#module = module;
  }

  path(): string {
    return pathsUnder(this.root).get(this.#module) || nameOf(this.#module);
  }
}

const knownPaths = new WeakMap<Module, Map<unknown, string>>();

/** A profile asks for every layer's path at once, so one walk serves until the running code returns. */
export function pathsUnder(outermost: Module): Map<unknown, string> {
  let paths = knownPaths.get(outermost);
  if (!paths) {
    paths = new Map(walkState(outermost).map(({ value, path }) => [value, path]));
    knownPaths.set(outermost, paths);
    queueMicrotask(() => knownPaths.delete(outermost));
  }
  return paths;
}

const places = new WeakMap<Module, Place>();

/**
 * Runs the synchronous `fn` so that errors and profiles name layers by their paths from `module`. A module's
 * `forward` does this by itself; use it around other methods that call layers, such as a training step.
 */
export function withRoot<R>(module: Module, fn: () => R): R {
  return withModuleCall({ module, root: module, caller: currentCall() }, context.layer, fn);
}

/** Runs `fn` as the body of `module`. */
export function runAs<R>(module: Module, fn: () => R): R {
  const caller = currentCall();
  const root = caller?.root ?? module;
  const layer = root === module ? context.layer : placeOf(module, root);
  return following(module, withModuleCall({ module, root, caller }, layer, fn));
}

type Method = (...args: unknown[]) => unknown;

/** Makes `method` count as running in `owner`, or by default in the module that it is called on. */
export function tracked(method: Method, owner?: Module): Method {
  return new Proxy(method, {
    apply(_: Method, self: Module, args: unknown[]): unknown {
      const [module, caller] = [owner ?? self, currentCall()];
      const call = { module, root: caller?.root ?? null, caller };
      return following(
        module,
        withModuleCall(call, context.layer, () => method.apply(self, args)),
      );
    },
  });
}

/** The modules whose methods have returned a promise that has yet to settle, once for each. */
export const awaiting: Module[] = [];

/** A method that returns a promise or a generator has not finished. */
function following<R>(module: Module, result: R): R {
  if (result instanceof Tensor) return result;
  if (result instanceof Promise) {
    awaiting.push(module);
    return result.finally(() => awaiting.splice(awaiting.indexOf(module), 1)) as R;
  }
  const generator = Object(result);
  if (!/Generator$/.test(generator[Symbol.toStringTag])) return result;
  for (const name of ["next", "return", "throw"]) generator[name] = tracked(generator[name], module);
  return result;
}

const trackedClasses = new WeakSet<object>();

/** Lets the other methods of the classes above `base` count as running too, since `predict` may call layers itself. */
export function trackMethods(prototype: object, base: object): void {
  if (prototype === base || trackedClasses.has(prototype)) return;
  trackedClasses.add(prototype);
  for (const name of [...Object.getOwnPropertyNames(prototype), Symbol.iterator, Symbol.asyncIterator]) {
    const { value, get } = Object.getOwnPropertyDescriptor(prototype, name) ?? {};
    if (get) Reflect.defineProperty(prototype, name, { get: tracked(get) });
    else if (typeof value === "function" && name !== "constructor" && name !== "forward") {
      Reflect.set(prototype, name, tracked(value));
    }
  }
  trackMethods(Object.getPrototypeOf(prototype), base);
}

/** An error from a layer that is running. Like an op's, it opens with the name and the path. */
export function layerError(module: Module, message: string): Error {
  const root = currentCall()?.root ?? module;
  const where = root === module ? "" : ` (in ${placeOf(module, root).path()})`;
  return withDeepStack(() => new Error(`${nameOf(module)}${where}: ${message}`));
}

function placeOf(module: Module, outermost: Module): Place {
  let place = places.get(module);
  if (place?.root !== outermost) {
    place = new Place(outermost, module);
    places.set(module, place);
  }
  return place;
}

import { Tensor } from "@kindling/tensor";
import { context, onRollback, settingChanged, walkState } from "@kindling/tensor/internal";
import { nameOf } from "../checks.ts";
import { admit, admitContents } from "./fields.ts";

/** The key of the method that says why a module takes no new field of some name, if it does not. */
export const refusal: unique symbol = Symbol();

/** The same for a field that it has. */
export const refusalToChange: unique symbol = Symbol();

/** The key of the method that gives what to store for a function in a field. */
export const wrapMethod: unique symbol = Symbol();

const targets = new WeakMap<Watched, object>();

/**
 * An object that sees what is put in its fields. Only a proxy is told of a subclass's class fields, and it must be
 * made here, below `Module`, for that to have `#private` members.
 */
export abstract class Watched {
  constructor() {
    const assertMaySet = (key: string | symbol, value?: unknown): void => {
      if (typeof key !== "string") return;
      const reason = Object.hasOwn(this, key) ? proxy[refusalToChange]?.(key, value) : proxy[refusal](key, value);
      if (reason) throw new TypeError(`${nameOf(this)}: changing ${key} in this way would have no effect. ${reason}`);
    };
    const proxy: Watched = new Proxy(this, {
      set(target: Watched, key: string | symbol, value: unknown, receiver: unknown): boolean {
        assertMaySet(key, value);
        return Reflect.set(target, key, value, receiver);
      },
      deleteProperty(target: Watched, key: string | symbol): boolean {
        assertMaySet(key);
        settingChanged();
        return Reflect.deleteProperty(target, key);
      },
      defineProperty(target: Watched, key: string | symbol, field: PropertyDescriptor): boolean {
        const { value, enumerable } = field;
        // A class field passes no setter, and may hide a method such as `requiresGrad`.
        if (typeof value === "boolean" && key in target) assertMaySet(key, value);
        const old: unknown = Object.getOwnPropertyDescriptor(target, key)?.value;
        const path = (): string => `${nameOf(target)}.${String(key)}`;
        admitContents(value, old, path);
        if ("value" in field) field.value = admit(proxy, key, value, path);
        if (enumerable && typeof value === "function") field.value = proxy[wrapMethod](key, value);
        if (field.value !== old) settingChanged();
        if (context.journal) restoreOnRollback(target, key, field.value);
        return Reflect.defineProperty(target, key, field);
      },
    });
    targets.set(proxy, this);
    // biome-ignore lint/correctness/noConstructorReturn: subclasses get the proxy as their `this`
    return proxy;
  }

  /** @internal */
  abstract [refusal](key: string, value: unknown): string | undefined;

  /** @internal */
  [refusalToChange]?(key: string, value: unknown): string | undefined;

  /** @internal */
  abstract [wrapMethod](key: string | symbol, method: unknown): unknown;
}

/** A failed step takes back what it did to a field that holds tensors or modules. Other fields are the user's own. */
function restoreOnRollback(target: object, key: string | symbol, value: unknown): void {
  const before = Object.getOwnPropertyDescriptor(target, key);
  if (walkState([before?.value, value]).length === 0) return;
  onRollback(() => {
    if (Reflect.get(target, key) !== value) return;
    if (before) Reflect.defineProperty(target, key, before);
    else Reflect.deleteProperty(target, key);
  });
}

/** A module without its proxy, and any other object as it is. */
export function unwatched(value: object): object {
  return targets.get(value as Watched) ?? value;
}

/** The fields that hold objects. `Object.entries` is slow on a proxy. */
export function objectsIn(module: Watched): [name: string, value: object][] {
  const target = unwatched(module);
  const fields: [string, object][] = [];
  for (const name of Object.keys(target)) {
    const value: unknown = Reflect.get(target, name, module);
    if (typeof value === "object" && value !== null) fields.push([name, value]);
  }
  return fields;
}

/** Admits what was put in a module's containers since it last looked. True if that changed any. */
export function admitContainers(module: Watched, path: string): boolean {
  // It is slow to ask a module or a tensor what else it is.
  const mayHoldState = (value: object): boolean => !targets.has(value as Watched) && !(value instanceof Tensor);
  return objectsIn(module).some(
    ([name, value]) => mayHoldState(value) && admitContents(value, null, () => `${path}.${name}`),
  );
}

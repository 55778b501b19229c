// A field that has held a parameter or a buffer keeps that role, so that no assignment drops state in silence.

import { buffer, type Role, Tensor } from "@kindling/tensor";
import { isPlainObject, show } from "@kindling/tensor/internal";

/** For each module and container, the role of each key. */
const roles = new WeakMap<object, Map<unknown, Role>>();

/** Gives fields a role that they have even while they are null, such as the bias of a layer that was made without. */
export function reserve(holder: object, role: Role, ...keys: unknown[]): void {
  const known = roles.get(holder) ?? new Map<unknown, Role>();
  for (const key of keys) known.set(key, role);
  roles.set(holder, known);
}

export function copyRoles(from: object, to: object): void {
  for (const [key, role] of roles.get(from) ?? []) reserve(to, role, key);
}

/** What to store when `value` is given to `key` of `holder`. `path` names the place in errors. */
export function admit(holder: object, key: unknown, value: unknown, path: () => string): unknown {
  const isState = value instanceof Tensor && value.role;
  if (isState) reserve(holder, isState, key);
  const role = isState || value === null || value === undefined ? undefined : roles.get(holder)?.get(key);
  if (!role) return value;
  if (role === "parameter" || !(value instanceof Tensor)) {
    throw new TypeError(
      `${path()} is a ${role}, and ${value instanceof Tensor ? "a plain tensor" : show(value)} in its place would not be saved. ` +
        `To change its value, call assign(tensor) on it. To replace it, use nn.${role}(tensor).`,
    );
  }
  if (!value.requiresGrad) return buffer(value);
  throw new TypeError(`${path()} is a buffer, through which no gradient flows. Give it tensor.detach().`);
}

/** A record that admits each value as it is set. */
export function guarded<Value>(record: Record<string, Value>, path: () => string): Record<string, Value> {
  const set = (_: unknown, key: string, value: Value): boolean => {
    const stored = admit(proxy, key, value, () => `${path()}.${key}`);
    return Reflect.set(record, key, stored);
  };
  const proxy: Record<string, Value> = new Proxy<typeof record>(record, { set });
  return proxy;
}

/**
 * Admits all that is in an array, a plain object or a `Map`, whose changes nothing reports. It takes over the roles of
 * the container that it replaces. True if it had to store anything.
 */
export function admitContents(container: unknown, old: unknown, path: () => string, seen?: Set<unknown>): boolean {
  const isKeyed = Array.isArray(container) || container instanceof Map;
  if (!(isKeyed || isPlainObject(container)) || seen?.has(container)) return false;
  copyRoles(old as object, container);
  const visited = (seen ?? new Set()).add(container);
  let changed = false;
  for (const [key, value] of isKeyed ? container.entries() : Object.entries(container)) {
    if (typeof value !== "object") continue;
    const inner = (): string => `${path()}.${String(key)}`;
    const stored = admit(container, key, value, inner);
    if (stored !== value && container instanceof Map) container.set(key, stored);
    else if (stored !== value) Object.assign(container, { [key]: stored });
    const replaced = old instanceof Map ? old.get(key) : typeof key !== "object" && Object(old)[key];
    changed = admitContents(value, replaced, inner, visited) || stored !== value || changed;
  }
  return changed;
}

// A field that has held a parameter or a buffer keeps that role, so that no assignment drops state in silence.

import { buffer, type Role, Tensor } from "@kindling/tensor";
import { isPlainObject } from "@kindling/tensor/internal";

/** For each module and container, the role of each key. */
const roles = new WeakMap<object, Map<unknown, Role>>();

/** Gives fields a role that they have even while they are null, such as the bias of a layer that was made without. */
export function reserve(holder: object, role: Role, ...keys: unknown[]): void {
  const known = roles.get(holder) ?? new Map<unknown, Role>();
  for (const key of keys) known.set(key, role);
  roles.set(holder, known);
}

/** What to store when `value` is given to `key` of `holder`. `path` names the place in errors. */
export function admit(holder: object, key: unknown, value: unknown, path: () => string): unknown {
  if (!(value instanceof Tensor)) {
    admitContents(value, path);
    return value;
  }
  if (value.role) reserve(holder, value.role, key);
  const role = value.role ? undefined : roles.get(holder)?.get(key);
  if (role === "parameter") {
    throw new TypeError(
      `${path()} is a parameter, and a plain tensor in its place would be neither trained nor saved. ` +
        "To change its value, call assign(tensor) on it. To replace it, wrap the tensor in nn.parameter().",
    );
  }
  if (role && value.requiresGrad) {
    throw new TypeError(`${path()} is a buffer, through which no gradient flows. Give it tensor.detach().`);
  }
  return role ? buffer(value) : value;
}

/** A record that admits each value as it is set. */
export function guarded<Value>(record: Record<string, Value>, path: () => string): Record<string, Value> {
  const proxy: Record<string, Value> = new Proxy(record, {
    set: (_, key, value): boolean =>
      Reflect.set(
        record,
        key,
        admit(proxy, key, value, () => `${path()}.${String(key)}`),
      ),
  });
  return proxy;
}

/** Admits the tensors in an array, a plain object or a `Map`, whose changes nothing reports. True if it stored one. */
export function admitContents(container: unknown, path: () => string, seen?: Set<unknown>): boolean {
  const isKeyed = Array.isArray(container) || container instanceof Map;
  if (!(isKeyed || isPlainObject(container)) || seen?.has(container)) return false;
  const visited = (seen ?? new Set()).add(container);
  let changed = false;
  for (const [key, value] of isKeyed ? container.entries() : Object.entries(container)) {
    const inner = (): string => `${path()}.${String(key)}`;
    const stored = value instanceof Tensor ? admit(container, key, value, inner) : null;
    if (admitContents(value, inner, visited)) changed = true;
    if (!stored || stored === value) continue;
    if (container instanceof Map) container.set(key, stored);
    else Object.assign(container, { [key]: stored });
    changed = true;
  }
  return changed;
}

import { isPlainObject } from "@kindling/dispatch";
import { Tensor } from "./tensor.ts";

/** A copy of nested arrays and plain objects, with each tensor replaced. `others` gets all else that is in them. */
export function mapTensors<T>(value: T, replace: (tensor: Tensor) => unknown, others: unknown[] = []): T {
  if (value instanceof Tensor) {
    others.push(Tensor);
    return replace(value) as T;
  }
  const inner = (child: unknown): unknown => mapTensors(child, replace, others);
  if (Array.isArray(value)) {
    others.push(Array, value.length);
    return value.map(inner) as T;
  }
  if (isPlainObject(value)) {
    others.push(Object, Object.keys(value).join());
    return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, inner(child)])) as T;
  }
  others.push(value);
  return value;
}

export function sameItems(a: readonly unknown[], b: readonly unknown[]): boolean {
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) {
    const item = a[i];
    // Until this is optimised, `Object.is` is a call, which only NaN and zeros need.
    if ((item !== b[i] || item === 0) && !Object.is(item, b[i])) return false;
  }
  return true;
}

import { Tensor } from "@kindling/tensor";
import { isPlainObject, show } from "@kindling/tensor/internal";

/**
 * Turns state into what JSON can hold. Tensors go into `tensors` under their paths and leave `{ $tensor: name }`
 * behind; `{ $number }` holds what JSON has no digits for, and `{ $object }` an object with a key like these.
 */
export function flatten(value: unknown, tensors: Map<string, Tensor>, path: readonly string[] = []): unknown {
  if (value instanceof Tensor) {
    let name = path.join("/");
    while (tensors.has(name)) name += "~";
    tensors.set(name, value);
    return { $tensor: name };
  }
  if (typeof value === "number") {
    if (Object.is(value, -0)) return { $number: "-0" };
    return Number.isFinite(value) ? value : { $number: String(value) };
  }
  if (value === null || value === undefined || typeof value === "string" || typeof value === "boolean") return value;
  if (Array.isArray(value)) return value.map((item, index) => flatten(item, tensors, [...path, String(index)]));
  if (!isPlainObject(value)) {
    throw new TypeError(
      `cannot save ${path.join(".")} in a checkpoint: it is ${show(value)}. ` +
        "Use plain objects, arrays, text, numbers, booleans, null and tensors.",
    );
  }
  const flat = mapValues(value, (item, key) => flatten(item, tensors, [...path, key]));
  return Object.keys(flat).some((key) => key.startsWith("$")) ? { $object: flat } : flat;
}

/** The inverse of `flatten`. */
export function unflatten(value: unknown, tensorNamed: (name: string) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => unflatten(item, tensorNamed));
  if (!isPlainObject(value)) return value;
  if (typeof value.$tensor === "string") return tensorNamed(value.$tensor);
  if (typeof value.$number === "string") return Number(value.$number);
  return mapValues(isPlainObject(value.$object) ? value.$object : value, (item) => unflatten(item, tensorNamed));
}

function mapValues(object: object, change: (item: unknown, key: string) => unknown): Record<string, unknown> {
  return Object.fromEntries(Object.entries(object).map(([key, item]) => [key, change(item, key)]));
}

import type { Key } from "./keys.ts";
import { isPlainObject, show } from "./messages.ts";
import type { Dispatcher, Type } from "./type.ts";

/** A value, its type, and where it is among the arguments. */
export interface Part {
  path: string;
  type: Type;
  value: unknown;
}

/** A dispatched value among the arguments. */
export interface Keyed {
  path: string;
  key: Key;
  dispatcher: Dispatcher;
}

/** The items of a container, or `undefined` if the value is not the container that the type asks for. */
function itemsOf({ path, type, value }: Part): Part[] | undefined {
  const { kind, members } = type;
  if (kind === "record" && isPlainObject(value)) {
    return Object.keys(value).map((key) => ({ path: `${path}[${show(key)}]`, type: members[0], value: value[key] }));
  }
  if (Array.isArray(value) && (kind === "list" || (kind === "tuple" && value.length === members.length))) {
    return Array.from(value, (item, at) => ({
      path: `${path}[${at}]`,
      type: members[kind === "list" ? 0 : at],
      value: item,
    }));
  }
  return undefined;
}

/** The innermost part to blame for a value that does not fit its type. */
export function misfitIn(part: Part): Part {
  const { type } = part;
  if (type.kind === "union") {
    const inner = type.members
      .map((member) => misfitIn({ ...part, type: member }))
      .filter(({ path }) => path !== part.path);
    return inner.length === 1 ? inner[0] : part;
  }
  const item = itemsOf(part)?.find((each) => !each.type.accepts(each.value));
  return item ? misfitIn(item) : part;
}

/** Every dispatched value in a part that fits its type. */
export function keysIn(part: Part): Keyed[] {
  const { path, type, value } = part;
  const [dispatcher] = type.dispatchers;
  if (!dispatcher) return [];
  if (type.kind === "dispatched") return [{ path, key: dispatcher.keyOf(value), dispatcher }];
  const member = type.kind === "union" && type.members.find((each) => each.accepts(value));
  return member ? keysIn({ path, type: member, value }) : (itemsOf(part) ?? []).flatMap(keysIn);
}

/** Unwraps an argument or wraps a result, into new containers, wherever its type holds a box. */
export function convert(type: Type, value: unknown, direction: "wrap" | "unwrap"): unknown {
  if (!type.boxed) return value;
  const { kind, members } = type;
  const first = (item: unknown): unknown => convert(members[0], item, direction);
  if (kind === "dispatched") return type.dispatchers[0].box?.[direction](value);
  if (kind === "promise") return Promise.resolve(value).then(first);
  if (kind === "list") return (value as unknown[]).map(first);
  if (kind === "tuple") return members.map((member, at) => convert(member, (value as unknown[])[at], direction));
  if (kind === "record")
    return Object.fromEntries(Object.entries(value as object).map(([key, item]) => [key, first(item)]));
  const member = members.find((each) => (direction === "wrap" ? fitsRaw(each, value) : each.accepts(value)));
  return member ? convert(member, value, direction) : value;
}

function fitsRaw(type: Type, value: unknown): boolean {
  if (type.kind === "promise") return value instanceof Promise;
  if (!type.boxed) return type.accepts(value);
  if (type.kind === "dispatched") return !!type.dispatchers[0].box?.isRaw(value);
  if (type.kind === "union") return type.members.some((member) => fitsRaw(member, value));
  return !!itemsOf({ path: "", type, value })?.every((item) => fitsRaw(item.type, item.value));
}

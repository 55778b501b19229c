/** What an implementation is registered for: a class, or a name such as `"cpu"`. */
export type Key = string | (abstract new (...args: never) => unknown);

/** A value did not fit its type. */
export const MISFIT: unique symbol = Symbol();
/** More than one key was seen. */
export const MIXED: unique symbol = Symbol();
/** No key was seen, and a list that could have given one was empty. */
export const EMPTY: unique symbol = Symbol();

/** What a walk over the arguments has seen so far. It is passed along by value, so the walk allocates nothing. */
export type Found = Key | undefined | typeof MISFIT | typeof MIXED | typeof EMPTY;

/** Checks a value and adds the keys in it to what was found before. */
export type Scan = (value: unknown, found: Found) => Found;

/** A key, then its ancestors from the nearest on. */
export function lineage(key: Key): Key[] {
  if (typeof key === "string") return [key];
  const classes: Key[] = [key];
  for (let at = Object.getPrototypeOf(key.prototype); at; at = Object.getPrototypeOf(at)) classes.push(at.constructor);
  return classes;
}

export function classOf(value: unknown): Key {
  const found = Object.getPrototypeOf(value)?.constructor;
  return typeof found === "function" ? found : Object;
}

export function showKey(key: Key): string {
  return typeof key === "string" ? JSON.stringify(key) : key.name || "an anonymous class";
}

// The types of options. They are dispatch's types, with names that complete "x must be ..." in plain words.
import { show, type Type, t } from "@kindling/dispatch";

/** What `test` accepts. `expected` completes "x must be". */
export const that: typeof t.custom = t.custom;

export const anything: Type = that("anything", () => true);
export const boolean: Type<boolean> = that("true or false", (value) => typeof value === "boolean");
export const string: Type<string> = that("a string", (value) => typeof value === "string");
export const text: Type<string> = that("a string that is not empty", (value) => string.accepts(value) && value !== "");
export const func: Type = that("a function", (value) => typeof value === "function");

/** Any number but NaN. */
export const number: Type<number> = that("a number", (value) => typeof value === "number" && !Number.isNaN(value));
export const finite: Type<number> = numberThat("a finite number", () => true);
export const integer: Type<number> = numberThat("a whole number", Number.isSafeInteger);
export const nonNegative: Type<number> = numberThat("a number of 0 or more", (value) => value >= 0);
export const positive: Type<number> = numberThat("a number above 0", (value) => value > 0);
export const fraction: Type<number> = numberThat("between 0 and 1", (value) => value >= 0 && value <= 1);

/** A finite number that `test` accepts. */
/* @__NO_SIDE_EFFECTS__ */
export function numberThat(expected: string, test: (value: number) => boolean): Type<number> {
  return that(expected, (value) => Number.isFinite(value) && test(value as number));
}

export function whole(least: number, most = Infinity): Type<number> {
  return numberThat(
    `a whole number ${most === Infinity ? `of ${least} or more` : `from ${least} to ${most}`}`,
    (value) => Number.isSafeInteger(value) && value >= least && value <= most,
  );
}

/* @__NO_SIDE_EFFECTS__ */
export function oneOf<const Choices extends readonly unknown[]>(...choices: Choices): Type<Choices[number]> {
  const shown = choices.map((choice) => show(choice));
  return that(shown.length > 2 ? `one of ${shown.join(", ")}` : shown.join(" or "), (value) => choices.includes(value));
}

/* @__NO_SIDE_EFFECTS__ */
export function either<Types extends readonly Type[]>(...types: Types): Type<Types[number]["types"]["in"]> {
  return that(types.map(({ name }) => name).join(", or "), (value) => types.some((type) => type.accepts(value)));
}

export function nullable<Value>(type: Type<Value>): Type<Value | null> {
  return either(type, oneOf(null));
}

/** An array, of exactly `length` items if that is given. */
/* @__NO_SIDE_EFFECTS__ */
export function listOf<Item>(item: Type<Item>, length?: number): Type<readonly Item[]> {
  const list = t.list(item);
  return that(
    `a list${length === undefined ? "" : ` of ${length}`}, each ${item.name}`,
    (value) => list.accepts(value) && (length === undefined || (value as Item[]).length === length),
  );
}

/** An object that has a method of this name, which recognises it across realms and copies of a package. */
export function having<Value = unknown>(expected: string, method: PropertyKey): Type<Value> {
  return that(expected, (value) => typeof Object(value)[method] === "function");
}

/** An option that may be left out and has no default. */
export function optional<Value>(type: Type<Value>): { readonly type: Type<Value>; readonly defaultValue: undefined } {
  return { type, defaultValue: undefined };
}

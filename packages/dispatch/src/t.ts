import type { Slot } from "./inference.ts";
import { classOf, EMPTY, type Found, type Key, MISFIT, MIXED, type Scan } from "./keys.ts";
import { isPlainObject, show } from "./messages.ts";
import { type Box, Type } from "./type.ts";

type Each<Members extends readonly Type[], Side extends "in" | "raw" | "out"> = {
  -readonly [Index in keyof Members]: Members[Index]["types"][Side];
};

/** Describes the values that a function is dispatched on. */
export interface DispatchedSpec<Value, Raw> {
  /** Recognises what callers may pass. A raw value is refused unless this accepts it too. */
  is(value: unknown): value is Value;
  /** Makes implementations see raw values. Without it they see what the caller passed. */
  box?: Box<Value, Raw>;
  /** The advice that ends the error for arguments whose keys differ. */
  mixedHint?(keys: readonly Key[]): string;
}

/** A type checked by a function of your own. `name` completes the message "x must be ...". */
export function custom<Value>(name: string, is: (value: unknown) => value is Value): Type<Value>;
export function custom<Value = unknown>(name: string, is: (value: unknown) => boolean): Type<Value>;
export function custom(name: string, is: (value: unknown) => boolean): Type {
  return new Type("value", name, (value, found) => (is(value) ? found : MISFIT));
}

/** Any number, NaN and the infinities included. */
export const number: Type<number> = custom("number", (value) => typeof value === "number");
/** A whole number that a double holds exactly. */
export const int: Type<number> = custom<number>("integer", Number.isSafeInteger);
/** Any string. */
export const string: Type<string> = custom("string", (value) => typeof value === "string");
/** `true` or `false`. */
export const boolean: Type<boolean> = custom("boolean", (value) => typeof value === "boolean");

/** One of the given values. */
export function literal<const Values extends readonly (string | number | boolean | null | undefined)[]>(
  ...values: Values
): Type<Values[number]> {
  const known: readonly unknown[] = values;
  return custom<Values[number]>(values.map((value) => show(value)).join(" | "), (value) => known.includes(value));
}

/** A type whose values choose the implementation: by `key(value)`, or without `key` by the raw value's class. */
export function dispatched<Value, Raw = Value>(
  name: string,
  spec: DispatchedSpec<Value, Raw> & { key(value: Value): Key },
): Type<Value, Raw>;
export function dispatched<Value, Raw = Value>(name: string, spec: DispatchedSpec<Value, Raw>): Type<Value, Slot<Raw>>;
export function dispatched(name: string, spec: DispatchedSpec<unknown, unknown> & { key?(value: unknown): Key }): Type {
  const { is, box, mixedHint } = spec;
  const keyOf = spec.key ?? (box ? (value: unknown): Key => classOf(box.unwrap(value)) : classOf);
  const scan: Scan = (value, found) => {
    if (!is(value)) return MISFIT;
    const key = keyOf(value);
    return found === undefined || found === key || found === EMPTY ? key : MIXED;
  };
  return new Type("dispatched", name, scan, [], { keyOf, byClass: !spec.key, box, mixedHint });
}

/** Any of the given types. The first that fits a value decides how it is dispatched on and unwrapped. */
export function union<const Members extends readonly [Type, ...Type[]]>(
  ...members: Members
): Type<Members[number]["types"]["in"], Members[number]["types"]["raw"], Members[number]["types"]["out"]> {
  const either =
    (first: Scan, second: Scan): Scan =>
    (value, found) => {
      const result = first(value, found);
      return result === MISFIT ? second(value, found) : result;
    };
  const name = members.map((member) => member.name).join(" | ");
  return new Type("union", name, members.map((member) => member.scan).reduce(either), members);
}

/** The given type, or `null`. */
export function nullable<In, Raw, Out>(type: Type<In, Raw, Out>): Type<In | null, Raw | null, Out | null> {
  const { scan } = type;
  const scanNullable: Scan = (value, found) => (value === null ? found : scan(value, found));
  return new Type("union", `${type.name} | null`, scanNullable, [literal(null), type]);
}

/** An array of any length. */
export function list<In, Raw, Out>(item: Type<In, Raw, Out>): Type<readonly In[], readonly Raw[], Out[]> {
  const scan: Scan = (value, found) => (Array.isArray(value) ? scanItems(item, value, found) : MISFIT);
  return new Type("list", /\s/.test(item.name) ? `(${item.name})[]` : `${item.name}[]`, scan, [item]);
}

/** A plain object with any string keys. */
export function record<In, Raw, Out>(
  item: Type<In, Raw, Out>,
): Type<Readonly<Record<string, In>>, Readonly<Record<string, Raw>>, Record<string, Out>> {
  const scan: Scan = (value, found) => (isPlainObject(value) ? scanItems(item, Object.values(value), found) : MISFIT);
  return new Type("record", `Record<string, ${item.name}>`, scan, [item]);
}

/** An array with one type for each position. */
export function tuple<const Members extends readonly Type[]>(
  ...members: Members
): Type<Readonly<Each<Members, "in">>, Readonly<Each<Members, "raw">>, Each<Members, "out">> {
  const scan: Scan = (value, found) => {
    if (!Array.isArray(value) || value.length !== members.length) return MISFIT;
    for (let index = 0; index < members.length && found !== MISFIT; index++)
      found = members[index].scan(value[index], found);
    return found;
  };
  return new Type("tuple", `[${members.map((member) => member.name).join(", ")}]`, scan, members);
}

/** An async result. It cannot be an argument. */
export function promise<In, Raw, Out>(item: Type<In, Raw, Out>): Type<never, Promise<Raw>, Promise<Out>> {
  return new Type("promise", `Promise<${item.name}>`, () => MISFIT, [item]);
}

function scanItems(item: Type, values: readonly unknown[], found: Found): Found {
  if (values.length === 0 && item.dispatchers.length > 0) return found ?? EMPTY;
  for (let index = 0; index < values.length && found !== MISFIT; index++) found = item.scan(values[index], found);
  return found;
}

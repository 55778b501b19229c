import { type Checked, checkOptions, is, type Option, type Rules, type Type } from "@kindling/tensor/internal";

/** One of `choices`; by default the first. */
export function choice<const T>(...choices: T[]): Option<T> {
  return is.oneOf(...choices).default(choices[0]);
}

/** An option that is null by default. */
export function orNull<T>(type: Type<T>): Option<T | null> {
  return is.nullable(type).default(null);
}

/** A list that is not empty. */
export function someOf<T>(item: Type<T>): Type<readonly T[]> {
  const list = is.listOf(item);
  return is.that(
    `a list of one or more, each ${item.name}`,
    (value) => list.accepts(value) && (value as T[]).length > 0,
  );
}

/** Runs `fn`, and opens the message of what it throws with `name`. */
export function named<R>(name: string, fn: () => R): R {
  try {
    return fn();
  } catch (error) {
    if (error instanceof Error && !error.message.startsWith(`${name}: `)) error.message = `${name}: ${error.message}`;
    throw error;
  }
}

let beingDefined: object | undefined;

/** Runs the function that defines `metric`. */
export function defining<R>(metric: { readonly name: string }, define: () => R): R {
  const outer = beingDefined;
  beingDefined = metric;
  try {
    return named(metric.name, define);
  } finally {
    beingDefined = outer;
  }
}

/** The checked options of the metric that is being defined. */
export function settingsOf<Given, Table extends Rules<NoInfer<Given & {}>>>(
  given: Given,
  rules: Table,
): Checked<Table, Given & {}> {
  return checkOptions(["", beingDefined], given, rules);
}

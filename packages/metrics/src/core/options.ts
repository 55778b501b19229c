/** Checks one option and supplies its default. */
export type Rule<T> = (value: unknown, name: string) => T;

export type Resolved<Rules> = { readonly [Name in keyof Rules]: Rules[Name] extends Rule<infer T> ? T : never };

/** The options that a caller gave, checked and completed by `rules`. */
export function resolve<Rules extends Record<string, Rule<unknown>>>(given: unknown, rules: Rules): Resolved<Rules> {
  const known = `{ ${Object.keys(rules).join(", ")} }`;
  if (given !== undefined && (typeof given !== "object" || given === null || Array.isArray(given))) {
    throw new TypeError(`options go in an object, ${known}, but got ${show(given)}`);
  }
  const options: Record<string, unknown> = { ...given };
  for (const name in options) {
    if (!Object.hasOwn(rules, name)) throw new TypeError(`unknown option "${name}"; the options are ${known}`);
  }
  const entries = Object.entries(rules).map(([name, check]) => [name, check(options[name], name)]);
  return Object.fromEntries(entries);
}

/** Without a `fallback` the option is required. A `fallback` of null may also be given. */
export function rule<T, F = never>(expected: string, test: (value: T) => boolean, fallback?: F): Rule<T | F> {
  return (value: unknown, name: string): T | F => {
    if (fallback !== undefined && (value === undefined || value === fallback)) return fallback;
    if (value !== undefined && test(value as T)) return value as T;
    throw new TypeError(`${name} must be ${expected}, not ${show(value)}`);
  };
}

/** One of `choices`; by default the first. */
export function choice<const T>(...choices: T[]): Rule<T> {
  return rule(`one of ${choices.map(show).join(", ")}`, (value: T) => choices.includes(value), choices[0]);
}

export function whole<F = never>(least: number, fallback?: F): Rule<number | F> {
  return rule(`a whole number of ${least} or more`, (n: number) => Number.isInteger(n) && n >= least, fallback);
}

export function optionalInteger(): Rule<number | null> {
  return rule<number, null>("a whole number", Number.isInteger, null);
}

export function positive<F = never>(fallback?: F): Rule<number | F> {
  return rule("a number above 0", (x: number) => Number.isFinite(x) && x > 0, fallback);
}

export function text<F>(fallback: F): Rule<string | F> {
  return rule("a string", (value: string) => typeof value === "string", fallback);
}

export function isFraction(value: unknown): boolean {
  return typeof value === "number" && value >= 0 && value <= 1;
}

export function listOf<T>(test: (item: T) => boolean): (list: readonly T[]) => boolean {
  return (list: readonly T[]): boolean => Array.isArray(list) && list.length > 0 && list.every((item) => test(item));
}

export function show(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(show).join(", ")}]`;
  if (typeof value === "string") return JSON.stringify(value);
  return typeof value === "object" && value !== null ? "an object" : String(value);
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

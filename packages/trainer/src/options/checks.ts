/** What a value must be. */
export interface Rule {
  readonly expected: string;
  accepts(value: unknown): boolean;
}

export function rule(expected: string, accepts: (value: unknown) => boolean): Rule {
  return { expected, accepts };
}

export function oneOf(...choices: unknown[]): Rule {
  return rule(choices.map(show).join(" or "), (value) => choices.includes(value));
}

export function either(...rules: Rule[]): Rule {
  return rule(rules.map(({ expected }) => expected).join(", or "), (value) => rules.some((r) => r.accepts(value)));
}

export function numberThat(expected: string, accepts: (value: number) => boolean): Rule {
  return rule(expected, (value) => typeof value === "number" && accepts(value));
}

export function wholeFrom(least: number): Rule {
  return numberThat(`a whole number of ${least} or more`, (value) => Number.isSafeInteger(value) && value >= least);
}

export const flag: Rule = oneOf(true, false);
export const text: Rule = rule("a string that is not empty", (value) => typeof value === "string" && value !== "");
export const finite: Rule = numberThat("a finite number", Number.isFinite);
export const nonNegative: Rule = numberThat("a number of 0 or more", (value) => value >= 0);
export const positive: Rule = numberThat("a number above 0", (value) => value > 0 && value < Infinity);
export const direction: Rule = oneOf("min", "max");
/** For a value that is checked elsewhere. */
export const anything: Rule = rule("anything", () => true);

export function check(where: string, name: string, value: unknown, { accepts, expected }: Rule): void {
  if (!accepts(value)) throw new TypeError(`${where}: ${name} must be ${expected}, not ${show(value)}`);
}

/** Checks the options that were given, and returns them without those that are `undefined`. */
export function checkOptions<Options extends object>(
  where: string,
  options: Options,
  rules: { readonly [Name in keyof Options]-?: Rule },
): Options {
  if (!isRecord(options)) throw new TypeError(`${where}: expected an object of options, not ${show(options)}`);
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  for (const [name, value] of given) {
    if (!Object.hasOwn(rules, name)) {
      throw new TypeError(`${where}: unknown option "${name}"; the options are ${Object.keys(rules).join(", ")}`);
    }
    check(where, name, value, rules[name as keyof Options]);
  }
  return Object.fromEntries(given) as Options;
}

/** True for `{...}` from any realm. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  return Object.getPrototypeOf(Object.getPrototypeOf(value) ?? value) === null;
}

export function hasMethod(value: unknown, name: PropertyKey): boolean {
  return typeof value === "object" && value !== null && typeof Reflect.get(value, name) === "function";
}

export function show(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "function") return "a function";
  if (value instanceof Promise) return "a promise";
  if (Array.isArray(value)) return `a list of ${value.length}`;
  if (isRecord(value)) return `{ ${Object.keys(value).join(", ")} }`;
  return typeof value === "object" && value !== null ? `an instance of ${value.constructor?.name}` : String(value);
}

export function warn(message: string): void {
  console.warn(`kindling: ${message}`);
}

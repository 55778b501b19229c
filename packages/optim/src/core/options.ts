/** What an option must be. */
export interface Rule {
  /** Completes "must be". */
  readonly expected: string;
  accepts(value: unknown): boolean;
}

export type Rules<Options> = { readonly [Name in keyof Options]-?: Rule };

export function numberRule(expected: string, accepts: (value: number) => boolean): Rule {
  return { expected, accepts: (value: unknown): boolean => Number.isFinite(value) && accepts(value as number) };
}

export function typeRule(type: "boolean" | "string" | "function"): Rule {
  return { expected: `a ${type}`, accepts: (value: unknown): boolean => typeof value === type };
}

export const finite = numberRule("a finite number", () => true);
export const nonNegative = numberRule("a number of 0 or more", (value) => value >= 0);
export const positive = numberRule("a number above 0", (value) => value > 0);
export const fraction = numberRule("a number from 0 to 1", (value) => value >= 0 && value <= 1);
export const positiveFraction = numberRule("a number above 0 and up to 1", (value) => value > 0 && value <= 1);
export const belowOne = numberRule("a number from 0 to just under 1", (value) => value >= 0 && value < 1);
export const count = numberRule("a whole number of 0 or more", (value) => Number.isInteger(value) && value >= 0);
export const positiveCount = numberRule("a whole number of 1 or more", (value) => Number.isInteger(value) && value > 0);
export const flag = typeRule("boolean");

export function oneOf(...choices: readonly unknown[]): Rule {
  return { expected: choices.map(show).join(" or "), accepts: (value: unknown): boolean => choices.includes(value) };
}

export function listOf(item: Rule, length?: number): Rule {
  return {
    expected: `a list${length === undefined ? "" : ` of ${length}`}, each ${item.expected}`,
    accepts: (value: unknown): boolean =>
      Array.isArray(value) && value.length === (length ?? value.length) && value.every((each) => item.accepts(each)),
  };
}

export function either(first: Rule, second: Rule): Rule {
  return {
    expected: `${first.expected}, or ${second.expected}`,
    accepts: (value: unknown): boolean => first.accepts(value) || second.accepts(value),
  };
}

export function optional(rule: Rule): Rule {
  return { ...rule, accepts: (value: unknown): boolean => value === undefined || rule.accepts(value) };
}

export const betas = listOf(belowOne, 2);

export function check(where: string, name: string, value: unknown, rule: Rule): void {
  if (!rule.accepts(value)) throw new TypeError(`${where}: ${name} must be ${rule.expected}, not ${show(value)}`);
}

/** `given` over `defaults`, checked against `rules`. Lists are copied, so that the caller may go on changing theirs. */
export function resolveOptions<Options extends object, Defaults extends Partial<Options>>(
  where: string,
  given: Options,
  rules: Rules<Options>,
  defaults: Defaults,
): Options & Required<Pick<Options, keyof Defaults & keyof Options>> {
  const names = Object.keys(rules);
  if (!isRecord(given))
    throw new TypeError(`${where}: expected an object with ${names.join(", ")}, not ${show(given)}`);
  for (const name of Object.keys(given)) {
    if (!names.includes(name)) throw new TypeError(`${where}: unknown option "${name}"; use ${names.join(", ")}`);
  }
  const resolved: Record<string, unknown> = {};
  for (const [name, rule] of Object.entries<Rule>(rules)) {
    const value: unknown = Reflect.get(given, name) ?? Reflect.get(defaults, name);
    check(where, name, value, rule);
    if (value !== undefined) resolved[name] = Array.isArray(value) ? [...value] : value;
  }
  return resolved as Options & Required<Pick<Options, keyof Defaults & keyof Options>>;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function show(value: unknown): string {
  if (Array.isArray(value)) return `[${value.slice(0, 8).map(show).join(", ")}${value.length > 8 ? ", …" : ""}]`;
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "function") return "a function";
  return isRecord(value) ? "an object" : String(value);
}

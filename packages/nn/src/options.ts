/** Every option of `Options`, none of them left out. */
export type Resolved<Options> = { readonly [Key in keyof Options]-?: Exclude<Options[Key], undefined> };

/** The options that a caller gave, over their defaults. `owner` is a name for messages, or the layer that has it. */
export function resolveOptions<Options extends object>(
  owner: string | object,
  given: Options | undefined,
  defaults: Resolved<Options>,
): Resolved<Options> {
  if (given === undefined) return defaults;
  const known = (): string => `{ ${Object.keys(defaults).join(", ")} }`;
  if (!isPlainObject(given)) {
    throw new TypeError(`${nameOf(owner)}: optional arguments go in an object, ${known()}, but got ${show(given)}`);
  }
  const resolved: Record<string, unknown> = { ...defaults };
  for (const [key, value] of Object.entries(given)) {
    if (!Object.hasOwn(defaults, key)) {
      throw new TypeError(`${nameOf(owner)}: unknown option "${key}"; the options are ${known()}`);
    }
    if (value === undefined) continue;
    if (typeof resolved[key] === "boolean" && typeof value !== "boolean") {
      throw new TypeError(`${nameOf(owner)}: ${key} must be true or false, not ${show(value)}`);
    }
    resolved[key] = value;
  }
  return resolved as Resolved<Options>;
}

/** Throws unless each of the named values is a whole number of at least `least`. */
export function assertSizes(owner: string | object, sizes: Record<string, number>, least = 1): void {
  for (const [name, size] of Object.entries(sizes)) {
    if (Number.isInteger(size) && size >= least) continue;
    throw new RangeError(`${nameOf(owner)}: ${name} must be a whole number of ${least} or more, not ${show(size)}`);
  }
}

export function assertDivisible(owner: object, sizes: Record<string, number>, by: string, divisor: number): void {
  for (const [name, size] of Object.entries(sizes)) {
    if (size % divisor === 0) continue;
    throw new RangeError(`${nameOf(owner)}: ${name} (${size}) must be a multiple of ${by} (${divisor})`);
  }
}

export function assertProbability(owner: string | object, name: string, value: number): void {
  if (typeof value === "number" && value >= 0 && value <= 1) return;
  throw new RangeError(`${nameOf(owner)}: ${name} must be between 0 and 1, not ${show(value)}`);
}

export function assertChoice(owner: string | object, name: string, value: unknown, choices: readonly string[]): void {
  if (choices.some((choice) => choice === value)) return;
  throw new TypeError(`${nameOf(owner)}: ${name} must be one of ${choices.map(show).join(", ")}, not ${show(value)}`);
}

/** For display only: minifiers change class names. */
export function nameOf(owner: string | object): string {
  return typeof owner === "string" ? owner : (owner.constructor?.name ?? "Object");
}

export function show(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(show).join(", ")}]`;
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "function") return "a function";
  return typeof value === "object" && value !== null ? `an instance of ${nameOf(value)}` : String(value);
}

/** True for `{...}` from any realm. */
export function isPlainObject(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return Object.getPrototypeOf(Object.getPrototypeOf(value) ?? value) === null;
}

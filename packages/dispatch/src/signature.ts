import { EMPTY, type Found, MISFIT } from "./keys.ts";
import { isPlainObject, show, unknownOption } from "./messages.ts";
import { type Arg, type Option, Type } from "./type.ts";
import { convert, misfitIn, type Part } from "./walk.ts";

/** The options of a declaration. A bare type is an option that callers must give. */
export type OptionTypes = Readonly<Record<string, Option | Type>>;

/** @internal */
export interface SignatureSpec {
  args: readonly Arg[];
  options?: OptionTypes;
  positional?: readonly string[];
  returns: Type;
}

/** A declared signature, as the registry lists it. `String(signature)` spells it out. */
export class Signature {
  readonly name: string;
  readonly args: readonly Arg[];
  /** The type of each option. */
  readonly options: ReadonlyMap<string, Type>;
  /** The default of each option; `undefined` for one that callers must give. */
  readonly defaults: Readonly<Record<string, unknown>>;
  /** The options that callers may also give without a name, in this order, after the arguments. */
  readonly positional: readonly string[];
  readonly returns: Type;
  /** @internal */
  readonly requiredArgs: number;
  /** @internal */
  readonly requiredOptions: readonly string[];
  /** @internal The types of all arguments and options. */
  readonly inputs: readonly Type[];

  /** @internal */
  constructor(name: string, { args, options = {}, positional = [], returns }: SignatureSpec) {
    const entries = Object.entries(options);
    this.name = name;
    this.args = args;
    this.positional = positional;
    this.returns = returns;
    this.options = new Map(entries.map(([key, option]) => [key, option instanceof Type ? option : option?.type]));
    args.forEach((arg, at) => {
      if (!(arg?.type instanceof Type)) this.fail(`args[${at}] needs a type and a name, as in t.number.arg("x")`);
      if (!arg.optional && args[at - 1]?.optional)
        this.fail(`${arg.name} is required but follows an optional argument`);
    });
    for (const [key, type] of [...this.options, ["the result", returns]]) {
      if (!(type instanceof Type)) this.fail(`${key} needs a type`);
    }
    this.defaults = Object.freeze(
      Object.fromEntries(entries.map(([key, option]) => [key, this.#defaultOf(key, option)])),
    );
    this.requiredArgs = args.filter((arg) => !arg.optional).length;
    this.requiredOptions = entries.filter(([, option]) => option instanceof Type).map(([key]) => key);
    this.inputs = [...args.map((arg) => arg.type), ...this.options.values()];
  }

  toString(): string {
    const parts = this.args.map(({ name, optional, type }) => `${name}${optional ? "?" : ""}: ${type.name}`);
    const options = [...this.options].map(
      ([key, type]) =>
        `${key}: ${type.name}${this.requiredOptions.includes(key) ? "" : ` = ${show(this.defaults[key])}`}`,
    );
    if (options.length > 0) parts.push(`{ ${options.join(", ")} }`);
    return `${this.name}(${parts.join(", ")}): ${this.returns.name}`;
  }

  /** @internal */
  fail(message: string): never {
    throw new TypeError(`${this.name}: ${message}`);
  }

  /** Checks a call, and rewrites `values` to one value for each argument, then the complete options. */
  bind(values: unknown[]): Found {
    const { args } = this;
    const given = this.#takeOptions(values);
    let found: Found;
    for (let at = 0; at < args.length; at++) {
      const { name, type, optional } = args[at];
      if (optional && (values[at] ?? null) === null) values[at] = null;
      else found = this.#check(name, type, values[at], found);
    }
    let options = this.defaults;
    if (given) {
      // Faster than a spread, here where objects of many shapes pass.
      const merged: Record<string, unknown> = Object.assign({}, options);
      for (const key of Object.keys(given)) {
        const type = this.options.get(key) ?? this.fail(unknownOption(key, [...this.options.keys()]));
        const value = given[key];
        if (value === undefined) continue;
        found = this.#check(key, type, value, found);
        merged[key] = value;
      }
      options = merged;
    }
    for (const key of this.requiredOptions) {
      if (options[key] === undefined) this.fail(`the option ${key} is required: ${this}`);
    }
    values[args.length] = options;
    return found;
  }

  /** @internal The arguments and options of a bound call. */
  parts(values: readonly unknown[]): Part[] {
    const options = values[this.args.length] as Record<string, unknown>;
    return [
      ...this.args.map(({ name, type }, at) => ({ path: name, type, value: values[at] })),
      ...[...this.options].map(([path, type]) => ({ path, type, value: options[path] })),
    ].filter(({ value }) => value !== null);
  }

  /** @internal A bound call as an implementation sees it. */
  unwrap(values: readonly unknown[]): unknown[] {
    const raw = (type: Type, value: unknown): unknown => (value === null ? null : convert(type, value, "unwrap"));
    const options = values[this.args.length] as Record<string, unknown>;
    return [
      ...this.args.map(({ type }, at) => raw(type, values[at])),
      Object.fromEntries([...this.options].map(([key, type]) => [key, raw(type, options[key])])),
    ];
  }

  #takeOptions(values: unknown[]): Record<string, unknown> | undefined {
    const { args } = this;
    while (values.length > 0 && values.at(-1) === undefined) values.pop();
    const at = values.length - 1;
    if (at < this.requiredArgs) return undefined;
    const last = values[at];
    // Options may stand in for optional arguments that were left off.
    if (at <= args.length && this.options.size > 0 && isPlainObject(last) && !args[at]?.type.accepts(last)) {
      values.pop();
      return last;
    }
    if (at < args.length) return undefined;
    // `items.map(f)` compiles for a function of one argument, so it must run too.
    const mapped = at === 2 && Array.isArray(last) && Object.is(last[values[1] as number], values[0]);
    if (mapped && args.length === 1 && this.options.size === 0) return undefined;
    const named = isPlainObject(last) ? (values.pop() as typeof last) : {};
    const unnamed = values.splice(args.length).map((value, index) => [this.positional[index], value] as const);
    if (unnamed.length > 0 && unnamed.every(([key]) => key && named[key] === undefined)) {
      return { ...named, ...Object.fromEntries(unnamed) };
    }
    const fault =
      at === args.length && this.options.size > 0 ? "options must be an object, got" : "too many arguments, ending in";
    return this.fail(`${fault} ${show(last)}. The signature is ${this}`);
  }

  #check(name: string, type: Type, value: unknown, found: Found): Found {
    const result = type.scan(value, found);
    if (result !== MISFIT) return result;
    const misfit = misfitIn({ path: name, type, value });
    return this.fail(`${misfit.path} must be ${misfit.type.name}, got ${show(misfit.value)}`);
  }

  #defaultOf(key: string, option: Option | Type): unknown {
    if (option instanceof Type) return undefined;
    const found = this.#check(`the default of ${key}`, option.type, option.defaultValue, undefined);
    if (found !== undefined && found !== EMPTY) this.fail(`the default of ${key} cannot hold a dispatched value`);
    return option.defaultValue;
  }
}

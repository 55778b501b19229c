import { isPlainObject, type Option, show, type Type, unknownOption } from "@kindling/dispatch";
import { fixOptions } from "./fix.ts";

/** As in an op's signature: `type.default(x)` or `is.optional(type)`, or a bare type for an option that is required. */
export type Rule = Option | Type;

/** A rule for each option of an interface. */
export type Rules<Options> = { readonly [Name in keyof Options]-?: Rule };

type ValueOf<R> = R extends Option<infer In> ? In : R extends Type<infer In> ? In : never;

/** The options after checking. Each has the type that `Given` declares for it, or failing that its rule's. */
export type Checked<Table, Given = unknown> = {
  -readonly [Name in keyof Table]:
    | (Name extends keyof Given ? Exclude<Given[Name], undefined> : ValueOf<Table[Name]>)
    | (Table[Name] extends { readonly defaultValue: undefined } ? undefined : never);
};

/** The name that opens an error. A constructor adds the object that it makes, on which setting an option then throws. */
type Caller = string | readonly [name: string, made?: object];

/** Returns `value` if it has the type. `where` opens the message otherwise, unless it is empty. */
export function check<Value>(where: string, name: string, value: Value, type: Type): Value {
  return type.accepts(value) ? value : fail(where, `${name} must be ${type.name}, not ${show(value)}`);
}

/**
 * The options that a caller gave, checked and completed with their defaults. `undefined` counts as left out. Lists
 * are copied, so that the caller may go on changing theirs.
 */
export function checkOptions<Given, Table extends Rules<NoInfer<Given & {}>>>(
  caller: Caller,
  given: Given,
  rules: Table,
): Checked<Table, Given & {}>;
export function checkOptions(caller: Caller, given: unknown = {}, rules: Record<string, Rule>): object {
  const [where, made] = typeof caller === "string" ? [caller] : caller;
  const options: Record<string, unknown> = Object(given);
  const names = Object.keys(options);
  const unknown = names.find((name) => !Object.hasOwn(rules, name));
  // An instance of a class will do if its fields are all options, which those of a tensor or a Map are not.
  if ((unknown !== undefined || names.length === 0) && !isPlainObject(given)) {
    fail(where, `options go in an object, { ${Object.keys(rules).join(", ")} }, but got ${show(given)}`);
  }
  if (unknown !== undefined) fail(where, unknownOption(unknown, Object.keys(rules)));
  const checked: Record<string, unknown> = {};
  for (const name in rules) {
    const rule = rules[name];
    const value = options[name];
    const isOptional = "defaultValue" in rule;
    if (value !== undefined || !isOptional) check(where, name, value, isOptional ? rule.type : rule);
    const chosen = value === undefined ? (rule as Option).defaultValue : value;
    if (chosen !== undefined) checked[name] = Array.isArray(chosen) ? [...chosen] : chosen;
  }
  if (made) fixOptions(made, checked, rules);
  return checked;
}

function fail(where: string, message: string): never {
  throw new TypeError(where ? `${where}: ${message}` : message);
}

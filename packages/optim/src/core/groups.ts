import { Tensor } from "@kindling/tensor";
import { check, checkOptions, is, onRollback, settingChanged, show, type Type } from "@kindling/tensor/internal";

export interface OptimizerOptions {
  /** The learning rate. */
  lr?: number;
}

interface GroupExtras {
  /** A label, for logs. */
  name?: string;
  /** The rate that schedulers start from. The first of them sets it. */
  initialLr?: number;
}

/** Parameters with their settings, which may be changed between steps at no cost. */
export type ParamGroup<Options extends OptimizerOptions = OptimizerOptions> = Required<Options> &
  GroupExtras & { lr: number; readonly params: readonly Tensor[] };

/** Parameters with the settings in which they differ from the optimizer's. */
export type ParamGroupOptions<Options extends OptimizerOptions = OptimizerOptions> = Options &
  GroupExtras & { readonly params: Iterable<Tensor> | Tensor };

/** What an optimizer trains: parameters, or groups of them. */
export type Params<Options extends OptimizerOptions = OptimizerOptions> =
  Iterable<Tensor> | Iterable<ParamGroupOptions<Options>>;

/** What the base class needs to know about one kind of optimizer. */
export interface OptimizerSpec<Options extends OptimizerOptions> {
  /** For errors, logs and state dicts. */
  readonly name: string;
  readonly defaults: Required<Options>;
  /** By default, an option must have the type of its default. */
  readonly rules?: { readonly [Name in keyof Options]?: Type };
  /** Says what is wrong with a combination of options, if anything. */
  conflict?(options: Required<Options>): string | undefined;
  /** The names of each parameter's state: what it always has, and what only some options need. */
  readonly state?: readonly string[];
  readonly optionalState?: readonly string[];
  /** The names of the scalars that a cohort always has: `"step"` if it counts its steps. */
  readonly counters?: readonly string[];
}

export function resolveSettings<Options extends OptimizerOptions>(
  where: string,
  spec: OptimizerSpec<Options>,
  given: object,
  defaults: object,
  extras: object = GROUP_RULES,
): Required<Options> & GroupExtras {
  const rules = Object.entries(rulesOf(spec)).map(([name, type]) => [
    name,
    name in defaults ? type.default(Reflect.get(defaults, name)) : type,
  ]);
  const settings = checkOptions(where, given, { ...Object.fromEntries(rules), ...extras }) as Required<Options>;
  const conflict = spec.conflict?.(settings);
  if (conflict) throw new TypeError(`${where}: ${conflict}`);
  return settings;
}

function rulesOf<Options extends OptimizerOptions>({ defaults, rules }: OptimizerSpec<Options>): Record<string, Type> {
  const likeDefaults = Object.entries(defaults).map(([name, value]) => [
    name,
    is.that(`like ${show(value)}`, (other) => typeof other === typeof value),
  ]);
  return { ...Object.fromEntries(likeDefaults), ...rules };
}

/** A scheduler may take the rate below zero by a rounding error. */
function whileTraining(spec: OptimizerSpec<OptimizerOptions>): OptimizerSpec<OptimizerOptions> {
  return { ...spec, rules: { ...spec.rules, lr: is.finite } };
}

/** Checks a group's saved settings, and keeps the user's own as they are. */
export function readSettings(where: string, spec: OptimizerSpec<OptimizerOptions>, saved: object): object {
  const names = Object.keys({ ...spec.defaults, ...GROUP_RULES });
  const known = Object.entries(saved).filter(([key]) => names.some((name) => isSpelledAs(name, key)));
  return { ...structuredClone(saved), ...resolveSettings(where, whileTraining(spec), Object.fromEntries(known), {}) };
}

/** A setting is checked as it is written, and a failed step takes it back. */
export function revocable(spec: OptimizerSpec<OptimizerOptions>, group: ParamGroup): ParamGroup {
  const rules = new Map(Object.entries(rulesOf(whileTraining(spec))));
  return new Proxy(group, {
    set(target: ParamGroup, key: string, value: unknown): boolean {
      const meant = key in target ? null : Object.keys(target).find((name) => isSpelledAs(name, String(key)));
      if (meant) throw new TypeError(`a parameter group has no setting ${key}. It is called ${meant}.`);
      const rule = rules.get(key);
      if (rule) check(`a parameter group of ${spec.name}`, key, value, rule);
      const before: unknown = Reflect.get(target, key);
      if (before !== value) settingChanged();
      onRollback(() => Reflect.set(target, key, before));
      return Reflect.set(target, key, value);
    },
  });
}

/** Other names are the user's own, as in PyTorch. */
function isSpelledAs(name: string, key: string): boolean {
  return name.toLowerCase() === key.replaceAll("_", "").toLowerCase().replace("learningrate", "lr");
}

const GROUP_RULES = { name: is.optional(is.string), initialLr: is.optional(is.finite) };

export function toGroups<Options extends OptimizerOptions>(
  where: string,
  params: Params<Options>,
): ParamGroupOptions<Options>[] {
  const items = listed(where, params);
  if (items.length === 0) throw new TypeError(`${where}: there are no parameters to optimize`);
  const areGroups = items.every((item) => "params" in Object(item));
  return (areGroups ? items : [{ params: items }]) as ParamGroupOptions<Options>[];
}

export function tensorsOf(where: string, params: Iterable<Tensor> | Tensor): Tensor[] {
  const items = params instanceof Tensor ? [params] : listed(where, params);
  const stray = items.findIndex((item) => !(item instanceof Tensor));
  if (stray < 0) return items as Tensor[];
  throw new TypeError(`${where}: parameter ${stray} is ${show(items[stray])}, not a tensor. Pass model.parameters().`);
}

function listed(where: string, params: unknown): unknown[] {
  if (typeof params === "object" && params !== null && Symbol.iterator in params) {
    return [...(params as Iterable<unknown>)];
  }
  throw new TypeError(`${where}: expected a list of parameters, such as model.parameters(), not ${show(params)}`);
}

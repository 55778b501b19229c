import { scope, Tensor } from "@kindling/tensor";
import { arrangedLike, is, isPlainObject, show } from "@kindling/tensor/internal";
import { Counters, FLOAT32_COPY, type ParameterState } from "./cohort.ts";
import { type OptimizerOptions, type OptimizerSpec, type ParamGroup, readSettings, revocable } from "./groups.ts";

/** What `model.namedParameters()` returns. */
export type NamedParameters = Iterable<readonly [name: string, parameter: Tensor]>;

/** Tensors, and values that JSON can hold. A parameter without a name is called `#0`, `#1` and so on. */
export interface OptimizerState {
  optimizer: string;
  /** Each group's settings, and the names of its parameters. */
  paramGroups: { params: string[]; [option: string]: unknown }[];
  /** By parameter, then by PyTorch's name for the state, such as `exp_avg`. */
  state: Record<string, Record<string, Tensor>>;
  /** The step count of each set of parameters that have always been updated together. */
  counters: { params: string[]; values: Record<string, Tensor> }[];
}

type States = Map<Tensor, ParameterState>;

const NAMES = is.listOf(is.string);

export function writeStateDict(
  optimizer: string,
  groups: readonly ParamGroup[],
  states: States,
  named: NamedParameters,
): OptimizerState {
  const nameOf = namer(`${optimizer}.stateDict`, groups, named);
  // Tensors are values, so new handles will do, and a large state is not held twice.
  const copy = (tensors: Map<string, Tensor>): Record<string, Tensor> =>
    Object.fromEntries(Array.from(tensors, ([name, tensor]) => [name, tensor.detach()]));
  const counters = new Map<Counters, OptimizerState["counters"][number]>();
  for (const [parameter, { counters: shared }] of states) {
    const entry = counters.get(shared) ?? { params: [], values: copy(shared.values) };
    entry.params.push(nameOf(parameter));
    counters.set(shared, entry);
  }
  return {
    optimizer,
    paramGroups: groups.map(({ params, ...settings }) => ({
      ...structuredClone(settings),
      params: params.map(nameOf),
    })),
    state: Object.fromEntries(Array.from(states, ([parameter, { moments }]) => [nameOf(parameter), copy(moments)])),
    counters: [...counters.values()],
  };
}

/** Checks all of `saved`, then copies it. */
export function readStateDict(
  spec: OptimizerSpec<OptimizerOptions>,
  own: readonly ParamGroup[],
  saved: OptimizerState,
  named: readonly (readonly [string, Tensor])[],
): { settings: object[]; added: ParamGroup[]; states: States } {
  const where = `${spec.name}.loadStateDict`;
  const fail = (problem: string): Error => new Error(`${where}: ${problem}`);
  if (
    !isPlainObject(saved) ||
    !isPlainObject(saved.state) ||
    !haveParams(saved.paramGroups) ||
    !haveParams(saved.counters)
  ) {
    throw fail("this is not what an optimizer's stateDict() returns");
  }
  if (saved.optimizer !== spec.name) throw fail(`this is the state of ${show(saved.optimizer)}`);
  const counts = `the state has ${saved.paramGroups.length} parameter groups, but the optimizer has ${own.length}`;
  if (saved.paramGroups.length < own.length) throw fail(counts);
  const free = new Map(named.filter(Array.isArray));
  for (const name of saved.paramGroups.slice(0, own.length).flatMap(({ params }) => params)) free.delete(name);
  const take = (name: string): Tensor => {
    const parameter = free.get(name);
    if (parameter && free.delete(name)) return parameter;
    throw fail(`${counts}. Call addParamGroup first, or pass namedParameters() that include ${show(name)}.`);
  };
  const added = saved.paramGroups
    .slice(own.length)
    .map(({ params }) => revocable(spec, { lr: 0, params: params.map(take) }));
  const groups = [...own, ...added];

  const nameOf = namer(where, groups, named);
  const settings = saved.paramGroups.map(({ params, ...options }, index) => {
    assertSameNames(`${where}: group ${index}`, groups[index].params.map(nameOf), params);
    return readSettings(`${where}, group ${index}`, spec, options);
  });

  const parameters = new Map(groups.flatMap(({ params }) => params.map((tensor) => [nameOf(tensor), tensor] as const)));
  const counted = saved.counters.flatMap(({ params }) => params);
  assertSameNames(`${where}: the list of step counts`, Object.keys(saved.state), counted);
  for (const { params, values } of saved.counters) {
    for (const name of params) {
      const parameter = parameters.get(name);
      if (!parameter) throw fail(`there is state for ${show(name)}, which is in no group`);
      assertMoments(`${where}: the state of ${show(name)}`, saved.state[name], parameter, spec);
      assertCounters(`${where}: the counters of ${show(name)}`, values, parameter, spec);
    }
  }
  return { settings, added, states: scope(() => copyStates(saved, parameters)) };
}

function copyStates(saved: OptimizerState, parameters: Map<string, Tensor>): States {
  const states: States = new Map();
  for (const { params, values } of saved.counters) {
    const counters = new Counters();
    counters.users = params.length;
    for (const [name, value] of Object.entries(values)) counters.values.set(name, value.detach().clone().keep());
    for (const name of params) {
      const parameter = parameters.get(name) as Tensor;
      // In the parameter's layout, so that an update walks all of them in order.
      const copy = (value: Tensor): Tensor => arrangedLike(value, parameter).keep();
      const moments = new Map(Object.entries(saved.state[name]).map(([key, value]) => [key, copy(value)]));
      states.set(parameter, { moments, counters });
    }
  }
  return states;
}

function namer(where: string, groups: readonly ParamGroup[], named: NamedParameters): (parameter: Tensor) => string {
  const given = new Map<Tensor, string>();
  for (const entry of named) {
    if (!Array.isArray(entry) || typeof entry[0] !== "string" || !(entry[1] instanceof Tensor)) {
      throw new TypeError(`${where}: expected [name, parameter] pairs, such as model.namedParameters()`);
    }
    if (!given.has(entry[1])) given.set(entry[1], entry[0]);
  }
  const parameters = groups.flatMap(({ params }) => params);
  const names = new Map(parameters.map((parameter, index) => [parameter, given.get(parameter) ?? `#${index}`]));
  if (new Set(names.values()).size < names.size) throw new Error(`${where}: two parameters have the same name`);
  return (parameter: Tensor): string => names.get(parameter) as string;
}

function haveParams(entries: unknown): boolean {
  return Array.isArray(entries) && entries.every((entry) => isPlainObject(entry) && NAMES.accepts(entry.params));
}

function assertSameNames(what: string, expected: readonly string[], found: readonly string[]): void {
  const without = (names: readonly string[], others: Set<string>): string[] => names.filter((n) => !others.has(n));
  const missing = without(expected, new Set(found));
  const extra = without(found, new Set(expected));
  const problems = [
    ...(missing.length > 0 ? [`lacks ${show(missing)}`] : []),
    ...(extra.length > 0 ? [`has the unexpected ${show(extra)}`] : []),
    ...(new Set(found).size < found.length ? ["repeats a name"] : []),
  ];
  if (problems.length > 0) throw new Error(`${what} ${problems.join(" and ")}`);
}

function assertMoments(what: string, moments: unknown, like: Tensor, spec: OptimizerSpec<OptimizerOptions>): void {
  if (!isPlainObject(moments)) throw new Error(`${what} is ${show(moments)}, not an object of tensors`);
  const required = Object.keys(moments).filter((name) => name !== FLOAT32_COPY && !spec.optionalState?.includes(name));
  assertSameNames(what, spec.state ?? [], required);
  for (const [name, value] of Object.entries(moments)) {
    assertTensor(`${what}: ${name}`, value, { dtype: "float32", shape: like.shape }, like.device);
  }
}

function assertCounters(what: string, values: unknown, near: Tensor, spec: OptimizerSpec<OptimizerOptions>): void {
  if (!isPlainObject(values)) throw new Error(`${what} are ${show(values)}, not an object of tensors`);
  const missing = spec.counters?.find((name) => !(name in values));
  if (missing) throw new Error(`${what} lack ${show(missing)}`);
  for (const [name, value] of Object.entries(values)) {
    assertTensor(`${what}: ${name}`, value, { dtype: name === "step" ? "int32" : "float32", shape: [] }, near.device);
  }
}

export function assertTensor(
  what: string,
  value: unknown,
  like: Pick<Tensor, "dtype" | "shape">,
  device?: string,
): void {
  const describe = ({ dtype, shape }: typeof like): string => `${dtype} of shape [${shape.join(", ")}]`;
  const found = value instanceof Tensor ? describe(value) : show(value);
  if (!(value instanceof Tensor) || found !== describe(like)) {
    throw new Error(`${what} must be a tensor, ${describe(like)}, not ${found}`);
  }
  if (value.device !== (device ?? value.device)) {
    throw new Error(
      `${what} is on ${value.device}, but its parameter is on ${device}. ` +
        `Load the state with { device: "${device}" }, or move its tensors with \`await t.to("${device}")\`.`,
    );
  }
}

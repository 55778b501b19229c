import { full, fullLike, type Tensor, where } from "@kindling/tensor";
import { onRollback, settingChanged } from "@kindling/tensor/internal";

/** A parameter's own state, such as its moments, by name. */
export type Moments = Map<string, Tensor>;

/** The step count of the parameters that have always been updated together, and scalars that follow from it. */
export class Counters {
  readonly values = new Map<string, Tensor>();
  /** How many parameters share them. */
  users = 0;

  /** Counters for `users` of the parameters, which from now on go their own way. */
  splitOff(users: number): Counters {
    const part = new Counters();
    for (const [name, value] of this.values) part.values.set(name, value.clone().keep());
    part.users = users;
    this.users -= users;
    // A step that was recorded earlier would go on counting for them here.
    settingChanged();
    onRollback(() => {
      this.users += users;
      for (const value of part.values.values()) value.dispose();
    });
    return part;
  }
}

export interface ParameterState {
  readonly moments: Moments;
  counters: Counters;
}

/** The name in its state of the float32 value of a parameter of 2 bytes, to which small updates would be lost. */
export const FLOAT32_COPY = "float32_copy";

/** A parameter that has a gradient in this step. Both are float32: one of 2 bytes is updated through a copy. */
export class Member {
  readonly parameter: Tensor;
  readonly grad: Tensor;
  /** @internal */
  readonly stored: Tensor;
  readonly #moments: Moments;

  /** @internal */
  constructor(parameter: Tensor, grad: Tensor, moments: Moments) {
    this.stored = parameter;
    this.parameter = parameter;
    this.grad = grad;
    this.#moments = moments;
    if (parameter.dtype === "float32") return;
    this.grad = grad.to("float32");
    const copy = this.state(FLOAT32_COPY);
    // Where the copy does not round to the parameter, that is new, or has been loaded or assigned to.
    this.parameter = copy.assign(where(copy.to(parameter.dtype).eq(parameter), copy, parameter.to("float32")));
  }

  /** @internal */
  finish(): void {
    if (this.parameter !== this.stored) this.stored.assign(this.parameter.to(this.stored.dtype));
  }

  /** @internal Adds all that a rule can see of it to `seen`. */
  list(seen: unknown[]): void {
    seen.push(this.parameter, this.grad);
    this.#moments.forEach((moment, name) => {
      if (moment !== this.parameter) seen.push(name, moment);
    });
  }

  /** State with the parameter's shape, which starts filled with `initial`. */
  state(name: string, initial = 0): Tensor {
    return (
      this.#moments.get(name) ?? addState(this.#moments, name, fullLike(this.parameter, initial, { dtype: "float32" }))
    );
  }
}

/**
 * Parameters of one group that have taken the same steps. What depends only on the step count, such as a bias
 * correction, is computed once for all of them.
 */
export class Cohort {
  readonly members: readonly Member[];
  readonly #counters: Counters;
  readonly #skip: Tensor | null;

  /** @internal */
  constructor(members: readonly Member[], counters: Counters, skip: Tensor | null) {
    this.members = members;
    this.#counters = counters;
    this.#skip = skip;
  }

  /** Counts this step, and returns the count as a float: 1 the first time. */
  countStep(): Tensor {
    const step = this.#counter("step", 0, "int32");
    return this.write(step, step.add(1)).to("float32");
  }

  /** A float that the members share, which starts as `initial`. */
  scalar(name: string, initial: number): Tensor {
    return this.#counter(name, initial, "float32");
  }

  /** Assigns `value` to a parameter or to state, unless loss scaling skips this step. Returns `target`. */
  write(target: Tensor, value: Tensor): Tensor {
    return target.assign(this.#skip ? where(this.#skip, target, value) : value);
  }

  /** @internal Its tensors, and the names of those that are state. */
  list(): unknown[] {
    const seen: unknown[] = [];
    for (const member of this.members) member.list(seen);
    for (const [name, value] of this.#counters.values) seen.push(name, value);
    seen.push(this.#skip);
    return seen;
  }

  #counter(name: string, initial: number, dtype: "int32" | "float32"): Tensor {
    const { values } = this.#counters;
    return (
      values.get(name) ?? addState(values, name, full([], initial, { dtype, device: this.members[0].parameter.device }))
    );
  }
}

function addState(state: Map<string, Tensor>, name: string, value: Tensor): Tensor {
  state.set(name, value.keep());
  onRollback(() => {
    state.delete(name);
    value.dispose();
  });
  return value;
}

/** Sorts the parameters that have a gradient into cohorts, making state for those that have none. */
export function formCohorts(
  parameters: readonly Tensor[],
  states: Map<Tensor, ParameterState>,
  skip: Tensor | null,
): Cohort[] {
  const newcomers = new Map<string, Counters>();
  const present = new Map<Counters, Member[]>();
  for (const parameter of parameters) {
    const { grad } = parameter;
    if (!grad) continue;
    let state = states.get(parameter);
    if (!state) {
      const counters = newcomers.get(parameter.device) ?? new Counters();
      newcomers.set(parameter.device, counters);
      counters.users++;
      state = { moments: new Map(), counters };
      states.set(parameter, state);
      onRollback(() => states.delete(parameter));
    }
    const members = present.get(state.counters) ?? [];
    if (members.push(new Member(parameter, grad, state.moments)) === 1) present.set(state.counters, members);
  }
  return Array.from(present, ([shared, members]) => {
    if (members.length === shared.users) return new Cohort(members, shared, skip);
    const counters = shared.splitOff(members.length);
    const use = (those: Counters): void => {
      for (const { stored } of members) (states.get(stored) as ParameterState).counters = those;
    };
    use(counters);
    onRollback(() => use(shared));
    return new Cohort(members, counters, skip);
  });
}

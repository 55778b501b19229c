import { compile, type Device, enableGrad, noGrad, type Stateful, type Tensor } from "@kindling/tensor";
import {
  check,
  fixOptions,
  is,
  isFloat,
  moveState,
  onRollback,
  settingChanged,
  stateFields,
} from "@kindling/tensor/internal";
import { type Cohort, formCohorts, type ParameterState } from "./cohort.ts";
import {
  type OptimizerOptions,
  type OptimizerSpec,
  type ParamGroup,
  type ParamGroupOptions,
  type Params,
  resolveSettings,
  revocable,
  tensorsOf,
  toGroups,
} from "./groups.ts";
import { type NamedParameters, type OptimizerState, readStateDict, writeStateDict } from "./state-dict.ts";
import { type StepHookHandle, StepHooks, type StepPostHook, type StepPreHook } from "./step-hooks.ts";

/** Updates parameters from their gradients. A subclass gives the update rule. */
export abstract class Optimizer<Options extends OptimizerOptions = OptimizerOptions> implements Stateful {
  /** Such as `"Adam"`. Unlike the class's name, it survives minification. */
  readonly name: string;
  /** The settings of a group that has none of its own. */
  readonly defaults: Readonly<Required<Options>>;
  readonly paramGroups: readonly ParamGroup<Options>[] = [];
  /** @internal Loss scaling's flag on the device. Where it is set, the step under way changes nothing. */
  skipFlag: Tensor | null = null;
  readonly #spec: OptimizerSpec<OptimizerOptions>;
  readonly #hooks = new StepHooks();
  /** The groups that only a state dict has added, which the program may go on to add as it did the first time. */
  #loadedGroups = new Set<ParamGroup>();
  /** An optimizer that was made in a step which failed keeps its first groups. */
  readonly #isMade: boolean = false;
  #states = new Map<Tensor, ParameterState>();

  protected constructor(params: Params<Options>, options: Options, spec: OptimizerSpec<Options>) {
    this.name = spec.name;
    this.#spec = spec as OptimizerSpec<OptimizerOptions>;
    this.defaults = resolveSettings(spec.name, spec, options, spec.defaults, {});
    for (const group of toGroups(spec.name, params)) this.addParamGroup(group);
    this.#isMade = true;
    fixOptions(this, this.paramGroups[0], spec.defaults, "Set it on each of its paramGroups.");
    // A subclass's own `step` may never reach this class's.
    const step: (closure?: () => unknown) => unknown = this.step;
    const value = (closure?: () => unknown): unknown => this.#hooks.around(this as Optimizer, step, closure);
    if (step !== Optimizer.prototype.step) Object.defineProperty(this, "step", { value, writable: true });
  }

  /** Takes one step for the members of `cohort`. Every change must go through `cohort.write`. */
  protected abstract update(cohort: Cohort, options: Required<Options>): void;

  /** Starts to train more parameters, such as layers that were frozen. */
  addParamGroup({ params, ...options }: ParamGroupOptions<Options>): void {
    const where = `${this.name}, group ${this.paramGroups.length}`;
    const tensors = tensorsOf(where, params);
    const given = new Set(tensors);
    for (const group of this.#loadedGroups) {
      const isSame = group.params.length === tensors.length && group.params.every((each) => given.has(each));
      if (isSame && this.#loadedGroups.delete(group)) return;
    }
    const known = new Set(this.paramGroups.flatMap((group) => group.params));
    for (const [index, tensor] of tensors.entries()) {
      const which = `${where}: parameter ${index}, of shape [${tensor.shape.join(", ")}],`;
      if (!isFloat(tensor.dtype)) throw new TypeError(`${which} is ${tensor.dtype}; only floats can be trained`);
      if (!tensor.isLeaf) {
        throw new Error(`${which} is the result of ops, so it would never get a gradient. Use nn.parameter(it).`);
      }
      if (known.has(tensor)) throw new Error(`${which} is listed twice, so it would be updated twice`);
      known.add(tensor);
    }
    const group = revocable(this.#spec, {
      ...resolveSettings(where, this.#spec, options, this.defaults),
      params: tensors,
    } as ParamGroup);
    if (this.paramGroups[0]?.initialLr !== undefined) group.initialLr ??= group.lr;
    (this.paramGroups as ParamGroup<Options>[]).push(group as ParamGroup<Options>);
    settingChanged();
    if (this.#isMade) onRollback(() => (this.paramGroups as ParamGroup<Options>[]).pop());
  }

  /** Calls `hook` before each step, and so before its closure. */
  registerStepPreHook(hook: StepPreHook): StepHookHandle {
    return StepHooks.add(this.#hooks.before, hook);
  }

  /** Calls `hook` after each step. */
  registerStepPostHook(hook: StepPostHook): StepHookHandle {
    return StepHooks.add(this.#hooks.after, hook);
  }

  /** Sets every gradient to null. */
  zeroGrad(): void {
    for (const { params } of this.paramGroups) for (const parameter of params) parameter.grad = null;
  }

  /**
   * Updates the parameters that have a gradient, as one compiled plan. A `closure` runs first, to compute the
   * gradients, and its result is returned.
   */
  step(): void;
  step<R>(closure: () => R): R;
  step<R>(closure?: () => R): R | undefined;
  step<R>(closure?: () => R): R | undefined {
    return this.#hooks.around(this as Optimizer, this.#step, closure) as R | undefined;
  }

  #step(closure?: () => unknown): unknown {
    const result = closure && enableGrad(closure);
    for (const { lr } of this.paramGroups) check(this.name, "lr", lr, is.finite);
    this.#assertStateIsNearby();
    this.#updateAll(this.skipFlag);
    return result;
  }

  readonly #updateAll = compile((skip: Tensor | null): void =>
    noGrad(() => {
      for (const group of this.paramGroups) {
        for (const cohort of formCohorts(group.params, this.#states, skip)) {
          this.update(cohort, group);
          for (const member of cohort.members) member.finish();
        }
      }
    }),
  );

  /**
   * A copy of the settings and the state. Give `model.namedParameters()` here and to `loadStateDict`, and state is
   * matched by name; otherwise, by position.
   */
  stateDict(named: NamedParameters = []): OptimizerState {
    return writeStateDict(this.name, this.paramGroups, this.#states, named);
  }

  /**
   * Copies in the settings and the state. With `named`, it also adds the groups that `addParamGroup` had added. If
   * anything does not fit, it throws and changes nothing.
   */
  loadStateDict(saved: OptimizerState, named: NamedParameters = []): void {
    const groups = this.paramGroups as readonly ParamGroup[] as ParamGroup[];
    const own = groups.filter((group) => !this.#loadedGroups.has(group));
    const { settings, added, states } = readStateDict(this.#spec, own, saved, [...named]);
    const [oldStates, oldLoaded, oldGroups] = [this.#states, this.#loadedGroups, [...groups]];
    const oldSettings = groups.map((group) => ({ ...group }));
    onRollback(() => {
      [this.#states, this.#loadedGroups] = [oldStates, oldLoaded];
      groups.splice(0, Infinity, ...oldGroups.map((group, index) => Object.assign(group, oldSettings[index])));
    });
    for (const tensor of this.#stateTensors()) tensor.dispose();
    this.#states = states;
    this.#loadedGroups = new Set(added);
    groups.splice(0, Infinity, ...own, ...added);
    for (const [index, group] of groups.entries()) {
      delete group.initialLr;
      Object.assign(group, settings[index]);
    }
  }

  /** Moves the state, to follow parameters that have moved since the first step. */
  async to(device: Device): Promise<this> {
    await moveState(this, device);
    return this;
  }

  [stateFields](): Iterable<readonly [string, unknown]> {
    return [["state", this.#stateTensors()]];
  }

  #stateTensors(): Set<Tensor> {
    const states = [...this.#states.values()];
    return new Set(states.flatMap(({ moments, counters }) => [...moments.values(), ...counters.values.values()]));
  }

  #assertStateIsNearby(): void {
    this.#states.forEach(({ moments }, { device }) => {
      const stateDevice = moments.values().next().value?.device ?? device;
      if (stateDevice === device) return;
      throw new Error(
        `${this.name}: a parameter has moved to ${device}, but its state is on ${stateDevice}. ` +
          `Call \`await optimizer.to("${device}")\`.`,
      );
    });
  }
}

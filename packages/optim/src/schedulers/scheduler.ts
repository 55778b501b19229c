import {
  atomically,
  check,
  context,
  fixOptions,
  is,
  isPlainObject,
  onRollback,
  sameNumbers,
  show,
  type Type,
} from "@kindling/tensor/internal";
import type { ParamGroup } from "../core/groups.ts";
import { Optimizer } from "../core/optimizer.ts";

/** Only values that JSON can hold. */
export interface SchedulerState {
  scheduler: string;
  lastEpoch: number;
  baseLrs: number[];
  lastLrs: number[];
  /** The optimizer's rates, which another scheduler may have changed since this one's last step. */
  lrs: number[];
  /** The settings that say how long the schedule is, if each rate builds on the one before. */
  lengths?: number[];
  /** With `lengths`, the rates that it started from, unless something else has changed them since. */
  startLrs?: number[];
  [extra: string]: unknown;
}

const EPOCH = is.numberThat("a whole number of -1 or more", (value) => Number.isInteger(value) && value >= -1);

/** Lengths follow a run's limits, and the text of a function may be a minifier's. */
const NOT_DEFINING = /^(tMax|total.*|epochs|scaleFn|lrLambda)$/;
const LENGTH = /^(tMax|totalIters)$/;
/** What rounding leaves of a rate at the foot of a cosine. */
const NO_RATE = 1e-20;
/** An optimizer's saved rates, and those of a resized schedule, which loading its other schedulers must leave. */
const resized = new WeakMap<Optimizer, string>();

/** Changes an optimizer's learning rates as training goes on. Call `step()` after the optimizer's. */
export abstract class LRScheduler {
  /** Such as `"StepLR"`. Unlike the class's name, it survives minification. */
  readonly name: string;
  readonly optimizer: Optimizer;
  /** How many times it has stepped since it was made. */
  lastEpoch = 0;
  /** @internal What tells it from another of its class. */
  definition: object;
  /** @internal As in its state. */
  lengths: readonly number[];
  /** @internal Likewise. */
  startLrs: readonly number[] | undefined;
  #baseLrs: readonly number[] = [];
  #lastLrs: readonly number[];

  protected constructor(name: string, optimizer: Optimizer, settings: object = {}) {
    this.name = name;
    this.optimizer = optimizer;
    groupsOf(name, optimizer);
    fixOptions(this, settings);
    const defining = Object.entries(settings).filter(([key]) => !NOT_DEFINING.test(key));
    this.definition = Object.fromEntries(
      defining.map(([key, value]) => [key, Array.isArray(value) ? String(value) : value]),
    );
    this.lengths = Object.entries(settings).flatMap(([key, value]) => (LENGTH.test(key) ? [value] : []));
    this.#baseLrs = this.baseLrs;
    this.#lastLrs = this.startLrs = this.#currentLrs();
  }

  /** Each group's rate before any scheduling. A group that is added later starts from the rate that it is given. */
  get baseLrs(): readonly number[] {
    const lrs = this.optimizer.paramGroups.map((group, index) => {
      const initialLr = this.initialLrOf(group);
      return this.#baseLrs[index] ?? initialLr;
    });
    return Object.freeze(lrs);
  }

  set baseLrs(lrs: readonly number[]) {
    this.#baseLrs = lrs;
  }

  /** @internal The first scheduler to ask settles it for those that follow. */
  initialLrOf(group: ParamGroup): number {
    group.initialLr ??= group.lr;
    return group.initialLr;
  }

  /** Sets the optimizer's rates for step `lastEpoch`. It may throw, if it has changed nothing. */
  protected abstract advance(metric?: number): void;

  /** Moves on by one epoch or batch. Only `ReduceLROnPlateau` uses `metric`. */
  step(metric?: number): void {
    if (this.lastEpoch >= 0) {
      const device = this.optimizer.paramGroups[0]?.params[0]?.device ?? "cpu";
      // On a GPU, the optimizer's step before this one may yet turn out to have failed.
      if (context.journal || device !== "cpu") atomically(device, () => this.#undoIfStepFails());
      if (!this.#actsAlone()) this.startLrs = undefined;
    }
    this.lastEpoch++;
    try {
      this.advance(metric);
    } catch (error) {
      this.lastEpoch--;
      throw error;
    }
    this.#lastLrs = this.#currentLrs();
  }

  /** The rate that it last gave each group. */
  getLastLr(): number[] {
    return this.optimizer.paramGroups.map(({ lr }, index) => this.#lastLrs[index] ?? lr);
  }

  stateDict(): SchedulerState {
    const { name, lastEpoch, baseLrs } = this;
    const rates = { baseLrs: [...baseLrs], lastLrs: this.getLastLr(), lrs: this.#currentLrs() };
    const start = this.#actsAlone() && { startLrs: this.startLrs?.slice() };
    const course = this.lengths.length > 0 && { lengths: [...this.lengths], ...start };
    return { scheduler: name, lastEpoch, ...rates, ...course };
  }

  /**
   * Restores its progress and the optimizer's rates. If its length has changed, and nothing else had changed the rates,
   * they are those that it would have reached by now. If anything does not fit, it throws and changes nothing.
   */
  loadStateDict(saved: SchedulerState): void {
    this.checkState(saved);
    if (context.journal) this.#undoIfStepFails();
    const [known, before] = [resized.get(this.optimizer), this.#currentLrs()];
    this.restore(saved);
    if (saved.startLrs && this.#hasOtherLength(saved)) {
      // Each rate is a multiple of the last, so one that the old schedule took to zero would stay there.
      this.setLrs(saved.startLrs);
      this.rewind();
      while (this.lastEpoch < saved.lastEpoch) this.step();
      resized.set(this.optimizer, `${saved.lrs} ${this.#currentLrs()}`);
    } else if (known === `${saved.lrs} ${before}`) this.setLrs(before);
  }

  /** @internal */
  restore(saved: SchedulerState): void {
    this.lastEpoch = saved.lastEpoch;
    this.baseLrs = [...saved.baseLrs];
    this.#lastLrs = [...saved.lastLrs];
    this.startLrs = saved.startLrs?.slice();
    this.setLrs(saved.lrs);
  }

  /** @internal */
  checkState(saved: SchedulerState): void {
    const where = `${this.name}.loadStateDict`;
    if (!isPlainObject(saved) || typeof saved.scheduler !== "string") {
      throw new TypeError(`${where}: this is not what a scheduler's stateDict() returns`);
    }
    if (saved.scheduler !== this.name) throw new Error(`${where}: this is the state of ${show(saved.scheduler)}`);
    check(where, "lastEpoch", saved.lastEpoch, EPOCH);
    for (const key of ["baseLrs", "lastLrs", "lrs"]) check(where, key, saved[key], is.listOf(is.finite));
    if (saved.startLrs) check(where, "startLrs", saved.startLrs, is.listOf(is.finite, saved.lrs.length));
    else if (this.#hasOtherLength(saved) && saved.lrs.every((lr) => lr < NO_RATE)) {
      throw new Error(
        `${where}: its length has changed, but the rate has run out, and it was not alone in setting that. Load the ` +
          "weights only, and start a new schedule. Schedulers that are joined in a ChainedScheduler can be lengthened.",
      );
    }
    const [then, now] = [saved.lrs.length, this.optimizer.paramGroups.length];
    if (then <= now) return;
    throw new Error(`${where}: the state has ${then} parameter groups, but the optimizer has ${now}. Load that first.`);
  }

  /** @internal Goes back to before step 0, so that the next step is that one. */
  rewind(): void {
    this.lastEpoch = -1;
  }

  /** @internal */
  setLrs(lrs: readonly number[]): void {
    for (const [index, lr] of lrs.entries()) this.optimizer.paramGroups[index].lr = lr;
  }

  #undoIfStepFails(): void {
    const { paramGroups } = this.optimizer;
    const [state, settings] = [this.stateDict(), paramGroups.map((group) => ({ ...group }))];
    onRollback(() => {
      if (paramGroups.length === settings.length) this.loadStateDict(state);
      for (const [index, group] of settings.entries()) Object.assign(paramGroups[index], group);
    });
  }

  #hasOtherLength({ lengths }: SchedulerState): boolean {
    return lengths !== undefined && String(lengths) !== String(this.lengths);
  }

  #actsAlone(): boolean {
    return this.startLrs !== undefined && sameNumbers(this.#lastLrs, this.#currentLrs());
  }

  #currentLrs(): number[] {
    return this.optimizer.paramGroups.map(({ lr }) => lr);
  }
}

/** A group's rate at `epoch`. Rules that build on its current rate `lr` can be chained. */
export type RateRule = (epoch: number, group: { lr: number; baseLr: number; index: number }) => number;

/** A scheduler that follows a formula. Making one applies the formula for epoch 0. */
export abstract class FormulaScheduler extends LRScheduler {
  readonly #rule: RateRule;

  protected constructor(name: string, optimizer: Optimizer, settings: object, rule: RateRule) {
    super(name, optimizer, settings);
    this.#rule = rule;
    this.rewind();
    this.step();
  }

  protected advance(): void {
    const lrs = this.baseLrs.map((baseLr, index) =>
      this.#rule(this.lastEpoch, { lr: this.optimizer.paramGroups[index].lr, baseLr, index }),
    );
    for (const lr of lrs) check(this.name, `the rate at step ${this.lastEpoch}`, lr, is.finite);
    this.setLrs(lrs);
  }
}

function groupsOf(where: string, optimizer: Optimizer): readonly ParamGroup[] {
  if (optimizer instanceof Optimizer) return optimizer.paramGroups;
  throw new TypeError(`${where}: the first argument must be an optimizer, not ${show(optimizer)}`);
}

/** One value for all parameter groups, or one for each. */
export type PerGroup<T> = T | readonly T[];

export function perGroup(where: string, optimizer: Optimizer, rule: Type): Type {
  return is.either(rule, is.listOf(rule, groupsOf(where, optimizer).length));
}

export function ofGroup<T>(value: PerGroup<T>, index: number): T {
  if (!Array.isArray(value)) return value as T;
  if (index < value.length) return value[index];
  throw new Error(
    `a scheduler lists values for ${value.length} parameter groups, so it has none for one added later. Give it one value for all.`,
  );
}

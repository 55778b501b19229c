import { LRScheduler, Optimizer, ReduceLROnPlateau } from "@kindling/optim";
import type { Tensor } from "@kindling/tensor";
import { checkOptions, is, isPlainObject, show } from "@kindling/tensor/internal";
import { warn } from "../support/warn.ts";

/** The least that a scheduler has. One that is not an `LRScheduler` is stepped by your own `lrSchedulerStep`. */
export interface Scheduler {
  readonly optimizer: Optimizer;
  stateDict(): unknown;
  loadStateDict(state: unknown): unknown;
}

export interface SchedulerConfig {
  readonly scheduler: Scheduler;
  /** `"epoch"` by default. Any string is let through, as an unannotated return value has that type. */
  readonly interval?: "epoch" | "step" | (string & {});
  /** Steps on every nth epoch, optimizer step or monitored value, counted across epochs; 1 by default. */
  readonly frequency?: number;
  /** The logged value that a plateau scheduler follows. */
  readonly monitor?: string;
  /** Whether it is an error if that value is never logged; true by default. */
  readonly strict?: boolean;
  /** Its label in `LearningRateMonitor`. */
  readonly name?: string;
  /** The position of its optimizer, which is filled in if left out. */
  readonly optIdx?: number;
  /** Whether it takes the monitored value; by default, whether it is a `ReduceLROnPlateau`. */
  readonly reduceOnPlateau?: boolean;
}

export interface OptimizerConfig {
  readonly optimizer: Optimizer;
  readonly lrScheduler?: Scheduler | SchedulerConfig;
  /** For a plateau `lrScheduler` without a monitor of its own. */
  readonly monitor?: string;
  /** With several optimizers: how many steps in a row this one takes before the next has its turn. */
  readonly frequency?: number;
}

type Schedulers = Scheduler | SchedulerConfig | readonly (Scheduler | SchedulerConfig)[];

/**
 * What `configureOptimizers` may return: an optimizer, an `OptimizerConfig`, a list of either, a pair of
 * `[optimizers, schedulers]`, or nothing.
 */
export type OptimizerConfiguration =
  | Optimizer
  | OptimizerConfig
  | readonly (Optimizer | OptimizerConfig)[]
  // Not a tuple, because TypeScript infers an array for an unannotated `return [optimizers, schedulers]`.
  | readonly (readonly Optimizer[] | Schedulers)[]
  | null
  | undefined
  // biome-ignore lint/suspicious/noConfusingVoidType: the method may return nothing
  | void;

/** A scheduler's config with everything filled in. */
export interface ResolvedSchedulerConfig extends SchedulerConfig {
  readonly interval: "epoch" | "step";
  readonly frequency: number;
  readonly strict: boolean;
  readonly optIdx: number;
  readonly reduceOnPlateau: boolean;
}

export interface Configuration {
  readonly optimizers: readonly Optimizer[];
  /** One for each optimizer, or none. */
  readonly frequencies: readonly number[];
  readonly schedulers: readonly ResolvedSchedulerConfig[];
}

interface Mode {
  readonly automatic: boolean;
  /** Whether the module has its own `lrSchedulerStep`. */
  readonly stepsAnyScheduler: boolean;
}

const WHERE = "configureOptimizers";

export function readConfiguration(returned: unknown, mode: Mode): Configuration {
  const { configs, schedulers } = normalize(returned);
  const optimizers = configs.map(({ optimizer }) => optimizer);
  if (new Set(optimizers).size < optimizers.length) throw new Error(`${WHERE}: an optimizer is listed twice`);
  if (optimizers.length === 0) warn(`${WHERE} returned no optimizer, so fit will not change the weights`);
  const frequencies = configs.flatMap(({ frequency }) => frequency ?? []);
  if (frequencies.length > 0 && frequencies.length < configs.length) {
    throw new Error(`${WHERE}: give every optimizer a frequency, or none of them`);
  }
  const listed = [
    ...configs.flatMap(({ lrScheduler, monitor }) => (lrScheduler ? [{ monitor, ...asConfig(lrScheduler) }] : [])),
    ...schedulers.map(asConfig),
  ];
  const resolved = listed.map((config, index) => resolve(`${WHERE}, scheduler ${index}`, config, optimizers, mode));
  return { optimizers, frequencies, schedulers: resolved };
}

export function parametersOf(optimizer: Optimizer): Tensor[] {
  return optimizer.paramGroups.flatMap(({ params }) => params);
}

function normalize(returned: unknown): { configs: OptimizerConfig[]; schedulers: unknown[] } {
  if (returned === null || returned === undefined) return { configs: [], schedulers: [] };
  const isPair = Array.isArray(returned) && returned.length === 2 && Array.isArray(returned[0]);
  const [optimizers, schedulers] = isPair ? returned : [returned, []];
  return { configs: [optimizers].flat().map(asOptimizerConfig), schedulers: [schedulers].flat() };
}

function asOptimizerConfig(item: unknown): OptimizerConfig {
  if (item instanceof Optimizer) return { optimizer: item as Optimizer };
  if (!isPlainObject(item) || !("optimizer" in item)) {
    throw new TypeError(
      `${WHERE} gave ${show(item)} where an optimizer belongs. Return an optimizer, a list of optimizers, ` +
        "[optimizers, schedulers], { optimizer, lrScheduler }, a list of such objects, or nothing.",
    );
  }
  return checkOptions(WHERE, item as unknown as OptimizerConfig, {
    optimizer: is.that("an optimizer", (value) => value instanceof Optimizer),
    lrScheduler: is.optional(is.anything),
    monitor: is.optional(is.text),
    frequency: is.optional(is.whole(1)),
  });
}

function asConfig(item: unknown): SchedulerConfig {
  return (isPlainObject(item) && !("optimizer" in item) ? item : { scheduler: item }) as unknown as SchedulerConfig;
}

function resolve(
  where: string,
  given: SchedulerConfig,
  optimizers: readonly Optimizer[],
  { automatic, stepsAnyScheduler }: Mode,
): ResolvedSchedulerConfig {
  const config = checkOptions(where, given, {
    scheduler: is.that("a scheduler with stateDict() and loadStateDict()", (value) =>
      ["stateDict", "loadStateDict"].every((method) => typeof Object(value)[method] === "function"),
    ),
    interval: is.oneOf("epoch", "step").default("epoch"),
    frequency: is.whole(1).default(1),
    monitor: is.optional(is.text),
    strict: is.boolean.default(true),
    name: is.optional(is.text),
    optIdx: is.optional(is.whole(0)),
    reduceOnPlateau: is.boolean.default(given.scheduler instanceof ReduceLROnPlateau),
  });
  const { scheduler } = config;
  const optIdx = optimizers.indexOf(scheduler.optimizer);
  if (optIdx < 0) throw new Error(`${where}: its optimizer is not among those that were returned`);
  if ((config.optIdx ?? optIdx) !== optIdx) {
    throw new Error(`${where}: optIdx is ${config.optIdx}, but its optimizer is at position ${optIdx}`);
  }
  if (!automatic) {
    const keys = ["interval", "frequency", "monitor", "strict", "reduceOnPlateau"] as const;
    const ignored = keys.filter((key) => given[key] !== undefined);
    if (ignored.length > 0) warn(`${where}: manual optimization steps no scheduler, and ignores ${ignored.join(", ")}`);
  } else if (!(scheduler instanceof LRScheduler || stepsAnyScheduler)) {
    throw new TypeError(`${where}: it is not an LRScheduler. Override lrSchedulerStep to say how it is stepped.`);
  } else if (config.reduceOnPlateau && !config.monitor) {
    throw new Error(`${where}: a plateau scheduler needs a monitor, as in { scheduler, monitor: "valLoss" }`);
  } else if (Reflect.get(scheduler, "name") === "OneCycleLR" && config.interval === "epoch") {
    warn(`${where}: OneCycleLR is meant to step on every batch. Use { scheduler, interval: "step" }.`);
  }
  return { ...config, optIdx } as ResolvedSchedulerConfig;
}

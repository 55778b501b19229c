import type { Communicator, Precision } from "@kindling/tensor";
import { DataParallel } from "../data-parallel/data-parallel.ts";
import type { Callback } from "../hooks/callback.ts";
import type { Logger } from "../loggers/logger.ts";
import { SINGLE_PROCESS, type Strategy } from "../strategy.ts";
import { type BatchLimit, checkLimit, countOf, type Duration, duration, isDuration } from "./amounts.ts";
import {
  anything,
  checkOptions,
  either,
  flag,
  hasMethod,
  nonNegative,
  oneOf,
  rule,
  text,
  wholeFrom,
} from "./checks.ts";

export interface TrainerOptions {
  /** -1 or `Infinity` is endless. With no limit on epochs, steps or time, training ends after 1000 epochs. */
  readonly maxEpochs?: number;
  /** A limit on `globalStep`, which does not depend on the number of optimizers. */
  readonly maxSteps?: number;
  readonly maxTime?: Duration;
  /** `shouldStop` waits until this many epochs have ended. */
  readonly minEpochs?: number;
  /** `shouldStop` waits until `globalStep` reaches this. */
  readonly minSteps?: number;
  readonly limitTrainBatches?: BatchLimit;
  readonly limitValBatches?: BatchLimit;
  readonly limitTestBatches?: BatchLimit;
  readonly limitPredictBatches?: BatchLimit;
  /** How much training goes between validations; by default a whole epoch. */
  readonly valCheckInterval?: BatchLimit | Duration;
  /** Validates in every nth epoch only. With `null`, a `valCheckInterval` in batches counts across epochs. */
  readonly checkValEveryNEpoch?: number | null;
  /** How many validation batches run before training, to find mistakes early: 2 by default, and -1 for all. */
  readonly numSanityValSteps?: number;
  /** How often step values go to the loggers: 50 by default. */
  readonly logEveryNSteps?: number;
  readonly accumulateGradBatches?: number;
  /** 0, the default, clips nothing. */
  readonly gradientClipVal?: number;
  readonly gradientClipAlgorithm?: "norm" | "value";
  /** Runs one batch, or this many, of each loop, without loggers, checkpoints or early stopping. */
  readonly fastDevRun?: boolean | number;
  /** Trains on the same few batches in every epoch, and validates on as many. */
  readonly overfitBatches?: BatchLimit;
  /** `"mixed-float16"` needs a GPU with float16, and scales the loss dynamically. */
  readonly precision?: Precision;
  /** Whether steps are compiled; true by default. */
  readonly compile?: boolean;
  /** Throws at the op that makes the first NaN. It is slow. */
  readonly detectAnomaly?: boolean;
  readonly callbacks?: readonly Callback[];
  /** By default a `CsvLogger`; `false` for none. */
  readonly logger?: Logger | readonly Logger[] | boolean;
  readonly enableCheckpointing?: boolean;
  readonly enableProgressBar?: boolean;
  readonly enableModelSummary?: boolean;
  /** Each run gets a folder `version_N` in this one, which is `kindling_logs` by default. */
  readonly defaultRootDir?: string;
  /** Trains on all of its ranks, each of which runs this script and takes a share of every loader. */
  readonly communicator?: Communicator;
  /** @internal A run that will be undone: it has no schedulers, and only the callbacks that it is given. */
  readonly isTrial?: boolean;
}

/** The options with their defaults, and with `fastDevRun` and `overfitBatches` spelled out. No limit is `Infinity`. */
export type Settings = Required<Omit<TrainerOptions, "maxTime" | "communicator">> &
  Pick<TrainerOptions, "maxTime" | "communicator"> & { readonly strategy: Strategy };

const DEFAULTS: Settings = {
  maxEpochs: Infinity,
  maxSteps: Infinity,
  minEpochs: 0,
  minSteps: 0,
  limitTrainBatches: "all",
  limitValBatches: "all",
  limitTestBatches: "all",
  limitPredictBatches: "all",
  valCheckInterval: "all",
  checkValEveryNEpoch: 1,
  numSanityValSteps: 2,
  logEveryNSteps: 50,
  accumulateGradBatches: 1,
  gradientClipVal: 0,
  gradientClipAlgorithm: "norm",
  fastDevRun: false,
  overfitBatches: 0,
  precision: "float32",
  compile: true,
  detectAnomaly: false,
  callbacks: [],
  logger: true,
  enableCheckpointing: true,
  enableProgressBar: true,
  enableModelSummary: true,
  defaultRootDir: "kindling_logs",
  strategy: SINGLE_PROCESS,
  isTrial: false,
};

const LIMITS = [
  "limitTrainBatches",
  "limitValBatches",
  "limitTestBatches",
  "limitPredictBatches",
  "overfitBatches",
] as const;

export function resolveSettings(options: TrainerOptions): Settings {
  const countOrEndless = either(wholeFrom(0), oneOf(-1, Infinity));
  const loggers = rule("loggers", (value) => [value].flat().every((each) => hasMethod(each, "logMetrics")));
  const isInstance = (value: unknown): boolean => typeof value === "object" && value !== null;
  const given = checkOptions("Trainer", options, {
    maxEpochs: countOrEndless,
    maxSteps: countOrEndless,
    maxTime: duration,
    minEpochs: wholeFrom(0),
    minSteps: wholeFrom(0),
    limitTrainBatches: anything,
    limitValBatches: anything,
    limitTestBatches: anything,
    limitPredictBatches: anything,
    valCheckInterval: anything,
    checkValEveryNEpoch: either(wholeFrom(1), oneOf(null)),
    numSanityValSteps: countOrEndless,
    logEveryNSteps: wholeFrom(1),
    accumulateGradBatches: wholeFrom(1),
    gradientClipVal: nonNegative,
    gradientClipAlgorithm: oneOf("norm", "value"),
    fastDevRun: either(flag, wholeFrom(0)),
    overfitBatches: anything,
    precision: oneOf("float32", "mixed-float16"),
    compile: flag,
    detectAnomaly: flag,
    callbacks: rule("a list of callback objects", (value) => Array.isArray(value) && value.every(isInstance)),
    logger: either(flag, loggers),
    enableCheckpointing: flag,
    enableProgressBar: flag,
    enableModelSummary: flag,
    defaultRootDir: text,
    communicator: rule("a Communicator", (value) => hasMethod(value, "allReduce")),
    isTrial: flag,
  });
  const { communicator } = given;
  const strategy = communicator && communicator.worldSize > 1 ? new DataParallel(communicator) : SINGLE_PROCESS;
  const settings = { ...DEFAULTS, ...given, strategy };
  for (const name of LIMITS) checkLimit(name, settings[name]);
  checkValidationInterval(settings.valCheckInterval);
  for (const name of ["maxEpochs", "maxSteps", "numSanityValSteps"] as const) {
    if (settings[name] === -1) settings[name] = Infinity;
  }
  if (overfits(settings)) settings.limitTrainBatches = settings.limitValBatches = settings.overfitBatches;
  return settings.fastDevRun ? { ...settings, ...fastDevRun(Number(settings.fastDevRun)) } : settings;
}

export function overfits({ overfitBatches }: Settings): boolean {
  return !isNone(overfitBatches);
}

export function isNone(limit: BatchLimit): boolean {
  return countOf("", limit, Number.MAX_SAFE_INTEGER) === 0;
}

function checkValidationInterval(interval: BatchLimit | Duration): void {
  if (isDuration(interval)) return;
  checkLimit("valCheckInterval", interval);
  if (isNone(interval)) throw new RangeError("Trainer: valCheckInterval cannot be 0. Use limitValBatches: 0.");
}

function fastDevRun(batches: number): Partial<Settings> {
  return {
    ...Object.fromEntries(LIMITS.map((name) => [name, { batches }])),
    overfitBatches: 0,
    maxEpochs: 1,
    maxSteps: Infinity,
    maxTime: undefined,
    valCheckInterval: "all",
    checkValEveryNEpoch: 1,
    numSanityValSteps: 0,
    logger: false,
  };
}

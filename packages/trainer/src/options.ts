import type { Communicator, Precision } from "@kindling/tensor";
import { checkOptions, is } from "@kindling/tensor/internal";
import type { Callback } from "./hooks/callback.ts";
import type { Logger } from "./loggers/logger.ts";
import { type BatchLimit, batchLimit, type Duration, duration, isDuration, isNone } from "./support/amounts.ts";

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
  /** `"mixed-float16"` needs a GPU with float16, and scales the loss dynamically. `"mixed-bfloat16"` runs anywhere. */
  readonly precision?: Precision;
  /** Whether steps are compiled; true by default. */
  readonly compile?: boolean;
  /** Throws at the op that makes the first NaN or infinity. It is slow. */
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
}

/** The options with their defaults, and with `fastDevRun` and `overfitBatches` spelled out. No limit is `Infinity`. */
export type TrainerSettings = Required<Omit<TrainerOptions, "maxTime" | "communicator">> &
  Pick<TrainerOptions, "maxTime" | "communicator">;

const LIMITS = ["limitTrainBatches", "limitValBatches", "limitTestBatches", "limitPredictBatches"] as const;

export function resolveSettings(options: TrainerOptions): TrainerSettings {
  const countOrEndless = is.either(is.whole(0), is.oneOf(-1, Infinity));
  const logger = is.having("a logger", "logMetrics");
  const callback = is.that("a callback object", (value) => typeof value === "object" && value !== null);
  const settings = checkOptions("Trainer", options, {
    maxEpochs: countOrEndless.default(Infinity),
    maxSteps: countOrEndless.default(Infinity),
    maxTime: is.optional(duration),
    minEpochs: is.whole(0).default(0),
    minSteps: is.whole(0).default(0),
    limitTrainBatches: batchLimit.default("all"),
    limitValBatches: batchLimit.default("all"),
    limitTestBatches: batchLimit.default("all"),
    limitPredictBatches: batchLimit.default("all"),
    valCheckInterval: is.either(batchLimit, duration).default("all"),
    checkValEveryNEpoch: is.nullable(is.whole(1)).default(1),
    numSanityValSteps: countOrEndless.default(2),
    logEveryNSteps: is.whole(1).default(50),
    accumulateGradBatches: is.whole(1).default(1),
    gradientClipVal: is.either(is.nonNegative, is.oneOf(Infinity)).default(0),
    gradientClipAlgorithm: is.oneOf("norm", "value").default("norm"),
    fastDevRun: is.either(is.boolean, is.whole(0)).default(false),
    overfitBatches: batchLimit.default(0),
    precision: is.oneOf("float32", "mixed-float16", "mixed-bfloat16").default("float32"),
    compile: is.boolean.default(true),
    detectAnomaly: is.boolean.default(false),
    callbacks: is.listOf(callback).default([]),
    logger: is.either(is.boolean, logger, is.listOf(logger)).default(true),
    enableCheckpointing: is.boolean.default(true),
    enableProgressBar: is.boolean.default(true),
    enableModelSummary: is.boolean.default(true),
    defaultRootDir: is.text.default("kindling_logs"),
    communicator: is.optional(is.having("a Communicator", "allReduce")),
  });
  for (const name of [...LIMITS, "overfitBatches", "valCheckInterval"] as const) {
    if (settings[name] !== 1) continue;
    throw new RangeError(`Trainer: ${name}: 1 could mean all batches or one batch. Write "all" or { batches: 1 }.`);
  }
  if (!isDuration(settings.valCheckInterval) && isNone(settings.valCheckInterval)) {
    throw new RangeError("Trainer: valCheckInterval cannot be 0. Use limitValBatches: 0.");
  }
  for (const name of ["maxEpochs", "maxSteps", "numSanityValSteps"] as const) {
    if (settings[name] === -1) settings[name] = Infinity;
  }
  if (!isNone(settings.overfitBatches)) settings.limitTrainBatches = settings.limitValBatches = settings.overfitBatches;
  return settings.fastDevRun ? { ...settings, ...fastDevRun(Number(settings.fastDevRun)) } : settings;
}

function fastDevRun(batches: number): Partial<TrainerSettings> {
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

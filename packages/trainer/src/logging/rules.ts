import { checkOptions, is } from "@kindling/tensor/internal";

export interface LogOptions {
  /** Shows it in the progress bar. */
  readonly progBar?: boolean;
  /** Sends it to the loggers; true by default. */
  readonly logger?: boolean;
  /** Records each step's value; the default in training. */
  readonly onStep?: boolean;
  /** Records one value for the epoch; the default elsewhere. With both, names end in `_step` and `_epoch`. */
  readonly onEpoch?: boolean;
  /** How an epoch's values are combined. The default, `"mean"`, weights them by batch size. */
  readonly reduceFx?: "mean" | "sum" | "min" | "max";
  /** By default, the first dimension of the first tensor in the batch. */
  readonly batchSize?: number;
  /** With several loaders, ends the name in `/dataloader_idx_N`; true by default. */
  readonly addDataloaderIdx?: boolean;
  /** Combines a number over all ranks, by `reduceFx`; true by default. A metric's epoch value always spans them. */
  readonly syncDist?: boolean;
}

/** Training and evaluation keep separate running values. */
export type Loop = "train" | "eval";

export type Policy = Required<Omit<LogOptions, "batchSize">> & { readonly loop: Loop };

const TRAINING_BATCH =
  /^(trainingStep|onTrainBatch(Start|End)|backward|on(Before|After)Backward|onBeforeZeroGrad|optimizerZeroGrad|configureGradientClipping|onBeforeOptimizerStep|optimizerStep)$/;
const EVALUATION_BATCH = /^(validationStep|testStep|on(Validation|Test)Batch(Start|End))$/;
const EPOCH = /^on(Train|Validation|Test)(Start|EpochStart|EpochEnd)$/;

const RULES = {
  progBar: is.boolean.default(false),
  logger: is.boolean.default(true),
  onStep: is.optional(is.boolean),
  onEpoch: is.optional(is.boolean),
  reduceFx: is.oneOf("mean", "sum", "min", "max").default("mean"),
  batchSize: is.optional(is.positive),
  addDataloaderIdx: is.boolean.default(true),
  syncDist: is.boolean.default(true),
};

/** What `log` does with these options when it is called from `hook`. */
export function policyFor(name: string, hook: string | null, options: LogOptions): Policy {
  const where = `log("${name}")`;
  const inTraining = TRAINING_BATCH.test(hook ?? "");
  const atEpoch = !inTraining && EPOCH.test(hook ?? "");
  const given = checkOptions(where, options, RULES);
  if (!(inTraining || atEpoch || EVALUATION_BATCH.test(hook ?? ""))) {
    throw new Error(
      `${where}: nothing can be logged ${hook ? `from ${hook}` : "outside a hook"}. ` +
        "Log from a step, or from a hook at the start or the end of a batch or an epoch.",
    );
  }
  const { progBar, logger, reduceFx, addDataloaderIdx, syncDist, onStep = inTraining, onEpoch = !inTraining } = given;
  if (atEpoch && (onStep || !onEpoch))
    throw new Error(`${where}: ${hook} has no step, so onStep must be false and onEpoch true`);
  if (!onStep && !onEpoch) throw new Error(`${where}: with neither onStep nor onEpoch, nothing is logged`);
  const loop = inTraining || hook?.startsWith("onTrain") ? "train" : "eval";
  return { progBar, logger, reduceFx, addDataloaderIdx, syncDist, onStep, onEpoch, loop };
}

export function isSamePolicy(a: Policy, b: Policy): boolean {
  for (const key in a) if (a[key as keyof Policy] !== b[key as keyof Policy]) return false;
  return true;
}

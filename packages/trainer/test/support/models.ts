import { DataLoader, fromFunction } from "@kindling/data";
import { MeanAbsoluteError } from "@kindling/metrics";
import * as nn from "@kindling/nn";
import * as optim from "@kindling/optim";
import { manualSeed, ones, setRandomState, type Tensor, tensor } from "@kindling/tensor";
import { type OptimizerConfiguration, Trainer, type TrainerOptions, TrainingModule } from "../../src/index.ts";

export type Pair = [Tensor, Tensor];

/** A trainer that prints and writes nothing unless told to. */
export function quiet(options: TrainerOptions = {}) {
  const silent = { enableProgressBar: false, enableModelSummary: false, logger: false };
  const limit = options.maxSteps === undefined ? { maxEpochs: 1 } : {};
  return new Trainer({ ...silent, ...limit, enableCheckpointing: options.defaultRootDir !== undefined, ...options });
}

/** Batches whose elements are the given numbers. */
export function batchesOf(...values: (number | number[])[]) {
  return values.map((value) => tensor([value].flat()));
}

export function repeated(count: number) {
  return batchesOf(...Array<number>(count).fill(1));
}

/** One weight whose gradient is the batch's mean, so that every update can be worked out by hand. */
export class Slope extends TrainingModule {
  w = nn.parameter(ones([]));

  /** `hooks` replace its methods, and get the module as `this`. */
  constructor(hooks: Partial<TrainingModule> & ThisType<Slope> = {}) {
    super();
    Object.assign(this, hooks);
  }

  trainingStep(x: Tensor) {
    return this.w.mul(x.mean());
  }

  validationStep(x: Tensor) {
    this.log("val", x.mean());
  }

  configureOptimizers(): OptimizerConfiguration {
    return this.sgd();
  }

  sgd(lr = 1) {
    return new optim.SGD([this.w], { lr });
  }
}

/** A module whose validations give these values in turn. */
export function scoring(scores: number[], hooks: Partial<TrainingModule> & ThisType<Slope> = {}) {
  return new Slope({
    validationStep() {
      this.log("val", scores.shift() ?? Number.NaN);
    },
    ...hooks,
  });
}

/** Has everything that a resume could get wrong. The version-1 fixture was made from it, so it must not change. */
export class Noisy extends TrainingModule {
  net = new nn.Sequential(
    new nn.Linear(3, 4),
    new nn.BatchNorm1d(4),
    new nn.Tanh(),
    new nn.Dropout({ p: 0.25 }),
    new nn.Linear(4, 1),
  );
  errors = { train: new MeanAbsoluteError() };
  hparams = { width: 4 };

  trainingStep([x, y]: Pair) {
    const predicted = this.net.forward(x).squeeze(1);
    const loss = nn.mseLoss(predicted, y);
    this.errors.train.update(predicted, y);
    this.log("loss", loss, { onEpoch: true });
    this.log("error", this.errors.train);
    return loss;
  }

  validationStep([x, y]: Pair) {
    this.log("val", nn.mseLoss(this.net.forward(x).squeeze(1), y));
  }

  configureOptimizers() {
    const optimizer = new optim.AdamW(this.parameters(), { lr: 0.05 });
    const plateau = new optim.ReduceLROnPlateau(optimizer, { factor: 0.5, patience: 0, threshold: 0.5 });
    const decay = new optim.ExponentialLR(optimizer, { gamma: 0.9 });
    const schedulers = [
      { scheduler: plateau, monitor: "val" },
      { scheduler: decay, interval: "step", frequency: 2 },
    ];
    return [[optimizer], schedulers];
  }
}

export const NOISY_OPTIONS = { maxEpochs: 3, accumulateGradBatches: 2, logEveryNSteps: 1, gradientClipVal: 1 };

/** A model and its loaders, of five shuffled and augmented batches and of two plain ones. */
export function noisy(seed = 1) {
  // Another seed only scrambles what a checkpoint must restore. It is not meant as another experiment.
  manualSeed(1);
  setRandomState({ seed, counter: 0 });
  const pointAt = (i: number, noise: number): [Float32Array, number] => [
    Float32Array.of(Math.sin(i), Math.cos(3 * i), noise),
    Math.sin(i) - Math.cos(3 * i),
  ];
  const augmented = fromFunction(19, (i, random) => pointAt(i, random.float()));
  const plain = fromFunction(8, (i) => pointAt(i + 0.5, 0));
  const loaders = [new DataLoader(augmented, { batchSize: 4, shuffle: true }), new DataLoader(plain, { batchSize: 4 })];
  return [new Noisy(), loaders[0], loaders[1]] as const;
}

export async function weightsOf(module: nn.Module | nn.StateDict) {
  const entries = Object.entries(module instanceof nn.Module ? module.stateDict() : module);
  return Object.fromEntries(await Promise.all(entries.map(async ([name, t]) => [name, [...(await t.data())]])));
}

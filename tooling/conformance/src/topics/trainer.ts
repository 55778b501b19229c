import { storage } from "@kindling/io";
import * as nn from "@kindling/nn";
import * as optim from "@kindling/optim";
import type { Tensor } from "@kindling/tensor";
import {
  type Callback,
  EarlyStopping,
  type EarlyStoppingOptions,
  MemoryLogger,
  ModelCheckpoint,
  type ModelCheckpointOptions,
  type OptimizerConfiguration,
  type SchedulerConfig,
  Trainer,
  type TrainerOptions,
  TrainingModule,
} from "@kindling/trainer";
import { assertMatches } from "../compare.ts";
import { decode } from "../decode.ts";
import { type Case, type Context, exported } from "../topic.ts";
import type { OptimizerClass } from "./optimizers.ts";
import { makeScheduler, type SchedulerSpec } from "./schedulers.ts";
import { inScratchFolder, traceHooks, UNREQUIRED_HOOK } from "./trainer-support.ts";

type Batch = [x: Tensor, y: Tensor];

interface TrainerCase extends Case {
  readonly stage: "fit" | "validate" | "test" | "predict";
  readonly trainer: TrainerOptions;
  readonly weights: unknown;
  readonly trainBatches?: unknown;
  readonly evalBatches?: unknown;
  readonly optimizer?: { optimizer: string; options: object };
  readonly lrScheduler?: SchedulerSpec & Omit<SchedulerConfig, "scheduler">;
  readonly earlyStopping?: EarlyStoppingOptions & { monitor: string };
  readonly modelCheckpoint?: ModelCheckpointOptions;
  readonly hooks?: string[];
}

const INPUTS =
  "name tags tolerance stage trainer weights trainBatches evalBatches optimizer lrScheduler earlyStopping modelCheckpoint";

class Regressor extends TrainingModule {
  readonly net: nn.Sequential;
  readonly #testCase: TrainerCase;
  readonly #steps: Promise<object>[] = [];

  constructor(testCase: TrainerCase) {
    super();
    this.#testCase = testCase;
    const weights = decode<nn.StateDict>(testCase.weights);
    const linear = ({ shape }: Tensor): nn.Linear => new nn.Linear(shape[1], shape[0]);
    this.net = new nn.Sequential(linear(weights["0.weight"]), new nn.Tanh(), linear(weights["2.weight"]));
    this.net.loadStateDict(weights);
  }

  get lr(): number | undefined {
    return this.trainer.optimizers[0]?.paramGroups[0].lr;
  }

  steps(): Promise<object[]> {
    return Promise.all(this.#steps);
  }

  override trainingStep([x, y]: Batch, batchIdx: number): Tensor {
    const loss = nn.mseLoss(this.net.forward(x), y);
    const seen = { epoch: this.trainer.currentEpoch, batchIdx, globalStep: this.trainer.globalStep, lr: this.lr };
    this.#steps.push(loss.item().then((value) => ({ ...seen, loss: value })));
    this.log("train_loss", loss, { onStep: true, onEpoch: true });
    return loss;
  }

  override validationStep([x, y]: Batch): void {
    this.log("val_loss", nn.mseLoss(this.net.forward(x), y));
  }

  override testStep([x, y]: Batch): void {
    this.log("test_loss", nn.mseLoss(this.net.forward(x), y));
  }

  override predictStep([x]: Batch): Tensor {
    return this.net.forward(x);
  }

  override configureOptimizers(): OptimizerConfiguration {
    const { optimizer: spec, lrScheduler } = this.#testCase;
    if (!spec) return null;
    const optimizer = new (exported<OptimizerClass>(optim, spec.optimizer))(this.parameters(), spec.options);
    if (!lrScheduler) return optimizer;
    const { options: _, schedulers: __, ...config } = lrScheduler;
    return { optimizer, lrScheduler: { ...config, scheduler: makeScheduler(optimizer, lrScheduler) } };
  }
}

export async function check(testCase: TrainerCase, { mode, tolerance }: Context): Promise<void> {
  const observed = await inScratchFolder((folder) => observe(testCase, mode === "compiled", folder));
  const expected = { ...testCase, hooks: testCase.hooks?.filter((hook) => !UNREQUIRED_HOOK.test(hook)) };
  for (const [key, value] of Object.entries(expected)) {
    if (value !== undefined && !INPUTS.split(" ").includes(key))
      await assertMatches(key, observed[key], value, tolerance);
  }
}

/** Runs the case, and returns all that the golden data may expect. */
async function observe(testCase: TrainerCase, compile: boolean, dirpath: string): Promise<Record<string, unknown>> {
  const module = new Regressor(testCase);
  const [validations, epochs]: object[][] = [[], []];
  const where = (): object => ({ epoch: trainer.currentEpoch, globalStep: trainer.globalStep });
  const watcher: Callback = {
    onValidationEnd: ({ sanityChecking, callbackMetrics }: Trainer): number =>
      validations.push({ ...where(), sanityCheck: sanityChecking, val_loss: callbackMetrics.val_loss }),
    onTrainEpochEnd: ({ callbackMetrics }: Trainer): number =>
      epochs.push({ ...where(), train_loss_epoch: callbackMetrics.train_loss_epoch }),
  };
  const hooks = traceHooks(module, watcher);
  const { monitor, ...stoppingOptions } = testCase.earlyStopping ?? {};
  const stopper = monitor ? new EarlyStopping(monitor, stoppingOptions) : null;
  const saver = testCase.modelCheckpoint ? new ModelCheckpoint({ ...testCase.modelCheckpoint, dirpath }) : null;
  const logger = new MemoryLogger();
  const trainer: Trainer = new Trainer({
    ...testCase.trainer,
    compile,
    logger,
    callbacks: [watcher, stopper, saver].filter((callback) => callback !== null),
    defaultRootDir: dirpath,
    enableCheckpointing: saver !== null,
    enableProgressBar: false,
    enableModelSummary: false,
  });

  const [train, evaluation] = [testCase.trainBatches, testCase.evalBatches].map((each) => decode<Batch[]>(each));
  const { stage } = testCase;
  const returned = await (stage === "fit"
    ? trainer.fit(module, train, evaluation)
    : trainer[stage](module, evaluation));
  const nameOf = (path: string): string => path.slice(dirpath.length + 1);
  return {
    returned,
    hooks,
    validations,
    epochs,
    steps: await module.steps(),
    logged: logger.rows,
    final: { currentEpoch: trainer.currentEpoch, globalStep: trainer.globalStep, lr: module.lr },
    finalWeights: module.net.stateDict(),
    // Lightning says 0 where it has not stopped.
    stopping: stopper && {
      stoppedEpoch: stopper.stoppedEpoch ?? 0,
      waitCount: stopper.waitCount,
      bestScore: stopper.bestScore,
    },
    checkpoints: saver && {
      files: (await storage.list(dirpath)).map(({ name }) => name).sort(),
      best: nameOf(saver.bestModelPath ?? ""),
      scores: Object.fromEntries(Object.entries(saver.bestKModels).map(([path, score]) => [nameOf(path), score])),
    },
  };
}

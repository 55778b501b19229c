import { MulticlassAccuracy } from "@kindling/metrics";
import * as nn from "@kindling/nn";
import { Adam, ExponentialLR, SGD } from "@kindling/optim";
import { getRandomState, manualSeed, ones, randn, type Tensor, tensor } from "@kindling/tensor";
import { expect, test } from "vitest";
import { MemoryLogger, type Trainer, type TrainerOptions, TrainingModule, WeightAveraging } from "../../src/index.ts";
import { tensorsIn } from "../../src/support/tensors.ts";
import { quiet, weightsOf } from "./models.ts";
import { scratch } from "./scratch.ts";

const MESSAGES = { label: /3 is out of range/, loss: /the loss is NaN/, memory: /memory|limit/i, throw: /on purpose/ };
type Cause = keyof typeof MESSAGES;
type Style = "one optimizer" | "two optimizers" | "manual";

/** Has every kind of state, and fails as late in one batch as the cause allows. */
class Failing extends TrainingModule {
  net = new nn.Sequential(new nn.Linear(2, 4), new nn.BatchNorm1d(4), new nn.Dropout({ p: 0.25 }), new nn.Linear(4, 3));
  accuracy = new MulticlassAccuracy({ numClasses: 3 });
  failure: { cause: Cause; batch: number } | null = null;
  readonly style: Style;

  constructor(style: Style) {
    super();
    this.style = style;
    this.automaticOptimization = style !== "manual";
  }

  lossOf(x: Tensor, cause?: Cause) {
    const logits = this.net.forward(x);
    this.accuracy.update(logits, tensor([0, 1, 2], { dtype: "int32" }));
    const loss = nn.crossEntropy(logits, tensor([0, 1, cause === "label" ? 3 : 2], { dtype: "int32" }));
    this.logDict({ loss, one: 1 }, { onStep: true, onEpoch: true, reduceFx: "sum" });
    if (cause === "throw") throw new Error("on purpose");
    if (cause === "memory")
      this.log(
        "huge",
        ones([2 ** 31 - 8])
          .mul(loss.detach())
          .keep()
          .sum(),
      );
    return loss.mul(cause === "loss" ? Number.NaN : 1);
  }

  trainingStep(x: Tensor, batchIdx: number, optimizerIdx: number) {
    const fails = batchIdx === this.failure?.batch && (this.style !== "two optimizers" || optimizerIdx === 1);
    if (this.style === "manual") {
      const [optimizer] = this.optimizers();
      optimizer.zeroGrad();
      this.manualBackward(this.lossOf(x));
      optimizer.step();
      (this.lrSchedulers()[0] as ExponentialLR).step();
    }
    return this.lossOf(x, fails ? this.failure?.cause : undefined);
  }

  testStep(x: Tensor, batchIdx: number) {
    this.lossOf(x, batchIdx === this.failure?.batch ? this.failure.cause : undefined);
  }

  onTrainBatchEnd() {
    this.log("norm", this.parameters()[0].detach().sum(), { onEpoch: true });
  }

  configureOptimizers() {
    const [all, isTwo] = [this.parameters(), this.style === "two optimizers"];
    const optimizers = [
      new Adam(isTwo ? all.slice(0, 2) : all),
      ...(isTwo ? [new SGD(all.slice(2), { momentum: 0.5 })] : []),
    ];
    const scheduler = new ExponentialLR(optimizers[0], { gamma: 0.5 });
    return [optimizers, [this.automaticOptimization ? { scheduler, interval: "step" } : scheduler]];
  }
}

function* batches() {
  for (let i = 0; i < 5; i++) yield randn([3, 2]);
}

async function stateOf(trainer: Trainer, model: Failing) {
  const grads = Object.fromEntries(model.namedParameters().flatMap(([name, { grad }]) => (grad ? [[name, grad]] : [])));
  const moments = trainer.optimizers.flatMap((optimizer) => Object.values(optimizer.stateDict().state));
  return {
    tensors: await Promise.all([model, grads, ...moments].map(weightsOf)),
    accuracy: await Promise.all(tensorsIn(model.accuracy.stateDict()).map((each) => each.toArray())),
    counts: [trainer.globalStep, trainer.optimizerSteps, trainer.progress.batch, trainer.progress.accumulated],
    schedulers: trainer.lrSchedulerConfigs.map(({ scheduler }) => scheduler.stateDict()),
    logged: trainer.callbackMetrics,
    random: getRandomState(),
  };
}

async function fit(style: Style, options: TrainerOptions, failure: Failing["failure"], ckptPath?: string, spy = {}) {
  manualSeed(1);
  const [model, logger] = [Object.assign(new Failing(style), { failure }), new MemoryLogger()];
  const trainer = quiet({
    ...options,
    logger,
    logEveryNSteps: 1,
    callbacks: [new WeightAveraging({ decay: 0.5 }), spy],
  });
  const error = await trainer.fit(model, batches, { ckptPath }).catch((error) => error);
  return { error, trainer, rows: logger.rows, state: await stateOf(trainer, model) };
}

const RECIPES: [Style, TrainerOptions][] = [
  ["one optimizer", {}],
  ["one optimizer", { compile: false }],
  ["one optimizer", { accumulateGradBatches: 2 }],
  ["two optimizers", {}],
  ["two optimizers", { compile: false }],
  ["manual", {}],
];

/** The tests of failed batches, for the backend that is in use when they run. */
export function testFailedBatches() {
  test.each(RECIPES)("a failed batch changes nothing, is named, and can be retried: %s, %j", async (style, options) => {
    const before: unknown[] = [];
    const onTrainBatchStart = async (trainer: Trainer, model: Failing) => {
      await trainer.flushLogs();
      before.push(await stateOf(trainer, model));
    };
    const whole = await fit(style, options, null, undefined, { onTrainBatchStart });
    for (const cause of Object.keys(MESSAGES) as Cause[]) {
      for (const batch of cause === "label" ? [0, 2, 3, 4] : [3]) {
        const where = `${cause} in batch ${batch}`;
        const { error, trainer, rows, state } = await fit(style, options, { cause, batch });
        expect(error.message, where).toMatch(MESSAGES[cause]);
        const step = Math.floor(batch / (options.accumulateGradBatches ?? 1));
        expect(error.message, where).toContain(`step ${step} (epoch 0, batch ${batch})`);
        expect(error.stack, where).toMatch(/at .*trainingStep .*failures\.ts/);
        expect(state, where).toEqual(before[batch]);
        if (cause === "loss") continue;
        const path = `${scratch()}/failed.ckpt`;
        await trainer.saveCheckpoint(path);
        const retried = await fit(style, options, null, path);
        expect([retried.state, [...rows, ...retried.rows]], where).toEqual([whole.state, whole.rows]);
      }
    }
  });

  test.each([true, false])("a failed batch of a test is named; compile: %s", async (compile) => {
    const model = Object.assign(new Failing("one optimizer"), { failure: { cause: "label", batch: 2 } });
    const error = await quiet({ compile })
      .test(model, batches)
      .catch((error) => error);
    expect(error.message).toMatch(/3 is out of range.*testStep, batch 2,/s);
    expect(error.stack).toMatch(/testStep, batch 2,.*at .*testStep/s);
  });

  test("a hook that catches the error of a failed batch does not keep the run going", async () => {
    const onTrainBatchEnd = (trainer: Trainer) => trainer.flushLogs().catch(() => {});
    for (const batch of [1, 4]) {
      const { error, trainer } = await fit("one optimizer", {}, { cause: "label", batch }, undefined, {
        onTrainBatchEnd,
      });
      expect([error.message, trainer.globalStep]).toEqual([expect.stringContaining(`batch ${batch}`), batch]);
    }
  });
}

import * as nn from "@kindling/nn";
import { type Optimizer, ReduceLROnPlateau, SGD, StepLR } from "@kindling/optim";
import { ones, type Tensor } from "@kindling/tensor";
import { expect, test, vi } from "vitest";
import {
  type OptimizerConfiguration,
  type SchedulerConfig,
  type TrainerOptions,
  TrainingModule,
} from "../../src/index.ts";
import { batchesOf, quiet, repeated, Slope, scoring } from "../support/models.ts";
import { captured } from "../support/scratch.ts";

/** Two weights, each with an optimizer and a scheduler that changes nothing. */
class Duo extends TrainingModule {
  a = nn.parameter(ones([]));
  b = nn.parameter(ones([]));
  sgds = [this.a, this.b].map((weight) => new SGD([weight], { lr: 1 }));
  schedulers = this.sgds.map((sgd) => new StepLR(sgd, { stepSize: 1, gamma: 1 }));
  turns: string[] = [];

  constructor(configure: (duo: Duo) => unknown) {
    super();
    this.configureOptimizers = () => configure(this) as OptimizerConfiguration;
  }

  trainingStep(x: Tensor, _batchIdx: number, optimizerIdx: number): Tensor | undefined {
    this.turns.push("AB"[optimizerIdx] + (this.a.requiresGrad ? "a" : "") + (this.b.requiresGrad ? "b" : ""));
    return this.a.add(this.b).mul(x.mean());
  }
}

test.each<[string, (duo: Duo) => unknown, number[]]>([
  ["an optimizer", ({ sgds }) => sgds[0], []],
  ["a list", ({ sgds }) => sgds, []],
  ["a pair", ({ sgds, schedulers }) => [sgds, [schedulers[1], { scheduler: schedulers[0] }]], [1, 0]],
  ["a pair with a lone scheduler", ({ sgds, schedulers }) => [sgds, schedulers[1]], [1]],
  ["an object", ({ sgds, schedulers }) => ({ optimizer: sgds[1], lrScheduler: schedulers[1] }), [0]],
  [
    "a list of objects",
    ({ sgds, schedulers }) => [
      { optimizer: sgds[0] },
      { optimizer: sgds[1], lrScheduler: { scheduler: schedulers[1] } },
    ],
    [1],
  ],
])("optIdx is filled in for %s, in both modes", async (_, configure, expected) => {
  for (const automaticOptimization of [true, false]) {
    const trainer = quiet();
    await trainer.fit(Object.assign(new Duo(configure), { automaticOptimization }), repeated(1));
    expect(trainer.lrSchedulerConfigs.map(({ optIdx }) => optIdx)).toEqual(expected);
  }
});

test.each<[string, (duo: Duo) => unknown]>([
  ["optIdx is 0, but its optimizer is at position 1", (d) => [d.sgds, [{ scheduler: d.schedulers[1], optIdx: 0 }]]],
  ["optIdx is 1, but", (d) => [{ optimizer: d.sgds[0], lrScheduler: { scheduler: d.schedulers[0], optIdx: 1 } }]],
  ["not among those that were returned", (d) => ({ optimizer: d.sgds[0], lrScheduler: d.schedulers[1] })],
  ["every optimizer a frequency", (d) => [{ optimizer: d.sgds[0], frequency: 2 }, d.sgds[1]]],
  ['interval must be "epoch" or "step"', (d) => [d.sgds, [{ scheduler: d.schedulers[0], interval: "batch" }]]],
  ['unknown option "scheduler"', (d) => ({ optimizer: d.sgds[0], scheduler: d.schedulers[0] })],
  ["needs a monitor", (d) => [d.sgds, [new ReduceLROnPlateau(d.sgds[0])]]],
  ["stateDict() and loadStateDict()", (d) => [d.sgds, [{ interval: "step" }]]],
  ["Override lrSchedulerStep", (d) => [d.sgds, [{ optimizer: d.sgds[0], stateDict() {}, loadStateDict() {} }]]],
  ["listed twice", (d) => [d.sgds[0], d.sgds[0]]],
  ["Return an optimizer, a list", () => "adam"],
])("before the first step: %s", async (message, configure) => {
  const model = new Duo(configure);
  await expect(quiet().fit(model, repeated(1))).rejects.toThrow(message);
  expect(model.turns).toEqual([]);
});

test("without an optimizer it warns, and still counts steps", async () => {
  const [warnings, trainer] = [captured("warnings"), quiet({ maxSteps: 3 })];
  await trainer.fit(new Duo(() => null), repeated(2));
  expect([trainer.globalStep, warnings]).toEqual([3, [expect.stringContaining("no optimizer")]]);
});

test("optimizers take turns, toggled, and maxSteps counts a batch once", async () => {
  const [model, trainer] = [new Duo(({ sgds }) => sgds), quiet({ maxSteps: 3 })];
  await trainer.fit(model, repeated(2));
  expect(model.turns.join(" ")).toBe("Aa Bb Aa Bb Aa Bb");
  expect([trainer.globalStep, trainer.optimizerSteps, await model.a.item(), await model.b.item()]).toEqual([
    3,
    [3, 3],
    -2,
    -2,
  ]);
  expect([model.a.requiresGrad, model.b.requiresGrad, Object.hasOwn(model.sgds[0], "step")]).toEqual([
    true,
    true,
    false,
  ]);
});

test("toggling leaves a frozen parameter frozen", async () => {
  const frozen = nn.parameter(ones([]), { requiresGrad: false });
  const model = new Duo(({ sgds }) => sgds);
  model.sgds[1].addParamGroup({ params: [frozen] });
  await quiet().fit(model, repeated(1));
  expect(frozen.requiresGrad).toBe(false);
});

test.each([
  [1, "Aa Aa Bb Aa Aa Aa Bb Aa", [6, 2]],
  [2, "Aa Aa Aa Aa Aa Aa Aa Aa", [4, 0]],
])("with frequencies and windows of %i, a scheduler follows its own optimizer", async (window, turns, steps) => {
  for (const interval of ["step", "epoch"]) {
    const model = new Duo(({ sgds, schedulers }) =>
      sgds.map((optimizer, i) => ({
        optimizer,
        frequency: 2 - i,
        lrScheduler: { scheduler: schedulers[i], interval },
      })),
    );
    await quiet({ maxEpochs: 2, accumulateGradBatches: window }).fit(model, repeated(4));
    expect(model.turns.join(" ")).toBe(turns);
    const expected = interval === "step" ? steps : steps.map((count) => Math.min(count, 2));
    expect(model.schedulers.map(({ lastEpoch }) => lastEpoch)).toEqual(expected);
  }
});

test("a step scheduler's frequency counts across epochs", async () => {
  const model = new Duo((d) => [[d.sgds[0]], [{ scheduler: d.schedulers[0], interval: "step", frequency: 5 }]]);
  await quiet({ maxEpochs: 4 }).fit(model, repeated(3));
  expect(model.schedulers[0].lastEpoch).toBe(2);
});

test("a batch without a loss, or a step that optimizerStep leaves out, moves no scheduler", async () => {
  const warnings = captured("warnings");
  const model = new Duo((d) => [[d.sgds[0]], [{ scheduler: d.schedulers[0], interval: "step" }]]);
  model.trainingStep = (x, batchIdx) => (batchIdx === 0 ? undefined : model.a.mul(x.mean()));
  model.optimizerStep = (_, batchIdx, optimizer, closure) =>
    void (batchIdx === 1 ? closure() : optimizer.step(closure));
  await quiet().fit(model, repeated(4));
  expect([model.schedulers[0].lastEpoch, await model.a.item(), warnings.length]).toEqual([2, -1, 1]);
  model.optimizerStep = () => {};
  await expect(quiet().fit(model, repeated(1))).rejects.toThrow("did not run its closure");
});

async function plateauMetrics(options: TrainerOptions, config: Partial<SchedulerConfig> = {}) {
  const metrics: unknown[] = [];
  const model = scoring([9, 8, 7, 6, 5, 4], {
    trainingStep(x: Tensor) {
      this.log("train", this.trainer.globalStep, { onEpoch: true });
      return this.w.mul(x.mean());
    },
    configureOptimizers() {
      const optimizer = this.sgd();
      return { optimizer, lrScheduler: { scheduler: new ReduceLROnPlateau(optimizer), monitor: "val", ...config } };
    },
    lrSchedulerStep: (_scheduler, _index, metric) => metrics.push(metric),
  });
  await quiet({ numSanityValSteps: 0, maxEpochs: 2, ...options }).fit(model, repeated(4), repeated(1));
  return metrics;
}

test("a plateau scheduler steps once for each fresh value", async () => {
  expect(await plateauMetrics({ maxEpochs: 5, checkValEveryNEpoch: 2 })).toEqual([9, 8]);
  expect(await plateauMetrics({ valCheckInterval: 2 })).toEqual([9, 8, 7, 6]);
  expect(await plateauMetrics({ valCheckInterval: 3 }, { interval: "step" })).toEqual([9, 8]);
  expect(await plateauMetrics({ valCheckInterval: 2 }, { frequency: 2 })).toEqual([8, 6]);
  expect(await plateauMetrics({ valCheckInterval: 2 }, { monitor: "train" })).toEqual([1.5, 5.5]);
  expect(await plateauMetrics({ maxEpochs: 1 }, { monitor: "train_step", interval: "step" })).toEqual([0, 1, 2, 3]);
});

test("a monitor that is never logged is an error that lists what is, or a warning if not strict", async () => {
  await expect(plateauMetrics({}, { monitor: "vla" })).rejects.toThrow(/monitors "vla".*"val"/);
  const warnings = captured("warnings");
  expect([await plateauMetrics({}, { monitor: "vla", strict: false }), warnings.length]).toEqual([[], 1]);
});

test("lrSchedulerStep can step a scheduler of any interface", async () => {
  const foreign = (optimizer: Optimizer) => ({ optimizer, stateDict: () => ({}), loadStateDict() {} });
  const model = new Duo(({ sgds }) => [sgds, [foreign(sgds[1])]]);
  model.lrSchedulerStep = ({ optimizer }, index, metric) => {
    expect([index, metric]).toEqual([1, undefined]);
    optimizer.paramGroups[0].lr /= 2;
  };
  await quiet({ maxEpochs: 2 }).fit(model, repeated(1));
  expect(model.sgds.map(({ paramGroups }) => paramGroups[0].lr)).toEqual([1, 0.25]);
});

test("manual optimization: hooks fire, steps are counted, and no scheduler is stepped", async () => {
  const model = new Duo(({ sgds, schedulers }) => [sgds, schedulers]);
  const [onBeforeOptimizerStep, onAfterBackward] = [vi.fn(), vi.fn()];
  Object.assign(model, { automaticOptimization: false, onBeforeOptimizerStep, onAfterBackward });
  model.trainingStep = (x, batchIdx) => {
    model.manualBackward(model.a.add(model.b).mul(x.mean()));
    if (batchIdx % 2 === 0) return;
    model.clipGradients(model.optimizers()[1], 1, "value");
    for (const optimizer of model.optimizers()) optimizer.step();
    model.zeroGrad();
  };
  const trainer = quiet();
  await trainer.fit(model, batchesOf(1, 2, 3, 4));
  expect([await model.a.item(), await model.b.item(), trainer.globalStep]).toEqual([-9, -1, 2]);
  expect([onAfterBackward.mock.calls.length, onBeforeOptimizerStep.mock.calls.length]).toEqual([4, 4]);
  expect([model.lrSchedulers(), model.schedulers[0].lastEpoch]).toEqual([model.schedulers, 0]);
  await expect(quiet({ gradientClipVal: 1 }).fit(model, repeated(1))).rejects.toThrow("with manual optimization");
});

test("onBeforeOptimizerStep sees the gradient before clipping", async () => {
  let seen: Promise<number> | undefined;
  const model = new Slope({
    onBeforeOptimizerStep() {
      seen = this.w.grad?.item();
    },
  });
  await quiet({ gradientClipVal: 2 }).fit(model, batchesOf(8));
  expect([await seen, await model.w.item()]).toEqual([8, expect.closeTo(-1, 5)]);
});

test("estimatedSteppingBatches is what globalStep ends at", async () => {
  for (const options of [{ maxEpochs: 3, accumulateGradBatches: 2 }, { maxEpochs: 9, maxSteps: 7 }, { maxSteps: 4 }]) {
    const trainer = quiet(options);
    await trainer.fit(new Slope(), repeated(5));
    expect(trainer.estimatedSteppingBatches).toBe(trainer.globalStep);
  }
});

test("a parameter in a #private field is an error, on whichever batch it is first used", async () => {
  class Hiding extends Slope {
    #hidden = nn.parameter(ones([2, 3]));
    trainingStep(x: Tensor) {
      return super.trainingStep(x).add(this.trainer.globalStep === 2 ? this.#hidden.sum() : 0);
    }
  }
  await expect(quiet().fit(new Hiding(), repeated(3))).rejects.toThrow(/shape \[2, 3\].*#private/);
});

test("what trainingStep returns is checked, and reaches onTrainBatchEnd", async () => {
  const fitWith = (hooks: object) => quiet().fit(new Slope(hooks), batchesOf([1, 2]));
  await expect(fitWith({ trainingStep: () => 3 })).rejects.toThrow("must return a loss tensor");
  await expect(fitWith({ trainingStep: (x: Tensor) => x })).rejects.toThrow("of shape [2]");
  let extra: unknown;
  await fitWith({
    trainingStep(this: Slope, x: Tensor) {
      return { loss: this.w.square(), doubled: x.mul(2) };
    },
    async onTrainBatchEnd({ doubled }: { doubled: Tensor }) {
      extra = await doubled.toArray();
    },
  });
  expect(extra).toEqual([2, 4]);
});

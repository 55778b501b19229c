import { basename } from "node:path";
import * as nn from "@kindling/nn";
import { Adam, SGD, StepLR } from "@kindling/optim";
import { ones, type Tensor } from "@kindling/tensor";
import { expect, onTestFinished, test } from "vitest";
import {
  EarlyStopping,
  type EarlyStoppingOptions,
  GradientAccumulationScheduler,
  LearningRateFinder,
  LearningRateMonitor,
  loadCheckpoint,
  MemoryLogger,
  ModelCheckpoint,
  type ModelCheckpointOptions,
  Profiler,
  ProgressBar,
  Timer,
  type TrainerOptions,
  WeightAveraging,
} from "../../src/index.ts";
import { noisy, quiet, repeated, Slope, scoring, weightsOf } from "../support/models.ts";
import { captured, checkpointsIn, scratch } from "../support/scratch.ts";

const NO_SANITY = { numSanityValSteps: 0 };

test.each<[EarlyStoppingOptions, number[], number]>([
  [{ patience: 2 }, [3, 2, 2, 1, 4, 5, 0], 6],
  [{ patience: 1, mode: "max" }, [1, 2, 1, 5], 3],
  [{ stoppingThreshold: 2 }, [3, 2, 1, 0], 3],
  [{ divergenceThreshold: 5 }, [3, 5, 6, 0], 3],
  [{}, [3, Number.NaN, 1], 2],
])("EarlyStopping %j on %j ends after %i epochs", async (options, scores, epochs) => {
  const trainer = quiet({ ...NO_SANITY, maxEpochs: 20, callbacks: [new EarlyStopping("val", options)] });
  await trainer.fit(scoring(scores), repeated(1), repeated(1));
  expect(trainer.currentEpoch).toBe(epochs);
});

test("EarlyStopping counts checks, restores the best weights, and stays stopped when resumed", async () => {
  const options = { ...NO_SANITY, maxEpochs: 20, checkValEveryNEpoch: 2, defaultRootDir: scratch() };
  for (const ckptPath of [undefined, "last"]) {
    const model = scoring([3, 1, 2, 2]);
    const trainer = quiet({
      ...options,
      callbacks: [new EarlyStopping("val", { patience: 2, restoreBestWeights: true })],
    });
    await trainer.fit(model, repeated(1), repeated(1), { ckptPath });
    expect([trainer.currentEpoch, await model.w.item()]).toEqual([8, 1 - 4]);
  }
});

async function saved(options: ModelCheckpointOptions, scores: number[], more: TrainerOptions = {}) {
  const [root, saver] = [scratch(), new ModelCheckpoint(options)];
  const trainer = quiet({ ...NO_SANITY, maxEpochs: 3, defaultRootDir: root, callbacks: [saver], ...more });
  await trainer.fit(scoring(scores), repeated(2), repeated(1));
  return { files: checkpointsIn(root), best: basename(saver.bestModelPath ?? ""), saver };
}

test("ModelCheckpoint: names, NaN, ties, and only fresh scores", async () => {
  const named = { monitor: "val", filename: "{epoch:02d}-{val:.2f}-{absent}" };
  expect((await saved(named, [Number.NaN, 0.125, 0.125])).files).toEqual(["epoch=01-val=0.13-absent=0.ckpt"]);
  expect((await saved({ filename: "model" }, [])).files).toEqual(["model.ckpt"]);
  expect(await saved({ monitor: "val", filename: "m", saveTopK: 2 }, [3, 1, 2])).toMatchObject({
    files: ["m-v1.ckpt", "m.ckpt"],
    best: "m-v1.ckpt",
  });
  const sparse = await saved({ monitor: "val", saveTopK: -1 }, [1], { checkValEveryNEpoch: 2 });
  expect(sparse.files).toEqual(["epoch=1-step=4.ckpt"]);
  const frequent = await saved({ monitor: "val" }, [5, 4, 1, 3, 3, 3], { valCheckInterval: { batches: 1 } });
  expect(frequent.files).toEqual(["epoch=1-step=3.ckpt"]);
  expect((await saved({ everyNEpochs: 2, saveTopK: -1 }, [])).files).toEqual(["epoch=1-step=4.ckpt"]);
  expect((await saved({ trainTimeInterval: { seconds: 0 }, saveTopK: -1 }, [])).files).toHaveLength(6);
  await expect(saved({ monitor: "vla" }, [1])).rejects.toThrow('monitors "vla"');
  expect(() => new ModelCheckpoint({ saveTopK: 2 })).toThrow("needs a monitor");
  expect(() => new ModelCheckpoint({ everyNEpochs: 1, everyNTrainSteps: 1 })).toThrow("only one of");
});

test("last.ckpt is current although the score has not improved", async () => {
  const { saver, best } = await saved({ monitor: "val", saveLast: true }, [1, 2, 3]);
  expect([best, (await loadCheckpoint(saver.lastModelPath as string)).globalStep]).toEqual(["epoch=0-step=2.ckpt", 6]);
});

test("LearningRateMonitor names optimizers and groups, and follows each scheduler's interval", async () => {
  const [u, v] = [nn.parameter(ones([])), nn.parameter(ones([]))];
  const model = new Slope({
    trainingStep() {
      return this.w.add(u).add(v);
    },
    configureOptimizers() {
      const [first, second] = [
        this.sgd(),
        new SGD([{ params: [u] }, { params: [v], name: "head" }], { lr: 3, momentum: 0.5 }),
      ];
      return [[first, second], [{ scheduler: new StepLR(first, { stepSize: 1, gamma: 0.5 }), interval: "step" }]];
    },
  });
  const logger = new MemoryLogger();
  const callbacks = [new LearningRateMonitor({ logMomentum: true })];
  await quiet({ logger, logEveryNSteps: 1, callbacks }).fit(Object.assign(model, { u, v }), repeated(2));
  const groups = { "lr-SGD-1/pg1": 3, "lr-SGD-1/pg1-momentum": 0.5, "lr-SGD-1/head": 3, "lr-SGD-1/head-momentum": 0.5 };
  expect(logger.rows).toEqual([
    { step: 0, metrics: { epoch: 0, ...groups } },
    { step: 0, metrics: { epoch: 0, "lr-SGD": 1, "lr-SGD-momentum": 0 } },
    { step: 1, metrics: { epoch: 0, "lr-SGD": 0.5, "lr-SGD-momentum": 0 } },
  ]);
  await expect(quiet({ callbacks }).fit(model, repeated(1))).rejects.toThrow("needs a logger");
});

test("GradientAccumulationScheduler changes the window by epoch", async () => {
  const callbacks = [new GradientAccumulationScheduler({ 3: 2, 1: 4 })];
  const trainer = quiet({ maxEpochs: 4, callbacks });
  await trainer.fit(new Slope(), repeated(4));
  expect([trainer.globalStep, trainer.estimatedSteppingBatches]).toEqual([4 + 1 + 1 + 2, 8]);
  await expect(quiet({ callbacks, accumulateGradBatches: 2 }).fit(new Slope(), [])).rejects.toThrow(
    "cannot be combined",
  );
});

test("a Timer can wait for the end of the epoch, and its time counts across a resume", async () => {
  const root = scratch();
  for (const ckptPath of [undefined, "last"]) {
    const timer = new Timer({ duration: { seconds: 1e-6 }, interval: "epoch" });
    const trainer = quiet({ maxEpochs: 9, callbacks: [timer], defaultRootDir: root });
    await trainer.fit(new Slope(), repeated(3), { ckptPath });
    expect([trainer.globalStep, timer.timeRemaining]).toEqual([3, 0]);
  }
});

test("WeightAveraging: validation, checkpoints and the result have the average, and training does not", async () => {
  const model = new Slope({
    validationStep() {
      this.log("w", this.w);
    },
  });
  const [logger, root] = [new MemoryLogger(), scratch()];
  const trainer = quiet({
    maxEpochs: 2,
    logger,
    defaultRootDir: root,
    callbacks: [new WeightAveraging({ decay: 0.5 })],
  });
  await trainer.fit(model, repeated(2), repeated(1));
  // The weight is 0, -1, -2 and -3 after the four steps.
  expect(logger.history("w").map(({ value }) => value)).toEqual([-0.5, -2.125]);
  const { stateDict } = await loadCheckpoint(trainer.checkpointCallback?.bestModelPath as string);
  expect([await model.w.item(), await stateDict.w.item()]).toEqual([-2.125, -2.125]);
});

test("WeightAveraging without a decay gives the mean of its updates, across a resume too", async () => {
  const defaultRootDir = scratch();
  const fit = async (maxEpochs: number, ckptPath?: string) => {
    const [model, averaging] = [new Slope(), new WeightAveraging({ decay: null, startStep: 3, updateEveryNSteps: 2 })];
    await quiet({ maxEpochs, defaultRootDir, callbacks: [averaging] }).fit(model, repeated(6), { ckptPath });
    return model.w.item();
  };
  // After step n the weight is 1 - n, and the even steps from 4 on count.
  expect(await fit(1)).toBe(-4);
  expect(await fit(2, "last")).toBeCloseTo(-7, 5);
});

test("LearningRateFinder picks a rate at which a parabola converges, and leaves no trace", async () => {
  captured("output");
  const parabola = (lr: number) => {
    const model = new Slope({
      trainingStep() {
        return this.w.square().add(1);
      },
      configureOptimizers() {
        return this.sgd(Reflect.get(this, "lr"));
      },
    });
    return Object.assign(model, { lr });
  };
  const [model, finder] = [parabola(1e-9), new LearningRateFinder({ minLr: 1e-5, maxLr: 100, numTrainingSteps: 60 })];
  const trainer = quiet({ callbacks: [finder] });
  await trainer.fit(model, repeated(3));
  expect(finder.suggestion).toBeGreaterThan(0.01);
  expect(finder.suggestion).toBeLessThan(1);
  expect(finder.results.length).toBeLessThan(60);
  const plain = parabola(finder.suggestion as number);
  await quiet().fit(plain, repeated(3));
  expect([model.lr, model.trainer === trainer, await weightsOf(model)]).toEqual([
    plain.lr,
    true,
    await weightsOf(plain),
  ]);
  await expect(trainer.fit(new Slope(), repeated(1))).rejects.toThrow('a number field "lr"');
});

test("Profiler reports by hook and by layer", async () => {
  const [output, profiler] = [captured("output"), new Profiler({ skipBatches: 1, batches: 2 })];
  const [model, train] = noisy();
  model.configureOptimizers = () => [[new Adam(model.parameters())], []] as never;
  await quiet({ callbacks: [profiler] }).fit(model, train);
  expect(profiler.hooks.get("trainingStep")?.calls).toBe(5);
  expect([...profiler.layers.keys()]).toEqual(expect.arrayContaining(["net.0", "net.4"]));
  expect(output.join("")).toMatch(/^Hook +Calls[\s\S]*\nLayer +Kernels[\s\S]*\nnet\.0 /);
});

async function printed(options = {}) {
  const output = captured("output");
  const model = new Slope({
    trainingStep(x: Tensor) {
      this.log("shown\x1b", 2, { progBar: true });
      this.log("other", 3);
      return this.w.mul(x.mean());
    },
  });
  const callbacks = [new ProgressBar({ unit: "images", refreshSeconds: 1e-9 })];
  await quiet({ enableProgressBar: true, enableModelSummary: true, callbacks, ...options }).fit(
    model,
    repeated(3),
    repeated(1),
  );
  return output.join("");
}

test("outside a terminal, the summary and the progress are plain lines", async () => {
  const text = await printed();
  expect(text).toContain("1 parameters, 1 trainable\n");
  expect(text).toMatch(/\nEpoch 1\/1 {2}2\/3 {2}[\d.]+ images\/s {2}0:00 left {2}loss 0 {2}shown {2}2\n/);
  expect(text).toMatch(/\nEpoch 1\/1 {2}3\/3 .* val 1\n$/);
  expect(text.replaceAll("\n", "")).not.toMatch(/\p{Cc}|other/u);
});

test("the bar counts to maxSteps, if that comes before the epoch's end", async () => {
  expect(await printed({ maxSteps: 1, accumulateGradBatches: 2 })).toMatch(/Epoch 1\S* {2}1\/2 .* {2}2\/2 /s);
});

test("in a terminal, the bar redraws one line", async () => {
  const { isTTY, columns } = process.stderr;
  Object.assign(process.stderr, { isTTY: true, columns: 120 });
  onTestFinished(() => void Object.assign(process.stderr, { isTTY, columns }));
  const lines = (await printed()).trimEnd().split("\n");
  expect(lines.at(-1)).toMatch(/^\rEpoch 1\/1 {2}█+░+ {2}1\/3.*\rEpoch 1\/1 {2}█+ {2}3\/3/s);
});

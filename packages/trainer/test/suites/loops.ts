import { DataLoader } from "@kindling/data";
import * as nn from "@kindling/nn";
import { getRandomState, isGradEnabled, memoryUsage, ones, rand, type Tensor } from "@kindling/tensor";
import { expect, test, vi } from "vitest";
import { DataModule, MemoryLogger, ModelCheckpoint, Trainer, type TrainerOptions } from "../../src/index.ts";
import { batchesOf, NOISY_OPTIONS, noisy, quiet, repeated, Slope, weightsOf } from "../support/models.ts";
import { captured, scratch } from "../support/scratch.ts";

async function validatedAt(options: TrainerOptions, train: Iterable<Tensor> | (() => Iterable<Tensor>) = repeated(5)) {
  const steps: number[] = [];
  const callbacks = [{ onValidationEnd: (trainer: Trainer) => steps.push(trainer.globalStep) }];
  await quiet({ numSanityValSteps: 0, callbacks, ...options }).fit(new Slope(), train, repeated(1));
  return steps;
}

test.each(["limitTrainBatches", "limitValBatches", "limitTestBatches", "valCheckInterval", "overfitBatches"])(
  "%s of exactly 1 offers both meanings",
  (name) => expect(() => new Trainer({ [name]: 1 })).toThrow(/"all" or \{ batches: 1 \}/),
);

test.each([
  [{ maxEpoch: 3 }, 'unknown option "maxEpoch"'],
  [{ maxEpochs: 1.5 }, "maxEpochs must be a whole number"],
  [{ limitTrainBatches: 2.5 }, "a fraction below 1"],
  [{ maxTime: 60 }, "a duration"],
  [{ valCheckInterval: 0 }, "cannot be 0"],
  [{ callbacks: [ModelCheckpoint] }, "each a callback object"],
  [{ enableCheckpointing: false, callbacks: [new ModelCheckpoint()] }, "enableCheckpointing is false"],
])("bad options are refused: %j", (options, message) => {
  expect(() => new Trainer(options as TrainerOptions)).toThrow(message);
});

test.each([
  [0.5, 2],
  [3, 3],
  [9, 5],
  [0, 0],
  ["all", 5],
  [{ batches: 1 }, 1],
] as const)("limitTrainBatches %j gives %i steps", async (limitTrainBatches, steps) => {
  const trainer = quiet({ limitTrainBatches });
  await trainer.fit(new Slope(), repeated(5));
  expect(trainer.globalStep).toBe(steps);
});

test("a fraction needs a length, and must leave a batch", async () => {
  await expect(quiet({ limitTrainBatches: 0.1 }).fit(new Slope(), repeated(5))).rejects.toThrow("less than one batch");
  await expect(quiet({ limitTrainBatches: 0.5 }).fit(new Slope(), () => repeated(5))).rejects.toThrow("has no length");
});

test("validation intervals", async () => {
  expect(await validatedAt({ maxEpochs: 3, valCheckInterval: 7, checkValEveryNEpoch: null })).toEqual([7, 14]);
  expect(await validatedAt({ valCheckInterval: { seconds: 0 } })).toEqual([1, 2, 3, 4, 5]);
  expect(await validatedAt({ valCheckInterval: { hours: 1 } })).toEqual([]);
  expect(await validatedAt({ limitValBatches: 0 })).toEqual([]);
  expect(await validatedAt({ maxEpochs: 2 }, () => repeated(3))).toEqual([3, 6]);
  await expect(validatedAt({ valCheckInterval: 7 })).rejects.toThrow("an epoch has 5");
});

test("a loader without a length trains like one with it, short last window included", async () => {
  const batches = batchesOf(1, 2, 4, 8, 16);
  async function* stream() {
    yield* batches;
  }
  for (const loader of [batches, stream]) {
    const [model, trainer] = [new Slope(), quiet({ accumulateGradBatches: 2, maxEpochs: 2 })];
    await trainer.fit(model, loader);
    expect([trainer.globalStep, await model.w.item()]).toEqual([6, 1 - 31]);
  }
  await expect(quiet({ maxEpochs: 2 }).fit(new Slope(), stream())).rejects.toThrow("can be read only once");
  await expect(quiet().fit(new Slope(), [])).rejects.toThrow("gave no batches");
});

test("shouldStop waits for minEpochs and minSteps, and maxTime stops", async () => {
  const callbacks = [{ onTrainStart: (trainer: Trainer) => Object.assign(trainer, { shouldStop: true }) }];
  for (const [options, steps] of [
    [{ callbacks, minEpochs: 2 }, 6],
    [{ callbacks, minSteps: 4 }, 4],
    [{ maxTime: { seconds: 0 } }, 1],
  ] as const) {
    const trainer = quiet({ maxEpochs: 9, ...options });
    await trainer.fit(new Slope(), repeated(3));
    expect(trainer.globalStep).toBe(steps);
  }
});

test("onTrainBatchStart can end the epoch", async () => {
  const trainer = quiet({ maxEpochs: 2 });
  await trainer.fit(new Slope({ onTrainBatchStart: (_, index) => (index === 2 ? -1 : 0) }), repeated(5));
  expect([trainer.currentEpoch, trainer.globalStep]).toEqual([2, 4]);
});

test("fastDevRun runs n batches of each loop and writes nothing", async () => {
  const [logger, validationStep] = [new MemoryLogger(), vi.fn()];
  const trainer = quiet({ fastDevRun: 2, maxEpochs: 9, logger, logEveryNSteps: 1, defaultRootDir: scratch() });
  await trainer.fit(new Slope({ validationStep }), repeated(5), repeated(5));
  expect([trainer.globalStep, validationStep.mock.calls.length]).toEqual([2, 2]);
  expect([logger.rows, trainer.checkpointCallback]).toEqual([[], null]);
});

test("overfitBatches repeats the same batches of a shuffled loader", async () => {
  const seen: unknown[] = [];
  const model = new Slope({ onTrainBatchStart: async (x: Tensor) => seen.push(await x.item()) });
  const loader = new DataLoader([1, 2, 3, 4, 5, 6, 7, 8], { shuffle: true, seed: 3 });
  await quiet({ overfitBatches: 2, maxEpochs: 3 }).fit(model, loader);
  expect(seen).toEqual([seen.slice(0, 2), seen.slice(0, 2), seen.slice(0, 2)].flat());
});

test("the sanity check leaves no trace, and evaluation puts each module's mode back", async () => {
  const layers = { dropout: new nn.Dropout(), frozen: new nn.Dropout().eval() };
  const before = getRandomState();
  const model = new Slope({
    validationStep() {
      expect([layers.dropout.training, isGradEnabled()]).toEqual([false, false]);
      this.log("val", rand([]));
    },
    onTrainStart() {
      expect([getRandomState(), this.trainer.callbackMetrics]).toEqual([before, {}]);
    },
  });
  await quiet().fit(Object.assign(model, layers), repeated(1), repeated(3));
  expect([layers.dropout.training, layers.frozen.training]).toEqual([true, false]);
});

test("a data module gives the loaders of each stage, several for validation", async () => {
  const calls: string[] = [];
  class Data extends DataModule {
    prepareData = () => calls.push("prepare");
    setup = (stage: string) => calls.push(`setup ${stage}`);
    teardown = (stage: string) => calls.push(`teardown ${stage}`);
    trainDataloader = async () => repeated(2);
    valDataloader = () => [() => batchesOf(3), new DataLoader([5, 7])];
  }
  const [model, trainer] = [new Slope(), quiet()];
  await trainer.fit(model, new Data());
  expect(await trainer.validate(model, new Data())).toEqual([
    { "val/dataloader_idx_0": 3 },
    { "val/dataloader_idx_1": 6 },
  ]);
  expect(calls).toEqual(["prepare", "setup fit", "teardown fit", "prepare", "setup validate", "teardown validate"]);
});

test("predict falls back on forward, and its outputs outlive their batches", async () => {
  const model = Object.assign(new Slope(), { forward: (x: Tensor) => x });
  const outputs = await quiet().predict(model, new DataLoader([1, 2, 3], { batchSize: 2 }));
  expect(await Promise.all(outputs.map((output) => output.toArray()))).toEqual([[1, 2], [3]]);
  await expect(quiet().test(model, [])).rejects.toThrow("has no testStep");
});

test.each(["trainingStep", "onAfterBackward", "onBeforeOptimizerStep", "optimizerStep", "validationStep"])(
  "a promise from %s is an error",
  async (hook) => {
    const fitting = quiet().fit(new Slope({ [hook]: async () => {} }), repeated(1), repeated(1));
    await expect(fitting).rejects.toThrow(`${hook} returned a promise`);
  },
);

test("other hooks are awaited, and the transfer hooks may replace the batch", async () => {
  const later = <T>(value: T) => new Promise<T>((resolve) => setTimeout(resolve, 1, value));
  const model = new Slope({
    onBeforeBatchTransfer: (x: Tensor) => later(x.add(1)),
    onAfterBatchTransfer: (x: Tensor) => later(x.mul(10)),
    async onTrainEpochStart() {
      this.w.assign(await later(ones([]).mul(100)));
    },
  });
  await quiet().fit(model, repeated(1));
  expect(await model.w.item()).toBe(80);
});

test("after an exception onException runs, loggers fail and end hooks do not run", async () => {
  const [error, onException, onFitEnd, finalize] = [new Error("boom"), vi.fn(), vi.fn(), vi.fn()];
  const trainer = quiet({ callbacks: [{ onException, onFitEnd }], logger: { logMetrics() {}, finalize } });
  const model = new Slope({ onTrainBatchEnd: () => Promise.reject(error) });
  await expect(trainer.fit(model, repeated(1))).rejects.toBe(error);
  expect([onException.mock.calls[0][2], finalize.mock.calls, onFitEnd.mock.calls]).toEqual([error, [["failed"]], []]);
  expect(process.listenerCount("SIGINT")).toBe(0);
});

test("an endless fit lets timers run, so a signal can abort it", async () => {
  const fitting = quiet({ maxEpochs: -1 }).fit(new Slope(), repeated(2), { signal: AbortSignal.timeout(30) });
  await expect(fitting).rejects.toMatchObject({ name: "TimeoutError" });
});

test("a trainer runs one call at a time, and warns of a loader that it cannot use", async () => {
  const [trainer, warnings] = [quiet(), captured("warnings")];
  const first = trainer.fit(new Slope({ validationStep: undefined }), repeated(1), repeated(1));
  await expect(trainer.fit(new Slope(), repeated(1))).rejects.toThrow("already running");
  await first;
  expect(warnings).toEqual([expect.stringContaining("no validationStep")]);
});

test("compile: false agrees with compiled steps, and neither leaks", async () => {
  const results = [];
  for (const compile of [true, false]) {
    const used: number[] = [];
    const callbacks = [{ onTrainEpochStart: () => used.push(memoryUsage().usedBytes) }];
    const [model, ...loaders] = noisy();
    await quiet({ ...NOISY_OPTIONS, maxEpochs: 4, compile, callbacks, defaultRootDir: scratch() }).fit(
      model,
      ...loaders,
    );
    expect(used[3]).toBeLessThanOrEqual(used[2]);
    results.push(Object.values(await weightsOf(model.net.at(-1))).flat() as number[]);
  }
  expect(results[1]).toEqual(results[0].map((value) => expect.closeTo(value, 4)));
});

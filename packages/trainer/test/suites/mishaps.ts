import { cpSync, readdirSync, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { MeanAbsoluteError } from "@kindling/metrics";
import * as nn from "@kindling/nn";
import { linspace, type Tensor, zerosLike } from "@kindling/tensor";
import { expect, test } from "vitest";
import {
  EarlyStopping,
  LearningRateFinder,
  loadCheckpoint,
  ModelCheckpoint,
  type ModelCheckpointOptions,
  WeightAveraging,
} from "../../src/index.ts";
import { batchesOf, quiet, repeated, Slope, scoring } from "../support/models.ts";
import { captured, checkpointsIn, scratch } from "../support/scratch.ts";

function saving(root: string, maxEpochs: number, ...savers: ModelCheckpointOptions[]) {
  const callbacks = savers.map((options) => new ModelCheckpoint(options));
  return quiet({ maxEpochs, numSanityValSteps: 0, defaultRootDir: root, callbacks });
}

/** A module that aborts at the end of that step. */
function abortingAt(step: number) {
  const controller = new AbortController();
  const model = new Slope({
    onTrainBatchEnd() {
      if (this.trainer.globalStep === step) controller.abort();
    },
  });
  return { model, signal: controller.signal };
}

/** Its loss is finite, but for a batch of 0 its gradient is not. */
function steep() {
  return new Slope({
    trainingStep(x: Tensor) {
      return this.w.sub(this.w.detach()).add(x.mean()).sqrt();
    },
  });
}

test('a copied folder keeps its "last" and its ranking, whatever the times of its files', async () => {
  const [root, copy, options] = [scratch(), scratch(), { monitor: "val", saveTopK: 2, saveLast: true }];
  await saving(root, 4, options).fit(scoring([1, 2, 3, 4]), repeated(1), repeated(1));
  cpSync(root, copy, { recursive: true });
  for (const [age, name] of checkpointsIn(copy).entries()) {
    utimesSync(join(copy, "version_0/checkpoints", name), 100 - age, 100 - age);
  }
  const [scores, trainer] = [[5, 0, 0, 0], saving(copy, 5, options)];
  await trainer.fit(scoring(scores), repeated(1), repeated(1), { ckptPath: "last" });
  expect([scores.length, trainer.checkpointCallback?.bestModelScore]).toEqual([3, 1]);
  expect(checkpointsIn(copy)).toEqual(["epoch=0-step=1.ckpt", "epoch=1-step=2.ckpt", "last.ckpt"]);
});

test('files of weights neither hide nor replace the "last" that can resume', async () => {
  const root = scratch();
  const savers = [
    { everyNTrainSteps: 4, saveTopK: 0, saveLast: true },
    { everyNTrainSteps: 1, saveWeightsOnly: true },
  ];
  const { model, signal } = abortingAt(2);
  await expect(saving(root, 1, ...savers).fit(model, repeated(9), { signal })).rejects.toThrow("abort");
  const crashing = new Slope({
    onTrainBatchStart(_, batchIdx) {
      if (batchIdx === 6) throw new Error("crash");
    },
  });
  await expect(saving(root, 1, ...savers).fit(crashing, repeated(9), { ckptPath: "last" })).rejects.toThrow("crash");
  const seen: number[] = [];
  const resumed = new Slope({ onTrainBatchStart: (_, batchIdx) => void seen.push(batchIdx) });
  await saving(root, 1, ...savers).fit(resumed, repeated(9), { ckptPath: "last" });
  expect([seen, await resumed.w.item()]).toEqual([[4, 5, 6, 7, 8], 1 - 9]);
});

test("an abort can be resumed although the step's file holds only weights", async () => {
  const [root, saver] = [scratch(), { everyNTrainSteps: 1, saveWeightsOnly: true, saveLast: true }];
  const { model, signal } = abortingAt(2);
  await expect(saving(root, 1, saver).fit(model, repeated(4), { signal })).rejects.toThrow("abort");
  const resumed = new Slope();
  await saving(root, 1, saver).fit(resumed, repeated(4), { ckptPath: "last" });
  expect(await resumed.w.item()).toBe(1 - 4);
});

test("a run started by mistake in another's dirpath leaves that one's last.ckpt", async () => {
  const saver = { dirpath: scratch(), saveTopK: 0, saveLast: true };
  await saving(scratch(), 5, saver).fit(new Slope(), repeated(1));
  await saving(scratch(), 1, saver).fit(new Slope(), repeated(1));
  const trainer = saving(scratch(), 2, saver);
  await trainer.fit(new Slope(), repeated(1), { ckptPath: "last" });
  const stepIn = async (name: string) => [name, (await loadCheckpoint(join(saver.dirpath, name))).globalStep];
  const steps = Object.fromEntries(await Promise.all(readdirSync(saver.dirpath).map(stepIn)));
  expect(steps).toEqual({ "last.ckpt": 5, "last-v1.ckpt": 2 });
  expect(basename(trainer.checkpointCallback?.lastModelPath as string)).toBe("last-v1.ckpt");
});

test("a run resumed with other options carries on in its last.ckpt", async () => {
  const saver = { dirpath: scratch(), saveTopK: 0, saveLast: true };
  const ckptPath = `${saver.dirpath}/./last.ckpt`;
  await saving(scratch(), 1, saver).fit(new Slope(), repeated(1));
  await saving(scratch(), 3, { ...saver, everyNTrainSteps: 1 }).fit(new Slope(), repeated(1), { ckptPath });
  expect([readdirSync(saver.dirpath), (await loadCheckpoint(ckptPath)).globalStep]).toEqual([["last.ckpt"], 3]);
});

test("a stop that minEpochs has postponed survives a resume", async () => {
  const epochsAfter = async (...limits: number[]) => {
    const [root, model] = [scratch(), scoring([5, 6, 4, 3, 2, 1, 0])];
    for (const [i, maxEpochs] of limits.entries()) {
      const callbacks = [new EarlyStopping("val", { patience: 1 })];
      const trainer = quiet({ maxEpochs, minEpochs: 4, numSanityValSteps: 0, defaultRootDir: root, callbacks });
      await trainer.fit(model, repeated(1), repeated(1), { ckptPath: i ? "last" : undefined });
    }
    return model.trainer.currentEpoch;
  };
  expect([await epochsAfter(7), await epochsAfter(3, 7)]).toEqual([4, 4]);
});

test("a run that broke off leaves nothing in the next one's metrics", async () => {
  class Scored extends Slope {
    error = new MeanAbsoluteError();
    override validationStep(x: Tensor) {
      this.error.update(x, zerosLike(x));
      if (x.numel() > 1) throw new Error("bad batch");
      this.log("error", this.error);
    }
  }
  const model = new Scored();
  await expect(quiet().validate(model, batchesOf([100, 100]))).rejects.toThrow("bad batch");
  expect(await quiet().validate(model, batchesOf(1, 3))).toEqual([{ error: 2 }]);
});

test("an average leaves frozen weights as they are, and has the step that ends a loader without a length", async () => {
  const model = Object.assign(new Slope(), { frozen: nn.parameter(linspace(0.1, 3, 64)) });
  model.frozen.requiresGrad = false;
  const before = await model.frozen.toArray();
  await quiet({ callbacks: [new WeightAveraging({ decay: 0.9 })] }).fit(model, repeated(9));
  expect(await model.frozen.toArray()).toEqual(before);

  const validated: number[] = [];
  const streamed = new Slope({
    async onValidationEpochEnd() {
      validated.push(await this.w.item());
    },
  });
  const callbacks = [new WeightAveraging({ decay: 0.5 })];
  await quiet({ accumulateGradBatches: 2, callbacks }).fit(streamed, () => repeated(3), repeated(1));
  expect([validated.at(-1), await streamed.w.item()]).toEqual([-0.25, -0.25]);
});

test("what the module's hooks unfreeze in the learning-rate sweep is frozen again", async () => {
  captured("output");
  captured("warnings");
  const model = Object.assign(new Slope(), { lr: 1, backbone: new nn.Linear(1, 1) });
  model.backbone.requiresGrad(false).eval();
  model.onTrainEpochStart = () => model.trainer.currentEpoch === 2 && model.backbone.requiresGrad(true).train();
  await quiet({ callbacks: [new LearningRateFinder({ numTrainingSteps: 4 })] }).fit(model, repeated(1));
  expect([model.backbone.weight.requiresGrad, model.backbone.training]).toEqual([false, false]);
});

test.each<[string, (this: Slope, x: Tensor) => Tensor | undefined]>([
  [
    "manualBackward",
    function (x) {
      this.manualBackward(this.w.mul(x.mean()));
      return undefined;
    },
  ],
  [
    "manualBackward of several elements",
    function (x) {
      this.manualBackward(this.w.mul(x), { gradient: zerosLike(x) });
      return undefined;
    },
  ],
  [
    "a plain backward",
    function (x) {
      const loss = this.w.mul(x.mean());
      loss.backward();
      return loss;
    },
  ],
])("a manual step's NaN ends the run although the next loss is finite: %s", async (_, trainingStep) => {
  const model = new Slope({ automaticOptimization: false, trainingStep });
  const batches = batchesOf([1, 1], [1, Number.NaN], [1, 1]);
  await expect(quiet().fit(model, batches)).rejects.toThrow(/loss is NaN .*batch 1.*detectAnomaly/);
});

test("ruined weights are found without checkpoints, and behind a finite average", async () => {
  await expect(quiet().fit(steep(), batchesOf(1, 0))).rejects.toThrow(/w is not finite after step 2.*detectAnomaly/);
  const root = scratch();
  const callbacks = [new WeightAveraging({ updateEveryNSteps: 2 }), new ModelCheckpoint({ everyNTrainSteps: 1 })];
  await expect(quiet({ defaultRootDir: root, callbacks }).fit(steep(), batchesOf(1, 1, 0, 1))).rejects.toThrow(
    "finite",
  );
  expect(checkpointsIn(root)).toEqual(["epoch=0-step=2.ckpt"]);
});

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { SumMetric } from "@kindling/metrics";
import * as nn from "@kindling/nn";
import { PolynomialLR, SGD, StepLR } from "@kindling/optim";
import { getRandomState, manualSeed, ones, randn, type Tensor, tensor } from "@kindling/tensor";
import { expect, test } from "vitest";
import {
  Callback,
  DataModule,
  EarlyStopping,
  MemoryLogger,
  ModelCheckpoint,
  type Trainer,
  type TrainerOptions,
  WeightAveraging,
} from "../../src/index.ts";
import { batchesOf, NOISY_OPTIONS, noisy, quiet, repeated, Slope, scoring, weightsOf } from "../support/models.ts";
import { captured, checkpointsIn, scratch } from "../support/scratch.ts";

/** A run of the noisy model, and everything about its end that a resume could change. A resume gets another seed. */
async function outcome(options: TrainerOptions, ckptPath?: string, signal?: AbortSignal) {
  const [model, train, validation] = noisy(ckptPath ? 99 : 1);
  const stopper = new EarlyStopping("loss_epoch", { patience: 9, minDelta: 9 });
  const callbacks = [...(options.callbacks ?? []), stopper, new WeightAveraging({ decay: 0.5 })];
  const trainer = quiet({ ...NOISY_OPTIONS, ...options, callbacks });
  await trainer.fit(model, train, validation, { ckptPath, signal });
  const { callbackMetrics, globalStep, currentEpoch, optimizers } = trainer;
  const lr = optimizers[0].paramGroups[0].lr;
  const state = {
    weights: await weightsOf(model),
    callbackMetrics,
    globalStep,
    currentEpoch,
    lr,
    waited: stopper.waitCount,
  };
  return { state, trainer };
}

function abortingAfter(batches: number) {
  const controller = new AbortController();
  let seen = 0;
  return {
    signal: controller.signal,
    callbacks: [{ onTrainBatchEnd: () => ++seen === batches && controller.abort() }],
  };
}

const csvOf = (root: string) => readFileSync(join(root, "version_0/metrics.csv"), "utf8");

test.each<TrainerOptions>([{}, { valCheckInterval: 3 }])(
  "aborted after any batch and resumed, a run equals the whole one, log included: %j",
  async (options) => {
    const wholeRoot = scratch();
    const whole = await outcome({ ...options, logger: true, defaultRootDir: wholeRoot });
    expect(whole.state.lr, "the plateau scheduler acts").toBeLessThan(0.05 * 0.9 ** 4 * 0.6);
    for (let batches = 1; batches <= 15; batches++) {
      const shared = { ...options, logger: true, defaultRootDir: scratch() };
      const { signal, callbacks } = abortingAfter(batches);
      const stopped = await outcome({ ...shared, callbacks }, undefined, signal).catch((error) => error);
      if (batches < 15) expect(stopped).toBe(signal.reason);
      expect((await outcome(shared, "last")).state, `after batch ${batches}`).toEqual(whole.state);
      expect(csvOf(shared.defaultRootDir)).toBe(csvOf(wholeRoot));
    }
  },
);

test("cut by any maxSteps and resumed, a run equals the whole one, also from a checkpoint saved after fit", async () => {
  const whole = await outcome({});
  for (let maxSteps = 1; maxSteps <= 9; maxSteps++) {
    const root = scratch();
    const { trainer } = await outcome({ maxSteps, defaultRootDir: root });
    await trainer.saveCheckpoint(join(root, "after.ckpt"));
    expect((await outcome({ defaultRootDir: root }, "last")).state, `after step ${maxSteps}`).toEqual(whole.state);
    expect((await outcome({}, join(root, "after.ckpt"))).state, `after step ${maxSteps}`).toEqual(whole.state);
  }
});

test.each([
  "onTrainEpochStart",
  "onTrainBatchEnd",
  "onValidationStart",
  "onValidationBatchEnd",
  "onValidationEpochEnd",
  "onValidationEnd",
  "onTrainEpochEnd",
  "onAfterTrainBatch",
])("every checkpoint saved from %s resumes exactly", async (hook) => {
  const [root, paths] = [scratch(), [] as string[]];
  const save = (trainer: Trainer) => trainer.saveCheckpoint(paths[paths.push(join(root, `${paths.length}.ckpt`)) - 1]);
  const options = { maxEpochs: 2, valCheckInterval: 3 };
  const whole = await outcome({ ...options, callbacks: [{ [hook]: save }] });
  expect(paths.length).toBeGreaterThan(1);
  for (const path of paths) expect((await outcome(options, path)).state, path).toEqual(whole.state);
});

test.each(["onValidationBatchEnd", "onValidationEnd"])(
  "a save in %s leaves no half-filled metric, spent random number, missed check or second change of rate",
  async (hook) => {
    const [root, paths] = [scratch(), [] as string[]];
    const fit = async (ckptPath?: string) => {
      manualSeed(ckptPath ? 2 : 1);
      const [sum, stopper] = [new SumMetric(), new EarlyStopping("sum", { patience: 9, minDelta: 99 })];
      const model = new Slope({
        validationStep(x: Tensor) {
          sum.update(x.add(randn([1])));
          this.log("sum", sum);
        },
        onValidationEpochStart() {
          if (!trainer.sanityChecking) trainer.optimizers[0].paramGroups[0].lr /= 2;
        },
        [hook]: () => ckptPath ?? trainer.saveCheckpoint(paths[paths.push(`${root}/${paths.length}`) - 1]),
      });
      const trainer: Trainer = quiet({ valCheckInterval: 2, callbacks: [stopper] });
      await trainer.fit(Object.assign(model, { sum }), repeated(5), repeated(3), { ckptPath });
      return [trainer.callbackMetrics, stopper.bestScore, stopper.waitCount, getRandomState(), await model.w.item()];
    };
    const whole = await fit();
    expect(paths).toHaveLength(hook === "onValidationEnd" ? 3 : 2 + 3 + 3);
    for (const path of paths) expect(await fit(path), path).toEqual(whole);
  },
);

test.each(["currentEpoch", "a flag"])(
  "a group that a hook adds by %s is scheduled, and resumes from any step",
  async (by) => {
    const fit = async (root: string, maxSteps: number) => {
      const backbone = nn.parameter(ones([]));
      backbone.requiresGrad = false;
      let isAdded = false;
      const model = new Slope({
        trainingStep(x: Tensor) {
          return this.w.add(backbone).mul(x.mean());
        },
        onTrainEpochStart() {
          const { currentEpoch, optimizers } = this.trainer;
          if (by === "a flag" ? currentEpoch < 1 || isAdded : currentEpoch !== 1) return;
          backbone.requiresGrad = isAdded = true;
          optimizers[0].addParamGroup({ params: [backbone], lr: 4 });
        },
        configureOptimizers() {
          const optimizer = this.sgd();
          return { optimizer, lrScheduler: new StepLR(optimizer, { stepSize: 1, gamma: 0.5 }) };
        },
      });
      await quiet({ maxSteps, defaultRootDir: root }).fit(Object.assign(model, { backbone }), repeated(2), {
        ckptPath: "last",
      });
      return [await model.w.item(), await backbone.item()];
    };
    captured("warnings");
    for (let steps = 1; steps <= 6; steps++) {
      const root = scratch();
      await fit(root, steps);
      expect(await fit(root, 6), `after ${steps}`).toEqual([1 - 2 * (1 + 0.5 + 0.25), 1 - 2 * (4 + 2)]);
    }
  },
);

test("a resumed run neither repeats nor skips a batch, and has no sanity check", async () => {
  const [root, seen] = [scratch(), [] as string[]];
  const model = new Slope({
    onTrainBatchStart(_, batchIdx) {
      seen.push(`${this.trainer.currentEpoch}.${batchIdx}`);
    },
  });
  const callbacks = [{ onSanityCheckStart: () => seen.push("sanity") }];
  for (const [maxSteps, ckptPath] of [[2], [3, "last"], [5, "last"], [5, "last"]] as [number, string?][]) {
    await quiet({ maxSteps, callbacks, defaultRootDir: root }).fit(model, repeated(3), repeated(1), { ckptPath });
  }
  expect(seen.join(" ")).toBe("sanity 0.0 0.1 0.2 1.0 1.1");
});

test("a save between the loading of a batch and its step neither skips that batch nor changes it", async () => {
  const path = join(scratch(), "loaded.ckpt");
  const fit = async (ckptPath?: string) => {
    manualSeed(1);
    let next = 1;
    const loader = {
      *[Symbol.iterator]() {
        while (true) yield randn([1]).add(next++);
      },
      stateDict: () => next,
      loadStateDict(state: number) {
        next = state;
      },
    };
    const model = new Slope({
      onTrainBatchStart: (_, i) => i === 2 && !ckptPath && model.trainer.saveCheckpoint(path),
    });
    await quiet({ maxSteps: 4 }).fit(model, loader, { ckptPath });
    return model.w.item();
  };
  const whole = await fit();
  expect(await fit(path)).toBe(whole);
});

test("an iterable is replayed to its position, with the random numbers that it drew", async () => {
  function* noise() {
    let walk = randn([1]);
    for (let i = 0; i < 5; i++) {
      walk = walk.add(randn([1]));
      yield walk;
    }
  }
  const weightAfter = async (...limits: number[]) => {
    const [root, model] = [scratch(), new Slope({ onTrainBatchEnd: (_, __, i) => i !== 1 && randn([]) })];
    for (const [i, maxSteps] of limits.entries()) {
      manualSeed(i);
      await quiet({ maxSteps, defaultRootDir: root }).fit(model, noise, { ckptPath: i ? "last" : undefined });
    }
    return model.w.item();
  };
  expect(await weightAfter(2, 3, 4, 8)).toBe(await weightAfter(8));
});

test("loaders, data modules, callbacks and hooks keep their own state", async () => {
  const root = scratch();
  const parts = () => {
    const loader = {
      next_: 1,
      *[Symbol.iterator]() {
        while (true) yield tensor([this.next_++]);
      },
      stateDict: (): number => loader.next_,
      loadStateDict: (next_: number) => Object.assign(loader, { next_ }),
    };
    class Remembering extends Callback {
      state: unknown = null;
      stateDict = () => this.state;
      loadStateDict = (state: unknown) => Object.assign(this, { state });
    }
    const data = Object.assign(new (class extends DataModule {})(), new Remembering(), {
      trainDataloader: () => loader,
    });
    return { data, callback: new Remembering() };
  };
  const odd = { $tensor: "no", list: [Number.NaN, -0, -Infinity, null], ["__proto__"]: { a: 1 } };
  const first = parts();
  first.callback.state = odd;
  first.data.stateDict = () => "vocabulary";
  const saving = new Slope({ onSaveCheckpoint: ({ extra }) => Object.assign(extra, { note: tensor([4, 2]) }) });
  await quiet({ maxSteps: 2, defaultRootDir: root, callbacks: [first.callback] }).fit(saving, first.data);

  const [second, loaded] = [parts(), [] as unknown[]];
  second.data.loadStateDict = (state) => loaded.push(state) as never;
  const model = new Slope({
    onLoadCheckpoint: async ({ extra }) => loaded.push(await (extra.note as Tensor).toArray()),
  });
  await quiet({ maxSteps: 4, defaultRootDir: root, callbacks: [second.callback] }).fit(model, second.data, {
    ckptPath: "last",
  });
  expect([await model.w.item(), loaded]).toEqual([1 - 10, [[4, 2], "vocabulary"]]);
  expect(Object.entries(second.callback.state as object)).toEqual(Object.entries(odd));
});

test("gradients that a manual step has accumulated, and frozen parameters, survive", async () => {
  const manual = () =>
    new Slope({
      automaticOptimization: false,
      trainingStep(x: Tensor, batchIdx) {
        this.manualBackward(this.w.mul(x.mean()));
        if (batchIdx === 2) this.optimizers()[0].step();
      },
      onTrainEpochEnd() {
        this.requiresGrad(false);
      },
    });
  const [root, { signal, callbacks }] = [scratch(), abortingAfter(2)];
  await expect(
    quiet({ defaultRootDir: root, callbacks }).fit(manual(), batchesOf(1, 2, 4), { signal }),
  ).rejects.toThrow();
  for (const model of [manual(), manual()]) {
    await quiet({ defaultRootDir: root }).fit(model, batchesOf(1, 2, 4), { ckptPath: "last" });
    expect([await model.w.item(), model.w.requiresGrad]).toEqual([1 - 7, false]);
  }
});

test('"best" and "last" resolve from storage, and the ranking carries on', async () => {
  const root = scratch();
  const trainerWith = (maxEpochs: number) =>
    quiet({
      maxEpochs,
      numSanityValSteps: 0,
      defaultRootDir: root,
      callbacks: [new ModelCheckpoint({ monitor: "val", saveLast: true })],
    });
  const weightFrom = async (ckptPath: string, trainer = trainerWith(0)) => {
    const model = new Slope();
    await trainer.validate(model, repeated(1), { ckptPath });
    return model.w.item();
  };
  await expect(weightFrom("best")).rejects.toThrow('found no "best" checkpoint');
  const warnings = captured("warnings");
  await trainerWith(3).fit(scoring([2, 1, 3]), repeated(1), repeated(1), { ckptPath: "last" });
  expect(warnings).toEqual([expect.stringContaining("starts from the beginning")]);
  const withoutMonitor = quiet({ defaultRootDir: root, logger: new MemoryLogger() });
  expect([await weightFrom("best"), await weightFrom("last"), await weightFrom("best", withoutMonitor)]).toEqual([
    -1, -2, -1,
  ]);
  await trainerWith(5).fit(scoring([0.5, 2]), repeated(1), repeated(1), { ckptPath: "last" });
  expect([checkpointsIn(root), await weightFrom("best")]).toEqual([["epoch=3-step=4.ckpt", "last.ckpt"], -3]);
});

test("a finished run that is given more epochs trains at the longer schedule's rate, beside another scheduler", async () => {
  const path = join(scratch(), "finished.ckpt");
  const fit = async (maxEpochs: number, ckptPath?: string) => {
    const rates = [];
    const model = new Slope({
      configureOptimizers() {
        const optimizer = new SGD(this.parameters(), { lr: 1 });
        const schedulers = [
          new PolynomialLR(optimizer, { totalIters: maxEpochs }),
          new StepLR(optimizer, { stepSize: 9 }),
        ];
        return [[optimizer], schedulers];
      },
      onTrainEpochStart() {
        rates.push(this.trainer.optimizers[0].paramGroups[0].lr);
      },
    });
    const trainer = quiet({ maxEpochs });
    await trainer.fit(model, batchesOf(1), { ckptPath });
    await trainer.saveCheckpoint(path);
    return rates;
  };
  expect(await fit(2)).toEqual([1, 0.5]);
  expect(await fit(4, path)).toEqual([0.5, 0.25]);
});

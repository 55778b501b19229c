import { readdirSync } from "node:fs";
import { DataLoader, fromFunction } from "@kindling/data";
import { CatMetric, MeanMetric, MetricCollection } from "@kindling/metrics";
import * as nn from "@kindling/nn";
import { SGD } from "@kindling/optim";
import { getRandomState, manualSeed, memoryUsage, ones, rand, type Tensor, zeros } from "@kindling/tensor";
import { expect, test } from "vitest";
import { bucketsOf } from "../../src/data-parallel/buckets.ts";
import { EarlyStopping, LearningRateFinder, MemoryLogger, ModelCheckpoint, type Trainer } from "../../src/index.ts";
import { batchesOf, NOISY_OPTIONS, noisy, quiet, repeated, Slope, weightsOf } from "../support/models.ts";
import { onRanks } from "../support/ranks.ts";
import { scratch } from "../support/scratch.ts";

const numbers = (length: number, options = {}) =>
  new DataLoader(
    fromFunction(length, (i) => i + 1),
    options,
  );

test("gradients are averaged once a step, after accumulation and before clipping", async () => {
  const ranks = await onRanks(2, async (real) => {
    const sums: number[] = [];
    const allReduce: typeof real.allReduce = (data, reduction) => {
      if (reduction === "sum") sums.push(data[0]);
      return real.allReduce(data, reduction);
    };
    const model = new Slope();
    const options = { accumulateGradBatches: 2, gradientClipVal: 3, gradientClipAlgorithm: "value" } as const;
    await quiet({ communicator: { ...real, allReduce }, ...options }).fit(model, batchesOf(8, -2, 8, -6, 10, 30));
    return [sums, await model.w.item()];
  });
  expect(ranks).toEqual([
    [[8, 5], 1 - 2 - 3],
    [[-4, 15], 1 - 2 - 3],
  ]);
});

test("buckets hold one dtype, up to the limit, and no empty tensor", () => {
  const tensors = [zeros([3]), zeros([2], { dtype: "int32" }), zeros([0]), zeros([1]), zeros([9]), zeros([2])];
  expect(bucketsOf(tensors, 4).map((bucket) => bucket.map((each) => each.numel()))).toEqual([[3, 1], [2], [9], [2]]);
});

test("ranks with different seeds share weights and buffers, but not their random streams", async () => {
  const ranks = await onRanks(3, async (communicator) => {
    const [model, ...loaders] = noisy(Math.min(communicator.rank, 1));
    const [draws, used]: number[][] = [[], []];
    const onTrainEpochEnd = async () => {
      const draw = rand([]);
      draws.push(await draw.item());
      draw.dispose();
      if (communicator.rank === 0) used.push(memoryUsage().usedBytes);
    };
    await quiet({ communicator, maxEpochs: 5, callbacks: [{ onTrainEpochEnd }] }).fit(model, ...loaders);
    return { weights: await weightsOf(model), after: getRandomState(), draws, used };
  });
  for (const { weights, after } of ranks) expect([weights, after]).toEqual([ranks[0].weights, ranks[0].after]);
  expect(new Set(ranks.flatMap(({ draws }) => draws)).size).toBe(15);
  expect(ranks[0].used[4]).toBeGreaterThan(0);
  // It may fall, when what earlier tests left behind is collected.
  expect(ranks[0].used[4]).toBeLessThanOrEqual(ranks[0].used[2]);
});

test("a parameter that one rank leaves out adds zeros, and one that all leave out is not stepped", async () => {
  const ranks = await onRanks(2, async (communicator) => {
    const [sometimes, never] = [nn.parameter(ones([])), nn.parameter(ones([]))];
    const model = new Slope({
      trainingStep: (x: Tensor) => (communicator.rank === 0 ? null : sometimes.mul(x.mean())),
      configureOptimizers: () => new SGD([sometimes, never], { lr: 1, weightDecay: 0.5 }),
    });
    await quiet({ communicator }).fit(Object.assign(model, { sometimes, never }), batchesOf(100, 4));
    return [await sometimes.item(), await never.item()];
  });
  expect(ranks).toEqual(Array(2).fill([1 - 2 - 0.5, 1]));
});

test.each([
  ["a shuffled DataLoader", () => numbers(7, { shuffle: true })],
  ["a stream", () => new DataLoader(() => [1, 2, 3, 4, 5, 6, 7].values())],
  ["an array", () => batchesOf(1, 2, 3, 4, 5, 6, 7)],
  ["a function whose batches are freed as it goes", () => () => numbers(7).batches()],
])("uneven shards of %s: training sees all, and validation sees each once", async (_, make) => {
  const ranks = await onRanks(3, async (communicator) => {
    manualSeed(communicator.rank);
    const [trained, validated]: number[][] = [[], []];
    const model = new Slope({
      onTrainBatchEnd: async (_output, x) => void trained.push(await (x as Tensor).item()),
      onValidationBatchEnd: async (_output, x) => void validated.push(await (x as Tensor).item()),
    });
    const trainer = quiet({ communicator, numSanityValSteps: 0 });
    await trainer.fit(model, make() as never, make() as never);
    return { trained, validated, val: trainer.callbackMetrics.val };
  });
  expect(ranks.map(({ trained, val }) => [trained.length, val])).toEqual(Array(3).fill([3, 4]));
  expect(new Set(ranks.flatMap(({ trained }) => trained)).size).toBe(7);
  expect(ranks.flatMap(({ validated }) => validated).sort()).toEqual([1, 2, 3, 4, 5, 6, 7]);
});

test("logged values and metrics span the ranks, one of which has no data", async () => {
  const ranks = await onRanks(3, async (communicator) => {
    const [mean, all] = [new MeanMetric(), new CatMetric()];
    const model = new Slope({
      trainingStep(x: Tensor) {
        this.log("loss", x.mean());
        this.log("ownLoss", x.mean(), { syncDist: false });
        return this.w.mul(0);
      },
      validationStep(x: Tensor) {
        for (const metric of [mean, all]) metric.update(x);
        this.log("metric", mean);
        this.log("own", x.mean(), { syncDist: false });
        for (const reduceFx of ["sum", "min", "max"] as const) this.log(reduceFx, x.mean(), { reduceFx });
      },
    });
    const logger = new MemoryLogger();
    const trainer = quiet({ communicator, logger, logEveryNSteps: 1, numSanityValSteps: 0 });
    await trainer.fit(Object.assign(model, { mean, all }), batchesOf(1, 2, 6), batchesOf(3, 5));
    return { logged: trainer.callbackMetrics, all: await all.compute(), rows: logger.rows };
  });
  const shared = { loss: 3, metric: 4, sum: 8, min: 3, max: 5 };
  expect(ranks.map(({ logged }) => logged)).toEqual([
    { ...shared, ownLoss: 1, own: 3 },
    { ...shared, ownLoss: 2, own: 5 },
    { ...shared, ownLoss: 6 },
  ]);
  for (const { all } of ranks) expect([...all]).toEqual([3, 5]);
  expect(ranks.map(({ rows }) => rows.length)).toEqual([2, 0, 0]);
  expect(ranks[0].rows[0].metrics).toEqual({ epoch: 0, loss: 3, ownLoss: 1 });
});

test("early stopping and the best checkpoint follow rank 0, where a value is not synced", async () => {
  const defaultRootDir = scratch();
  const ranks = await onRanks(3, async (communicator) => {
    const scores = communicator.rank === 0 ? [2, 1, 3] : [9, 8, 7, 6];
    const model = new Slope({
      validationStep() {
        this.log("val", scores.shift() as number, { syncDist: false });
      },
    });
    const callbacks = [new EarlyStopping("val", { patience: 1 }), new ModelCheckpoint({ monitor: "val" })];
    const trainer = quiet({ communicator, maxEpochs: 4, numSanityValSteps: 0, defaultRootDir, callbacks });
    await trainer.fit(model, repeated(3), repeated(2));
    await trainer.validate(model, [], { ckptPath: "best" });
    return [trainer.checkpointCallback?.bestModelPath, await model.w.item()];
  });
  expect(ranks).toEqual(Array(3).fill([`${defaultRootDir}/version_0/checkpoints/epoch=1-step=2.ckpt`, -1]));
  expect(readdirSync(defaultRootDir)).toEqual(["version_0"]);
});

test.each(["maxTime", "onTrainBatchStart"])("%s on one rank stops all at the same step", async (how) => {
  const ranks = await onRanks(2, async (communicator) => {
    const stops = communicator.rank === 1;
    const model = new Slope({ onTrainBatchStart: (_, i) => (stops && how !== "maxTime" && i === 1 ? -1 : undefined) });
    const trainer = quiet({ communicator, maxTime: { seconds: stops && how === "maxTime" ? 1e-9 : 1000 } });
    await trainer.fit(model, repeated(8));
    return trainer.globalStep;
  });
  expect(ranks).toEqual([1, 1]);
});

test("a loss that is not finite on one rank fails all, and names that rank", async () => {
  const ranks = await onRanks(2, (communicator) =>
    quiet({ communicator })
      .fit(new Slope(), batchesOf(1, 1, 1, Number.NaN, 1, 1))
      .catch(String),
  );
  expect(ranks).toEqual(Array(2).fill(expect.stringMatching(/^NonFiniteError: on rank 1, the loss is NaN at step 1/)));
});

test.each([1, 2])(
  "a batch that fails on one rank is undone on all, in a window of %i",
  async (accumulateGradBatches) => {
    const ranks = await onRanks(2, async (communicator) => {
      const model = new Slope({
        trainingStep(x: Tensor, batchIdx) {
          if (communicator.rank === 1 && batchIdx === 2) throw new Error("on purpose");
          return this.w.mul(x.mean());
        },
      });
      const trainer = quiet({ communicator, accumulateGradBatches });
      const { message } = await trainer.fit(model, repeated(8)).catch((error) => error);
      return [message.split("\n")[0], await model.w.item(), await model.w.grad?.item(), trainer.progress.batch];
    });
    const state = [1 - 2 / accumulateGradBatches, 1, 2];
    expect(ranks).toEqual([
      ["on rank 1, on purpose", ...state],
      ["on purpose", ...state],
    ]);
  },
);

test("the learning-rate finder chooses alike, although its sweep diverges", async () => {
  const rates = await onRanks(2, async (communicator) => {
    const model = Object.assign(new Slope(), { lr: 0 });
    model.trainingStep = (x) => model.w.mul(model.w).mul(x.mean());
    const finder = new LearningRateFinder({ minLr: 1e-6, maxLr: 1e30, earlyStopThreshold: 1e300 });
    await quiet({ communicator, callbacks: [finder] }).fit(model, batchesOf(1, 5));
    return model.lr;
  });
  expect(rates[0]).toBeGreaterThan(0);
  expect(rates[1]).toBe(rates[0]);
});

/** Trains `Noisy` on each rank. The last one is aborted after `abortAfter` batches. */
function trainNoisy(worldSize: number, defaultRootDir: string, abortAfter?: number, ckptPath?: string) {
  return onRanks(worldSize, async (communicator) => {
    const [model, ...loaders] = noisy(ckptPath ? 7 : 1);
    const controller = new AbortController();
    const onTrainBatchEnd = ({ progress }: Trainer) => {
      if (progress.totalBatches === abortAfter && communicator.rank === worldSize - 1) controller.abort();
    };
    const trainer = quiet({ ...NOISY_OPTIONS, communicator, defaultRootDir, callbacks: [{ onTrainBatchEnd }] });
    const failure = await trainer.fit(model, ...loaders, { signal: controller.signal, ckptPath }).catch((e) => e.name);
    return { failure, weights: await weightsOf(model), logged: trainer.callbackMetrics, random: getRandomState() };
  });
}

test("aborted on one rank, inside a window or an epoch or after one, a run resumes exactly", async () => {
  const whole = await trainNoisy(2, scratch());
  for (const batches of [3, 7, 8]) {
    const folder = scratch();
    expect((await trainNoisy(2, folder, batches)).map(({ failure }) => failure)).toEqual(["AbortError", "AbortError"]);
    expect(await trainNoisy(2, folder, undefined, "last"), `after ${batches}`).toEqual(whole);
  }
});

test.each([
  [2, 1],
  [2, 4],
  [1, 2],
  [4, 2],
])("from %i ranks to %i, a resumed epoch keeps its place, its sums and its gradients", async (before, after) => {
  const path = `${scratch()}/half.ckpt`;
  const fit = (worldSize: number, ckptPath?: string) =>
    onRanks(worldSize, async (communicator) => {
      const mean = new MeanMetric();
      const model = new Slope({
        trainingStep(x: Tensor) {
          mean.update(x);
          this.log("metric", mean);
          this.log("sum", x.sum(), { onStep: false, onEpoch: true, reduceFx: "sum" });
          return this.w.mul(x.mean());
        },
        onTrainBatchEnd: (_output, _x, i) => !ckptPath && (i + 1) * worldSize === 4 && trainer.saveCheckpoint(path),
      });
      const trainer: Trainer = quiet({ communicator, accumulateGradBatches: 8 });
      await trainer.fit(Object.assign(model, { mean }), numbers(8), { ckptPath });
      return [trainer.callbackMetrics, await model.w.item()];
    });
  await fit(before);
  const w = 1 - (10 / before + 26 / after) / 8;
  expect(await fit(after, path)).toEqual(Array(after).fill([{ metric: 4.5, sum: 36 }, w]));
});

test("what cannot work on several ranks is refused", async () => {
  const fit = (make: (rank: number) => Slope, count = (_rank: number) => 2) =>
    onRanks(2, (communicator) =>
      quiet({ communicator }).fit(make(communicator.rank), repeated(count(communicator.rank))),
    );
  const wide = (rank: number) => Object.assign(new Slope(), { v: nn.parameter(ones([1 + rank])) });
  await expect(fit(wide)).rejects.toThrow("rank 0 has v: float32 [1] and rank 1 has v: float32 [2]");
  const plain = () => new Slope();
  await expect(fit(plain, (rank) => 2 + rank)).rejects.toThrow("rank 0 has 2 batches and rank 1 has 3 batches");
  await expect(fit(() => new Slope({ automaticOptimization: false }))).rejects.toThrow("manual optimization");
  const twice = () => new Slope({ optimizerStep: (_e, _b, _o, closure) => void [closure(), closure()] });
  await expect(fit(twice)).rejects.toThrow("only once");
  const savesAlone = () =>
    new Slope({
      onTrainBatchEnd() {
        return this.trainer.isGlobalZero && this.trainer.saveCheckpoint(`${scratch()}/alone.ckpt`);
      },
    });
  await expect(fit(savesAlone)).rejects.toThrow("rank 0 is at a checkpoint, but rank 1 is at the end of a training");
});

test.each([
  [1, {}, "step 1"],
  [5, {}, "step 101"],
  [5, { everyNTrainSteps: 7 }, "a checkpoint"],
  [102, {}, "the end of training"],
])("weights that drift by one bit at step %i, with checkpoints %j, are found at %s", async (step, saving, when) => {
  const root = scratch();
  const ranks = await onRanks(2, (communicator) => {
    const model = new Slope({
      onTrainBatchEnd() {
        if (communicator.rank === 1 && this.trainer.globalStep === step) this.w.assign(ones([]).add(2 ** -23));
      },
    });
    const options =
      "everyNTrainSteps" in saving ? { defaultRootDir: root, callbacks: [new ModelCheckpoint(saving)] } : {};
    return quiet({ communicator, ...options })
      .fit(model, Array(206).fill(zeros([1])))
      .catch(String);
  });
  expect(ranks).toEqual(Array(2).fill(expect.stringContaining(`at ${when}, the weights on rank 1 have drifted`)));
  expect(readdirSync(root, { recursive: true }).filter((name) => String(name).endsWith(".ckpt"))).toEqual([]);
});

test("a collection's members span the ranks, as does a metric that a step has made", async () => {
  const ranks = await onRanks(2, async (communicator) => {
    const values = [];
    const model = new Slope({
      validationStep(x: Tensor) {
        this.late ??= new MeanMetric();
        for (const metric of [this.both, this.late]) metric.update(x);
      },
      async onValidationEpochEnd() {
        values.push(await this.both.get("mean").compute(), await this.late.compute());
      },
    });
    model.both = new MetricCollection({ mean: new MeanMetric() });
    await quiet({ communicator }).validate(model, batchesOf(3, 5));
    return values;
  });
  expect(ranks.flat()).toEqual([4, 4, 4, 4]);
});

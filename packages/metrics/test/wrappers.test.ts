import type { Tensor } from "@kindling/tensor";
import { describe, expect, test, vi } from "vitest";
import * as metrics from "../src/index.ts";
import { expectClose, fed, times, useTwoDevices } from "./setup.ts";

const counter = await useTwoDevices();

describe("collections", () => {
  test("a minimum and a maximum stay distinct, and a second compute gives what the first did", async () => {
    const extremes = fed(new metrics.MetricCollection([new metrics.MinMetric(), new metrics.MaxMetric()]), 2, [1, 3]);
    for (let i = 0; i < 2; i++) expect(await extremes.compute()).toEqual({ MinMetric: 1, MaxMetric: 3 });
  });

  test("differently filtered accuracies stay distinct after a batch on which they agree", async () => {
    const make = (ignoreIndex: number) =>
      new metrics.MulticlassAccuracy({ numClasses: 3, average: "micro", ignoreIndex });
    const both = new metrics.MetricCollection({ a: make(1), b: make(2) });
    both.update([0], [0]);
    both.update([1, 1], [1, 2]);
    expect(await both.compute()).toEqual({ a: 0.5, b: 1 });
  });

  test("members of one configuration are measured once, and part ways when used alone", async () => {
    const measure = vi.fn((values: Tensor) => ({ sum: values.sum() }));
    const scaled = (factor: number) =>
      new metrics.Metric<[metrics.Input]>("Scaled", {
        key: "sum",
        states: { sum: "sum" },
        measure,
        finish: ({ sum }) => sum[0] * factor,
      });
    const all = fed(new metrics.MetricCollection({ a: scaled(1), b: scaled(10), c: scaled(100) }), 1, 2);
    expect(measure).toHaveBeenCalledTimes(2);
    for (let i = 0; i < 2; i++) expect(await all.compute()).toEqual({ a: 3, b: 30, c: 300 });
    all.get("a").reset();
    all.get("b").update(1);
    all.update(1);
    expect(await all.compute()).toEqual({ a: 1, b: 50, c: 400 });
    all.reset();
    measure.mockClear();
    expect(await fed(all, 1).compute()).toEqual({ a: 1, b: 10, c: 100 });
    expect(measure).toHaveBeenCalledTimes(1);
  });

  test("results are flat, with affixes, and a member's name where keys clash", async () => {
    const inner = new metrics.MetricCollection({ sum: new metrics.SumMetric() }, { prefix: "in_" });
    const ranges = {
      a: new metrics.MinMaxMetric(new metrics.MinMetric()),
      b: new metrics.MinMaxMetric(new metrics.MaxMetric()),
    };
    const train = new metrics.MetricCollection({ inner, ...ranges }, { prefix: "train/", postfix: "!" });
    const val = train.clone({ prefix: "" });
    expect(await val.forward([1, 2])).toEqual({
      "in_sum!": 3,
      "a_raw!": 1,
      "a_min!": 1,
      "a_max!": 1,
      "b_raw!": 2,
      "b_min!": 2,
      "b_max!": 2,
    });
    expect([train.updateCount, train.entries()[0][0]]).toEqual([0, "train/inner!"]);
    expect(() => new metrics.MetricCollection([new metrics.SumMetric(), new metrics.SumMetric()])).toThrow(
      'two values are named "SumMetric"',
    );
    expect(() => new metrics.MetricCollection([metrics.SumMetric as never])).toThrow(
      "expected a metric, not a function",
    );
  });

  test("a batch that one member refuses reaches none", async () => {
    const both = new metrics.MetricCollection([new metrics.MeanAbsoluteError(), new metrics.CosineSimilarity()]);
    both.update([[2]], [[1]]);
    expect(() => both.update([5], [1])).toThrow("CosineSimilarity: inputs must have shape [N, D]");
    expect(await both.compute()).toEqual({ MeanAbsoluteError: 1, CosineSimilarity: 1 });
  });
});

describe("wrappers", () => {
  test("arithmetic updates an operand once, and keeps signs", async () => {
    const { add, sub, mul, div, pow, neg, abs, combine } = metrics;
    const sum = new metrics.SumMetric();
    const list = [
      add(sum, sum),
      sub(1, sum),
      mul(sum, 3),
      div(sum, 4),
      pow(sum, 2),
      neg(sum),
      abs(sum),
      combine([sum, 0], Math.max),
    ];
    const all = fed(new metrics.MetricCollection({ ...list }), 1).clone();
    expect(Object.values(await fed(all, -3).compute())).toEqual([-4, 3, -6, -0.5, 4, 2, 2, 0]);
    expect(await mul(new metrics.CatMetric(), new metrics.SumMetric()).forward([1, 2])).toEqual([3, 6]);
  });

  test("ClasswiseWrapper", async () => {
    const recall = () => new metrics.MulticlassRecall({ numClasses: 2, average: "none" });
    const value = (options?: metrics.ClasswiseOptions) =>
      new metrics.ClasswiseWrapper(recall(), options).forward([0, 0], [0, 1]);
    expect(await value()).toEqual({ multiclassrecall_0: 1, multiclassrecall_1: 0 });
    expect(await value({ labels: ["cat", "dog"], prefix: "r/" })).toEqual({ "r/cat": 1, "r/dog": 0 });
    await expect(value({ labels: ["cat"] })).rejects.toThrow("1 labels for 2 classes");
  });

  test("MinMaxMetric keeps exact extremes, in its state dict too", async () => {
    const [metric, loaded] = times(2, () => new metrics.MinMaxMetric(new metrics.MeanMetric()));
    await fed(metric, [0, 0, 1]).compute();
    await fed(metric, 3).compute();
    loaded.loadStateDict(metric.stateDict());
    expect(await fed(loaded, 0).compute()).toEqual({ raw: 0.8, min: 1 / 3, max: 1 });
    loaded.reset();
    expect(await fed(loaded, 5).compute()).toEqual({ raw: 5, min: 5, max: 5 });
  });

  test("Running forgets old batches, resumes, and keeps its plan", async () => {
    const [metric, loaded] = times(2, () => new metrics.Running(new metrics.CatMetric(), { window: 3 }));
    expect(await fed(metric, 1).compute()).toEqual([1]);
    const { plans } = counter;
    fed(metric, 2, 3, 4, 5);
    expect(counter.plans).toBe(plans);
    loaded.loadStateDict(metric.stateDict());
    expect([await loaded.forward(6), await loaded.compute()]).toEqual([[6], [4, 5, 6]]);
    expect(() => metric.merge(loaded)).toThrow("depends on the order");
  });

  test("MultioutputWrapper", async () => {
    const metric = new metrics.MultioutputWrapper(new metrics.MeanAbsoluteError(), { numOutputs: 2 });
    metric.update([[1, 10]], [[0, 0]]);
    expect([await metric.forward([[3, 30]], [[0, 0]]), await metric.compute()]).toEqual([
      [3, 30],
      [2, 20],
    ]);
    expect(() => metric.update([[1, 2, 3]], [[1, 2, 3]])).toThrow("does not have 2 outputs");
  });

  test.each(["poisson", "multinomial"] as const)(
    "BootStrapper (%s) finds the standard error, however the data is split",
    async (samplingStrategy) => {
      const options = { numBootstraps: 60, quantile: [0, 1], raw: true, samplingStrategy };
      const [whole, split] = times(2, () => new metrics.BootStrapper(new metrics.MeanMetric(), options));
      const bits = times(16, (i) => i % 2);
      const value = await fed(whole, bits).compute();
      expect(await fed(split, bits.slice(0, 1), bits.slice(1)).compute()).toEqual(value);
      expect(Math.abs(value.mean - 0.5)).toBeLessThan(0.05);
      expect(Math.abs(value.std / 0.125 - 1)).toBeLessThan(0.3);
      expectClose(value.quantile, [Math.min(...(value.raw ?? [])), Math.max(...(value.raw ?? []))]);
      await expect(fed(split, [[1, 2]]).compute()).rejects.toThrow("the batches differ");
    },
  );

  test("BootStrapper keeps predictions with their targets", async () => {
    const metric = new metrics.BootStrapper(new metrics.MulticlassAccuracy({ numClasses: 2 }));
    expect(
      await metric.forward(
        [
          [0, 1],
          [1, 0],
          [0, 1],
        ],
        new Int32Array([1, 0, 1]),
      ),
    ).toEqual({ mean: 1, std: 0 });
    expect(() => metric.update([[0, 1, 2]], [1])).toThrow("needs scores of shape [1, 2]");
  });

  test("MetricTracker", async () => {
    const make = () =>
      new metrics.MetricTracker(
        new metrics.MetricCollection({ error: new metrics.MeanAbsoluteError(), hits: new metrics.BinaryAccuracy() }),
      );
    const [tracker, loaded] = [make(), make()];
    expect(() => tracker.update([1], [1])).toThrow("call increment() first");
    for (const score of [0.25, 0.75, 1, 0]) {
      tracker.increment();
      tracker.update([score], [1]);
    }
    loaded.loadStateDict(tracker.stateDict());
    expect(() => loaded.loadStateDict({})).toThrow("nothing was loaded");
    expect((await loaded.computeAll()).map(({ error }) => error)).toEqual([0.75, 0.25, 0, 1]);
    expect(await loaded.bestMetric()).toEqual({ error: { value: 0, step: 2 }, hits: { value: 1, step: 1 } });
    loaded.reset();
    expect([loaded.nSteps, await loaded.forward([1], [1]), await loaded.compute()]).toEqual([
      4,
      ...times(2, () => ({ error: 0, hits: 1 })),
    ]);
    loaded.resetAll();
    expect(loaded.nSteps).toBe(0);

    const sums = new metrics.MetricTracker(new metrics.SumMetric());
    sums.increment();
    await expect(fed(sums, 1).bestMetric()).rejects.toThrow("Set maximize");
  });
});

test("a resample of logits is never scored as probabilities", async () => {
  const batch = [
    [-0.1, 0.2, 0.3, 0.4, 0.3, 0.2, 0.1, 0.4],
    [0, 1, 1, 1, 1, 1, 1, 1],
  ];
  const resampled = (metric) => new metrics.BootStrapper(metric).forward(...batch);
  await expect(resampled(new metrics.BinaryAccuracy())).rejects.toThrow(/logits.*probabilities/);
  expect(await resampled(new metrics.BinaryAccuracy({ input: "logits" }))).toEqual({ mean: 1, std: 0 });
  expect((await resampled(new metrics.MeanAbsoluteError())).mean).toBeGreaterThan(0.5);
});

test("inputs that a metric would ignore are refused, unless it is one of a collection", async () => {
  expect(() => new metrics.MeanSquaredError().update([1, 2], [3, 5], [1, 0])).toThrow("given 3 inputs, but takes 2");
  expect(() => new metrics.SumMetric().update([1, 2], [3, 4])).toThrow("given 2 inputs, but takes 1");
  const both = new metrics.MetricCollection({ sum: new metrics.SumMetric(), mean: new metrics.MeanMetric() });
  expect(await both.forward([1, 3], [1, 0])).toEqual({ sum: 4, mean: 1 });
});

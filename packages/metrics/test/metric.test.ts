import { Linear, Module } from "@kindling/nn";
import { compile, scope, type Tensor, tensor, useDevice } from "@kindling/tensor";
import { afterEach, describe, expect, test, vi } from "vitest";
import * as metrics from "../src/index.ts";
import { expectClose, times, useTwoDevices, world } from "./setup.ts";

const counter = await useTwoDevices();
await useDevice("webgpu");
await useDevice("cpu");
afterEach(() => vi.restoreAllMocks());

const onGpu = (values: number[]) => tensor(values, { device: "webgpu" });
const fed = <M extends metrics.Metric<[metrics.Input], unknown>>(metric: M, ...batches: metrics.Input[]) => {
  for (const batch of batches) metric.update(batch);
  return metric;
};

class WorstError extends metrics.Metric {
  unit = "m";
  constructor() {
    super("WorstError", {
      higherIsBetter: false,
      states: { worst: "max" },
      checks: { negative: "a target is {}" },
      measure: (preds, target) => ({ worst: preds.sub(target).abs().amax(), negative: [target.lt(0), target] }),
      finish: ({ worst }) => worst[0],
    });
  }
}

describe("the life of a metric", () => {
  test("a user's metric has all the behaviour of a built-in one", async () => {
    const metric = new WorstError();
    expect(await metric.forward([1, 5], [1, 2])).toBe(3);
    expect(await metric.forward([1], [2])).toBe(1);
    expect([await metric.lastValue, await metric.compute(), metric.updateCount]).toEqual([1, 3, 2]);

    const copy = metric.clone();
    copy.update([9], [0]);
    expect([copy instanceof WorstError, copy.unit, copy.higherIsBetter]).toEqual([true, "m", false]);
    expect([await metric.compute(), await copy.compute()]).toEqual([3, 9]);
    expect(await metrics.stateless(WorstError)([4], [2])).toBe(2);

    metric.forward([0], [-2.5]);
    await expect(metric.compute()).rejects.toThrow("WorstError: a target is -2.5");
    metric.reset();
    expect([metric.lastValue, metric.updateCount]).toEqual([null, 0]);
    expect(await metric.merge(copy).compute()).toBe(9);
  });

  test("a definition that contradicts itself is refused", () => {
    const make = (states: object, measured: (x: Tensor) => metrics.Measured) =>
      new metrics.Metric<[metrics.Input]>("Mine", { states, measure: measured, finish: () => 0 } as never);
    expect(() => make({ a: "mean" }, () => ({}))).toThrow('Mine: state "a" must be one of sum, count');
    expect(() => make({ a: "sum" }, (a) => ({ a })).update([1, 2])).toThrow("has size 1, but measure() gave shape [2]");
    expect(() => make({ a: "sum" }, (b) => ({ b })).update(1)).toThrow('returned "b"');
    expect(() => make({ a: "count" }, (a) => ({ a })).update(1)).toThrow("takes integers");
    expect(() => make({ a: "count" }, () => ({ a: 0.5 })).update(1)).toThrow("takes integers");
  });

  test("compute takes the state as it is at the call, and only warns before any update", async () => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    const metric = fed(new metrics.CatMetric(), 1, [2]);
    const value = metric.compute();
    metric.reset();
    metric.update(7);
    expect(await value).toEqual([1, 2]);
    expect(warn).not.toHaveBeenCalled();
    const { SumMetric, MeanMetric, MinMetric, MaxMetric, CatMetric } = metrics;
    const empty = [SumMetric, MeanMetric, MinMetric, MaxMetric, CatMetric].map((type) => new type().compute());
    expect(await Promise.all(empty)).toEqual([0, NaN, Infinity, -Infinity, []]);
    expect(warn).toHaveBeenCalledWith("kindling: SumMetric was computed before any update.");
  });

  test("state outlives its scope, holds no graph, and ignores later changes to the input", async () => {
    const [list, input] = [new metrics.CatMetric(), tensor([1, 2], { requiresGrad: true })];
    scope(() => list.update(input));
    const saved = list.stateDict();
    input.assign(tensor([5, 6]));
    const { value } = compile(() => ({ value: list.forward(input.mul(2)) }))();
    input.dispose();
    expect([await value, await list.compute()]).toEqual([
      [10, 12],
      [1, 2, 10, 12],
    ]);
    expect([await saved.values.toArray(), saved.values.requiresGrad]).toEqual([[1, 2], false]);
  });

  test("a long list is saved in order, and loading replaces the state and the count", async () => {
    const loaded = fed(new metrics.CatMetric(), -1);
    await loaded.compute();
    loaded.loadStateDict(fed(new metrics.CatMetric(), ...times(300, Number)).stateDict());
    expect([await loaded.compute(), loaded.updateCount]).toEqual([times(300, Number), 300]);
  });

  test("a snapshot stays as it was, and can be loaded twice", async () => {
    const sum = fed(new metrics.SumMetric(), 1);
    const saved = sum.stateDict();
    for (let i = 0; i < 2; i++) {
      sum.update(10);
      sum.loadStateDict(saved);
      expect(await sum.compute()).toBe(1);
    }
  });

  test("a state or a metric that does not fit is refused, and nothing is lost", async () => {
    const make = (numClasses: number, ignoreIndex?: number) => {
      const metric = new metrics.MulticlassRecall({ numClasses, ignoreIndex });
      metric.update([0, 1], [0, 0]);
      return metric;
    };
    const metric = make(3);
    expect(() => metric.loadStateDict(make(4).stateDict())).toThrow("counts cannot be int32 [24]");
    expect(() => metric.loadStateDict(new metrics.SumMetric().stateDict())).toThrow(
      /counts is missing.*value is unexpected/,
    );
    expect(() => metric.merge(make(3), make(3, 0))).toThrow("the same kind and options");
    expect([await metric.compute(), metric.updateCount]).toEqual([0.25, 1]);
  });
});

describe("devices", () => {
  class Model extends Module {
    net = new Linear(1, 1);
    field = new metrics.SumMetric();
    nested = { list: [[new metrics.CatMetric()]], map: new Map([["a", new Set([new metrics.MeanMetric()])]]) };
    collection = new metrics.MetricCollection({
      low: new metrics.MinMetric(),
      last: new metrics.Running(new metrics.SumMetric()),
    });
    all = () => [this.field, this.nested.list[0][0], ...(this.nested.map.get("a") ?? []), this.collection];
  }

  test("metrics move with their model from any container, and stay out of its state dict", async () => {
    const model = new Model();
    for (const metric of model.all().slice(1)) metric.update([1, 2]);
    await model.to("webgpu");
    expect(model.all().map(({ device }) => device)).toEqual(times(4, () => "webgpu"));
    expect(() => model.field.update(tensor(1))).toThrow("is on webgpu, but its input is on cpu");
    for (const metric of model.all()) metric.update(onGpu([3]));
    expect(await Promise.all(model.all().map((metric) => metric.compute()))).toEqual([
      3,
      [1, 2, 3],
      2,
      { low: 1, last: 6 },
    ]);
    expect(Object.keys(model.stateDict())).toEqual(["net.weight", "net.bias"]);
  });

  test("a free-standing metric follows its first input, and then stays", async () => {
    const metric = new metrics.MeanMetric();
    expect(metric.device).toBe("cpu");
    await metric.forward(onGpu([1]));
    metric.update([3]);
    expect([metric.device, metric.clone().device, await metric.compute()]).toEqual(["webgpu", "webgpu", 2]);
    expect(new Set(Object.values(metric.stateDict()).map(({ device }) => device))).toEqual(new Set(["webgpu"]));
    metric.reset();
    const message =
      'MeanMetric: the metric is on webgpu, but its input is on cpu. Call `await metric.to("cpu")`, or keep the ' +
      "metric in a field of the model, with which it then moves.";
    expect(() => metric.update(tensor(1))).toThrow(message);
    expect(() => metric.forward(tensor(1))).toThrow(message);
    expect(await (await metric.to("cpu")).forward(tensor(4))).toBe(4);
  });

  test("every other mismatch is named", async () => {
    const [here, there] = [fed(new metrics.SumMetric(), 1), fed(new metrics.SumMetric(), onGpu([1]))];
    expect(() => here.merge(there)).toThrow("is on cpu, but the other metric is on webgpu");
    expect(() => here.loadStateDict(there.stateDict())).toThrow("is on cpu, but the saved state is on webgpu");
    expect(() => new metrics.MetricCollection({ here, there }).update(1)).toThrow("its part SumMetric is on webgpu");
    expect(() => new metrics.R2Score().update(tensor([1]), onGpu([1]))).toThrow(
      "one input is on cpu and another on webgpu",
    );
    expect(await here.compute()).toBe(1);
  });

  test("the state of a collection that is partly empty stays on one device", async () => {
    const make = () => new metrics.MetricCollection({ a: new metrics.SumMetric(), b: new metrics.MaxMetric() });
    const [source, loaded] = [make(), make()];
    source.get("b").update(onGpu([1]));
    loaded.loadStateDict(source.stateDict());
    loaded.update([2]);
    expect([loaded.device, await loaded.compute()]).toEqual(["webgpu", { a: 2, b: 2 }]);
  });
});

describe("several processes", () => {
  test("uneven lists and a rank without data give every rank the same value, and nothing counts twice", async () => {
    const warn = vi.spyOn(console, "warn");
    const ranks = world(3).map((communicator) => Object.assign(new metrics.CatMetric(), { communicator }));
    fed(ranks[0], [1, 2], 3);
    expect(await ranks[2].forward(4)).toEqual([4]);
    for (let i = 0; i < 2; i++)
      expect(await Promise.all(ranks.map((rank) => rank.compute()))).toEqual(times(3, () => [1, 2, 3, 4]));
    expect(await ranks[0].compute({ communicator: null })).toEqual([1, 2, 3]);
    expect(warn).not.toHaveBeenCalled();
  });

  test("members pair up even when their reads finish in another order", async () => {
    const values = world(2).map((communicator, rank) => {
      const collection = new metrics.MetricCollection({ a: new metrics.SumMetric(), b: new metrics.SumMetric() });
      collection.get(rank === 0 ? "a" : "b").update(rank + 1);
      return collection.compute({ communicator });
    });
    expect(await Promise.all(values)).toEqual(times(2, () => ({ a: 1, b: 2 })));
  });

  test("one rank's bad label, or guess, fails on all", async () => {
    const outcomes = async (batches: number[][]) => {
      const values = world(2).map((communicator, rank) => {
        const metric = new metrics.BinaryAccuracy();
        metric.update(batches[rank][0], batches[rank][1]);
        return metric.compute({ communicator }).catch(String);
      });
      return Promise.all(values);
    };
    expect(
      await outcomes([
        [0.5, 1],
        [0.5, 2],
      ]),
    ).toEqual(times(2, () => expect.stringContaining("a target is 2")));
    expect(
      await outcomes([
        [0.5, 1],
        [3, 1],
      ]),
    ).toEqual(times(2, () => expect.stringContaining("option input")));
  });
});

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

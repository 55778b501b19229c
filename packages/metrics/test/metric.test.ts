import { Linear, Module } from "@kindling/nn";
import { compile, scope, type Tensor, tensor } from "@kindling/tensor";
import { useDevice } from "@kindling/tensor/internal";
import { afterEach, describe, expect, test, vi } from "vitest";
import * as metrics from "../src/index.ts";
import { fed, times, useTwoDevices, world } from "./setup.ts";

await useTwoDevices();
await useDevice("webgpu");
await useDevice("cpu");
afterEach(() => vi.restoreAllMocks());

const onGpu = (values: number[]) => tensor(values, { device: "webgpu" });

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

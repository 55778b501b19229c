import { full, ones, scope, tensor, zeros } from "@kindling/tensor";
import { expect, test } from "vitest";
import * as metrics from "../src/index.ts";
import { seeded } from "./setup.ts";

/** Values near 10,000, and predictions of them, with the exact answers in doubles. */
function offsetData(length: number) {
  const random = seeded(1);
  const target = new Float32Array(length).map((_, i) => 10_000 + random() + i / length);
  const preds = target.map((value) => value + random() - 0.4);
  const meanOf = (values: Float32Array) => values.reduce((sum, value) => sum + value, 0) / length;
  const [mean, predsMean] = [meanOf(target), meanOf(preds)];
  let [xx, yy, xy, errors] = [0, 0, 0, 0];
  for (let i = 0; i < length; i++) {
    const [x, y] = [preds[i] - predsMean, target[i] - mean];
    xx += x * x;
    yy += y * y;
    xy += x * y;
    errors += (preds[i] - target[i]) ** 2;
  }
  return { preds, target, mean, r2: 1 - errors / yy, pearson: xy / Math.sqrt(xx * yy) };
}

export function testLongRuns(batches: number) {
  test.each([
    [10_000_000, 10_000_000],
    [10_000_000, 10_000_000 / batches],
    [batches, 1],
  ])("the mean, R² and Pearson of %i values near 10,000, in batches of %i", async (length, batch) => {
    const { preds, target, ...exact } = offsetData(length);
    const all = { mean: new metrics.MeanMetric(), r2: new metrics.R2Score(), pearson: new metrics.PearsonCorrCoef() };
    for (let at = 0; at < length; at += batch) {
      scope(() => {
        const [p, t] = [preds, target].map((values) => tensor(values.subarray(at, at + batch)));
        all.mean.update(t);
        all.r2.update(p, t);
        all.pearson.update(p, t);
      });
    }
    for (const name of ["mean", "r2", "pearson"] as const) {
      expect(Math.abs((await all[name].compute()) / exact[name] - 1), name).toBeLessThan(5e-6);
    }
  });

  test("a sum keeps what float32 would round away", async () => {
    const sum = new metrics.SumMetric();
    sum.update(2 ** 30);
    for (let i = 0; i < 101; i++) sum.update(0.25);
    expect(await sum.compute()).toBe(2 ** 30 + 25.25);
  });

  test("counts are exact past 2^31 and 2^32", async () => {
    const matrix = new metrics.MulticlassConfusionMatrix({ numClasses: 2 });
    const mask = ones([1, 512, 512], { dtype: "int32" });
    matrix.update(mask, mask);
    for (let doubling = 0; doubling < 15; doubling++) matrix.merge(matrix.clone());
    matrix.update([1, 0], [1, 1]);
    expect(await matrix.compute()).toEqual([
      [0, 0],
      [1, 2 ** 33 + 1],
    ]);

    const counter = new metrics.Metric<[metrics.Input]>("Counter", {
      states: { count: "count" },
      measure: (count) => ({ count }),
      finish: ({ count }) => count[0],
    });
    for (let i = 0; i < 5; i++) counter.update(full([], 2 ** 31 - 1, { dtype: "int32" }));
    expect(await counter.compute()).toBe(5 * (2 ** 31 - 1));
    for (let i = 0; i < 9; i++) counter.update(full([], -(2 ** 31), { dtype: "int32" }));
    expect(await counter.compute()).toBe(-4 * 2 ** 31 - 5);
  });

  test("bad values, NaN and infinity reach compute", async () => {
    await expect(metrics.binaryAccuracy([0.5, NaN], [0, 1])).rejects.toThrow("a prediction is NaN");
    await expect(metrics.multiclassRecall(zeros([2, 3]), [0, 7], { numClasses: 3 })).rejects.toThrow("a target is 7,");
    await expect(metrics.binaryAccuracy([1, 1], [1, NaN])).rejects.toThrow("a target is NaN");
    expect(await metrics.sumMetric([1, Infinity])).toBe(Infinity);
    expect(await metrics.meanSquaredError([1, NaN], [1, 2])).toBe(NaN);
    expect(await metrics.maxMetric([1, NaN], { nanStrategy: "disable" })).toBe(NaN);
  });
}

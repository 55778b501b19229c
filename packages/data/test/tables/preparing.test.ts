import { tensor } from "@kindling/tensor";
import { expect, test } from "vitest";
import { DataLoader, slidingWindows, standardScaler } from "../../src/index.ts";
import { drain, range } from "../helpers.ts";

test("a scaler is fitted on the given rows alone, and keeps the seconds of timestamps", async () => {
  const matrix = { data: Float64Array.of(1_700_000_001, 7, 1_700_000_005, 7, 1_700_000_009, 8), shape: [3, 2] };
  const scaler = standardScaler(2);
  await expect(scaler.transform(matrix)).rejects.toThrow("not fitted");
  scaler.fit(matrix, { rows: [0, 1] });
  const scaled = await scaler.transform(matrix);
  expect(scaled).toEqual({ data: Float32Array.of(-1, 0, 1, 0, 3, 1), shape: [3, 2] });
  expect(await scaler.inverseTransform(scaled)).toEqual(matrix);
  expect(() => scaler.fit(matrix, { rows: [3] })).toThrow("from 0 to 2, not 3");
  expect(() => scaler.transform(tensor([1, 2, 3]))).toThrow("has 2 columns");
});

test("a scaler passes over missing values, and works on tensors", async () => {
  const scaler = standardScaler(1);
  scaler.fit({ data: Float32Array.of(1, Number.NaN, 5), shape: [3, 1] });
  expect(await scaler.transform(tensor([[7]])).toArray()).toEqual([[2]]);
  expect(await scaler.inverseTransform(tensor([[2]])).toArray()).toEqual([[7]]);
});

test("each window is followed by its target, and none runs off the end", async () => {
  const series = Float32Array.from(range(8));
  const windows = slidingWindows(series, 3, { horizon: 2, stride: 2 });
  expect((await drain<number[][][]>(new DataLoader(windows))).map((batch) => batch.join(" then "))).toEqual([
    "0,1,2 then 3,4",
    "2,3,4 then 5,6",
  ]);
  const labelled = slidingWindows({ data: series, shape: [4, 2] }, 3, { targets: Int32Array.of(5, 6, 7, 8) });
  expect([labelled.length, await labelled.get(0)]).toEqual([
    1,
    [
      { data: series.slice(0, 6), shape: [3, 2] },
      { data: Int32Array.of(8), shape: [1] },
    ],
  ]);
  expect(() => slidingWindows(series, 8)).toThrow("8 rows are too few");
  expect(() => slidingWindows(series, 2, { targets: series.slice(1) })).toThrow("the targets have 7");
});

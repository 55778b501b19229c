import { tensor } from "@kindling/tensor";
import { expect, test } from "vitest";
import * as data from "../src/index.ts";
import { drain, range } from "./helpers.ts";

const ascending = (values: Iterable<number>) => [...values].sort((a, b) => a - b);

test("a split uses each sample once, and follows its seed", () => {
  const split = (seed: number) => data.randomSplit(range(11), [0.7, 0.3], { seed }).map((part) => [...part.indices]);
  expect(split(1).map((part) => part.length)).toEqual([8, 3]);
  expect(ascending(split(1).flat())).toEqual(range(11));
  expect(split(1)).toEqual(split(1));
  expect(split(1)).not.toEqual(split(2));
  expect(() => data.randomSplit(range(11), [5, 5])).toThrow("randomSplit");
});

test("a stratified split keeps the proportion of a rare class", () => {
  const stratify = range(100).map((i) => (i < 10 ? "rare" : "common"));
  for (const seed of range(10)) {
    const parts = data.randomSplit(range(100), [80, 20], { seed, stratify });
    expect(parts.map(({ indices }) => indices.filter((i) => i < 10).length)).toEqual([8, 2]);
  }
});

test("weighted sampling follows the weights, with and without replacement", () => {
  const drawn = new data.WeightedRandomSampler([1, 0, 3], { numSamples: 4000 }).indices(new data.Random(1));
  const shares = range(3).map((index) => drawn.filter((each) => each === index).length / 4000);
  expect(shares).toEqual([expect.closeTo(0.25, 1), 0, expect.closeTo(0.75, 1)]);
  const once = new data.WeightedRandomSampler([1, 0, 1e9], { numSamples: 2, replacement: false });
  expect([...once.indices(new data.Random(1))]).toEqual([2, 0]);
});

test("arrays and tensors pair by row, and datasets join and narrow", async () => {
  const pairs = data.fromArrays({ x: tensor([[1], [2], [3]]), y: Int32Array.of(7, 8, 9) });
  const joined = data.concat([data.subset(pairs, [2]), data.subset(pairs, []), data.subset(pairs, [0, 1])]);
  expect(await drain(new data.DataLoader(joined, { batchSize: 3 }))).toEqual([{ x: [[3], [1], [2]], y: [9, 7, 8] }]);
});

test("a shuffled stream has every sample, in a new order in each epoch", async () => {
  const loader = new data.DataLoader(data.shuffled(range(30), 8), { batchSize: 30, seed: 1 });
  const [[first], [second]] = [await drain(loader), await drain(loader)];
  expect([ascending(first), ascending(second)]).toEqual([range(30), range(30)]);
  expect(first).not.toEqual(second);
});

test.each([
  [2, [0.9, 0.1]],
  [3, [0.8, 0.2]],
  [3, [0.7, 0.15, 0.15]],
])("a stratified split keeps a large class's share among many classes of %i: %j", (size, fractions) => {
  const stratify = range(1000).map((i) => (i < 300 ? Math.floor(i / size) : -1));
  const parts = data.randomSplit(stratify, fractions, { seed: 1, stratify }).map(({ indices }) => [...indices]);
  expect(ascending(parts.flat())).toEqual(range(1000));
  expect(parts.map(({ length }) => length)).toEqual(fractions.map((fraction) => 1000 * fraction));
  for (const part of parts)
    expect(Math.abs(part.filter((i) => i >= 300).length - 0.7 * part.length)).toBeLessThan(2.01);
  expect(new Set(parts[0].map((i) => stratify[i])).size).toBe(300 / size + 1);
});

test("a tensor of weights for a sampler is refused by name", () => {
  expect(() => new data.WeightedRandomSampler(tensor([1, 2]))).toThrow("For a tensor, pass");
});

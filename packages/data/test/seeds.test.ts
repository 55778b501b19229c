import { getRandomState, manualSeed, rand, setRandomState } from "@kindling/tensor";
import { beforeEach, describe, expect, test } from "vitest";
import * as data from "../src/index.ts";
import { seeded, splitSeedsOf, withStableSplits } from "../src/internal.ts";
import { drain, range } from "./helpers.ts";

const noisy = data.map(range(12), (id, random) => [id, random.int(1e6)]);
const shuffled = (options = {}) => new data.DataLoader(noisy, { batchSize: 12, shuffle: true, ...options });
const read = async (batches) => String(await drain(batches));
const distinct = (values: unknown[]) => new Set(values.map(String)).size;

beforeEach(() => manualSeed(3));

test("each loader, sampler and read has a stream of its own, and all repeat from manualSeed", async () => {
  const sampler = new data.WeightedRandomSampler(range(12).map(() => 1));
  const sampled = () => shuffled({ shuffle: false, sampler });
  const program = async () => [
    ...(await Promise.all([shuffled(), shuffled(), sampled(), sampled()].map(read))),
    noisy.get(0),
    noisy.get(0),
  ];
  const first = await program();
  expect(distinct(first)).toBe(6);
  expect(first[0]).toBe(await read(shuffled({ seed: 3 })));
  manualSeed(3);
  expect(await program()).toEqual(first);
});

test("the random state holds the streams, which change no random tensor", async () => {
  const expected = rand([2]).dataSync();
  manualSeed(3);
  await read(shuffled());
  expect(rand([2]).dataSync()).toEqual(expected);
  const state = getRandomState();
  data.subset(range(3), [1]).get(0);
  expect(getRandomState()).toEqual(state);
  const next = await read(shuffled());
  setRandomState(JSON.parse(JSON.stringify(state)));
  expect(await read(shuffled())).toBe(next);
});

test("a dataset that does not pass `random` on is still augmented by the seed and the epoch", async () => {
  const loader = new data.DataLoader({ length: 12, get: (index) => noisy.get(index) }, { batchSize: 12 });
  const [first, second, again] = await Promise.all([0, 1, 0].map((epoch) => read(loader.batches({ epoch }))));
  expect([second === first, again === first]).toEqual([false, true]);
});

describe("behind a trainer's source", () => {
  const kept = (loader, pass) => (epoch) => pass(loader, epoch);
  const epochOf = (source, epoch: number, seed: number | null = 7) => {
    const batches = async function* () {
      yield* source(epoch);
    };
    return read(seeded(batches(), seed, epoch));
  };

  test.each([
    ["a new loader", () => () => shuffled()],
    ["a new loader's batches()", () => () => shuffled().batches()],
    ["a kept loader", () => kept(shuffled(), (loader) => loader)],
    ["a kept loader with a seed", () => kept(shuffled({ seed: 1 }), (loader) => loader)],
    ["a kept loader's epoch", () => kept(shuffled(), (loader, epoch) => loader.batches({ epoch }))],
  ])("%s is fresh in each epoch, whether or not the earlier ones ran", async (_, build) => {
    const source = build();
    const epochs = [await epochOf(source, 0), await epochOf(source, 1), await epochOf(source, 2)];
    expect(distinct(epochs)).toBe(3);
    manualSeed(99);
    expect([await epochOf(source, 1), await epochOf(build(), 2)]).toEqual(epochs.slice(1));
  });

  test("a new loader with a seed keeps to it", async () => {
    expect(await epochOf(() => shuffled({ seed: 1 }), 4)).toBe(await read(shuffled({ seed: 1 })));
  });

  test("a run without a seed of its own carries on with the global one", async () => {
    expect(await epochOf(() => shuffled(), 4, null)).toBe(await read(shuffled({ seed: 3 })));
  });
});

describe("splits", () => {
  const split = (length: number, options = {}) => [...data.randomSplit(range(length), [0.5, 0.5], options)[0].indices];

  test("the first of each size has the seed of manualSeed, whatever was drawn, and the next is another", async () => {
    rand([1]);
    await read(shuffled());
    const splits = [split(40), split(20), split(40), split(40)];
    expect(splits.slice(0, 2)).toEqual([split(40, { seed: 3 }), split(20, { seed: 3 })]);
    expect(distinct(splits)).toBe(4);
    manualSeed(3);
    expect([split(40), split(20), split(40), split(40)]).toEqual(splits);
  });

  test("during a run, each is the first", async () => {
    const first = split(40);
    expect(await withStableSplits(async () => [split(40), split(40)])).toEqual([first, first]);
  });

  test("a loader knows the seeds that were chosen for it", () => {
    const [chosen, given] = [{}, { seed: 5 }].map((options) => data.randomSplit(range(8), [4, 4], options)[0]);
    const joined = data.concat([data.subset(chosen, [0]), given]);
    expect(splitSeedsOf(new data.DataLoader(data.map(joined, (x) => x)))).toEqual([{ seed: 3, manual: 3 }]);
  });
});

import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { concat, DataLoader, map, randomSplit } from "@kindling/data";
import { manualSeed, setRandomState } from "@kindling/tensor";
import { describe, expect, test } from "vitest";
import { DataModule } from "../../src/index.ts";
import { quiet, Slope } from "../support/models.ts";
import { onRanks } from "../support/ranks.ts";
import { scratch } from "../support/scratch.ts";

/** A sample is its index, plus hundreds that stand for an augmentation. */
const samples = map([...Array(12).keys()], (id, random) => id + 100 * random.int(10));
const shuffled = (dataset = samples, batchSize = 4) => new DataLoader(dataset, { batchSize, shuffle: true });
const fixture = (name: string) => fileURLToPath(new URL(`../fixtures/${name}`, import.meta.url));
const idsIn = (batches: string[]) => batches.flatMap((batch) => batch.split(",").map((value) => Number(value) % 100));

/** The batches that three epochs train on. It saves to `saveTo` after step `at`. */
async function batchesSeen(train, { ckptPath, saveTo, at = 4, ...options } = {}) {
  const seen: string[] = [];
  const model = new Slope({
    async onTrainBatchEnd(_, batch) {
      seen.push(String(await batch.toArray()));
      if (saveTo && this.trainer.globalStep === at) await this.trainer.saveCheckpoint(saveTo);
    },
  });
  await quiet({ maxEpochs: 3, ...options }).fit(model, train, () => shuffled(), { ckptPath });
  return seen;
}

const kept = (pass) => () => pass.bind(null, shuffled());
const SOURCES = {
  "a loader": () => shuffled(),
  "a function that builds a loader": () => () => shuffled(),
  "a function that gives one loader": kept((loader) => loader),
  "a generator over one loader's epochs": kept(async function* (loader, epoch) {
    yield* loader.batches({ epoch });
  }),
};

describe.each(Object.entries(SOURCES))("%s", (_, source) => {
  test("has a new order in each epoch and each fit, and repeats from manualSeed", async () => {
    manualSeed(1);
    const [first, second] = [await batchesSeen(source()), await batchesSeen(source())];
    expect(new Set([...first, ...second]).size).toBe(18);
    manualSeed(1);
    expect(await batchesSeen(source())).toEqual(first);
  });

  test.each([3, 4])("resumes after step %i under another seed, built anew or not", async (at) => {
    const [saveTo, used] = [`${scratch()}/a.ckpt`, source()];
    manualSeed(1);
    await batchesSeen(source());
    const whole = await batchesSeen(used, { saveTo, at });
    for (const again of [used, source()]) {
      setRandomState({ seed: 2, counter: 0 });
      expect(await batchesSeen(again, { ckptPath: saveTo })).toEqual(whole.slice(at));
    }
  });
});

test.each([
  ["a loader", () => shuffled(samples, 2)],
  ["a function", () => () => shuffled(samples, 2)],
])("ranks with seeds of their own share out each epoch of %s, and resume", async (_, source) => {
  const saveTo = `${scratch()}/a.ckpt`;
  const onTwo = (seed: number, options) =>
    onRanks(2, (communicator) => {
      manualSeed(seed + communicator.rank);
      return batchesSeen(source(), { communicator, ...options });
    });
  const ranks = await onTwo(1, { saveTo });
  const epochs = [0, 3, 6].map((start) => idsIn(ranks.flatMap((seen) => seen.slice(start, start + 3))));
  expect(epochs.map((ids) => new Set(ids).size)).toEqual([12, 12, 12]);
  expect(new Set(epochs.map(String)).size).toBe(3);
  expect(await onTwo(5, { ckptPath: saveTo })).toEqual(ranks.map((seen) => seen.slice(4)));
});

// The fixtures hold what release 0.1 saved after step 4, without manualSeed, and the batches that it went on with.
test.each([
  ["loader", () => shuffled()],
  ["function", () => () => shuffled()],
])("a run of release 0.1 with an unseeded %s goes on as it would have, also when saved again", async (kind, source) => {
  const expected = JSON.parse(readFileSync(fixture("unseeded.json"), "utf8"))[kind];
  const saveTo = `${scratch()}/a.ckpt`;
  expect(await batchesSeen(source(), { ckptPath: fixture(`unseeded-${kind}.ckpt`), saveTo, at: 5 })).toEqual(expected);
  expect(await batchesSeen(source(), { ckptPath: saveTo })).toEqual(expected.slice(1));
  expect(new Set(await batchesSeen(source())).size).toBe(9);
});

test("a data module splits alike for each stage", async () => {
  const splits: string[] = [];
  const dataModule = Object.assign(new (class extends DataModule {})(), {
    setup: () => void splits.push(String(randomSplit(samples, [8, 4])[0].indices)),
    trainDataloader: shuffled,
    valDataloader: shuffled,
  });
  const [trainer, model] = [quiet(), new Slope()];
  await trainer.fit(model, dataModule);
  await trainer.validate(model, dataModule);
  expect(splits).toEqual([splits[0], splits[0]]);
});

test("a checkpoint refuses another split, and names the seed of its own", async () => {
  const part = (options = {}) => shuffled(randomSplit(samples, [8, 4], options)[0]);
  const saveTo = `${scratch()}/a.ckpt`;
  manualSeed(7);
  const whole = await batchesSeen(part(), { saveTo });
  await expect(batchesSeen(part(), { ckptPath: saveTo })).rejects.toThrow("Give randomSplit { seed: 7 }");
  expect(await batchesSeen(part({ seed: 7 }), { ckptPath: saveTo })).toEqual(whole.slice(4));
  manualSeed(7);
  expect(await batchesSeen(part(), { ckptPath: saveTo })).toEqual(whole.slice(4));
});

test("another split is refused when only the validation loader shows it", async () => {
  const saveTo = `${scratch()}/a.ckpt`;
  const fit = async (seed: number, ckptPath?: string) => {
    manualSeed(seed);
    const [train, validation] = randomSplit(samples, [8, 4]);
    const trainer = quiet();
    await trainer.fit(new Slope(), () => shuffled(train), shuffled(validation), { ckptPath });
    await trainer.saveCheckpoint(saveTo);
  };
  await fit(7);
  await expect(fit(8, saveTo)).rejects.toThrow("Give randomSplit { seed: 7 }");
});

test("a run of release 0.1 split by the seed of that moment, each time", async () => {
  manualSeed(1);
  const [[first], [second]] = [0, 1].map(() => randomSplit(concat([samples, samples]), [12, 12]));
  manualSeed(2);
  const ckptPath = fixture("unseeded-loader.ckpt");
  expect(await batchesSeen(shuffled(first), { ckptPath })).toHaveLength(5);
  await expect(batchesSeen(shuffled(second), { ckptPath })).rejects.toThrow("Give randomSplit { seed: 1 }");
});

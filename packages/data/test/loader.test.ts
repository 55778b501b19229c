import { manualSeed, memoryUsage, type Tensor, tensor } from "@kindling/tensor";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { DataLoader, fromFunction, map, padded, shuffled } from "../src/index.ts";
import { drain, range } from "./helpers.ts";

const noisy = (length: number) => map(range(length), (i, random) => [i, random.float()]);
const oneBatch = (samples: unknown[]) => drain<unknown>(new DataLoader(samples, { batchSize: samples.length }));

describe("order", () => {
  test("each loop is a new epoch, and any epoch can be had again", async () => {
    const loader = new DataLoader(range(20), { batchSize: 8, shuffle: true, seed: 1 });
    const [first, second] = [await drain(loader), await drain(loader)];
    expect([loader.length, first.map((batch) => batch.length)]).toEqual([3, [8, 8, 4]]);
    expect(first.flat().sort((a, b) => a - b)).toEqual(range(20));
    expect(second).not.toEqual(first);
    expect(await drain(loader.batches({ epoch: 1 }))).toEqual(second);
    expect(loader.epoch).toBe(2);
  });

  test("the seed comes from manualSeed and can be restored", async () => {
    const [a, b] = range(2).map(() => new DataLoader(noisy(9), { shuffle: true }));
    manualSeed(5);
    const expected = await drain(a);
    manualSeed(6);
    expect([a.seed, b.seed]).toEqual([5, 6]);
    b.seed = 5;
    expect(await drain(b)).toEqual(expected);
  });

  test("augmentation depends on the seed, the epoch and the index alone", async () => {
    const draws = async (epoch: number, options: object) => {
      const batches = await drain<number[][]>(new DataLoader(noisy(10), { seed: 2, ...options }).batches({ epoch }));
      return new Map(batches.flatMap(([indices, noise]) => indices.map((index, i) => [index, noise[i]])));
    };
    const plain = await draws(3, { prefetch: 0 });
    expect(new Set(plain.values()).size).toBe(10);
    expect(await draws(3, { shuffle: true, batchSize: 4, prefetch: 5 })).toEqual(plain);
    expect(await draws(4, {})).not.toEqual(plain);
  });

  test("resuming does not read the skipped batches", async () => {
    const get = vi.fn((index: number) => index);
    const loader = new DataLoader(fromFunction(10, get), { batchSize: 3, shuffle: true });
    const resumed = await drain(loader.batches({ epoch: 4, startBatch: 2 }));
    expect(get).toHaveBeenCalledTimes(4);
    expect(resumed).toEqual((await drain(loader.batches({ epoch: 4 }))).slice(2));
  });

  test("a stream is replayed to its position", async () => {
    const stream = map(shuffled(new Set(range(20)), 5), (i, random) => [i, random.float()]);
    const loader = new DataLoader(stream, { batchSize: 6, seed: 1 });
    const whole = await drain<number[][]>(loader.batches({ epoch: 1 }));
    expect(whole.flatMap(([indices]) => indices).sort((a, b) => a - b)).toEqual(range(20));
    expect(await drain(loader.batches({ epoch: 1, startBatch: 2 }))).toEqual(whole.slice(2));
    expect(await drain(loader.batches({ epoch: 2 }))).not.toEqual(whole);
    expect(loader.length).toBeUndefined();
  });
});

test("shards: evaluation sees each sample once, training has equal counts, and streams agree", async () => {
  const small = (max: number) => fc.integer({ min: 1, max });
  const property = fc.asyncProperty(
    fc.record({
      total: fc.nat(20),
      batchSize: small(4),
      worldSize: small(5),
      even: fc.boolean(),
      dropLast: fc.boolean(),
    }),
    async ({ total, worldSize, even, ...options }) => {
      const indexed = new DataLoader(range(total), options);
      const ranks = [];
      for (const rank of range(worldSize)) {
        const shard = { rank, worldSize, even };
        const batches = await drain(indexed.batches({ shard }));
        expect(batches.length).toBe(indexed.batchCount(shard));
        expect(await drain(indexed.batches({ shard, startBatch: 1 }))).toEqual(batches.slice(1));
        expect(await drain(new DataLoader(new Set(range(total)), options).batches({ shard }))).toEqual(batches);
        ranks.push(batches.flat());
      }
      const seen = ranks.flat();
      if (even) expect(new Set(ranks.map((samples) => samples.length)).size).toBe(1);
      expect(seen.length - new Set(seen).size).toBeLessThan(even && !options.dropLast ? worldSize : 1);
      if (!options.dropLast) expect(new Set(seen)).toEqual(new Set(range(total)));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

describe("collation", () => {
  test("dtypes follow from types, not values", async () => {
    const sample = [1, 1n, true, [1, 2], [[1n]], Uint8Array.of(1), Int16Array.of(1), tensor(1, { dtype: "int32" })];
    const { value } = await new DataLoader([sample, sample], { batchSize: 2 }).batches().next();
    expect(value?.map(({ dtype, shape }) => `${dtype} ${shape}`).join("; ")).toBe(
      "float32 2; int32 2; bool 2; float32 2,2; int32 2,1,1; uint8 2,1; int32 2,1; int32 2",
    );
  });

  test("objects, nested tuples and text keep their structure", async () => {
    const samples = range(2).map((i) => ({ id: `s${i}`, ["__proto__"]: i, pair: [i, BigInt(-i)] }));
    expect(await oneBatch(samples)).toEqual([
      {
        id: ["s0", "s1"],
        ["__proto__"]: [0, 1],
        pair: [
          [0, 1],
          [0, -1],
        ],
      },
    ]);
  });

  test("padding", async () => {
    const tokens = [[1], [2, 3, 4]].map((ids) => padded(Int32Array.from(ids), { value: -100, multipleOf: 2 }));
    expect(await oneBatch(tokens)).toEqual([
      [
        [1, -100, -100, -100],
        [2, 3, 4, -100],
      ],
    ]);
    const grids = [
      [1, 2],
      [2, 1],
    ].map((shape) => padded({ data: Float32Array.of(1, 2), shape }));
    expect(await oneBatch(grids)).toEqual([
      [
        [
          [1, 2],
          [0, 0],
        ],
        [
          [1, 0],
          [2, 0],
        ],
      ],
    ]);
  });

  test("a collate function gives whole fields", async () => {
    const loader = new DataLoader(range(3), { batchSize: 2, collate: (all) => ({ all, count: BigInt(all.length) }) });
    expect(await drain(loader)).toEqual([
      { all: [0, 1], count: 2 },
      { all: [2], count: 1 },
    ]);
  });

  test.each([
    [
      [
        [0, 1n],
        [0, 1],
      ],
      "sample[1]: one sample has int32 and another float32",
    ],
    [[{ x: [1] }, { x: [1, 2] }], "sample.x: one sample has shape [1] and another [2]"],
    [[{ x: 1 }, { y: 1 }], "one sample has { x } and another { y }"],
    [[[1], [null]], "one sample has a number and another null"],
    [[undefined], "not undefined"],
    [[2n ** 31n], "2147483648 does not fit int32"],
    [[{ data: Float32Array.of(1.5), shape: [], dtype: "int32" }], "1.5 does not fit int32"],
    [[{ data: Float32Array.of(1), shape: [2] }], "shape [2] holds 2 elements, but the data has 1"],
  ])("refuses %o", (samples, message) => expect(oneBatch(samples)).rejects.toThrow(message));
});

describe("lifetime", () => {
  test("a batch is freed when the loop moves on, unless it is kept", async () => {
    const seen: Tensor[] = [];
    for await (const [x, y] of new DataLoader([
      [1, 2],
      [3, 4],
    ]))
      seen.push(x, y.keep());
    expect(() => seen[0].dataSync()).toThrow(/was freed when the loop over its DataLoader moved on. Call keep\(\)/);
    expect(seen.map((each) => each.isDisposed)).toEqual([true, false, true, false]);
  });

  test("prefetching reads ahead, on the host alone", async () => {
    const get = vi.fn(async () => new Float32Array(4096));
    const before = memoryUsage().usedBytes;
    for await (const _ of new DataLoader(fromFunction(100, get), { prefetch: 3 })) {
      await vi.waitFor(() => expect(get).toHaveBeenCalledTimes(4));
      expect(memoryUsage().usedBytes - before).toBeLessThan(2 * 4096 * 4);
      break;
    }
    expect(memoryUsage().usedBytes).toBeLessThanOrEqual(before);
  });

  test("an error arrives after the batches before it", async () => {
    const batches = new DataLoader(
      fromFunction(3, async (i) => (i < 1 ? i : Promise.reject(new Error("bad")))),
    ).batches();
    expect((await batches.next()).value?.dataSync()).toEqual(Float32Array.of(0));
    await expect(batches.next()).rejects.toThrow("bad");
  });

  test("leaving a loop closes its stream", async () => {
    const closed = vi.fn();
    async function* forever() {
      try {
        for (;;) yield 1;
      } finally {
        closed();
      }
    }
    for await (const _ of new DataLoader(forever)) break;
    await vi.waitFor(() => expect(closed).toHaveBeenCalled());
  });
});

test("misuse is refused", async () => {
  const once = new DataLoader(range(2).values());
  expect(await drain(once)).toEqual([[0], [1]]);
  await expect(drain(once)).rejects.toThrow("only once");
  expect(() => new DataLoader(new Set([1]), { shuffle: true })).toThrow("shuffled(stream, bufferSize)");
  expect(() => new DataLoader([1], { batchSize: 0 })).toThrow("batchSize must be");
  expect(() => new DataLoader([1], { batch_size: 2 } as object)).toThrow('unknown option "batch_size"');
  expect(() => new DataLoader([1]).batchCount({ rank: 2, worldSize: 2 })).toThrow("rank must be");
});

test("a large batch holds nothing of the one before, whose memory it may take", async () => {
  const [length, lengths] = [2 ** 14, [2 ** 14, 2 ** 14, 1, 2 ** 14]];
  const samples = lengths.map((n, i) => [Int32Array, Float32Array].map((Type) => padded(new Type(n).fill(i + 1))));
  const sums = [];
  for await (const fields of new DataLoader(samples, { batchSize: 2, prefetch: 0 })) {
    for (const field of fields) sums.push([field.dtype, (await field.data()).reduce((a, b) => a + b)]);
  }
  expect(sums).toEqual([3 * length, 3 + 4 * length].flatMap((sum) => ["int32", "float32"].map((type) => [type, sum])));
});

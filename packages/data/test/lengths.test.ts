import { expect, test } from "vitest";
import { DataLoader, LengthGroupedSampler, pack, padded, Random } from "../src/index.ts";
import "./helpers.ts";

const random = new Random(3);
const lengths = Array.from({ length: 1003 }, () => 1 + random.int(60));
const total = (values: number[]) => values.reduce((a, b) => a + b, 0);

test("grouping by length visits every sample once, with little padding and the longest first", () => {
  const sampler = new LengthGroupedSampler(lengths, 8);
  const order = [...sampler.indices(new Random(1))];
  expect(order.toSorted((a, b) => a - b)).toEqual([...lengths.keys()]);
  const widths = Array.from({ length: 125 }, (_, i) =>
    Math.max(...order.slice(8 * i, 8 * i + 8).map((j) => lengths[j])),
  );
  expect(8 * total(widths)).toBeLessThan(1.05 * total(lengths));
  expect(widths[0]).toBe(60);
  expect(widths.slice(1).filter((width, i) => width > widths[i]).length).toBeGreaterThan(40);
  expect([...sampler.indices(new Random(2))]).not.toEqual(order);
  expect([...new LengthGroupedSampler([4, 2], 8).indices(random)].sort()).toEqual([0, 1]);
  expect(() => new LengthGroupedSampler([1, Number.NaN], 8)).toThrow(/length of sample 1/);
});

test("the longest sample comes first even when it is drawn for a short last batch", () => {
  const sampler = new LengthGroupedSampler([3, 1, 2, 9, 4, 1, 2], 4);
  for (let seed = 0; seed < 20; seed++) {
    const order = [...sampler.indices(new Random(seed))];
    expect([order[0], new Set(order).size]).toEqual([3, 7]);
  }
  expect(new LengthGroupedSampler([], 4).indices(random)).toHaveLength(0);
});

test("a loader that groups by length resumes where it was", async () => {
  const samples = lengths.slice(0, 30).map((length, i) => ({ ids: padded(new Int32Array(length).fill(i)) }));
  const read = async (startBatch: number) => {
    const sampler = new LengthGroupedSampler(lengths.slice(0, 30), 4);
    const batches = [];
    for await (const { ids } of new DataLoader(samples, { batchSize: 4, sampler, seed: 5 }).batches({
      epoch: 2,
      startBatch,
    })) {
      batches.push(await ids.toArray());
    }
    return batches;
  };
  expect(await read(3)).toEqual((await read(0)).slice(3));
});

test("a sampler's batch size cannot be changed", () => {
  expect(() => Object.assign(new LengthGroupedSampler([1, 2], 2), { batchSize: 1 })).toThrow(/changing batchSize/);
});

test("a packed row holds whole sequences, their segments and positions, and then padding", async () => {
  const sequences = [[7, 8], [], [1, 2, 3], [4, 5, 6, 7, 8, 9]].map((ids) => ({ inputIds: ids, labels: ids }));
  const rows = pack(sequences, 6, { padding: { inputIds: 99 } });
  expect(rows.length).toBe(2);
  expect(await rows.get(1)).toEqual({
    inputIds: Int32Array.of(1, 2, 3, 7, 8, 99),
    labels: Int32Array.of(-100, 2, 3, -100, 8, -100),
    segmentIds: Int32Array.of(1, 1, 1, 2, 2, 0),
    positionIds: Int32Array.of(0, 1, 2, 0, 1, 0),
  });
});

test("packing keeps every token once, in nearly full rows", async () => {
  const rows = pack(
    lengths.map((length, i) => ({ ids: new Int32Array(length).fill(i + 1) })),
    128,
  );
  expect(128 * rows.length).toBeLessThan(1.01 * total(lengths));
  const counts = lengths.map(() => 0);
  for (let i = 0; i < rows.length; i++) for (const id of (await rows.get(i)).ids) if (id > 0) counts[id - 1]++;
  expect(counts).toEqual(lengths);
});

test("what cannot be packed is named", () => {
  expect(() => pack([{ ids: [1] }, { ids: [1, 2, 3] }], 2)).toThrow(/sequence 1 has 3 tokens, and a row 2/);
  expect(() => pack([{ ids: [1, 2], labels: [1] }], 4)).toThrow(/sequence 0 must have \{ ids, labels \}/);
  expect(() => pack([{ weights: [0.5] }], 4)).toThrow(/int32/);
  expect(() => pack([[1, 2]] as never, 4)).toThrow(/array of objects/);
  expect(() => pack([{ ids: [1] }], 4, { padding: { id: 1 } as never })).toThrow(/\bid\b/);
});

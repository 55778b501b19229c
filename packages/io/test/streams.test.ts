import { closeSync, ftruncateSync, openSync, readdirSync, readFileSync, writeFileSync, writeSync } from "node:fs";
import { createCpuBackend } from "@kindling/backend-cpu";
import { arange, memoryUsage, resetPeakMemory, scope, tensor, useBackend, zeros } from "@kindling/tensor";
import { expect, test } from "vitest";
import * as io from "../src/index.ts";
import { scratchFolder } from "./helpers.ts";

useBackend(await createCpuBackend());

const valuesIn = async (source: string) => {
  const { tensors } = await io.loadSafetensors(source);
  return Object.fromEntries(Object.entries(tensors).map(([name, each]) => [name, [...each.dataSync()]]));
};
const filled = (value: number) => ({ a: tensor([value, value]), b: tensor([value]), c: tensor([value]) });

test("tensors of many pieces give the bytes of the whole, and come back", async () => {
  const [path, count] = [`${scratchFolder()}/file`, 1_100_003];
  const wide = arange(2 * count, { dtype: "int32" }).reshape([2, count]);
  const tensors = { odd: tensor([true, false, true]), turned: wide.transpose(0, 1), one: tensor(7), none: zeros([0]) };
  await io.saveSafetensors(path, tensors, { metadata: { a: "b" } });
  const arrays = Object.entries(tensors).map(([name, t]) => [
    name,
    { dtype: t.dtype, shape: t.shape, data: t.dataSync() },
  ]);
  expect(readFileSync(path).equals(io.encodeSafetensors(new Map(arrays), { metadata: { a: "b" } }))).toBe(true);
  const file = await io.openSafetensors(path);
  expect(await (await file.load("turned")).eq(tensors.turned).all().item()).toBe(1);
  expect(await file.read("turned", { rows: [5, 6] })).toMatchObject({
    shape: [1, 2],
    data: Int32Array.of(5, count + 5),
  });
  await expect(file.load("absent")).rejects.toThrow('no tensor "absent"');
  await file.close();
});

test("a tensor past 4 GiB in a file is read alone", async () => {
  const [path, gap] = [`${scratchFolder()}/sparse`, 5 * 2 ** 30];
  const json = Buffer.from(
    JSON.stringify({
      gap: { dtype: "U8", shape: [5, 2 ** 30], data_offsets: [0, gap] },
      last: { dtype: "BF16", shape: [1], data_offsets: [gap, gap + 2] },
    }),
  );
  const handle = openSync(path, "w");
  writeSync(handle, Buffer.concat([new Uint8Array(BigUint64Array.of(BigInt(json.length)).buffer), json]));
  ftruncateSync(handle, 8 + json.length + gap);
  writeSync(handle, Uint8Array.of(0xc0, 0x3f), 0, 2, 8 + json.length + gap);
  closeSync(handle);
  const file = await io.openSafetensors(path);
  expect(file.entries.get("last")).toMatchObject({ dtype: "float32", storedAs: "BF16" });
  expect(await (await file.load("last")).toArray()).toEqual([1.5]);
  await expect(file.load("gap")).rejects.toThrow("the limit is 2147483647");
  await file.close();
});

test("a save holds one moment, makes lazy tensors one at a time, and frees all", async () => {
  const path = `${scratchFolder()}/file`;
  const weight = tensor([1, 2]);
  const [before, used] = [memoryUsage().usedBytes, new Set<number>()];
  const make = () => {
    used.add(memoryUsage().usedBytes);
    return tensor([3]).add(1);
  };
  const lazy = { dtype: "float32", shape: [1], make } as const;
  const [saving] = scope(() => [io.saveSafetensors(path, { weight, x: lazy, y: lazy })]);
  scope(() => weight.assign(weight.neg()));
  await saving;
  expect([used.size, memoryUsage().usedBytes]).toEqual([1, before]);
  await expect(io.saveSafetensors(path, { x: { ...lazy, shape: [2] } })).rejects.toThrow("was to be float32 [2]");
  expect(await valuesIn(path)).toEqual({ weight: [1, 2], x: [4], y: [4] });
});

test("shards replace a file or other shards as a whole", async () => {
  const folder = scratchFolder();
  const [path, index] = [`${folder}/model.safetensors`, `${folder}/model.safetensors.index.json`];
  await io.saveSafetensors(path, filled(0));
  await io.saveSafetensors(path, filled(1), { maxShardBytes: 8 });
  const shards = ["model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"];
  expect(readdirSync(folder).sort()).toEqual([...shards, "model.safetensors.index.json"]);

  const broken = { dtype: "float32", shape: [1], make: () => zeros([2]) } as const;
  await expect(io.saveSafetensors(path, { ...filled(2), c: broken }, { maxShardBytes: 8 })).rejects.toThrow('"c"');
  expect(await valuesIn(index)).toEqual({ a: [1, 1], b: [1], c: [1] });
  await io.saveSafetensors(path, filled(3), { maxShardBytes: 8 });
  expect([await valuesIn(index), readdirSync(folder).length]).toEqual([{ a: [3, 3], b: [3], c: [3] }, 3]);
  await io.saveSafetensors(path, filled(4), { maxShardBytes: 16 });
  expect(readdirSync(folder)).toEqual(["model.safetensors"]);

  await expect(io.openSafetensors([path, path])).rejects.toThrow('another shard also holds the tensor "a"');
  writeFileSync(index, JSON.stringify({ weight_map: { a: "../model.safetensors" } }));
  await expect(io.openSafetensors(index)).rejects.toThrow("not a safetensors file in its own folder");
});

test("a plain save removes the shards that it replaces", async () => {
  const folder = scratchFolder();
  await io.saveSafetensors(`${folder}/model.safetensors`, filled(1), { maxShardBytes: 8 });
  await io.saveSafetensors(`${folder}/model.safetensors`, filled(2));
  expect(readdirSync(folder)).toEqual(["model.safetensors"]);
});

test("a save leaves the shards of another path, even if its own index lists them", async () => {
  const folder = scratchFolder();
  const [path, best] = [`${folder}/model.safetensors`, `${folder}/model-best.safetensors`];
  await io.saveSafetensors(best, filled(1), { maxShardBytes: 8 });
  writeFileSync(`${path}.index.json`, readFileSync(`${best}.index.json`));
  await io.saveSafetensors(path, filled(2));
  expect(await valuesIn(`${best}.index.json`)).toEqual({ a: [1, 1], b: [1], c: [1] });
});

test("paths that are named alike never share a shard, and each loads by the path that it was saved to", async () => {
  const folder = scratchFolder();
  const paths = ["m", "m.safetensors", "m-v2.safetensors", "m.v2", "m.bare.safetensors"].map((it) => `${folder}/${it}`);
  for (const round of [0, 10, 20]) {
    for (const [i, path] of paths.entries()) await io.saveSafetensors(path, filled(round + i), { maxShardBytes: 8 });
    for (const [i, path] of paths.entries()) expect((await valuesIn(path)).c).toEqual([round + i]);
    expect(readdirSync(folder)).toHaveLength(3 * paths.length);
  }
  writeFileSync(paths[0], "damaged");
  await expect(io.openSafetensors(paths[0])).rejects.toThrow(paths[0]);
});

test("a name that an index cannot list is refused before the old file is replaced by shards", async () => {
  const path = `${scratchFolder()}/12:00.safetensors`;
  await io.saveSafetensors(path, filled(1));
  await expect(io.saveSafetensors(path, filled(2), { maxShardBytes: 8 })).rejects.toThrow("cannot list that name");
  expect((await valuesIn(path)).c).toEqual([1]);
});

test("saves to one path that overlap leave the last one whole, even after one that failed", async () => {
  const folder = scratchFolder();
  const broken = { dtype: "float32", shape: [1], make: () => zeros([2]) } as const;
  const saves = await Promise.allSettled([
    io.saveSafetensors(`${folder}/m.safetensors`, filled(1), { maxShardBytes: 8 }),
    io.saveSafetensors(`${folder}/./m.safetensors`, filled(2)),
    io.saveSafetensors(`${folder}/m.safetensors`, { broken }),
    io.saveSafetensors(`${folder}/m.safetensors`, filled(3), { maxShardBytes: 8 }),
    io.saveSafetensors(`${folder}/m.safetensors`, filled(4), { maxShardBytes: 8 }),
  ]);
  expect(saves.map(({ status }) => status === "fulfilled")).toEqual([true, true, false, true, true]);
  expect(await valuesIn(`${folder}/m.safetensors`)).toEqual({ a: [4, 4], b: [4], c: [4] });
  expect(readdirSync(folder)).toHaveLength(3);
});

test("an index is not saved over, and a tensor that it lists must be there", async () => {
  const folder = scratchFolder();
  const index = `${folder}/m.safetensors.index.json`;
  await io.saveSafetensors(`${folder}/m.safetensors`, filled(1), { maxShardBytes: 8 });
  await expect(io.saveSafetensors(index, filled(2))).rejects.toThrow("names an index");
  expect((await valuesIn(index)).c).toEqual([1]);
  await io.saveSafetensors(`${folder}/m-00002-of-00002.safetensors`, { b: zeros([1]) });
  await expect(io.openSafetensors(index)).rejects.toThrow('no shard holds "c"');
});

test("a view in another order is saved without a whole copy", async () => {
  const path = `${scratchFolder()}/view.safetensors`;
  const length = 2 ** 20 + 5;
  using view = scope(() =>
    arange(6 * length)
      .reshape([length, 3, 2])
      .permute([2, 1, 0]),
  );
  resetPeakMemory();
  const before = memoryUsage().usedBytes;
  await io.saveSafetensors(path, { view });
  expect(memoryUsage().peakBytes - before).toBeLessThan(view.numel());
  using loaded = (await io.loadSafetensors(path)).tensors.view;
  expect(scope(() => loaded.eq(view).all().itemSync())).toBe(1);
});

import "./setup.ts";
import { readFileSync } from "node:fs";
import { inspect } from "node:util";
import { describe, expect, test } from "vitest";
import { VERSION } from "../src/core/version.ts";
import * as k from "../src/index.ts";
import { walkState } from "../src/internal.ts";

const used = () => k.memoryUsage().usedBytes;

describe("tensors are values", () => {
  test("assign leaves earlier views and values saved for backward alone", async () => {
    const x = k.tensor([1, 2], { requiresGrad: true });
    const [view, detached, loss] = [x.narrow(0, 1, 1), x.detach(), x.mul(x).sum()];
    x.assign(k.tensor([10, 20]));
    loss.backward();
    const values = await Promise.all([x, view, detached, x.grad].map((tensor) => tensor.toArray()));
    expect(values).toEqual([[10, 20], [2], [1, 2], [2, 4]]);
  });

  test("assign refuses another shape or dtype, and a result of recorded ops", () => {
    expect(() => k.zeros([2]).assign(k.zeros([3]))).toThrow(/assign.*\[3\].*\[2\]/);
    expect(() => k.zeros([2]).assign(k.zeros([2], { dtype: "int32" }))).toThrow(/int32.*float32/);
    const result = k.tensor([1], { requiresGrad: true }).mul(2);
    expect(() => result.assign(k.zeros([1]))).toThrow(/not differentiated/);
  });

  test("state that is assigned in a compiled step needs no new storage", async () => {
    const cache = k.zeros([64, 128]);
    const write = k.compile((row: number) => {
      cache.assign(cache.sliceScatter(k.full([1, 128], row), { dim: 0, start: row, end: row + 1 }));
    });
    const [{ arenaBytes, outputBytes }] = k.explain(() => write(3)).plans;
    expect(arenaBytes + outputBytes).toBe(0);
    write(5);
    expect(await cache.sum().item()).toBe(8 * 128);
  });

  test("two tensors can swap values in one compiled step", async () => {
    const [a, b] = [k.tensor([1, 2]), k.tensor([3, 4])];
    const swap = k.compile(() => {
      const next = a.flip([0]);
      a.assign(b.add(10));
      b.assign(next);
    });
    swap();
    swap();
    expect(await k.cat([a, b]).toArray()).toEqual([12, 11, 14, 13]);
  });
});

describe("scope", () => {
  test("frees what is neither returned nor kept", () => {
    const before = used();
    const { list, map } = k.scope(() => {
      k.ones([1024]).add(1);
      return { list: [k.ones([1024])], map: new Map([["a", k.ones([1024])]]) };
    });
    expect(used() - before).toBe(2 * 4096);
    list[0].dispose();
    map.get("a").dispose();
    expect(used()).toBe(before);
  });

  test("frees when its function throws, and refuses a promise", () => {
    const before = used();
    expect(() => k.scope(() => k.ones([1024]).reshape([3]))).toThrow(/reshape/);
    expect(() => k.scope(async () => k.ones([1024]))).toThrow(/scope.*promise/i);
    expect(() => k.compile(async () => k.ones([1024]))()).toThrow(/compile.*promise/i);
    expect(used()).toBe(before);
  });

  test("a result keeps its autograd graph, and a gradient outlives the scope", async () => {
    const x = k.tensor([3], { requiresGrad: true });
    const loss = k.compile(() => x.mul(2).square().sum())();
    k.scope(() => loss.backward());
    expect(await x.grad.toArray()).toEqual([24]);
  });

  test("a disposed tensor says so", () => {
    const x = k.ones([2]);
    x[Symbol.dispose]();
    expect(() => x.neg()).toThrow(/neg.*after dispose/);
  });
});

test("itemSync inside compile runs the buffer early and carries on", () => {
  const f = k.compile((x: k.Tensor) => {
    const doubled = x.mul(2);
    return doubled.sum().itemSync() > 5 ? doubled.add(100) : doubled.neg();
  });
  expect([...f(k.tensor([1, 1])).dataSync(), ...f(k.tensor([1, 2])).dataSync()]).toEqual([-2, -2, 102, 104]);
});

describe("data(into)", () => {
  test("fills and returns the caller's array, in row-major order", async () => {
    const into = new Float32Array(6);
    expect(await k.arange(6).to("float32").reshape([2, 3]).t().data(into)).toBe(into);
    expect([...into]).toEqual([0, 3, 1, 4, 2, 5]);
  });

  test("leaves the rest of a larger buffer alone, and narrows bytes", async () => {
    const words = Int32Array.of(9, 9, 9, 9);
    await k.tensor([1, 2], { dtype: "int32" }).data(words.subarray(1, 3));
    expect([...words]).toEqual([9, 1, 2, 9]);
    expect([...(await k.tensor([true, false]).data(Uint8Array.of(7, 7)))]).toEqual([1, 0]);
  });

  test.each([new Float32Array(3), new Int32Array(2)])("refuses an array of another length or type", async (into) => {
    await expect(k.ones([2]).data(into)).rejects.toThrow("must be a Float32Array of 2 elements");
  });
});

describe("printing", () => {
  test.each([
    [() => k.tensor(2.5), "tensor(2.5000)"],
    [() => k.tensor([1, -20], { dtype: "int32" }), "tensor([  1, -20], dtype=int32)"],
    [() => k.tensor([1e-6, Number.NaN]), "tensor([1.0000e-6,       NaN])"],
    [() => k.eye(2).gt(0), "tensor([[ true, false],\n        [false,  true]], dtype=bool)"],
    [() => k.zeros([0, 3]), "tensor(shape=[0, 3])"],
    [() => k.arange(2000).to("float32"), "tensor([   0,    1,    2, ..., 1997, 1998, 1999], shape=[2000])"],
    [() => k.tensor([1], { requiresGrad: true }), "tensor([1], requiresGrad=true)"],
  ])("%#", (make, text) => {
    expect(inspect(make())).toBe(text);
  });
});

test("the state walk goes through containers, and visits a shared tensor once", () => {
  const [a, b, c] = [k.ones([1]), k.ones([1]), k.ones([1])];
  const root = { list: [[a]], map: new Map([["key", { b }]]), set: new Set([c]), again: a, self: {} };
  root.self = root;
  const paths = (options = {}) => walkState(root, options).map(({ path }) => path);
  expect(paths()).toEqual(["list.0.0", "map.key.b", "set.0"]);
  expect(paths({ repeats: true })).toEqual(["list.0.0", "map.key.b", "set.0", "again"]);
});

test("the version that errors name is the package's", () => {
  expect(VERSION).toBe(JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8")).version);
});

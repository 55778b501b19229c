import {
  compile,
  explain,
  memoryUsage,
  noGrad,
  randn,
  replay,
  rotaryEmbedding,
  scaledDotProductAttention,
  type Tensor,
  tensor,
} from "@kindling/tensor";
import { expect, test } from "vitest";
import { Identity, KVCache, RotaryEmbedding } from "../src/index.ts";
import { distance, values } from "./setup.ts";

const tokens = (features: number) => [4, 2, 2].map((heads) => randn([2, heads, 12, features]));

test.each([
  [8, null],
  [6, 3],
])("a prompt and then single tokens give what the whole sequence does (%i features, window %s)", (features, window) => {
  const [q, k, v] = tokens(features);
  const visible = randn([2, 1, 1, 20]).gt(-1);
  const options = { enableGqa: true, window };
  const whole = scaledDotProductAttention(q, k, v, visible.narrow(-1, 0, 12), { ...options, isCausal: true });
  const cache = new KVCache(20);
  for (const count of [5, 1, 1, 3, 1, 1]) {
    const start = cache.length;
    expect(values(cache.positions(count))[0]).toBe(start);
    const [query, key, value, expected] = [q, k, v, whole].map((x) => x.narrow(2, start, count));
    expect(distance(cache.attend(query, key, value, visible, options), expected)).toBeLessThan(1e-5);
  }
  expect(cache.length).toBe(12);
});

test.each([8, 6])("every token reuses one plan, and updates the cache in place (%i features)", (features) => {
  const cache = new KVCache(512);
  const rope = new RotaryEmbedding(features);
  const step = compile(() => {
    const [cos, sin] = rope.forward(cache.positions(1));
    const [q, k, v] = [0, 1, 2].map(() => randn([1, 2, 1, features]));
    return cache.attend(rotaryEmbedding(q, cos, sin), rotaryEmbedding(k, cos, sin), v);
  });
  step();
  step();
  const compiled: boolean[] = [];
  const { observers } = randn([1]).view.storage.stream;
  observers.push((run) => compiled.push(run.compiled));
  for (let i = 0; i < 6; i++) step();
  observers.pop();
  expect(compiled).toEqual(Array(6).fill(false));
  const [plan] = explain(step).plans;
  expect(plan.outputBytes + plan.arenaBytes).toBeLessThan(2 * 512 * features * 4);
});

test.each([false, true])("a step that fails leaves the cache as it was (having reset it: %s)", (resets) => {
  const [q, k, v] = tokens(4);
  const cache = new KVCache(30);
  const before = cache.update(k, v).map(values);
  const failing = compile(() => {
    if (resets) cache.reset();
    cache.attend(q, k, v, null, { enableGqa: true });
    return q.indexSelect(0, tensor([7], { dtype: "int32" }));
  });
  expect(failing).toThrow(/out of range/);
  expect(cache.length).toBe(12);
  expect(cache.update(k.narrow(2, 0, 0), v.narrow(2, 0, 0)).map(values)).toEqual(before);
});

test("a first step that fails leaves nothing allocated", () => {
  const [cache, [q, k, v]] = [new KVCache(512), tokens(8)];
  const step = compile(() => {
    cache.attend(q, k, v, null, { enableGqa: true });
    throw new Error("no");
  });
  const { usedBytes } = memoryUsage();
  expect(step).toThrow("no");
  expect(memoryUsage().usedBytes).toBeLessThanOrEqual(usedBytes);
});

test("mistakes are named", () => {
  const [q, k, v] = tokens(4);
  const cache = new KVCache(20);
  k.requiresGrad = true;
  expect(() => cache.update(k, v)).toThrow(/noGrad/);
  noGrad(() => cache.update(k, v));
  expect(() => cache.update(v, v)).toThrow(/holds 12 of 20 positions, and has no room for 12 more/);
  const wider = q.narrow(2, 0, 1);
  expect(() => cache.update(wider, wider)).toThrow(/must be \[2, 2, 1, 4\].*reset/);
  expect(() => cache.attend(wider, v, v)).toThrow(/same tokens/);
  expect(() => cache.attend(v, v, v, null, { isCausal: false })).toThrow(/isCausal/);
  expect(() => Object.assign(cache, { maxLength: 99 })).toThrow(/changing maxLength/);
  cache.reset();
  expect(cache.update(wider, wider)[0].shape).toEqual([2, 4, 20, 4]);
  expect(() => new RotaryEmbedding(5)).toThrow(/multiple/);
});

test("rotary angles are each position times each pair's frequency", () => {
  const positions = tensor([[0, 3, 1000]], { dtype: "int32" });
  const angles = (rates: number[]) => tensor([[[0, 3, 1000].map((at) => rates.map((rate) => at * rate))]]);
  const [cos, sin] = new RotaryEmbedding(4, { base: 16 }).forward(positions);
  expect(cos.shape).toEqual([1, 1, 3, 2]);
  expect(distance(cos, angles([1, 0.25]).cos()) + distance(sin, angles([1, 0.25]).sin())).toBeLessThan(1e-6);
  const [scaled] = new RotaryEmbedding(4, { frequencies: [0.5, 2], scale: 3 }).forward(positions);
  expect(distance(scaled, angles([0.5, 2]).cos().mul(3))).toBeLessThan(1e-6);
});

function decoding(wrap: typeof compile, features: number, window: number | null = null) {
  const cache = new KVCache(40);
  const rope = new RotaryEmbedding(features);
  const job = {
    cache,
    calls: 0,
    step: wrap((x: Tensor, index: Tensor) => {
      job.calls++;
      const turned = rotaryEmbedding(x, ...rope.forward(cache.positions(x.size(2))));
      return cache.attend(turned, turned, x, null, { window }).indexSelect(0, index);
    }),
  };
  return job;
}
const row = (index: number) => tensor([index], { dtype: "int32" });

test.each([
  [8, null, 1],
  [6, 3, 2],
])("a replayed step has compile's bits (%i features, window %s, %i tokens)", (features, window, count) => {
  const xs = randn([2, 2, 40, features]).split(count, 2);
  const [compiled, replayed] = [compile, replay].map((wrap) => {
    const job = decoding(wrap, features, window);
    const results = [0, 1].flatMap(() => {
      job.cache.reset();
      const outputs = xs.map((x, i) => {
        if (i === 8) expect(() => job.step(x, row(2))).toThrow(/out of range/);
        expect(job.cache.length).toBe(i * count);
        return values(job.step(x, row(1)));
      });
      expect(() => job.step(xs[1], row(1))).toThrow(/holds 40 of 40/);
      return outputs;
    });
    return { results, calls: job.calls };
  });
  expect(replayed.results).toEqual(compiled.results);
  expect(replayed.calls).toBeLessThan(compiled.calls / 2);
});

test("a replayed step reuses one plan, and updates the cache in place", () => {
  const cache = new KVCache(512);
  let calls = 0;
  const step = replay((x: Tensor) => {
    calls++;
    return cache.attend(x, x, x).add(tensor([1]));
  });
  const x = randn([1, 2, 1, 8]);
  for (let i = 0; i < 3; i++) step(x);
  const compiled: boolean[] = [];
  const { observers } = x.view.storage.stream;
  observers.push((run) => compiled.push(run.compiled));
  const [plan] = explain(() => step(x)).plans;
  observers.pop();
  expect([calls, compiled]).toEqual([3, [false]]);
  expect(plan.outputBytes + plan.arenaBytes).toBeLessThan(2 * 512 * 8 * 4);
});

test("a step that asks for the length, or resets the cache, runs every time", () => {
  const cache = new KVCache(20);
  const x = randn([1, 1, 4]);
  const step = replay(() => {
    cache.update(x, x);
    if (cache.length === 10) cache.reset();
    return tensor(cache.length);
  });
  const lengths = Array.from({ length: 25 }, () => step().itemSync());
  expect(lengths).toEqual(lengths.map((_, i) => (i + 1) % 10));
});

test("a step that resets the cache only later is caught", () => {
  const cache = new KVCache(20);
  const x = randn([1, 1, 4]);
  let call = 0;
  const step = replay(() => {
    if (call >= 4) cache.reset();
    cache.update(x, x);
  });
  expect(() => {
    for (; call < 10; call++) step();
  }).toThrow(/it now reads a cache's length, or resets it/);
});

test("a module frees the cache that it holds", () => {
  const module = Object.assign(new Identity(), { cache: new KVCache(1024) });
  const [query, key, value] = tokens(8);
  const before = memoryUsage().usedBytes;
  module.cache.attend(query, key, value, null, { enableGqa: true }).dispose();
  module.dispose();
  expect(memoryUsage().usedBytes).toBe(before);
});

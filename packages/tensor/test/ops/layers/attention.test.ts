import { expect, test } from "vitest";
import { runOp } from "../../../src/execution/run-op.ts";
import * as k from "../../../src/index.ts";
import { attendInBlocks } from "../../../src/ops/layers/attention/blocked.ts";
import { attendAtOnce, type Operands } from "../../../src/ops/layers/attention/whole.ts";
import { nextKey } from "../../../src/random/generator.ts";
import {
  expectClose,
  expectMatches,
  forRandomCases,
  Plain,
  range,
  scrambled,
  sum,
  toPlain,
  toTensor,
} from "./oracle.ts";

const attention = k.scaledDotProductAttention;

test("attention matches its definition", () => {
  forRandomCases(40, (random) => {
    const [queries, features, width] = random.ints(3, 1, 5);
    const isPacked = random.unit() < 0.3;
    const keys = isPacked ? queries : random.int(1, 5);
    const [batch, keyHeads, sharing] = random.ints(3, 1, 2);
    const heads = keyHeads * sharing;
    const sometimes = (size: number) => random.pick(size, size, 1);
    const maskShape = [batch, heads, queries, keys].map(sometimes).slice(random.int(0, 3));
    const kind = random.pick("none", "bool", "float");
    const allowed = Plain.from(maskShape, () => Number(kind !== "bool" || random.unit() < 0.7));
    const ids = Plain.from([batch, keys], () => (isPacked ? random.int(0, 1) : 0));
    const options = {
      isCausal: random.flip(),
      enableGqa: true,
      scale: random.pick(null, 0.7),
      window: random.pick(null, 1, 3),
      queryOffset: isPacked ? 0 : random.pick(0, 2),
      segmentIds: isPacked ? toTensor(ids, "int32") : null,
    };
    const shapes = [
      [batch, heads, queries, features],
      [sometimes(batch), keyHeads, keys, features],
      [sometimes(batch), keyHeads, keys, width],
    ];
    expectMatches(
      random,
      [...shapes, ...(kind === "float" ? [maskShape] : [])].map((shape) => random.values(shape, -1, 1)),
      (q, key, v, bias) => attention(q, key, v, kind === "bool" ? toTensor(allowed, "bool") : bias, options),
      (q, key, v, bias) =>
        Plain.from([batch, heads, queries, width], ([n, h, i, e]) => {
          const head = Math.floor(h / sharing);
          const terms = range(keys).map((j) => {
            const back = i + options.queryOffset - j;
            if (!allowed.at(n, h, i, j) || (isPacked && ids.at(n, i) !== ids.at(n, j))) return 0;
            if ((options.isCausal && back < 0) || Math.abs(back) >= (options.window ?? Infinity)) return 0;
            const score = sum(range(features).map((f) => q.at(n, h, i, f) * key.at(n, head, j, f)));
            return Math.exp(score * (options.scale ?? features ** -0.5) + (bias?.at(n, h, i, j) ?? 0));
          });
          return sum(terms.map((term, j) => term * v.at(n, head, j, e))) / (sum(terms) || 1);
        }),
    );
  });
});

test("blocks of queries give what the whole matrix does", () => {
  forRandomCases(30, (random) => {
    const [queries, keys] = random.ints(2, 2, 9);
    const shape = [2, 3, queries, keys];
    const sometimes = (size: number) => random.pick(size, size, 1);
    const shapes = [[2, 3, queries, 4], [2, sometimes(3), keys, 4], [2, sometimes(3), keys, 3], shape.map(sometimes)];
    const leaves = shapes.map((own) => scrambled(random.values(own), random));
    for (const leaf of leaves) leaf.requiresGrad = true;
    const mask = random.pick(null, leaves[3], leaves[3].gt(0));
    const operands: Operands = [leaves[0], leaves[1], leaves[2], mask];
    const inputs = mask?.requiresGrad ? leaves : leaves.slice(0, 3);
    const dropout = random.flip() ? { rate: 0.3, key: nextKey() } : null;
    const blocking = {
      shape,
      firstQuery: 0,
      scale: 0.6,
      band: random.flip() ? { lowest: -queries, highest: 0 } : null,
      dropout,
      blockSize: random.int(1, 4),
    };
    const createGraph = random.unit() < 0.3;
    const [whole, blocked] = [attendAtOnce, attendInBlocks].map((attend) => {
      const result = runOp("attention", () => attend(operands, blocking));
      const grads = k.grad(result.sin().sum(), inputs, { createGraph });
      return [result, ...grads, ...(createGraph ? k.grad(grads[0].sin().sum(), inputs) : [])];
    });
    for (const [i, actual] of blocked.entries()) expectClose(actual, toPlain(whole[i]));
  });
});

test("dropout zeroes weights at its rate and scales the rest", () => {
  k.manualSeed(1);
  const blank = k.zeros([4, 64, 2]);
  const draw = () => attention(blank, blank, k.eye(64), { dropoutP: 0.25 }).mul(48);
  const weights = draw();
  expect(new Set(Array.from(weights.dataSync(), (weight) => weight.toFixed(4)))).toEqual(new Set(["0.0000", "1.0000"]));
  expect(weights.mean().itemSync()).toBeCloseTo(0.75, 1);
  expect(weights.select(0, 0).dataSync()).not.toEqual(weights.select(0, 1).dataSync());
  expect(draw().dataSync()).not.toEqual(weights.dataSync());
});

test("merging the heads afterwards copies nothing", () => {
  const [q, key, v] = k
    .ones([2, 5, 3, 4, 6])
    .unbind({ dim: 2 })
    .map((x) => x.transpose(1, 2));
  const result = attention(q, key, v);
  expect(result.transpose(1, 2).reshape([2, 5, 24]).view.storage).toBe(result.view.storage);
});

test.each([
  ["eager", true],
  ["eager", false],
  ["compiled", true],
  ["compiled", false],
])("peak memory grows linearly with the context (%s, causal: %s)", (mode, isCausal) => {
  const peakAt = (length: number) =>
    k.scope(() => {
      const leaves = range(3).map(() => k.randn([1, length, 4]));
      for (const leaf of leaves) leaf.requiresGrad = true;
      const step = () => attention(leaves[0], leaves[1], leaves[2], { isCausal }).square().sum().backward();
      const { plans } = k.explain(mode === "eager" ? step : k.compile(step));
      return Math.max(...plans.map((plan) => plan.arenaBytes));
    });
  const [short, long] = [peakAt(2048), peakAt(4096)];
  expect(long).toBeLessThan(2 * short);
  expect(long).toBeLessThan(4096 * 4096 * 4 * 0.5);
});

test("mistakes are named", () => {
  const [q, key] = [k.zeros([1, 4, 3, 8]), k.zeros([1, 2, 5, 8])];
  expect(() => attention(q, key, key)).toThrow(/do not broadcast.*enableGqa/);
  expect(() => attention(key, q, q, { enableGqa: true })).toThrow(/enableGqa needs/);
  expect(() => attention(q, k.zeros([1, 4, 3, 7]), q)).toThrow(/key \[1, 4, 3, 7\]/);
  expect(() => attention(q, q, q, k.zeros([3, 4]))).toThrow(
    /\[3, 4\] does not broadcast to the scores' \[1, 4, 3, 3\]/,
  );
  expect(() => attention(q, q, q, k.zeros([3, 3], { dtype: "int32" }))).toThrow(/bool \(true attends\)/);
  expect(() => attention(q, q, q, { dropoutP: 1.5 })).toThrow(/dropoutP must be from 0 to 1/);
  expect(() => attention(q, q, q, { window: 0 })).toThrow(/window must be at least 1/);
  const segmentIds = k.zeros([2, 3], { dtype: "int32" });
  expect(() => attention(q, q, q, { segmentIds })).toThrow(/segmentIds must have shape \[batch, length\]/);
  expect(() => attention(q, key, key, { segmentIds, enableGqa: true })).toThrow(/3 queries at offset 0, and 5 keys/);
  expect(() => k.rotaryEmbedding(q, q, q)).toThrow(/at most half of the features/);
});

test("rotaryEmbedding turns each pair of features", () => {
  forRandomCases(12, (random) => {
    const [length, pairs, rest, interleaved] = [random.int(1, 3), random.int(1, 3), random.pick(0, 3), random.flip()];
    const shapes = [[2, length, 2 * pairs + rest], ...range(2).map(() => [length, pairs])];
    expectMatches(
      random,
      shapes.map((shape) => random.values(shape)),
      (x, cos, sin) => k.rotaryEmbedding(x, cos, sin, { interleaved }),
      (x, cos, sin) =>
        Plain.from(x.shape, ([n, i, f]) => {
          if (f >= 2 * pairs) return x.at(n, i, f);
          const [pair, other] = interleaved ? [f >> 1, f ^ 1] : [f % pairs, (f + pairs) % (2 * pairs)];
          return x.at(n, i, f) * cos.at(i, pair) + Math.sign(f - other) * x.at(n, i, other) * sin.at(i, pair);
        }),
    );
  });
});

import { expect, test } from "vitest";
import * as k from "../../../src/index.ts";
import { expectClose, expectMatches, forRandomCases, Plain, range, sum, toPlain, toTensor } from "./oracle.ts";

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

test("with a bias to train and a long context, blocks of queries give what the fused kernel does", () => {
  const [q, key, v, bias] = [[6000, 2], [6000, 2], [6000, 3], [6000]].map((shape) =>
    k.randn(shape, { requiresGrad: true }),
  );
  const options = { isCausal: true, window: 900, segmentIds: k.arange(6000).ge(2500).to("int32") };
  const answers = (mask: k.Tensor) => {
    const result = attention(q, key, v, mask, options);
    return [result, ...k.grad(result.sin().sum(), [q, key, v])];
  };
  const expected = answers(bias.detach());
  const { plans } = k.explain(() => {
    for (const [i, actual] of k.compile(answers)(bias).entries()) expectClose(actual, toPlain(expected[i]));
  });
  expect(plans[0].kernels.map(({ kind }) => kind)).not.toContain("attention");
  expect(plans[0].arenaBytes).toBeLessThan(6000 * 6000 * 4 * 0.6);
});

test("a checkpoint computes both outputs of the fused kernel again", () => {
  const x = k.randn([2, 70, 8], { requiresGrad: true });
  const block = () => attention(x.sin(), x, x, { isCausal: true }).square().sum();
  const [plain, again] = [block, () => k.checkpoint(block)].map((loss) => k.compile(() => k.grad(loss(), x)[0])());
  expect(again.dataSync()).toEqual(plain.dataSync());
});

test.each([1, 70])("a NaN reaches the queries that see it, and huge logits stay finite (%i queries)", (queries) => {
  const [q, key] = [k.randn([queries, 16]), k.randn([150, 16])];
  const spoilt = key.maskedFill(k.arange(150).eq(100).unsqueeze(1), Number.NaN);
  expect(attention(q, spoilt, key).dataSync().every(Number.isNaN)).toBe(true);
  expect(attention(q, spoilt, key, k.arange(150).ne(100)).dataSync().every(Number.isFinite)).toBe(true);
  const lowest = k.full([150], -3.4028234663852886e38);
  expectClose(attention(q, key, key, lowest), toPlain(key.mean(0).expand([queries, 16])));
  expectClose(attention(q, key, key, { scale: 1e6 }), toPlain(key.indexSelect(0, q.matmul(key.t()).argmax(1))));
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
  expect(long).toBeLessThanOrEqual(2 * short);
  expect(long).toBeLessThan(4096 * 4 * 32);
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

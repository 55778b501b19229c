import "../setup.ts";
import { describe, expect, test } from "vitest";
import * as k from "../../src/index.ts";
import { compile, grad, randn, stack, type Tensor, vmap } from "../../src/index.ts";
import { expectClose, read, weightedSum } from "../ops/samples.ts";

k.manualSeed(0);
const leaf = (...shape: number[]) => randn(shape, { requiresGrad: true });
const looped =
  (fn: (...args: Tensor[]) => Tensor) =>
  (...args: Tensor[]) =>
    stack(args[0].unbind().map((_, i) => fn(...args.map((arg) => arg.select(0, i)))));

function expectAlike(actual: Tensor, expected: Tensor) {
  expect(actual.shape).toEqual(expected.shape);
  expectClose(actual, read(expected), 1e-4, 1e-4);
}

const [weight, filters] = [leaf(6, 6), leaf(2, 1, 3, 3)];
const doubled = { run: (output: Float32Array, [input]: Float32Array[]) => output.set(input.map((x) => 2 * x)) };

describe.each<[string, (x: Tensor) => Tensor]>([
  ["maps and reductions", (x) => x.mul(weight.select(0, 1)).softmax(0).add(x.amax())],
  ["products with a shared weight", (x) => k.linear(x.matmul(weight).tanh().sum(0), weight)],
  ["a result of a shared weight", (x) => x.matmul(weight.exp()).matmul(x.transpose(0, 1))],
  ["convolution and pooling", (x) => k.maxPool2d(k.conv2d(x.reshape([1, 1, 4, 6]), filters, { padding: 1 }), 2)],
  ["joins and slices", (x) => k.pad(k.cat([x.flip([0]), weight]).narrow(0, 1, 6), [1, 2]).square()],
  [
    "scans, sorts and gathers",
    (x) =>
      x
        .cumsum(1)
        .sort(0)[0]
        .mul(k.embedding(x.argmax(1), weight)),
  ],
  ["attention", (x) => k.scaledDotProductAttention(x.repeat([40, 1]), weight.repeat([30, 1]), x.repeat([45, 1]))],
  ["a checkpoint", (x) => k.checkpoint(() => x.matmul(weight.sin()).tanh().square())],
  ["another vmap", (x) => vmap((row: Tensor) => row.mul(x).matmul(weight).sin())(x)],
  ["a result that all share", (x) => weight.square().add(x.numel())],
])("%s", (_, fn) => {
  const x = leaf(3, 4, 6);
  const leaves = [x, weight, filters];
  const gradients = (y: Tensor, createGraph = false) =>
    grad(weightedSum(y), leaves, { allowUnused: true, createGraph }).map((each, i) => each ?? k.zerosLike(leaves[i]));
  const flat = (all: Tensor[]) => k.cat(all.map((each) => each.flatten()));

  test("gives the values and gradients of a loop", () => {
    const [mapped, expected] = [vmap(fn)(x), looped(fn)(x)];
    expectAlike(mapped, expected);
    expectAlike(flat(gradients(mapped)), flat(gradients(expected)));
  });

  test("gives its second derivatives, compiled", () => {
    const second = (map: typeof looped) => compile(() => flat(gradients(flat(gradients(map(fn)(x), true)))))();
    expectAlike(second(vmap), second(looped));
  });

  test("gives the gradients of each sample", () => {
    const own = (sample: Tensor) =>
      flat(grad(weightedSum(fn(sample)), [sample, weight, filters], { allowUnused: true }).filter(Boolean) as Tensor[]);
    expectAlike(vmap(own)(x), looped(own)(x));
  });
});

test("takes any dimension and layout, shared arguments, and tensors in arrays and objects", () => {
  const [a, b] = [randn([4, 3, 2]).flip([1]), randn([2])];
  const fn = ({ x }: { x: Tensor }, y: Tensor, scale: number) => ({ sums: [x.add(y).mul(scale)], name: "sums" });
  const { sums, name } = vmap(fn, { inDims: [1, null, null], outDims: -1 })({ x: a }, b, 2);
  expectAlike(sums[0], a.add(b).mul(2).movedim(1, -1));
  expect(name).toBe("sums");
  for (const size of [0, 1]) expect(vmap((x: Tensor) => x.sum(0))(randn([size, 2, 3])).shape).toEqual([size, 3]);
});

test.each<[string, (x: Tensor) => Tensor]>([
  ["a kernel of one's own", (x) => k.runKernel(doubled, { inputs: [x], shape: x.shape })],
  ["quantisation", (x) => x.quantize("int8").add(1)],
  ["bfloat16", (x) => x.to("bfloat16").cumsum(0).to("float32")],
  ["assign to a tensor of the function", (x) => k.zerosLike(x).assign(x.neg())],
  ["replay", k.replay((x: Tensor) => x.exp())],
])("maps %s", (_, fn) => {
  const x = randn([3, 5, 9]);
  expectAlike(vmap(fn)(x), looped(fn)(x));
});

test("maps a recurrence, and its backward pass alone", () => {
  const [x, ofInput, ofState] = [leaf(2, 3, 1, 4), leaf(6, 4), leaf(6, 2)];
  const run = (steps: Tensor) => k.recurrence(steps, [k.zeros([1, 2])], ofInput, ofState, { cell: "gru" })[0];
  expectAlike(vmap(run)(x), looped(run)(x));
  const [forward, reverse] = (["forward", "reverse"] as const).map((mode) => k.jacobian(run, { mode })(x.select(0, 0)));
  expectAlike(forward, reverse);
});

test("an unused result adds nothing to the gradient, not even NaN", () => {
  const x = k.zeros([2, 3], { requiresGrad: true });
  const [used] = vmap((row: Tensor) => [row.mul(2), row.sqrt()])(x);
  expect(read(grad(used.sum(), x)[0])).toEqual([2, 2, 2, 2, 2, 2]);
});

test("is checkpointed and replayed whole", () => {
  const fn = vmap((x: Tensor) => x.matmul(weight).tanh().square());
  const x = randn([3, 6]);
  expectAlike(grad(k.checkpoint(fn, x).sum(), weight)[0], grad(fn(x).sum(), weight)[0]);
  const replayed = k.replay(vmap((row: Tensor) => grad(row.matmul(weight).square().sum(), weight)[0].sum()));
  for (let i = 1; i < 5; i++) expectAlike(replayed(x.mul(i)), replayed(x).mul(i * i));
});

test("a shared weight's gradient is one product, and nothing stays in memory", () => {
  const [large, x] = [leaf(256, 256), randn([64, 256])];
  const step = () => k.scope(() => void grad(vmap((row: Tensor) => row.matmul(large).tanh())(x).sum(), large));
  step();
  const before = k.memoryUsage().usedBytes;
  k.resetPeakMemory();
  step();
  expect(k.memoryUsage().usedBytes).toBeLessThanOrEqual(before);
  expect(k.memoryUsage().peakBytes - before).toBeLessThan(8 * 4 * large.numel());
});

describe("random ops", () => {
  const distinctRows = (x: Tensor) => new Set(x.unbind().map((row) => read(row).join())).size;
  const ones = k.ones([4, 64]);

  test("draw for each sample, of nested maps too, unless told otherwise", () => {
    const noise = (_: Tensor) => randn([64]);
    expect(distinctRows(vmap(noise)(ones))).toBe(4);
    expect(distinctRows(vmap(noise, { randomness: "same" })(ones))).toBe(1);
    const nested = vmap(vmap(noise))(ones);
    expect(distinctRows(nested.flatten(0, 1))).toBe(256);
    expect(nested.mean().itemSync()).toBeCloseTo(0, 1);
    expect(nested.std().itemSync()).toBeCloseTo(1, 1);
  });

  test("draw the same again for a gradient, inside or outside", () => {
    const x = k.ones([4, 64], { requiresGrad: true });
    const [dropped, inside] = vmap((row: Tensor) => {
      const y = k.dropout(row);
      return [y, grad(y.sum(), row, { retainGraph: true })[0]];
    })(x);
    expect(distinctRows(dropped)).toBe(4);
    expect(read(inside)).toEqual(read(dropped));
    expect(read(grad(dropped.sum(), x)[0])).toEqual(read(dropped));
  });

  test("keep a mask that was drawn outside", () => {
    const [x, value] = [randn([1, 2, 128, 8]), leaf(1, 2, 128, 8)];
    const y = k.scaledDotProductAttention(x, x, value, { dropoutP: 0.5 });
    const pull = (seed: Tensor) => grad(y, value, { gradOutputs: seed, retainGraph: true })[0];
    const seeds = randn([2, ...y.shape]);
    expectAlike(vmap(pull)(seeds), looped(pull)(seeds));
  });
});

describe("refuses", () => {
  const x = randn([3, 2, 2]);

  test("to read a sample, or to use one later, but reads what all share", async () => {
    expect(() => vmap((row: Tensor) => row.sum().itemSync())(x)).toThrow("has a value for each sample");
    expect(vmap(String)(x)).toBe("tensor(shape=[2, 2])");
    const kept: Tensor[] = [];
    const reads = vmap((row: Tensor) => [kept.push(row.neg().keep()), row.data(), k.ones([2]).sum().itemSync()])(x);
    await expect(reads[1]).rejects.toThrow("has a value for each sample");
    expect(reads[2]).toBe(2);
    expect(() => kept[0].add(1)).toThrow("once the function has ended");
  });

  test("to put samples into state, and leaves it as it was", () => {
    const [mean, variance] = [k.buffer(k.zeros([2])), k.buffer(k.ones([2]))];
    const normalize = (rows: Tensor) => k.batchNorm(rows, mean, variance, null, null, { training: true });
    expect(() => vmap(normalize)(x)).toThrow(/batchNorm would give one tensor a value for each sample. Call eval/);
    expect(() => vmap(vmap((row: Tensor) => void mean.assign(row), { inDims: [0] }))(x)).toThrow("assign would give");
    expect(read(mean)).toEqual([0, 0]);
    const shared = leaf(2);
    expect(() => vmap((rows: Tensor) => rows.add(shared).sum().backward())(x)).toThrow("Return grad(loss, parameters)");
    const afterClearing = (rows: Tensor) => {
      shared.grad = null;
      rows.mul(shared).sum().backward();
    };
    expect(() => vmap(afterClearing)(x)).toThrow("Return grad(loss, parameters)");
    expect(shared.grad).toBeNull();
  });

  test("detectAnomaly passes healthy samples, and names the op that fails on one", () => {
    const slopes = (...values: number[]) =>
      k.detectAnomaly(() => {
        const input = k.tensor(values, { requiresGrad: true });
        return read(grad(vmap((each: Tensor) => each.sqrt())(input).sum(), [input])[0]);
      });
    expect(slopes(1, 4)).toEqual([0.5, 0.25]);
    expect(() => slopes(1, -4)).toThrow("sqrt: the result holds the first NaN");
    expect(() => slopes(1, 0)).toThrow(/backward: the result holds Infinity/);
  });

  test("a bad index of any sample", () => {
    const pick = vmap((index: Tensor) => x.indexSelect(0, index));
    expect(() => pick(k.tensor([[0], [7]], { dtype: "int32" }))).toThrow("index 7 is out of range");
  });

  test("arguments that do not fit", () => {
    expect(() => vmap(k.add)(x, randn([2]))).toThrow("vmap: the tensors have [3, 2] samples");
    expect(() => vmap(k.add)(x, randn([]))).toThrow("vmap: argument 1 has no dimension");
    expect(() => vmap(k.add, { inDims: [0] })(x, x)).toThrow("vmap: there are 2 arguments, but 1 inDims");
    expect(() => vmap(async (row: Tensor) => row)(x)).toThrow("must be synchronous");
  });

  test("a second backward pass through a freed graph", () => {
    const loss = vmap((row: Tensor) => row.sin())(leaf(2, 2)).sum();
    loss.backward();
    expect(() => loss.backward()).toThrow("an earlier backward pass freed");
  });
});

import { expect, test } from "vitest";
import { runOp } from "../../../src/execution/run-op.ts";
import * as k from "../../../src/index.ts";
import { checkedLabels } from "../../../src/ops/layers/loss/labels.ts";
import { lossesInBlocks } from "../../../src/ops/layers/loss/linear-cross-entropy.ts";
import { expectClose, forRandomCases, range, scrambled, toPlain } from "./oracle.ts";

test("blocks of classes give what all the logits do", () => {
  forRandomCases(25, (random) => {
    const [count, features, classes] = [random.int(1, 6), random.int(1, 5), random.int(2, 11)];
    const shapes = [[count, features], [classes, features], [classes]].slice(0, random.int(2, 3));
    const leaves = shapes.map((shape) => scrambled(random.values(shape), random));
    const trained = leaves.filter((_, i) => i === count % 2 || random.flip());
    for (const leaf of trained) leaf.requiresGrad = true;
    const [x, weight, bias = null] = leaves;
    const truth = k.tensor(random.ints(count, -1, classes - 1), { dtype: "int32" });
    const createGraph = random.unit() < 0.3;
    const blocked = runOp("loss", () => {
      const labels = checkedLabels({ shape: [count, classes] }, truth, -1);
      return lossesInBlocks([x, weight, bias, labels], random.int(1, 4)).squeeze(1);
    });
    const whole = k.crossEntropy(k.linear(x, weight, bias), truth, { ignoreIndex: -1, reduction: "none" });
    const [actual, expected] = [blocked, whole].map((losses) => {
      const grads = k.grad(losses.sin().sum(), trained, { createGraph });
      return [losses, ...grads, ...(createGraph ? k.grad(grads[0].sin().sum(), trained) : [])];
    });
    for (const [i, each] of actual.entries()) expectClose(each, toPlain(expected[i]));
  });
});

test.each(["mean", "sum", "none"] as const)("it takes any leading dimensions (%s)", (reduction) => {
  const [x, weight] = [k.randn([2, 3, 4]), k.randn([5, 4])];
  const truth = k.tensor([0, 4, -100, 2, 2, 1], { dtype: "int32", shape: [2, 3] });
  const expected = k.crossEntropy(k.linear(x, weight).transpose(1, 2), truth, { reduction });
  expectClose(k.linearCrossEntropy(x, weight, truth, { reduction }), toPlain(expected));
});

test.each([
  ["trained", 4],
  ["frozen", 2],
])("a %s weight takes %i products for each block, and no more memory for more classes", (mode, products) => {
  const plansAt = (classes: number) =>
    k.scope(() => {
      const x = k.randn([2048, 2], { requiresGrad: true });
      const weight = k.randn([classes, 2], { requiresGrad: mode === "trained" });
      const truth = k.randint(classes, [2048]);
      return k.explain(k.compile(() => k.linearCrossEntropy(x, weight, truth).backward())).plans;
    });
  const [[few], [many]] = [3, 6].map((blocks) => plansAt(blocks * 2048));
  expect(many.arenaBytes).toBeLessThan(1.1 * few.arenaBytes);
  expect(many.kernels.filter(({ kind }) => kind === "contract")).toHaveLength(6 * products);
});

test("classes that a bias bars get nothing, even a whole block of them", () => {
  const [x, weight] = [k.randn([2, 3]), k.randn([4, 3])];
  const [bias, truth] = [k.tensor([-Infinity, -Infinity, 0, 1]), k.tensor([2, 3], { dtype: "int32" })];
  const losses = runOp("loss", () => lossesInBlocks([x, weight, bias, truth.unsqueeze(1)], 2).squeeze(1));
  expectClose(losses, toPlain(k.crossEntropy(k.linear(x, weight, bias), truth, { reduction: "none" })));
});

test("mistakes are named", () => {
  const [x, weight] = [k.zeros([2, 3]), k.zeros([5, 3])];
  const labels = (count: number) => k.tensor(range(count).fill(5), { dtype: "int32" });
  expect(() => k.linearCrossEntropy(x, weight, labels(2))).toThrow(/label 5 is out of range for 5 classes/);
  expect(() => k.linearCrossEntropy(x, weight, labels(3))).toThrow(/target \[3\] must have shapes/);
  expect(() => k.linearCrossEntropy(x, weight, labels(2), k.zeros([3]))).toThrow(/bias has shape \[3\]/);
});

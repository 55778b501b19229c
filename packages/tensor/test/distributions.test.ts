import "./setup.ts";
import { beforeEach, expect, test } from "vitest";
import { compile, distributions, manualSeed, memoryUsage, parameter, scope, tensor, zeros } from "../src/index.ts";
import { expectClose, read } from "./ops/samples.ts";

const { Bernoulli, Categorical, klDivergence, Normal } = distributions;
beforeEach(() => manualSeed(3));

test("samples follow each distribution of the batch, and have no gradient", () => {
  const loc = tensor([-2, 5], { requiresGrad: true });
  const normal = new Normal(loc, tensor([0.5, 3])).sample([20000]);
  expect(normal.requiresGrad).toBe(false);
  expectClose(normal.mean(0), [-2, 5], 0.02);
  expectClose(normal.std(0), [0.5, 3], 0.02);
  expectClose(new Bernoulli({ logits: loc }).sample([20000]).mean(0), read(loc.sigmoid()), 0, 0.01);
  const drawn = new Categorical({ probs: tensor([1, 0, 3, 0, 9, 1], { shape: [2, 3] }) }).sample([100, 200]);
  expect([drawn.shape, drawn.dtype]).toEqual([[100, 200, 2], "int32"]);
  const shares = drawn
    .unsqueeze(-1)
    .eq(tensor([0, 1, 2]))
    .to("float32")
    .mean([0, 1]);
  expectClose(shares, [0.25, 0, 0.75, 0, 0.9, 0.1], 0.05, 0);
  expect(new Categorical({ logits: loc }).sample().shape).toEqual([]);
  expect(new Categorical({ logits: loc }).sample([0]).shape).toEqual([0]);
  expect(new Normal(loc.to("bfloat16"), 1).sample().dtype).toBe("bfloat16");
});

test("rsample passes gradients to both parameters, and draws the same when compiled", () => {
  const [loc, scale] = [parameter(tensor([1, 2])), parameter(tensor(2))];
  const draw = () => new Normal(loc, scale).rsample([3]);
  const values = draw();
  values.sum().backward();
  expectClose(loc.grad, [3, 3]);
  expectClose(scale.grad, read(values.sub(loc).div(2).sum()));
  manualSeed(3);
  expectClose(compile(draw)(), read(values));
});

test("masked categories and infinite logits give no NaN, in gradients either", () => {
  const logits = parameter(tensor([1, -Infinity, 2]));
  const [p, q] = [logits, logits.mul(2)].map((each) => new Categorical({ logits: each }));
  p.entropy().add(klDivergence(p, q)).mul(100).backward();
  expect(read(logits.grad.abs().sign())).toEqual([1, 0, 1]);
  expect(read(logits.grad).every(Number.isFinite)).toBe(true);
  const sure = new Bernoulli({ logits: tensor([Infinity, -Infinity]) });
  expectClose(sure.logProb(1), [0, -Infinity]);
  expectClose(sure.entropy(), [0, 0]);
  // The second probability rounds to 0, but is not.
  const [even, lopsided] = [0, -200].map((logit) => new Categorical({ logits: tensor([0, logit]) }));
  expectClose(klDivergence(even, lopsided), [100 - Math.LN2]);
});

test("it outlives the scope that returns it, follows its parameters, and leaks nothing", () => {
  const loc = parameter(zeros([2]));
  const normal = compile(() => new Normal(loc, loc.add(2)))();
  loc.assign(tensor([3, 4]));
  expectClose(klDivergence(normal, new Normal(3, 2)), [0, 0.125]);
  const { usedBytes } = memoryUsage();
  scope(() => void new Categorical({ logits: normal.rsample([50]) }).entropy());
  expect(memoryUsage().usedBytes).toBe(usedBytes);
});

test.each<[() => unknown, string]>([
  [() => new Normal(0, tensor([1, -2])), "Normal: scale must be above 0, but one is -2"],
  [() => new Normal(zeros([2]), zeros([3]).add(1)), "Normal: shapes [2] and [3] do not broadcast"],
  [() => new Normal([0] as never, 1), "Normal: loc must be a tensor or a number"],
  [() => new Normal(0, 1).sample(3 as never), "sample: the shape must be a list of sizes, such as [10], not 3"],
  [() => new Categorical(zeros([2]) as never), "Categorical: options go in an object, { probs, logits"],
  [() => new Categorical({} as never), "give either { probs } or { logits }"],
  [() => new Categorical({ logits: tensor(1) }), "expected the shape [..., categories], not []"],
  [() => new Categorical({ probs: tensor([-1, -2]) }), "probs must be finite and 0 or more, but one is -"],
  [() => new Categorical({ probs: zeros([2]) }), "each row of probs must add up to more than 0"],
  [() => new Categorical({ logits: tensor([1, NaN]) }), "row of logits must be finite, but one is NaN"],
  [() => new Categorical({ logits: zeros([2]) }).logProb(2), "index 2 is out of range"],
  [() => new Categorical({ logits: zeros([2]) }).logProb(0.5), "a category must be a whole number"],
  [() => new Categorical({ logits: zeros([2]) }).rsample(), "no gradient flows through a discrete value"],
  [() => new Bernoulli({ probs: 1.5 }), "probs must be between 0 and 1, but one is 1.5"],
  [() => new Bernoulli({ probs: 0.5 }).logProb(0.25), "values must be 0 or 1"],
  [() => klDivergence(new Normal(0, 1), new Bernoulli({ probs: 1 })), "of one kind, not Normal and Bernoulli"],
  [() => klDivergence(new Categorical({ logits: zeros([1]) }), new Categorical({ logits: zeros([2]) })), "has 1 categ"],
])("mistake %# is named", (mistake, message) => expect(mistake).toThrow(message));

test("without validation, a Bernoulli value may be a fraction", () => {
  expectClose(new Bernoulli({ probs: 0.2, validateArgs: false }).logProb(0.25), [Math.log(0.2 * 0.8 ** 3) / 4]);
});

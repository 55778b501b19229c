import { expect, test } from "vitest";
import * as k from "../../../src/index.ts";
import { expectClose, expectMatches, forRandomCases, Plain, range, sum, toTensor } from "./oracle.ts";

function logSoftmax(x: Plain, dim: number): Plain {
  return Plain.from(x.shape, (at) => {
    const terms = range(x.shape[dim]).map((c) => Math.exp(x.at(...at.with(dim, c))));
    return x.at(...at) - Math.log(sum(terms));
  });
}

function reduced(losses: Plain, reduction: string, count = losses.data.length): Plain {
  return reduction === "none" ? losses : new Plain([], [sum(losses.data) / (reduction === "mean" ? count : 1)]);
}

test("softmax and logSoftmax match their definitions along any dimension", () => {
  forRandomCases(20, (random) => {
    const shape = random.ints(random.int(1, 3), 1, 6);
    const dim = random.int(0, shape.length - 1);
    const log = random.flip();
    expectMatches(
      random,
      [random.values(shape)],
      (x) => (log ? x.logSoftmax({ dim }) : x.softmax({ dim })),
      (x) => new Plain(shape, logSoftmax(x, dim).data.map(log ? Number : Math.exp)),
    );
  });
});

test("the softmax of a scalar is 1", () => {
  expect(k.tensor(3).softmax({ dim: -1 }).itemSync()).toBe(1);
});

test("crossEntropy and nllLoss match their definitions for labels", () => {
  forRandomCases(40, (random) => {
    const classes = random.int(2, 7);
    const rest = random.ints(random.int(0, 3), 1, 3);
    const dim = Math.min(rest.length, 1);
    const ignoreIndex = random.pick(0, 255);
    const drawn = Plain.from(rest, (at) => (sum(at) > 0 && random.flip() ? ignoreIndex : random.int(1, classes - 1)));
    const labels = toTensor(drawn, random.pick("int32", "uint8"));
    const options = { ignoreIndex, reduction: random.pick("mean", "sum", "none") };
    const labelSmoothing = random.pick(0, 0, 0.2);
    const inTwoSteps = labelSmoothing === 0 && random.unit() < 0.3;
    expectMatches(
      random,
      [random.values(rest.toSpliced(dim, 0, classes)), ...(random.flip() ? [random.values([classes], 0.5, 2)] : [])],
      (x, w) =>
        inTwoSteps
          ? k.nllLoss(x.logSoftmax({ dim }), labels, w, options)
          : k.crossEntropy(x, labels, w, { ...options, labelSmoothing }),
      (x, w) => {
        const logs = logSoftmax(x, dim);
        const losses = Plain.from(rest, (at) => {
          const label = drawn.at(...at);
          const share = (c: number) => (c === label ? 1 - labelSmoothing : 0) + labelSmoothing / classes;
          const terms = range(classes).map((c) => -share(c) * (w?.at(c) ?? 1) * logs.at(...at.toSpliced(dim, 0, c)));
          return label === ignoreIndex ? 0 : sum(terms);
        });
        const counted = drawn.data.filter((label) => label !== ignoreIndex);
        return reduced(losses, options.reduction, sum(counted.map((label) => w?.at(label) ?? 1)));
      },
    );
  });
});

const huber = (error: number, delta: number) =>
  Math.abs(error) < delta ? error ** 2 / 2 : delta * (Math.abs(error) - delta / 2);
const entropy = (p: number, y: number) => -y * Math.log(p) - (1 - y) * Math.log(1 - p);

test.each([
  ["mseLoss", k.mseLoss, {}, (x: number, y: number) => (x - y) ** 2],
  ["l1Loss", k.l1Loss, {}, (x: number, y: number) => Math.abs(x - y)],
  ["huberLoss", k.huberLoss, { delta: 0.3 }, (x: number, y: number) => huber(x - y, 0.3)],
  ["smoothL1Loss", k.smoothL1Loss, { beta: 0.3 }, (x: number, y: number) => huber(x - y, 0.3) / 0.3],
  ["klDiv", k.klDiv, {}, (x: number, y: number) => y * (Math.log(y) - x)],
  ["binaryCrossEntropy", k.binaryCrossEntropy, {}, entropy],
  [
    "binaryCrossEntropyWithLogits",
    k.binaryCrossEntropyWithLogits,
    {},
    (x: number, y: number) => entropy(1 / (1 + Math.exp(-x)), y),
  ],
] as const)("%s matches its definition", (_, op, options, loss) => {
  forRandomCases(4, (random) => {
    const shape = random.ints(random.int(0, 2), 1, 5);
    const reduction = random.pick("mean", "sum", "none");
    expectMatches(
      random,
      range(2).map(() => random.values(shape, 0.1, 0.9)),
      (x, y) => (op as typeof k.mseLoss)(x, y, { ...options, reduction }),
      (x, y) =>
        reduced(
          Plain.from(shape, (at) => loss(x.at(...at), y.at(...at))),
          reduction,
        ),
    );
  });
});

test("a huge error has a bounded Huber gradient", () => {
  const x = k.tensor([3e38, -3e38]);
  x.requiresGrad = true;
  k.huberLoss(x, k.zeros([2]), { reduction: "sum" }).backward();
  expectClose(x.grad as k.Tensor, new Plain([2], [1, -1]));
});

test.each([10, -1])("label %d of 10 classes is an error, compiled too", async (label) => {
  const loss = () => k.crossEntropy(k.zeros([2, 10]), k.tensor([3, label], { dtype: "int32" }));
  for (const run of [loss, k.compile(loss)]) {
    await expect(async () => run().item()).rejects.toThrow(`label ${label} is out of range for 10 classes (0 to 9)`);
  }
});

test("mistakes are named", async () => {
  const logits = k.zeros([4, 3]);
  const labels = (...shape: number[]) => k.zeros(shape, { dtype: "int32" });
  expect(() => k.crossEntropy(logits, k.zeros([4]))).toThrow(/holds probabilities.*to\("int32"\)/);
  expect(() => k.crossEntropy(logits, labels(4, 1))).toThrow(/must have shape \[4\], not \[4, 1\]/);
  expect(() => k.crossEntropy(k.zeros([2, 5, 3]), labels(2, 5))).toThrow(/classes must be dimension 1/);
  expect(() => k.crossEntropy(logits, labels(4), k.ones([4]))).toThrow(/weight has shape \[4\], but must have \[3\]/);
  expect(() => k.crossEntropy(logits, labels(4), { labelSmoothing: 2 })).toThrow(/from 0 to 1, not 2/);
  expect(() => k.nllLoss(logits, k.zeros([4]))).toThrow(/labels must be int32 or uint8/);
  expect(() => k.mseLoss(k.zeros([4, 1]), k.zeros([4]))).toThrow(/\[4, 1\], but the target has \[4\]/);
  expect(() => k.glu(logits)).toThrow(/even size/);
  const outside = async () => k.binaryCrossEntropy(k.tensor([1.5]), k.tensor([1])).item();
  await expect(outside).rejects.toThrow(/input holds 1.5.*binaryCrossEntropyWithLogits/);
});

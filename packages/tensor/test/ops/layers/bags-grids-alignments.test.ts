import "../../setup.ts";
import { describe, expect, test } from "vitest";
import * as k from "../../../src/index.ts";
import { expectClose, read } from "../samples.ts";

const { affineGrid, ctcLoss, embeddingBag, gridSample, im2col, randn, tensor, zeros } = k;
const ints = (values: k.TensorLike) => tensor(values, { dtype: "int32" });

describe("ctcLoss", () => {
  const logs = (...shape: number[]) => randn(shape).logSoftmax(-1);

  test("the gradient through logSoftmax is the true one, even of a class that is ruled out", async () => {
    const loss = (x: k.Tensor) => ctcLoss(x.logSoftmax(-1), ints([1, 1, 2]), [5, 3], [2, 1]);
    expect(await k.gradcheck(loss, [randn([5, 2, 3])])).toBe(true);
    const masked = k.parameter(randn([5, 2, 3]).maskedFill(k.arange(30).reshape([5, 2, 3]).eq(7), -Infinity));
    loss(masked).backward();
    expect(read(masked.grad).every(Number.isFinite)).toBe(true);
  });

  test("frames past a length count for nothing, whatever they hold", () => {
    const short = k.parameter(logs(4, 1, 3));
    const long = k.parameter(k.cat([short, k.full([3, 1, 3], NaN)]).detach());
    const [a, b] = [short, long].map((each) => ctcLoss(each, ints([[2, 1]]), [4], [2]));
    a.add(b).backward();
    expectClose(b, read(a));
    expectClose(long.grad, [...read(short.grad), ...new Array(9).fill(0)]);
  });

  test("a long input takes a step and a copy for each frame, and nearby lengths take the same ones", async () => {
    const kernelsFor = async (time: number) => {
      const x = k.parameter(logs(time, 2, 5));
      const step = k.compile(() => ctcLoss(x, ints([1, 2, 3]), [time, 9], [2, 1]).backward());
      const { plans } = await k.explain(step);
      return plans.flatMap(({ kernels }) => kernels).length;
    };
    const count = await kernelsFor(130);
    expect(count).toBeLessThan(2 * 160 + 20);
    expect(await kernelsFor(157)).toBe(count);
  });

  test("a second derivative is refused", () => {
    const x = k.parameter(randn([3, 3]));
    const [slope] = k.grad(ctcLoss(x.logSoftmax(-1), ints([1]), 3, 1), [x], { createGraph: true });
    expect(() => slope.square().sum().backward()).toThrow("ctcLoss has no second derivative");
  });

  test.each<[k.TensorLike, number[], number[], string]>([
    [[1, 2], [4, 5], [1, 1], "inputLengths must be from 0 to 4, but one is 5"],
    [[[1], [2]], [4, 4], [2, 1], "targetLengths must be from 0 to 1, but one is 2"],
    [[1, 2], [4, 4], [1, -1], "targetLengths must be from 0 to 2, but one is -1"],
    [[1, 2, 1], [4, 4], [1, 1], "targetLengths add up to 2, but targets holds 3"],
    [[1, 3], [4, 4], [1, 1], "label 3 is out of range for 3 classes"],
    [[1, 0], [4, 4], [1, 1], "a target holds the blank, 0"],
    [[1, 2], [2, 2, 2, 2], [1, 1], "inputLengths has shape [4], but the batch is 2"],
    [[[1], [1], [1]], [4, 4], [1, 1], "targets must be a vector or [2, longest], not [3, 1]"],
  ])("%j with lengths %j and %j is refused", (targets, frames, counts, message) => {
    expect(() => ctcLoss(logs(4, 2, 3), ints(targets), frames, counts)).toThrow(message);
  });
});

test("an identity grid gives the image back, and a point that is NaN gives NaN", () => {
  const image = randn([2, 3, 5, 4]);
  const identity = k.eye(2, { m: 3 }).expand([2, 2, 3]);
  for (const mode of ["nearest", "bilinear", "bicubic"] as const) {
    expectClose(gridSample(image, affineGrid(identity, image.shape), { mode }), read(image));
    expect(
      read(
        gridSample(image, k.full([2, 1, 1, 2], NaN), { mode })
          .isnan()
          .all(),
      ),
    ).toEqual([1]);
  }
});

test("sampling and unfolding have second derivatives", async () => {
  const grid = tensor([0.13, -0.41, 0.77, 0.3], { shape: [1, 1, 2, 2] });
  const slopes = (image: k.Tensor, points: k.Tensor) =>
    k.enableGrad(() => {
      const inputs = [image, points].map((each) => (each.requiresGrad ? each : k.parameter(each)));
      const sampled = gridSample(inputs[0].unfold(2, 3, 1).sum(-1), inputs[1], { mode: "bicubic" });
      return k.cat(k.grad(sampled.square().sum(), inputs, { createGraph: true }).map((each) => each.flatten()));
    });
  k.manualSeed(1);
  expect(await k.gradcheck(slopes, [randn([1, 1, 5, 3]).div(4), grid])).toBe(true);
});

test("overlapping windows are a view that every op may read", () => {
  const windows = (x: k.Tensor) => x.mul(2).unfold(0, 3, 1);
  const x = tensor([1, 2, 3, 4, 5]);
  const use = () => [windows(x).add(1), windows(x).flatten(), windows(x).matmul(windows(x)), windows(x).cumsum(0)];
  const dense = tensor([2, 4, 6, 4, 6, 8, 6, 8, 10], { shape: [3, 3] });
  const expected = [dense.add(1), dense, dense.matmul(dense), dense.cumsum(0)].map(read);
  expect(use().map(read)).toEqual(expected);
  expect(k.compile(use)().map(read)).toEqual(expected);
});

const bag = (offsets: number[], options = {}) => embeddingBag(ints([0, 1, 2]), zeros([3, 2]), ints(offsets), options);

test.each<[() => unknown, string]>([
  [() => bag([1, 2]), "the first offset must be 0, not 1"],
  [() => bag([0, 2, 1]), "offsets must not fall, but 1 follows 2"],
  [() => bag([0, 4]), "offset 4 is past the input's 3 indices"],
  [() => bag([0, 2], { includeLastOffset: true }), "the last offset must be the input's length, 3, not 2"],
  [() => embeddingBag(ints([0]), zeros([3, 2])), "or a vector with a vector of them, not [1] and none"],
  [() => embeddingBag(ints([[3]]), zeros([3, 2])), "index 3 is out of range for a table of 3 rows"],
  [() => embeddingBag(ints([[1]]), zeros([3, 2]), null, zeros([1, 1])), 'perSampleWeights need mode "sum"'],
  [() => gridSample(zeros([1, 1, 2, 2]), zeros([1, 2, 3, 3])), "needs [1, rows, columns, 2]"],
  [() => gridSample(zeros([1, 1, 2, 2, 2]), zeros([1, 1, 1, 1, 3]), { mode: "bicubic" }), '"bicubic" is for images'],
  [
    () => affineGrid(zeros([1, 3, 3]), [1, 1, 2, 2]),
    "theta has shape [1, 3, 3], but size [1, 1, 2, 2] needs [1, 2, 3]",
  ],
  [() => zeros([4]).unfold(0, 5, 1), "size must be from 0 to 4 and step above 0, not 5 and 1"],
  [() => im2col(zeros([1, 2, 2]), 3), "the kernel spans [3, 3]"],
  [() => k.conv3d(zeros([1, 2, 2]), zeros([1, 1, 1, 1, 1])), "[batch, channels, depth, height, width]"],
])("mistake %# is named", (mistake, message) => expect(mistake).toThrow(message));

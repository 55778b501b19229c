import { expect, test } from "vitest";
import {
  adaptiveAvgPool2d,
  arange,
  avgPool1d,
  avgPool2d,
  conv2d,
  full,
  grad,
  interpolate,
  maxPool1d,
  maxPool2d,
  ones,
  type Tensor,
  tensor,
  zeros,
} from "../../../src/index.ts";
import {
  expectClose,
  expectMatches,
  forRandomCases,
  indices,
  Plain,
  type Random,
  range,
  sum,
  toTensor,
} from "./oracle.ts";

function draw(random: Random, mayDilate: boolean) {
  const rank = random.pick(1, 2, 2);
  const tiles = random.unit() < 0.25;
  const kernel = range(rank).map(() => (rank === 1 ? random.pick(1, 2, 3, 18) : random.int(1, 6)));
  const stride = tiles ? kernel : random.ints(rank, 1, 3);
  const padding = kernel.map((size) => (tiles ? 0 : random.int(0, size >> 1)));
  const dilation = kernel.map(() => (mayDilate && !tiles ? random.pick(1, 1, 2) : 1));
  const spans = kernel.map((size, i) => (size - 1) * dilation[i] + 1);
  const sizes = spans.map((span, i) =>
    tiles ? span * random.int(1, 3) : Math.max(2, span - 2 * padding[i]) + random.int(0, 5),
  );
  const ceilMode = random.flip();
  const places = sizes.map((size, i) => {
    const count = (ceilMode ? Math.ceil : Math.floor)((size + 2 * padding[i] - spans[i]) / stride[i]) + 1;
    return (count - 1) * stride[i] >= size + padding[i] ? count - 1 : count;
  });
  const taps = indices(kernel);
  /** The positions of a window that lie at most `margin` outside the input. */
  const window = (place: number[], margin = padding.map(() => 0)) =>
    taps
      .map((tap) => tap.map((k, i) => place[i] * stride[i] + k * dilation[i] - padding[i]))
      .filter((at) => at.every((position, i) => position >= -margin[i] && position < sizes[i] + margin[i]));
  const leading = [random.int(1, 2), random.pick(1, 2, 5)];
  const options = { stride, padding, ceilMode };
  return { rank, kernel, dilation, options, window, input: [...leading, ...sizes], output: [...leading, ...places] };
}

test("max pooling matches a direct search", () => {
  forRandomCases(50, (random) => {
    const { rank, kernel, dilation, options, window, input, output } = draw(random, true);
    const count = indices(input).length;
    const distinct = random.shuffled(count).map((place) => Math.fround((4 * place) / count - 2));
    expectMatches(
      random,
      [new Plain(input, distinct)],
      (x) => (rank === 1 ? maxPool1d : maxPool2d)(x, kernel, { ...options, dilation }),
      (x) => Plain.from(output, ([n, c, ...place]) => Math.max(...window(place).map((at) => x.at(n, c, ...at)))),
    );
  });
});

test("the first of ties and the last NaN win, and padding never does", () => {
  forRandomCases(40, (random) => {
    const { rank, kernel, dilation, options, window, input, output } = draw(random, true);
    const choices = random.pick([-Infinity], [-Infinity, 0, 1], [-Infinity, 0, 0, 0, 1, 1, 1, Infinity, NaN]);
    const x = Plain.from(input, () => random.pick<number>(...choices));
    const winner = ([n, c, ...place]: number[]) => {
      const value = (at: number[]) => x.at(n, c, ...at);
      return window(place).reduce((best, at) => (value(at) > value(best) || Number.isNaN(value(at)) ? at : best));
    };
    const pool = rank === 1 ? maxPool1d : maxPool2d;
    const [values, positions] = pool(toTensor(x), kernel, { ...options, dilation, returnIndices: true });
    expectClose(
      values,
      Plain.from(output, (at) => x.at(at[0], at[1], ...winner(at))),
      0,
    );
    expectClose(
      positions,
      Plain.from(output, (at) => winner(at).reduce((row, column) => row * input[3] + column)),
      0,
    );
  });
});

test("one NaN pixel survives convolution, ReLU and pooling", () => {
  const image = toTensor(Plain.from([1, 1, 6, 6], ([, , row, column]) => (row === 2 && column === 3 ? NaN : 1)));
  expect(
    maxPool2d(conv2d(image, ones([4, 1, 3, 3])).relu(), 2)
      .sum()
      .itemSync(),
  ).toBeNaN();
});

test("average pooling matches a direct mean", () => {
  forRandomCases(40, (random) => {
    const { rank, kernel, options, window, input, output } = draw(random, false);
    const countIncludePad = random.flip();
    expectMatches(
      random,
      [random.values(input)],
      (x) => (rank === 1 ? avgPool1d : avgPool2d)(x, kernel, { ...options, countIncludePad }),
      (x) =>
        Plain.from(output, ([n, c, ...place]) => {
          const { length } = countIncludePad ? window(place, options.padding) : window(place);
          return sum(window(place).map((at) => x.at(n, c, ...at))) / length;
        }),
    );
  });
});

test("adaptive pooling matches a direct mean", () => {
  forRandomCases(25, (random) => {
    const sizes = [random.pick(1, 4, 6, 7, 37), random.pick(1, 4, 6, 7)];
    const outputs = [random.pick(1, 2, 3), random.pick(1, 2, 3, 20)];
    const window = (i: number, place: number) =>
      range(sizes[i]).filter(
        (at) => (at + 1) * outputs[i] > place * sizes[i] && at * outputs[i] < (place + 1) * sizes[i],
      );
    expectMatches(
      random,
      [random.values([2, 2, ...sizes])],
      (x) => adaptiveAvgPool2d(x, outputs),
      (x) =>
        Plain.from([2, 2, ...outputs], ([n, c, i, j]) => {
          const values = window(0, i).flatMap((row) => window(1, j).map((column) => x.at(n, c, row, column)));
          return sum(values) / values.length;
        }),
    );
  });
});

test("interpolate matches direct sampling", () => {
  forRandomCases(25, (random) => {
    const sizes = random.ints(2, 1, 4);
    const size = random.flip() ? random.ints(2, 1, 9) : sizes.map((old) => old * random.int(1, 3));
    const mode = random.pick("nearest", "bilinear");
    const alignCorners = mode === "bilinear" && random.flip();
    const share = (i: number, place: number, at: number) => {
      if (mode === "nearest") return Number(at === Math.floor((place * sizes[i]) / size[i]));
      const position = alignCorners
        ? (place * (sizes[i] - 1)) / (size[i] - 1 || 1)
        : ((place + 0.5) * sizes[i]) / size[i] - 0.5;
      return Math.max(0, 1 - Math.abs(at - Math.min(Math.max(position, 0), sizes[i] - 1)));
    };
    expectMatches(
      random,
      [random.values([2, 3, ...sizes])],
      (x) => interpolate(x, { size, mode, alignCorners }),
      (x) =>
        Plain.from([2, 3, ...size], ([n, c, i, j]) =>
          sum(indices(sizes).map(([a, b]) => x.at(n, c, a, b) * share(0, i, a) * share(1, j, b))),
        ),
    );
  });
});

test("interpolate has the rarer modes too", () => {
  const ramp = tensor([[[[0, 1, 2, 3]]]]);
  const resized = (mode: "bicubic" | "area" | "nearest-exact", width: number) =>
    Array.from(interpolate(ramp, { size: [1, width], mode }).dataSync());
  // Halfway between pixels the cubic weights are -3/32, 19/32, 19/32 and -3/32.
  expect(resized("bicubic", 2)).toEqual([13 / 32, 83 / 32]);
  expect(resized("area", 2)).toEqual([0.5, 2.5]);
  expect(resized("nearest-exact", 2)).toEqual([1, 3]);
});

test("a linear resize copies a dimension whose size its scale factor leaves as it is", () => {
  const resized = interpolate(tensor([[[[0], [8]]]]), { scaleFactor: [1.25, 2], mode: "bilinear" });
  expect(Array.from(resized.dataSync())).toEqual([0, 0, 8, 8]);
});

test("a resize is right where the product of its lengths passes 32 bits", () => {
  const [from, to] = [40_009, 60_013];
  const x = tensor([[range(from).map((at) => at % 2)]]);
  const resized = interpolate(x, { size: to, mode: "linear", alignCorners: true }).dataSync();
  const errors = range(to).map((place) => resized[place] - (1 - Math.abs((((place * (from - 1)) / (to - 1)) % 2) - 1)));
  expect(errors.filter((error) => !(Math.abs(error) < 1e-6))).toEqual([]);
});

test.each<[string, (x: Tensor) => Tensor]>([
  ["a doubling", (x) => interpolate(x, { scaleFactor: 2, mode: "bilinear" })],
  ["a resize with aligned corners", (x) => interpolate(x, { size: [4, 75], mode: "bilinear", alignCorners: true })],
  ["a cubic resize by a fraction", (x) => interpolate(x, { scaleFactor: 1.3, mode: "bicubic" })],
  ["overlapping maxima", (x) => maxPool2d(x, 3, { stride: 2, padding: 1 })],
  ["overlapping means", (x) => avgPool2d(x, 3, { stride: 1, padding: 1 })],
])("%s: with many channels innermost, it and its gradient are the same", (_, resize) => {
  const channelsLast = arange(9 * 7 * 21)
    .mul(1.7)
    .sin()
    .reshape([1, 9, 7, 21])
    .permute([0, 3, 1, 2]);
  const [actual, expected] = [channelsLast, channelsLast.contiguous()].map((layout) => {
    const x = layout.detach();
    x.requiresGrad = true;
    const y = resize(x);
    return [y, ...grad(y, x, { gradOutputs: y.detach() })];
  });
  for (const i of [0, 1]) expect(actual[i].sub(expected[i]).abs().max().itemSync()).toBeLessThan(1e-5);
});

test("windows of unequal length keep an infinity", () => {
  const pooled = adaptiveAvgPool2d(full([1, 1, 5], Infinity), [null, 3]);
  expect(Array.from(pooled.dataSync())).toEqual([Infinity, Infinity, Infinity]);
});

test("mistakes are named", () => {
  const x = zeros([1, 1, 4, 4]);
  expect(() => maxPool2d(x, 5)).toThrow(/maxPool2d: the kernel spans \[5, 5\].*\[4, 4\]/);
  expect(() => avgPool2d(x, 2, { padding: 2 })).toThrow(/padding 2 must be at most half/);
  expect(() => maxPool1d(zeros([1, 1]), 2, { padding: 1, dilation: 2 })).toThrow(/holds only padding/);
  expect(() => maxPool2d(zeros([1, 1, 0, 4]), 1)).toThrow(/empty along a spatial dimension/);
  expect(() => adaptiveAvgPool2d(x, 0)).toThrow(/outputSize must be at least 1/);
  expect(() => interpolate(x)).toThrow(/either size or scaleFactor/);
  expect(() => interpolate(x, { scaleFactor: 0.1 })).toThrow(/turns size 4 into 0/);
  expect(() => interpolate(x, { size: 2, mode: "linear" })).toThrow(/"linear" needs an input of 3 dimensions/);
});

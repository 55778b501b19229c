import { sizeOf } from "@kindling/graph";
import { expect, test } from "vitest";
import { cat, conv1d, conv2d, convTranspose2d, ones, stack, type Tensor, tensor, zeros } from "../../../src/index.ts";
import { expectMatches, forRandomCases, indices, Plain, type Random, range, sum } from "./oracle.ts";

function draw(random: Random, rank: number) {
  const groups = random.pick(1, 1, 2, 3);
  const [ins, outs] = random.ints(2, 1, 3);
  const kernel = random.ints(rank, 1, 5);
  const dilation = range(rank).map(() => random.pick(1, 1, 2, 3, 4));
  const spans = kernel.map((size, i) => (size - 1) * dilation[i] + 1);
  const options = { groups, dilation, stride: random.ints(rank, 1, 4), padding: random.ints(rank, 0, 3) };
  return { ins, outs, kernel, spans, options, batch: random.int(1, 2) };
}

test("conv1d and conv2d match a direct sum", () => {
  forRandomCases(60, (random) => {
    const rank = random.pick(1, 2);
    const { ins, outs, kernel, spans, options, batch } = draw(random, rank);
    const same = random.unit() < 0.2;
    const { groups, dilation } = options;
    const stride = same ? options.stride.map(() => 1) : options.stride;
    const total = spans.map((span, i) => (same ? span - 1 : 2 * options.padding[i]));
    const sizes = spans.map((span, i) => Math.max(1, span - total[i]) + random.int(0, 4));
    const places = sizes.map((size, i) => Math.floor((size + total[i] - spans[i]) / stride[i]) + 1);
    const shapes = [[batch, groups * ins, ...sizes], [groups * outs, ins, ...kernel], [groups * outs]];
    const terms = indices([ins, ...kernel]);
    expectMatches(
      random,
      shapes.map((shape) => random.values(shape, -1, 1)),
      (x, w, b) => (rank === 1 ? conv1d : conv2d)(x, w, b, { ...options, stride, ...(same && { padding: "same" }) }),
      (x, w, b) =>
        Plain.from([batch, groups * outs, ...places], ([n, out, ...place]) => {
          const products = terms.map(([c, ...tap]) => {
            const at = place.map((p, i) => p * stride[i] + tap[i] * dilation[i] - (total[i] >> 1));
            if (at.some((position, i) => position < 0 || position >= sizes[i])) return 0;
            return x.at(n, Math.floor(out / outs) * ins + c, ...at) * w.at(out, c, ...tap);
          });
          return sum(products) + b.at(out);
        }),
    );
  });
});

test("convTranspose2d matches a direct scatter", () => {
  forRandomCases(30, (random) => {
    const { ins, outs, kernel, spans, options, batch } = draw(random, 2);
    const { groups, dilation, stride } = options;
    const places = random.ints(2, 1, 3);
    const outputPadding = stride.map((step, i) => random.int(0, Math.max(step, dilation[i]) - 1));
    const full = places.map((count, i) => (count - 1) * stride[i] + spans[i] + outputPadding[i]);
    const padding = options.padding.map((amount, i) => Math.min(amount, (full[i] - 1) >> 1));
    const [height, width] = full.map((size, i) => size - 2 * padding[i]);
    const terms = indices([batch, groups * ins, ...places, outs, ...kernel]);
    expectMatches(
      random,
      [random.values([batch, groups * ins, ...places], -1, 1), random.values([groups * ins, outs, ...kernel], -1, 1)],
      (x, w) => convTranspose2d(x, w, { ...options, padding, outputPadding }),
      (x, w) => {
        const data = new Array(batch * groups * outs * height * width).fill(0);
        for (const [n, c, i, j, out, a, b] of terms) {
          const row = i * stride[0] + a * dilation[0] - padding[0];
          const column = j * stride[1] + b * dilation[1] - padding[1];
          if (row < 0 || row >= height || column < 0 || column >= width) continue;
          const plane = (n * groups + Math.floor(c / ins)) * outs + out;
          data[(plane * height + row) * width + column] += x.at(n, c, i, j) * w.at(c, out, a, b);
        }
        return new Plain([batch, groups * outs, height, width], data);
      },
    );
  });
});

test("many channels, which are padded and cut into phases in other ways, give what each gives alone", () => {
  const whole = (random: Random, shape: number[]) =>
    tensor(Float32Array.from(random.ints(sizeOf(shape), -3, 3))).reshape(shape);
  forRandomCases(12, (random) => {
    const [kernel, stride, padding] = [random.ints(2, 3, 7), random.ints(2, 1, 4), random.ints(2, 0, 2)];
    const [x, w] = [whole(random, [2, 16, ...random.ints(2, 3, 5)]), whole(random, [16, 32, ...kernel])];
    const transposed = (weight: Tensor) => convTranspose2d(x, weight, { stride, padding });
    const y = transposed(w);
    expect(y.dataSync()).toEqual(cat(w.chunk(4, 1).map(transposed), 1).dataSync());
    const parts = w.chunk(4, 1).map((part, i) => conv2d(y.chunk(4, 1)[i], part, { stride, padding }));
    expect(conv2d(y, w, { stride, padding }).dataSync()).toEqual(stack(parts).sum(0).dataSync());
  });
});

test("a broadcast input convolves like a stored one", () => {
  const result = conv2d(ones([1, 1, 1, 1]).expand([1, 2, 2, 3]), ones([1, 2, 3, 3]), { padding: 1 });
  expect(Array.from(result.dataSync())).toEqual([8, 12, 8, 8, 12, 8]);
});

test("a result is a tensor of its own, not a view", () => {
  const result = conv2d(ones([1, 2, 3, 3]), ones([2, 2, 3, 3]));
  expect(Array.from(result.assign(zeros([1, 2, 1, 1])).dataSync())).toEqual([0, 0]);
});

test("mistakes are named", () => {
  const [x, w] = [zeros([1, 3, 8, 8]), zeros([4, 3, 3, 3])];
  expect(() => conv2d(zeros([1, 8, 8, 3]), w)).toThrow(/has 8 channels.*\[4, 3, 3, 3\] expects 3.*permute/);
  expect(() => conv2d(zeros([8, 8]), w)).toThrow(/\[batch, channels, height, width\].*not \[8, 8\]/);
  expect(() => conv2d(x.to("uint8"), w)).toThrow(/conv2d: input must be float32, not uint8/);
  expect(() => conv2d(zeros([1, 3, 2, 8]), w)).toThrow(/kernel spans \[3, 3\].*\[2, 8\]/);
  expect(() => conv2d(x, w, zeros([3]))).toThrow(/bias has shape \[3\], but must have \[4\]/);
  expect(() => conv2d(x, w, { stride: 0 })).toThrow(/stride must be at least 1, not 0/);
  expect(() => conv2d(x, w, { padding: [1, 1, 1] })).toThrow(/each of 2 spatial dimensions/);
  expect(() => conv2d(x, w, { groups: 3 })).toThrow(/3 groups/);
  expect(() => conv2d(x, w, { padding: "same", stride: 2 })).toThrow(/"same" needs stride 1/);
  expect(() => convTranspose2d(x, zeros([3, 1, 2, 2]), { outputPadding: 1 })).toThrow(
    /outputPadding 1 must be smaller/,
  );
});

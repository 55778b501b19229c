import "../setup.ts";
import fc from "fast-check";
import { expect, test } from "vitest";
import * as k from "../../src/index.ts";
import { type Tensor, tensor } from "../../src/index.ts";
import {
  build,
  check,
  coordinatesOf,
  differences,
  expectClose,
  floats,
  leaf,
  positionIn,
  read,
  type Sample,
  samples,
  shapes,
  sizeOf,
  weightAt,
  weighted,
  weightedSum,
} from "./samples.ts";

const sum = (xs: number[]) => xs.reduce((a, b) => a + b, 0);
const prod = (xs: number[]) => xs.reduce((a, b) => a * b, 1);
const mean = (xs: number[]) => sum(xs) / xs.length;
const variance = (xs: number[], correction: number) =>
  sum(xs.map((x) => (x - mean(xs)) ** 2)) / (xs.length - correction);
const norm = (ord: number) => (xs: number[]) => sum(xs.map((x) => Math.abs(x) ** ord)) ** (1 / ord);

const keptShape = (shape: number[], dims: number[]) => shape.map((size, d) => (dims.includes(d) ? 1 : size));

/** The positions that go into each result. */
function groups(shape: number[], dims: number[]): number[][] {
  const kept = keptShape(shape, dims);
  const result = Array.from({ length: sizeOf(kept) }, (): number[] => []);
  for (let i = 0; i < sizeOf(shape); i++) result[positionIn(kept, coordinatesOf(i, shape))].push(i);
  return result;
}

/** Checks the gradient, and the gradient of a weighted sum of that, against finite differences. */
function expectDerivatives(sample: Sample, op: (x: Tensor) => Tensor, naive: (values: number[]) => number[]) {
  const x = leaf(sample);
  const loss = (values: number[]) => weighted(naive(values).map((y) => y * y));
  weightedSum(op(x).square()).backward({ createGraph: true });
  const first = x.grad as Tensor;
  expectClose(first, differences(loss, sample.values), 1e-3, 1e-3);
  x.grad = null;
  weightedSum(first).backward();
  const h = 1e-5;
  const moved = (by: number) => (values: number[]) => loss(values.map((value, i) => value + by * weightAt(i)));
  const slope = (values: number[]) => (moved(h)(values) - moved(-h)(values)) / (2 * h);
  expectClose(x.grad, differences(slope, sample.values, 2e-4), 5e-3, 5e-3);
}

/** Makes every magnitude different, so that no finite difference crosses a tie. */
const untied = (sample: Sample): Sample => ({
  ...sample,
  values: sample.values.map((value, i) => (Math.round(value * 4) + (i + 1) / 128) / 4),
});

type Over = { dim: number[]; keepdim: boolean };

const reductions: Record<string, [op: (x: Tensor, over: Over) => Tensor, naive: (xs: number[]) => number]> = {
  sum: [k.sum, sum],
  mean: [k.mean, mean],
  prod: [k.prod, prod],
  amax: [k.amax, (xs) => Math.max(...xs)],
  amin: [k.amin, (xs) => Math.min(...xs)],
  var: [(x, over) => x.var({ ...over, correction: 0.5 }), (xs) => variance(xs, 0.5)],
  std: [(x, over) => x.std({ ...over, correction: 0 }), (xs) => Math.sqrt(variance(xs, 0))],
  logsumexp: [(x, { dim, keepdim }) => x.logsumexp(dim, { keepdim }), (xs) => Math.log(sum(xs.map(Math.exp)))],
  "norm 2": [k.vectorNorm, norm(2)],
  "norm 1": [(x, over) => k.vectorNorm(x, { ...over, ord: 1 }), norm(1)],
  "norm 2.5": [(x, over) => k.vectorNorm(x.add(2), { ...over, ord: 2.5 }), (xs) => norm(2.5)(xs.map((x) => x + 2))],
  "norm -1": [(x, over) => k.vectorNorm(x.sub(2), { ...over, ord: -1 }), (xs) => norm(-1)(xs.map((x) => x - 2))],
  "norm inf": [(x, over) => k.vectorNorm(x.sub(2), { ...over, ord: Infinity }), (xs) => 2 - Math.min(...xs)],
};

test.each(Object.keys(reductions))("%s and its first two derivatives match a naive reference", (name) => {
  const [op, naive] = reductions[name];
  const cases = shapes(1)
    .filter((shape) => sizeOf(shape) <= 30)
    .chain((shape) => fc.tuple(samples(shape, floats(-1, 1)), fc.subarray(shape.map((_, d) => d)), fc.boolean()));
  check(cases, 15, ([drawn, chosen, keepdim]) => {
    const sample = untied(drawn);
    const { shape } = sample;
    const dims = chosen.length > 0 ? chosen : shape.map((_, d) => d);
    const over = { dim: chosen.map((d) => (d % 2 ? d - shape.length : d)), keepdim };
    const members = groups(shape, dims);
    const reference = (values: number[]) => members.map((group) => naive(group.map((i) => values[i])));
    const result = op(build(sample), over);
    expect(result.shape).toEqual(keepdim ? keptShape(shape, dims) : shape.filter((_, d) => !dims.includes(d)));
    expectClose(result, reference(sample.values));
    expectDerivatives(sample, (x) => op(x, over), reference);
  });
});

const alongOneDim = (element: fc.Arbitrary<number>) =>
  shapes(1)
    .filter((shape) => sizeOf(shape) <= 30)
    .chain((shape) => fc.tuple(samples(shape, element), fc.nat(Math.max(shape.length - 1, 0))));

/** Applies `f` to each line along `dim`. */
function byLine(shape: number[], dim: number, f: (line: number[]) => number[]) {
  const lines = groups(shape, [dim]);
  return (values: number[]) => {
    const result = values.slice();
    for (const line of lines) {
      for (const [j, value] of f(line.map((i) => values[i])).entries()) result[line[j]] = value;
    }
    return result;
  };
}

test.each([
  ["cumsum", sum],
  ["cumprod", prod],
] as const)("%s and its first two derivatives are right, at zeros too", (name, naive) => {
  check(alongOneDim(fc.constantFrom(0, -1.25, -0.5, 0.75, 1.5)), 20, ([sample, dim]) => {
    const reference = byLine(sample.shape, dim, (line) => line.map((_, j) => naive(line.slice(0, j + 1))));
    expectClose(build(sample)[name](dim), reference(sample.values));
    expectDerivatives(sample, (x) => x[name](dim), reference);
  });
});

test("prod has both derivatives at zeros", () => {
  const sample: Sample = { shape: [3, 3], values: [2, 0, 3, 0, 0, 4, 1, 2, -1], layout: "dense" };
  const rows = (values: number[]) => [0, 3, 6].map((at) => prod(values.slice(at, at + 3)) + 1);
  expectDerivatives(sample, (x) => x.prod({ dim: 1 }).add(1), rows);
});

test("sorting and searching agree with a stable sort, for every dtype", () => {
  const dtypes = fc.constantFrom("float32", "int32", "uint8", "bool");
  check(fc.tuple(alongOneDim(fc.nat(3)), dtypes, fc.boolean()), 40, ([[drawn, dim], dtype, descending]) => {
    const sample = { ...drawn, values: drawn.values.map((value) => (dtype === "bool" ? value % 2 : value)) };
    const { shape, values } = sample;
    const x = build(sample, dtype);
    const compare = (a: number, b: number) => (descending ? b - a : a - b);
    const order = byLine(shape, dim, (line) => line.map((_, j) => j).sort((i, j) => compare(line[i], line[j])))(values);
    const sorted = byLine(shape, dim, (line) => line.toSorted(compare))(values);
    const first = (count: number) =>
      [sorted, order].map((all) => all.filter((_, i) => (coordinatesOf(i, shape)[dim] ?? 0) < count));

    expect(x.sort({ dim, descending }).map(read)).toEqual([sorted, order]);
    const count = Math.min(2, x.size(dim));
    expect(x.topk(count, { dim, largest: descending }).map(read)).toEqual(first(count));
    const best = descending ? x.max({ dim }) : x.min({ dim });
    expect(best.map(read)).toEqual(first(1));
    expect(best.map((each) => each.dtype)).toEqual([dtype, "int32"]);
    expect(read(x.argmax())).toEqual([values.indexOf(Math.max(...values))]);
    expect(read(x.argmin())).toEqual([values.indexOf(Math.min(...values))]);
    const lines = groups(shape, [dim]).map((line) => line.map((i) => values[i]));
    expect(read(x.any({ dim }))).toEqual(lines.map((line) => Number(line.some(Boolean))));
    expect(read(x.all({ dim }))).toEqual(lines.map((line) => Number(line.every(Boolean))));
    expect(read(x.sum({ dim }))).toEqual(lines.map(sum));
  });
});

test.each([
  ["float32", [Number.NaN, -Number.NaN, Infinity, -Infinity, 0, -0, 1e-45, -1, 1]],
  ["int32", [-(2 ** 31), 2 ** 31 - 1, 2 ** 31 - 2, -1, 0]],
  ["uint8", [0, 1, 255]],
  ["bool", [0, 1]],
] as const)("topk of a few %s elements is the start of the sort, at ties and extremes", (dtype, pool) => {
  const values = fc.array(fc.constantFrom(...pool), { minLength: 65 * 9, maxLength: 65 * 9 });
  check(fc.tuple(values, fc.constantFrom(1, 2, 16), fc.nat(1), fc.boolean()), 8, ([drawn, count, dim, largest]) => {
    const x = tensor(drawn, { dtype, shape: [9, 65] }).permute([1 - dim, dim]);
    const sorted = x.sort({ dim, descending: largest }).map((each) => read(each.narrow(dim, 0, count)));
    expect(x.topk(count, { dim, largest }).map(read)).toEqual(sorted);
  });
});

test("max, min and sort send the gradient to the elements that they chose", () => {
  check(alongOneDim(floats(-1, 1)), 10, ([drawn, dim]) => {
    const sample = untied(drawn);
    const lines = (values: number[]) => groups(sample.shape, [dim]).map((line) => line.map((i) => values[i]));
    const gaps = (values: number[]) => lines(values).map((line) => 2 * Math.max(...line) - Math.min(...line));
    expectDerivatives(sample, (x) => x.max({ dim })[0].mul(2).sub(x.min({ dim })[0]), gaps);
    const sorted = byLine(sample.shape, dim, (line) => line.toSorted((a, b) => a - b));
    expectDerivatives(sample, (x) => x.sort({ dim })[0], sorted);
  });
});

test("expanded views are reduced like their copies", () => {
  const x = tensor([[1], [3]]).expand([3, 2, 4]);
  expect(read(x.sum({ dim: [0, 2] }))).toEqual([12, 36]);
  expect(read(x.var({ correction: 0 }))).toEqual([1]);
  expect(read(x.argmax())).toEqual([4]);
  expect(read(x.cumsum(2).amax({ dim: [0, 1] }))).toEqual([3, 6, 9, 12]);
});

test("var is accurate at a large offset, and exactly 0 for a constant", () => {
  const values = Array.from({ length: 5001 }, (_, i) => 1e7 + (i % 3));
  expectClose(tensor(values).var(), [variance(values, 1)], 1e-5, 0);
  const constant = k.full([1001], 0.1, { requiresGrad: true });
  const deviation = constant.std();
  deviation.backward();
  expectClose(deviation, [0], 0, 0);
  expectClose(constant.grad, Array(1001).fill(0), 0, 0);
});

test("mean does not overflow, and is exact where the sum is", () => {
  expectClose(k.full([1000], 3e38).mean(), [3e38]);
  for (const count of [3, 7, 41, 1000]) expect(read(k.ones([count]).mean())).toEqual([1]);
});

test("a zero cancels an overflow in the gradient of cumprod", () => {
  const x = tensor([0, 1e30, 1e30, 1e30, 1e30], { requiresGrad: true });
  x.cumprod(0).sum().backward();
  expect(read(x.grad)).toEqual([Infinity, 0, 0, 0, 0]);
});

test("empty dimensions give the identity, and an empty gradient", () => {
  const x = k.zeros([2, 0], { requiresGrad: true });
  const results = [x.sum({ dim: 1 }), x.prod({ dim: 1 }), x.mean({ dim: 1 }), x.var({ dim: 1 }), x.logsumexp(1)];
  expect(results.map((result) => read(result)[1])).toEqual([0, 1, Number.NaN, Number.NaN, -Infinity]);
  const empty = [x.cumprod(1), x.amax({ dim: 0 }), x.max({ dim: 0 })[0], x.sort()[0], x.topk(1, { dim: 0 })[0]];
  for (const result of [...results, ...empty]) {
    x.grad = null;
    result.sum().backward();
    expect(x.grad).toMatchObject({ shape: [2, 0] });
  }
});

test("a result is no view, so it can be assigned to", () => {
  const x = k.ones([2, 3]);
  const results = [x.sum(), x.mean(), x.var(), x.std(), x.any(), x.argmax(), x.logsumexp(0), k.vectorNorm(x)];
  for (const result of [...results, ...x.max({ dim: 0 }), ...x.topk(2)]) {
    expect(read(result.assign(k.onesLike(result)))[0]).toBe(1);
  }
});

const matrix = () => k.ones([2, 3]);

test.each<[() => unknown, RegExp]>([
  [() => matrix().sum({ dim: 2 }), /^sum: dim 2 is out of range .*expected -2 to 1/],
  [() => matrix().mean({ dim: [1, -1] }), /^mean: dimension 1 appears more than once in \[1, -1\]/],
  [() => matrix().to("int32").mean(), /^mean: input must be float32, not int32. Convert/],
  [() => matrix().to("bool").std(), /^std: input must be float32, not bool/],
  [() => k.ones([2, 0]).amax({ dim: 1 }), /^amax: shape \[2, 0\] has no elements to choose from/],
  [() => k.ones([0]).argmax(), /^argmax: shape \[0\] has no elements/],
  [() => matrix().topk(4), /^topk: k must be from 0 to 3, the size of dim -1, not 4/],
])("error %#", (call, message) => {
  expect(call).toThrow(message);
});

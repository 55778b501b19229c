import "../setup.ts";
import fc from "fast-check";
import { expect, test } from "vitest";
import * as k from "../../src/index.ts";
import { check, expectClose, read } from "./samples.ts";

const typed = (x: k.Tensor) => [x.dtype, ...read(x)];

test("default dtypes", () => {
  expect(typed(k.full([2], 3))).toEqual(["float32", 3, 3]);
  expect(typed(k.full([1], true))).toEqual(["bool", 1]);
  expect(typed(k.full([1], 5, { dtype: "bool" }))).toEqual(["bool", 1]);
  expect(typed(k.full([1], -2.7, { dtype: "int32" }))).toEqual(["int32", -2]);
  expect(typed(k.arange(3))).toEqual(["int32", 0, 1, 2]);
  expect(typed(k.arange(2.5))).toEqual(["float32", 0, 1, 2]);
  expect(typed(k.arange(256, { start: 254, dtype: "uint8" }))).toEqual(["uint8", 254, 255]);
  expect(typed(k.eye(2, { m: 1, dtype: "bool" }))).toEqual(["bool", 1, 0]);
  expect(typed(k.linspace(0, 5, 3, { dtype: "int32" }))).toEqual(["int32", 0, 2, 5]);
  expect(typed(k.onesLike(k.arange(1), { dtype: "uint8" }))).toEqual(["uint8", 1]);
});

test("arange is exact for integers, however far apart", () => {
  check(fc.tuple(fc.integer(), fc.integer(), fc.integer({ min: 1, max: 30 })), 30, ([start, end, parts]) => {
    const step = Math.trunc((end - start) / parts) || Math.sign(end - start) || 1;
    const expected = Array.from({ length: Math.ceil((end - start) / step) }, (_, i) => start + i * step);
    expect(read(k.arange(end, { start, step }))).toEqual(expected);
  });
});

test("arange keeps its relative accuracy where it crosses zero", () => {
  const expected = Array.from({ length: 10_000 }, (_, i) => -999.33 + i * 0.1);
  expectClose(k.arange(0.6, { start: -999.33, step: 0.1 }), expected, 3e-7, 0);
});

test("linspace is even, and exact at both ends", () => {
  const ends = fc.integer({ min: -1000, max: 1000 }).map((n) => Math.fround(n / 7));
  check(fc.tuple(ends, ends, fc.integer({ min: 2, max: 50 })), 20, ([start, end, steps]) => {
    const points = k.linspace(start, end, steps);
    const expected = Array.from({ length: steps }, (_, i) => start + (i * (end - start)) / (steps - 1));
    expectClose(points, expected, 1e-6, 2e-5);
    expect([read(points)[0] - start, read(points)[steps - 1] - end]).toEqual([0, 0]);
  });
  expect(k.linspace(0, 1, 0).shape).toEqual([0]);
});

test("the like ops keep the memory order, but not the gradient", () => {
  const model = k.ones([2, 3, 4, 5], { requiresGrad: true }).permute([0, 3, 1, 2]);
  for (const like of [k.zerosLike, k.onesLike, k.randLike, k.randnLike, (x: k.Tensor) => k.fullLike(x, 2)]) {
    const { view, requiresGrad } = like(model);
    expect([view.strides, requiresGrad]).toEqual([model.view.strides, false]);
  }
});

test("requiresGrad makes a leaf", () => {
  const options = { requiresGrad: true, dtype: "float32", device: "cpu" } as const;
  for (const x of [k.zeros([2], options), k.arange(2, options), k.randn([2], options), k.randperm(2, options)]) {
    x.mul(3).sum().backward();
    expect(read(x.grad)).toEqual([3, 3]);
  }
});

test("the caller may go on changing the size", () => {
  const size = [2, 3];
  const made = [k.zeros(size), k.rand(size), k.randint(3, size)];
  size[0] = 9;
  for (const { shape } of made) expect(shape).toEqual([2, 3]);
});

test("a tensor that is too large is refused, and the next op works", () => {
  for (const make of [() => k.zeros([1e6, 1e6]), () => k.rand([2 ** 31]), () => k.linspace(0, 1, 2 ** 33)]) {
    expect(() => read(make())).toThrow(/limit|at most/);
    expect(read(k.ones([1]))).toEqual([1]);
  }
});

test.each<[() => unknown, RegExp]>([
  [() => k.zeros([2, -1]), /^zeros: size -1 at dimension 1 of \[2, -1\]/],
  [() => k.ones([2, 1.5]), /^ones: size\[1\] must be integer, got 1.5/],
  [() => k.full([1], 256, { dtype: "uint8" }), /^full: 256 does not fit uint8/],
  [() => k.fullLike(k.arange(2), Number.NaN), /^fullLike: NaN does not fit int32/],
  [() => k.zeros([1], { dtype: "int32", requiresGrad: true }), /^zeros: .*only floats have gradients/],
  [() => k.zeros([1], { device: "webgpu" }), /^zeros: unknown device "webgpu"; choose "cpu". Import "kindling"/],
  [() => k.arange(5, { step: 0 }), /^arange: cannot get from 0 to 5 in steps of 0/],
  [() => k.arange(-5), /^arange: cannot get from 0 to -5 in steps of 1/],
  [() => k.arange(300, { dtype: "uint8" }), /^arange: 299 does not fit uint8/],
  [() => k.linspace(0, 1, -1), /^linspace: steps must be 0 or more, not -1/],
])("error %#", (call, message) => {
  expect(call).toThrow(message);
});

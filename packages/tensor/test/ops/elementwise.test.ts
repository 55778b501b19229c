import "../setup.ts";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { observeRuns } from "../../src/execution/inspect.ts";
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
  samples,
  shapes,
  sizeOf,
  weightAt,
  weighted,
  weightedSum,
} from "./samples.ts";

const sigmoid = (x: number) => 1 / (1 + Math.exp(-x));
const softplus = (x: number) => Math.log1p(Math.exp(x));
const clamp = (x: number, low: number, high: number) => Math.min(Math.max(x, low), high);
const geluTanh = (x: number) => 0.5 * x * (1 + Math.tanh(Math.sqrt(2 / Math.PI) * (x + 0.044715 * x ** 3)));

function erf(x: number): number {
  let sum = 0;
  for (let n = 0, term = x; n < 80; term *= (2 * x * x) / (2 * ++n + 1)) sum += term;
  return (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * sum;
}

const unaries: Record<string, [op: (x: Tensor) => Tensor, naive: (x: number) => number, low?: number, high?: number]> =
  {
    neg: [k.neg, (x) => -x],
    abs: [k.abs, Math.abs],
    sign: [k.sign, Math.sign],
    square: [k.square, (x) => x * x],
    sqrt: [k.sqrt, Math.sqrt, 0.25],
    rsqrt: [k.rsqrt, (x) => x ** -0.5, 0.25],
    reciprocal: [k.reciprocal, (x) => 1 / x, 0.25],
    exp: [k.exp, Math.exp],
    expm1: [k.expm1, Math.expm1],
    log: [k.log, Math.log, 0.25],
    log2: [k.log2, Math.log2, 0.25],
    log10: [k.log10, Math.log10, 0.25],
    log1p: [k.log1p, Math.log1p, -0.75],
    sin: [k.sin, Math.sin],
    cos: [k.cos, Math.cos],
    tan: [k.tan, Math.tan, -1.25, 1.25],
    asin: [k.asin, Math.asin, -0.875, 0.875],
    acos: [k.acos, Math.acos, -0.875, 0.875],
    atan: [k.atan, Math.atan],
    sinh: [k.sinh, Math.sinh],
    cosh: [k.cosh, Math.cosh],
    erf: [k.erf, erf],
    floor: [k.floor, Math.floor],
    ceil: [k.ceil, Math.ceil],
    round: [k.round, Math.round],
    trunc: [k.trunc, Math.trunc],
    clone: [k.clone, (x) => x],
    clamp: [(x) => x.clamp({ min: -1, max: 2.5 }), (x) => clamp(x, -1, 2.5)],
    "pow 5": [(x) => x.pow(5), (x) => x ** 5],
    "pow -3": [(x) => x.pow(-3), (x) => x ** -3, 0.5],
    "pow 9": [(x) => x.pow(9), (x) => x ** 9, -2, 2],
    "pow 1.5": [(x) => x.pow(1.5), (x) => x ** 1.5, 0.25],
    "3 pow": [(x) => k.pow(3, x), (x) => 3 ** x],
    "2 over": [(x) => k.div(2, x), (x) => 2 / x, 0.25],
    relu: [k.relu, (x) => Math.max(x, 0)],
    relu6: [k.relu6, (x) => clamp(x, 0, 6), -2, 8],
    leakyRelu: [(x) => k.leakyRelu(x, { negativeSlope: -0.3 }), (x) => (x > 0 ? x : -0.3 * x)],
    elu: [(x) => k.elu(x, { alpha: 0.7 }), (x) => (x > 0 ? x : 0.7 * Math.expm1(x))],
    hardtanh: [(x) => k.hardtanh(x, { minVal: -2, maxVal: 0.5 }), (x) => clamp(x, -2, 0.5)],
    hardsigmoid: [k.hardsigmoid, (x) => clamp(x + 3, 0, 6) / 6],
    hardswish: [k.hardswish, (x) => (x * clamp(x + 3, 0, 6)) / 6],
    sigmoid: [k.sigmoid, sigmoid],
    tanh: [k.tanh, Math.tanh],
    silu: [k.silu, (x) => x * sigmoid(x)],
    mish: [k.mish, (x) => x * Math.tanh(softplus(x))],
    logsigmoid: [k.logsigmoid, (x) => -softplus(-x)],
    softplus: [(x) => k.softplus(x, { beta: -2, threshold: 5 }), (x) => (-2 * x > 5 ? x : softplus(-2 * x) / -2)],
    gelu: [k.gelu, (x) => 0.5 * x * (1 + erf(x / Math.SQRT2))],
    "gelu tanh": [(x) => k.gelu(x, { approximate: "tanh" }), geluTanh],
  };

test.each(Object.keys(unaries))("%s and its first two derivatives match a naive reference", (name) => {
  const [op, naive, low = -4, high = 4] = unaries[name];
  const h = 1e-4;
  check(
    shapes().chain((shape) => samples(shape, floats(low, high))),
    10,
    (sample) => {
      const x = leaf(sample);
      const y = op(x);
      expect(y.shape).toEqual(sample.shape);
      expectClose(y, sample.values.map(naive));

      // The square makes the incoming gradient depend on x, so every path of the second derivative is used.
      const squared = (value: number) => naive(value) ** 2;
      weightedSum(y.square()).backward({ createGraph: true });
      const first = x.grad as Tensor;
      expectClose(
        first,
        sample.values.map((v, i) => (weightAt(i) * (squared(v + h) - squared(v - h))) / (2 * h)),
      );
      if (!first.requiresGrad) return expect(["sign", "floor", "ceil", "round", "trunc"]).toContain(name);
      x.grad = null;
      first.sum().backward();
      expectClose(
        x.grad,
        sample.values.map((v, i) => (weightAt(i) * (squared(v + h) - 2 * squared(v) + squared(v - h))) / h ** 2),
        1e-3,
        1e-4,
      );
    },
  );
});

const binaries: Record<string, [op: (a: Tensor, b: Tensor) => Tensor, naive: (a: number, b: number) => number]> = {
  add: [k.add, (a, b) => a + b],
  sub: [k.sub, (a, b) => a - b],
  "add alpha": [(a, b) => a.add(b, { alpha: 3 }), (a, b) => a + 3 * b],
  "sub alpha": [(a, b) => a.sub(b, { alpha: 0.5 }), (a, b) => a - 0.5 * b],
  mul: [k.mul, (a, b) => a * b],
  div: [k.div, (a, b) => a / b],
  floorDivide: [k.floorDivide, (a, b) => Math.floor(a / b)],
  remainder: [k.remainder, (a, b) => a - b * Math.floor(a / b)],
  fmod: [k.fmod, (a, b) => a % b],
  maximum: [k.maximum, Math.max],
  minimum: [k.minimum, Math.min],
  atan2: [k.atan2, Math.atan2],
  logaddexp: [k.logaddexp, (a, b) => Math.log(Math.exp(a) + Math.exp(b))],
  pow: [(a, b) => b.abs().pow(a), (a, b) => Math.abs(b) ** a],
  lerp: [(a, b) => a.lerp(b.square(), b), (a, b) => a + b * (b * b - a)],
  clamp: [(a, b) => a.clamp({ min: b, max: b.add(1) }), (a, b) => clamp(a, b, b + 1)],
  where: [(a, b) => k.where(a.gt(0), a, b), (a, b) => (a > 0 ? a : b)],
  maskedFill: [(a, b) => a.maskedFill(b.lt(0), 7).add(b), (a, b) => (b < 0 ? 7 : a) + b],
};

function broadcasting(left: fc.Arbitrary<number>, right: fc.Arbitrary<number>) {
  const part = (shape: number[], element: fc.Arbitrary<number>) =>
    fc
      .tuple(fc.nat(shape.length), ...shape.map((size) => fc.constantFrom(size, size, 1)))
      .chain(([dropped, ...sizes]) => samples(sizes.slice(dropped), element));
  return shapes().chain((shape) => fc.tuple(part(shape, left), part(shape, right)));
}

function pairwise(shape: readonly number[], shapes: number[][], f: (a: number, b: number) => number) {
  return (a: number[], b: number[]) =>
    Array.from({ length: sizeOf(shape) }, (_, i) => {
      const at = coordinatesOf(i, shape);
      return f(a[positionIn(shapes[0], at)], b[positionIn(shapes[1], at)]);
    });
}

test.each(Object.keys(binaries))("%s broadcasts, and its gradients match finite differences", (name) => {
  const [op, naive] = binaries[name];
  check(broadcasting(floats(-3, 3), fc.constantFrom(-2.25, -1.5, -0.75, 0.5, 1.25, 2)), 15, ([left, right]) => {
    const [a, b] = [leaf(left), leaf(right)];
    const result = op(a, b);
    const reference = pairwise(result.shape, [left.shape, right.shape], naive);
    expectClose(result, reference(left.values, right.values));
    weightedSum(result).backward();
    expectClose(
      a.grad,
      differences((values) => weighted(reference(values, right.values)), left.values),
    );
    expectClose(
      b.grad,
      differences((values) => weighted(reference(left.values, values)), right.values),
    );
  });
});

const floorDivide = (a: number, b: number) => Math.floor(a / b);
const integerOps: typeof binaries = {
  add: [k.add, (a, b) => a + b],
  mul: [k.mul, Math.imul],
  floorDivide: [k.floorDivide, floorDivide],
  "div trunc": [(a, b) => a.div(b, { roundingMode: "trunc" }), (a, b) => Math.trunc(a / b)],
  remainder: [k.remainder, (a, b) => a - b * floorDivide(a, b)],
  fmod: [k.fmod, (a, b) => a % b],
  pow: [(a, b) => a.pow(b.fmod(40).abs()), (a, b) => Number(BigInt.asIntN(32, BigInt(a) ** BigInt(Math.abs(b % 40))))],
  lt: [k.lt, (a, b) => Number(a < b)],
  ge: [k.ge, (a, b) => Number(a >= b)],
};

test.each(Object.keys(integerOps))("%s is exact on int32", (name) => {
  const [op, naive] = integerOps[name];
  const divisors = fc.oneof(fc.integer(), fc.integer({ min: -9, max: 9 })).filter((n) => n !== 0);
  check(broadcasting(fc.integer(), divisors), 15, ([left, right]) => {
    const result = op(build(left, "int32"), build(right, "int32"));
    const reference = pairwise(result.shape, [left.shape, right.shape], (a, b) => naive(a, b) | 0);
    expect(read(result)).toEqual(reference(left.values, right.values));
  });
});

const ints = (...values: number[]) => tensor(values, { dtype: "int32" });
const bytes = (...values: number[]) => tensor(values, { dtype: "uint8" });
const typed = (x: Tensor) => [x.dtype, ...read(x)];

describe("promotion", () => {
  test("follows PyTorch", () => {
    const flags = tensor([true, false]);
    expect(typed(ints(3).mul(2))).toEqual(["int32", 6]);
    expect(typed(ints(3).mul(0.5))).toEqual(["float32", 1.5]);
    expect(typed(bytes(255).mul(1 / 255))).toEqual(["float32", 1]);
    expect(typed(ints(3).div(2))).toEqual(["float32", 1.5]);
    expect(typed(ints(4).sqrt())).toEqual(["float32", 2]);
    expect(typed(bytes(200).add(100))).toEqual(["uint8", 44]);
    expect(typed(bytes(1).neg())).toEqual(["uint8", 255]);
    expect(typed(bytes(200).add(ints(100)))).toEqual(["int32", 300]);
    expect(typed(bytes(200).add(tensor(100, { dtype: "int32" })))).toEqual(["uint8", 44]);
    expect(typed(flags.add(flags))).toEqual(["bool", 1, 0]);
    expect(typed(flags.add(1))).toEqual(["int32", 2, 1]);
    expect(typed(flags.pow(2))).toEqual(["int32", 1, 0]);
    expect(typed(flags.mul(-(2 ** 100)).sub(1))).toEqual(["float32", -(2 ** 100), -1]);
    expect(typed(k.where(flags, 1, 0.5))).toEqual(["float32", 1, 0.5]);
    expect(typed(k.where(flags, flags.logicalNot(), flags))).toEqual(["bool", 0, 0]);
    expect(typed(flags.maskedFill(flags.logicalNot(), true))).toEqual(["bool", 1, 1]);
    expect(typed(ints(1, 2).maskedFill(flags, 7.9))).toEqual(["int32", 7, 2]);
    expect(typed(ints(2, 1, -1, -1).pow(ints(-1, -5, -3, -2)))).toEqual(["int32", 0, 1, -1, 1]);
    expect(typed(tensor([-1.9, 257.5]).to("uint8"))).toEqual(["uint8", 255, 1]);
  });

  test("no number wraps in a comparison", () => {
    expect(read(bytes(44, 255).eq(300))).toEqual([0, 0]);
    expect(read(bytes(0, 255).gt(-1))).toEqual([1, 1]);
    expect(read(bytes(44).eq(tensor(300, { dtype: "int32" })))).toEqual([0]);
    expect(read(ints(2 ** 31 - 1, 0).lt(2 ** 31))).toEqual([1, 1]);
    expect(read(ints(-(2 ** 31), 0).gt(-(2 ** 31) - 1))).toEqual([1, 1]);
    expect(read(ints(0).eq(2 ** 32))).toEqual([0]);
    expect(read(tensor([2 ** 32]).eq(2 ** 32))).toEqual([1]);
  });

  test("a gradient passes an integer or bool operand", () => {
    const x = tensor([1, 2], { requiresGrad: true });
    const y = x.mul(tensor([true, false])).add(k.div(bytes(200, 200), x));
    y.sum().backward();
    expect(read(x.grad)).toEqual([-199, -50]);
  });
});

describe("edges", () => {
  test.each(["none", "tanh"] as const)("gelu (%s) and its gradient are right far from zero", (approximate) => {
    const x = tensor([-1e4, -100, 100, 1e4], { requiresGrad: true });
    const y = k.gelu(x, { approximate });
    y.sum().backward();
    expectClose(y, [0, 0, 100, 1e4]);
    expectClose(x.grad, [0, 0, 1, 1]);
  });

  test.each(Object.keys(unaries).filter((name) => name !== "sign"))("%s propagates NaN", (name) => {
    expect(read(unaries[name][0](tensor([Number.NaN])))).toEqual([Number.NaN]);
  });

  test("functions keep their accuracy at the ends of their range", () => {
    const extreme = [1e-20, -1e-5, 30, 89, -89, 90, Infinity, -Infinity];
    expectClose(tensor(extreme).sinh(), extreme.map(Math.sinh).map(Math.fround), 1e-5, 0);
    expectClose(tensor(extreme).cosh(), extreme.map(Math.cosh).map(Math.fround), 1e-5, 0);
    const exponents = Array.from({ length: 200 }, (_, i) => i - 100);
    expectClose(tensor(exponents.map((n) => 2 ** n)).log2(), exponents, 0, 0);
    const digits = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10];
    expectClose(tensor(digits.map((n) => 10 ** n)).log10(), digits, 0, 0);
    expect(read(tensor([Infinity, -Infinity]).logaddexp(tensor([Infinity, -Infinity])))).toEqual([Infinity, -Infinity]);
    expect(read(tensor([1, -1, 1]).floorDivide(tensor([0.1, Infinity, 0])))).toEqual([9, -1, Infinity]);
  });

  test("pow has finite gradients at a base of zero", () => {
    const [base, exponent] = [k.zeros([3], { requiresGrad: true }), tensor([0, 1, 2], { requiresGrad: true })];
    base.pow(exponent).sum().backward();
    expect([read(base.grad), read(exponent.grad)]).toEqual([
      [0, 1, 0],
      [0, 0, 0],
    ]);
  });

  test("isclose and allclose", async () => {
    const a = tensor([1, 1, Infinity, Infinity, 1, Number.NaN]);
    const b = tensor([1.000001, 1.1, Infinity, -Infinity, Infinity, Number.NaN]);
    expect(read(a.isclose(b))).toEqual([1, 0, 1, 0, 0, 0]);
    expect(read(a.isclose(b, { atol: 0.2, equalNan: true }))).toEqual([1, 1, 1, 0, 0, 1]);
    expect([await a.allclose(a), await a.allclose(a, { equalNan: true })]).toEqual([false, true]);
  });
});

describe("plans and memory", () => {
  const compilesAnew = (fn: () => unknown) => {
    let compiled = false;
    const stop = observeRuns((run) => {
      compiled ||= run.compiled;
    });
    fn();
    stop();
    return compiled;
  };

  test("a number is data, whole or not, unless it is a small exponent", () => {
    const x = k.ones([19], { requiresGrad: true });
    const step = (n: number) => () => {
      x.grad = null;
      const y = k.leakyRelu(x.mul(n).add(n).div(n), { negativeSlope: n }).clamp({ max: n });
      y.maskedFill(y.gt(n), n).sum().backward();
    };
    expect([2, 0.5, 0, 2 ** 40].map((n) => compilesAnew(step(n)))).toEqual([true, false, false, false]);
    expect([2.5, 30, 2].map((n) => compilesAnew(() => x.pow(n)))).toEqual([true, false, true]);
  });

  test.each<[string, (x: Tensor) => Tensor, number]>([
    ["relu keeps only its output", k.relu, 1],
    ["a product with a number keeps no input", (x) => x.mul(3), 1],
    ["dropout keeps no mask", k.dropout, 1],
    ["gelu keeps its input", k.gelu, 2],
  ])("%s", (_, op, tensors) => {
    const x = k.ones([2 ** 16], { requiresGrad: true });
    const before = k.memoryUsage().usedBytes;
    const y = k.scope(() => op(x.add(1)));
    expect(Math.round((k.memoryUsage().usedBytes - before) / 2 ** 18)).toBe(tensors);
    y.dispose();
  });

  test("to and detach give new handles", async () => {
    const x = tensor([1, 2], { requiresGrad: true });
    x.to("float32").dispose();
    k.dropout(x, { training: false }).dispose();
    expect([x.detach().requiresGrad, x.to("int32").requiresGrad]).toEqual([false, false]);
    const moved = x.to("cpu");
    expect(moved).toBeInstanceOf(Promise);
    (await moved).to("float32").sum().backward();
    expect(read(x.grad)).toEqual([1, 1]);
  });
});

test.each<[() => unknown, RegExp]>([
  [() => k.ones([2, 3]).add(k.ones([4])), /^add: shapes \[2, 3\] and \[4\] do not broadcast/],
  [() => read(ints(1, 2).floorDivide(ints(1, 0))), /floorDivide.*divided by zero.*to\("float32"\)/],
  [() => read(ints(1).remainder(0)), /remainder.*divided by zero/],
  [() => read(bytes(1).fmod(0)), /fmod.*divided by zero/],
  [() => read(ints(1).div(0, { roundingMode: "trunc" })), /div.*divided by zero/],
  [() => bytes(1).add(300), /^add: 300 does not fit uint8/],
  [() => ints(1).mul(2 ** 31), /^mul: 2147483648 does not fit int32/],
  [() => ints(2).pow(-1), /^pow: integers cannot be raised to the negative power -1/],
  [() => tensor([true]).neg(), /^neg: bool tensors are not supported/],
  [() => k.where(ints(1), 1, 2), /^where: condition must be bool, not int32/],
  [() => ints(1).maskedFill(tensor([true]), -Infinity), /^maskedFill: -Infinity does not fit int32/],
  [() => ints(1).maskedFill(tensor([true]), ints(1)), /^maskedFill: value must be a number or have no dimensions/],
  [() => ints(1).clamp(), /^clamp: give min, max or both/],
  [() => k.hardtanh(k.ones([1]), { minVal: 2 }), /^hardtanh: minVal 2 must not be above maxVal 1/],
  [() => ints(1).to("float64" as never), /^to: target must be .*"float32".*got "float64"/],
  [k.compile(() => ints(1).to("cpu")), /^to: moving to cpu is async/],
])("error %#", (call, message) => {
  expect(call).toThrow(message);
});

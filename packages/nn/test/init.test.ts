import { conv2d, eye, manualSeed, randn, zeros } from "@kindling/tensor";
import { expect, test } from "vitest";
import * as nn from "../src/index.ts";
import { distance, statistics, values } from "./setup.ts";

const { init } = nn;
// Its fan-in is 180 and its fan-out 360.
const weight = () => nn.parameter(zeros([40, 20, 3, 3]));

function expectSpread(t, kind: "uniform" | "normal", std: number, mean = 0) {
  const found = statistics(t);
  const error = 4 / Math.sqrt(t.numel());
  expect(Math.abs(found.mean - mean) / std).toBeLessThan(error);
  expect(Math.abs(found.std / std - 1)).toBeLessThan(error);
  const reach = Math.max(found.max - mean, mean - found.min) / std;
  if (kind === "uniform") expect(reach).toBeLessThan(Math.sqrt(3) + 1e-5);
  else expect(reach).toBeGreaterThan(3);
}

test("random initialisers have PyTorch's distributions", () => {
  expectSpread(init.uniform(weight(), { a: 1, b: 3 }), "uniform", 1 / Math.sqrt(3), 2);
  expectSpread(init.normal(weight(), { mean: -1, std: 0.1 }), "normal", 0.1, -1);
  expectSpread(init.xavierUniform(weight(), { gain: 2 }), "uniform", 2 * Math.sqrt(2 / 540));
  expectSpread(init.xavierNormal(weight()), "normal", Math.sqrt(2 / 540));
  expectSpread(init.kaimingUniform(weight(), { a: Math.sqrt(5) }), "uniform", Math.sqrt(1 / 540));
  expectSpread(
    init.kaimingNormal(weight(), { mode: "fan_out", nonlinearity: "tanh" }),
    "normal",
    5 / 3 / Math.sqrt(360),
  );
  expectSpread(init.truncNormal(weight(), { std: 0.02 }), "normal", 0.02);
});

test("truncNormal draws from between its bounds", () => {
  // The moments of a standard normal distribution on [-1, 2].
  const { mean, std, min, max } = statistics(init.truncNormal(zeros([50_000]), { a: -1, b: 2 }));
  expect(Math.abs(mean - 0.2296)).toBeLessThan(0.012);
  expect(Math.abs(std - 0.7209)).toBeLessThan(0.012);
  expect(min).toBeGreaterThanOrEqual(-1);
  expect(max).toBeLessThanOrEqual(2);
});

test("layers start as PyTorch's do", () => {
  const within = (t, fan: number) => expectSpread(t, "uniform", 1 / Math.sqrt(3 * fan));
  for (const t of new nn.Linear(25, 400).parameters()) within(t, 25);
  for (const t of new nn.Conv2d(8, 200, 3, { groups: 2 }).parameters()) within(t, 36);
  within(new nn.ConvTranspose2d(30, 10, 3).weight, 90);
  for (const t of new nn.LSTM(10, 50).parameters()) within(t, 50);
  const attention = new nn.MultiheadAttention(32, 2);
  expectSpread(attention.inProjWeight, "uniform", Math.sqrt(2 / 128));
  expect(new Set([...values(attention.inProjBias), ...values(attention.outProj.bias)])).toEqual(new Set([0]));
  const { weight: table } = new nn.Embedding(1000, 8, { paddingIdx: -1 });
  expectSpread(table, "normal", 1);
  expect(values(table).slice(-8)).toEqual(Array(8).fill(0));
  expect(Object.values(new nn.BatchNorm1d(1).stateDict()).flatMap(values)).toEqual([1, 0, 0, 1, 0]);
});

test("a seed fixes the initial weights", () => {
  const [a, b, c] = [3, 3, 4].map((seed) => {
    manualSeed(seed);
    return values(new nn.Linear(3, 3).weight);
  });
  expect(a).toEqual(b);
  expect(a).not.toEqual(c);
});

test.each([[[9, 9]], [[12, 5]], [[4, 2, 5]], [[1, 1]]])("orthogonal %j", (shape) => {
  const matrix = init.orthogonal(nn.parameter(zeros(shape)), { gain: 2 }).reshape([shape[0], -1]);
  const wide = matrix.shape[0] > matrix.shape[1] ? matrix.transpose(0, 1) : matrix;
  expect(distance(wide.matmul(wide.transpose(0, 1)), eye(wide.shape[0]).mul(4))).toBeLessThan(1e-5);
});

test("orthogonal favours no direction", () => {
  const draws = Array.from({ length: 300 }, () => values(init.orthogonal(zeros([3, 3]))));
  for (let i = 0; i < 9; i++) {
    expect(Math.abs(draws.reduce((sum, q) => sum + q[i], 0) / 300)).toBeLessThan(0.13);
    expect(Math.abs(draws.reduce((sum, q) => sum + q[i] ** 2, 0) / 300 - 1 / 3)).toBeLessThan(0.07);
  }
});

test("eye, dirac and sparse", () => {
  expect(values(init.eye(zeros([2, 3])))).toEqual([1, 0, 0, 0, 1, 0]);
  const x = randn([1, 4, 3, 3]);
  const passing = init.dirac(zeros([4, 2, 3, 3]), { groups: 2 });
  expect(distance(conv2d(x, passing, null, { padding: 1, groups: 2 }), x)).toBe(0);
  expect(
    values(
      init
        .sparse(zeros([10, 3]), 0.25)
        .eq(0)
        .sum({ dim: 0 }),
    ),
  ).toEqual([3, 3, 3]);
});

test("bad arguments are named", () => {
  expect(() => init.xavierUniform(zeros([3]))).toThrow("at least 2 dimensions, but its shape is [3]");
  expect(() => init.normal(zeros([3]), 0, 0.02)).toThrow("go in an object, { mean, std }");
  expect(() => init.normal(null)).toThrow("expected a tensor, not null");
  expect(() => init.kaimingNormal(weight(), { mode: "fanIn" })).toThrow('"fan_in" or "fan_out"');
  expect(() => init.uniform(zeros([3]), { a: 2 })).toThrow("a (2) must not be above b (1)");
});

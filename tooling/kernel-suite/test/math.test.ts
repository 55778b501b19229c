import { lowerMath, MATH_OPS, type MathOp } from "@kindling/graph";
import { describe, expect, test } from "vitest";
import { Random } from "../src/build/random.ts";
import { edgeValues, MATH_FORMULAS } from "../src/cases/scalar-ops.ts";
import { Job, referenceBackend, runJob } from "../src/index.ts";
import { loweredBackend } from "./lowered.ts";

/** The most that a result may differ from the correctly rounded one, in units in the last place. */
const ULPS = {
  exp: 1,
  expm1: 2,
  sigmoid: 2,
  log: 2,
  log1p: 3,
  tanh: 3,
  erf: 4,
  sin: 3,
  cos: 3,
  tan: 5,
  atan: 2,
  atan2: 2,
  pow: 12,
  fmod: 0,
};

/** Where exp overflows and underflows, where the formulas saturate, and floats very near a multiple of π/2. */
const HARD = [88.72283, 88.72284, 87.33654, 87.33655, 9.02, 3.92, 16, 1.0000001, 252.89821, 16367173 * 2 ** 72];

function jobOf(op: MathOp, points: number[][], backend = referenceBackend()) {
  const job = new Job(backend);
  job.map([points.length], (body) => {
    const args = [0, 1].map((n) => body.input({ fill: (i) => points[i][n] }));
    body.output(MATH_FORMULAS[op](...args));
  });
  return job;
}

function pointsFor(op: MathOp) {
  const random = new Random(op);
  const anyFloat = () => new Float32Array(Int32Array.of(random.bits()).buffer)[0];
  const edges = [...edgeValues("f32", true), ...HARD, ...HARD.map((x) => -x)];
  const points = edges.flatMap((x) => (MATH_FORMULAS[op].length === 1 ? [[x, 0]] : edges.map((y) => [x, y])));
  for (let i = 0; i < 2000; i++) {
    points.push([anyFloat(), anyFloat()], [random.uniform(-10, 10), random.integer(-20, 20)]);
    for (const scale of [1, 4, 100, 1e5]) points.push([random.uniform(-scale, scale), random.uniform(-5, 5)]);
    // Powers that span the whole range of floats, with bases near 1 and far from it.
    const base = i % 2 ? 1 + random.uniform() ** 5 / 2 : Math.abs(anyFloat());
    points.push([base, random.uniform(-150, 128) / Math.log2(base)]);
  }
  return points;
}

function ulpsBetween(got: number, wanted: number) {
  if (Object.is(got, wanted)) return 0;
  const spacing = 2 ** (Math.max(-126, Math.floor(Math.log2(Math.abs(wanted)))) - 23);
  return Math.abs(got - wanted) / spacing || Infinity;
}

describe.each([true, false])("with fma fused: %s", (fusedMultiplyAdd) => {
  const lowered = async (op: MathOp, points: number[][]) =>
    (await runJob(jobOf(op, points), loweredBackend({ fusedMultiplyAdd }))).buffers[2];

  test.each(MATH_OPS)("%s is accurate", async (op) => {
    const points = pointsFor(op);
    const [got, wanted] = [await lowered(op, points), (await runJob(jobOf(op, points))).buffers[2]];
    const isFlushed = (i: number) => (op === "exp" || op === "sigmoid") && wanted[i] < 2 ** -126 && got[i] === 0;
    const wrong = [...points.keys()].filter((i) => ulpsBetween(got[i], wanted[i]) > ULPS[op] && !isFlushed(i));
    expect(wrong.slice(0, 5).map((i) => `${op}(${points[i]}) is ${got[i]}, not ${wanted[i]}`)).toEqual([]);
  });

  test("powers that a float can hold are exact", async () => {
    const points = [
      [10, -1],
      [10, -2],
      [1.5, 2],
      [-3, 15],
      [2, 127],
      [2, -149],
      [0.5, 30],
      [4, 1.5],
      [81, 0.5],
    ];
    for (let base = -12; base <= 12; base++) {
      for (let n = 0; n <= 30; n++)
        if (Math.fround(base ** n) === base ** n && Math.abs(base ** n) <= 1e10) points.push([base, n]);
    }
    expect([...(await lowered("pow", points))]).toEqual(points.map(([x, y]) => Math.fround(x ** y)));
  });

  test.each(["tanh", "erf", "sin", "cos"] as const)("%s stays within ±1", async (op) => {
    const results = await lowered(
      op,
      Array.from({ length: 10_000 }, (_, i) => [i / 500 - 10, 0]),
    );
    expect(Math.max(...results.map(Math.abs))).toBe(1);
  });
});

test("only the native functions are left", () => {
  const job = new Job(referenceBackend());
  job.map([1], (body) => body.output(MATH_OPS.reduce((x, op) => MATH_FORMULAS[op](x, x), body.input())));
  const [{ program }] = job.kernels.filter((kernel) => kernel.kind === "loop");
  const left = (native?: MathOp[]) =>
    MATH_OPS.filter((op) => lowerMath(program, native).instructions.some((it) => it.op === op));
  expect(left()).toEqual([]);
  expect(left(["exp", "log"])).toEqual(["exp", "log"]);
  expect(lowerMath(program, MATH_OPS)).toBe(program);
});

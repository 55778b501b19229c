import { createCpuBackend } from "@kindling/backend-cpu";
import { beforeEach, expect, test, vi } from "vitest";
import { streamOf } from "../../src/core/devices.ts";
import { observeRuns } from "../../src/execution/inspect.ts";
import * as k from "../../src/index.ts";
import { poisoned } from "./equivalence.ts";
import { randomProgram } from "./random-program.ts";

beforeEach(async () => k.useBackend(poisoned(await createCpuBackend({ threads: 1 }))));

/** An op that is observed always runs its JavaScript. */
function inFull<R>(fn: () => R): R {
  const stop = observeRuns(() => {});
  try {
    return fn();
  } finally {
    stop();
  }
}

function outcome(fn: () => k.Tensor) {
  try {
    const result = fn();
    const { shape, dtype, requiresGrad, view } = result;
    return { shape, dtype, requiresGrad, strides: view.strides, values: Array.from(result.dataSync()) };
  } catch (error) {
    return String(error);
  }
}

/** Calls `fn` until it has a memo if it can have one, and tells whether it has. */
function isRemembered(fn: () => unknown): boolean {
  for (let i = 0; i < 4; i++) fn();
  const record = vi.spyOn(streamOf(), "record");
  fn();
  const { length } = record.mock.calls;
  record.mockRestore();
  return length === 0;
}

test.each([700, 701, 702, 703, 704, 705])("random program %i has the same bits", (seed) => {
  const trajectory = () => {
    k.manualSeed(seed);
    const program = k.scope(() => randomProgram(seed));
    const values = [0, 0, 0, 0, 1, 0, 2, 2].map((call) =>
      k.scope(() => [...program.step(call), ...program.state()].map((each) => each && Array.from(each.dataSync()))),
    );
    for (const tensor of program.tensors) tensor.dispose();
    return values;
  };
  const before = k.memoryUsage().usedBytes;
  expect(trajectory()).toEqual(inFull(trajectory));
  expect(k.memoryUsage().usedBytes).toBe(before);
});

test("a call that differs in anything from the remembered one gives its own result", () => {
  const [x, y, table] = [k.randn([4, 4]), k.randn([4, 4]), k.randn([3, 4, 4])];
  const [whole, trained, gone] = [k.randint(9, [4, 4]), k.parameter(k.randn([4, 4])), k.randn([4, 4])];
  gone.dispose();
  const dims = [0];
  const halves = () => x.to("bfloat16").add(y.to("bfloat16"));
  const cases: [usual: () => k.Tensor, ...others: (() => k.Tensor)[]][] = [
    [() => x.sub(y), () => y.sub(x), () => x.sub(x), () => x.sub(y.t()), () => x.t().sub(y), () => x.sub(whole)],
    [() => x.add(y), () => x.add(trained), () => x.add(gone), () => x.add(y, { alpha: 2 }), halves],
    [() => x.mul(table.select(0, 1)), () => x.mul(table.select(0, 2))],
    [() => x.div(0), () => x.div(-0), () => x.div(2)],
    [() => x.sum({ dim: dims }), () => x.sum({ dim: dims.fill(1) }), () => x.sum({ dim: [0], keepdim: true })],
    [() => x.matmul(y), () => k.withPrecision("mixed-bfloat16", () => x.matmul(y))],
    [() => k.noGrad(() => trained.exp()), () => trained.exp()],
  ];
  for (const [usual, ...others] of cases) {
    expect(isRemembered(usual), String(usual)).toBe(true);
    for (const each of [...others, usual]) expect(outcome(each), String(each)).toEqual(inFull(() => outcome(each)));
  }
});

test("ops that draw, check or assign always run", () => {
  const [x, index, mean, variance] = [k.randn([4, 4]), k.randint(4, [2]), k.zeros([4]), k.ones([4])];
  expect(isRemembered(() => k.dropout(x, { p: 0.5 }))).toBe(false);
  expect(isRemembered(() => x.indexSelect(0, index))).toBe(false);
  expect(isRemembered(() => k.batchNorm(x, mean, variance, null, null, { training: true }))).toBe(false);
});

test("a remembered op is seen by explain and detectAnomaly", () => {
  const x = k.ones([3]);
  expect(isRemembered(() => x.log())).toBe(true);
  expect(k.explain(() => x.log()).plans).toHaveLength(1);
  expect(() => k.detectAnomaly(() => x.neg().log())).toThrow(/log/);
});

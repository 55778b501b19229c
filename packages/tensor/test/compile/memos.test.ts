import { createCpuBackend } from "@kindling/backend-cpu";
import { beforeAll, expect, test, vi } from "vitest";
import { streamOf } from "../../src/core/devices.ts";
import { observeRuns } from "../../src/execution/inspect.ts";
import type { Tensor } from "../../src/index.ts";
import * as k from "../../src/index.ts";
import { poisoned } from "./equivalence.ts";
import { randomProgram } from "./random-program.ts";

beforeAll(async () => k.useBackend(poisoned(await createCpuBackend({ threads: 1 }))));

/** A function that is compiled anew for each call remembers nothing. */
const forgetful: typeof k.compile =
  (fn) =>
  (...args) =>
    k.compile(fn)(...args);

/** How many primitives are recorded one by one, and not repeated. */
function recordedBy(fn: () => unknown): number {
  const record = vi.spyOn(streamOf(), "record");
  fn();
  const { length } = record.mock.calls;
  record.mockRestore();
  return length;
}

const valuesOf = (tensors: (Tensor | null)[]) => tensors.map((tensor) => tensor && Array.from(tensor.dataSync()));

test.each(Array.from({ length: 25 }, (_, i) => 500 + i))("random program %i has the same plans and bits", (seed) => {
  const trajectory = (wrap: typeof k.compile) => {
    k.manualSeed(seed);
    const program = k.scope(() => randomProgram(seed));
    const step = wrap(program.step);
    const plans: unknown[] = [];
    const stop = observeRuns((run) => plans.push(run.plan));
    // The number of the call sets scalars, indices and offsets.
    const values = [0, 0, 0, 0, 1, 0, 2, 2, 2, 2, 2, 2, 2].map((call) =>
      k.scope(() => valuesOf([...step(call), ...program.state()])),
    );
    stop();
    for (const tensor of program.tensors) tensor.dispose();
    return { values, plans };
  };
  const before = k.memoryUsage().usedBytes;
  const [expected, actual] = [forgetful, k.compile].map(trajectory);
  expect(actual.values).toEqual(expected.values);
  expect(actual.plans.filter((plan, i) => plan !== expected.plans[i])).toHaveLength(0);
  expect(k.memoryUsage().usedBytes).toBe(before);
});

function job(wrap: typeof k.compile) {
  k.manualSeed(1);
  const state = {
    weight: k.parameter(k.randn([3, 4])),
    other: k.parameter(k.randn([3, 4])),
    mean: k.buffer(k.zeros([3])),
    variance: k.buffer(k.ones([3])),
    x: k.randn([8, 4]),
    labels: k.randint(3, [8]),
    dims: [0, 1],
    scale: 2,
    options: {} as { retainGraph?: boolean; createGraph?: boolean },
    around: <R>(fn: () => R): R => fn(),
    second: (): Tensor => state.other,
    step: wrap((): Tensor => {
      state.weight.grad = state.other.grad = null;
      const loss = state.around(() => {
        const h = k.linear(state.x, state.weight.mul(state.second()).permute(state.dims).reshape([3, 4]));
        const normal = k.batchNorm(h, state.mean, state.variance, null, null, { training: true });
        return k.crossEntropy(normal.mul(state.scale), state.labels);
      });
      if (loss.requiresGrad) loss.backward(state.options);
      return loss;
    }),
    read: () => valuesOf([state.step(), state.weight.grad, state.other.grad, state.mean, state.variance]),
  };
  return state;
}
type Job = ReturnType<typeof job>;

test("a step that is like the last records only where its backward pass starts", () => {
  const { step } = job(k.compile);
  const counts = [0, 1, 2, 3].map(() => recordedBy(step));
  expect(counts[0]).toBeGreaterThan(20);
  expect(counts[3]).toBe(1);
});

const CHANGES: Record<string, (job: Job) => unknown> = {
  "a scalar": (it) => Object.assign(it, { scale: 3 }),
  "a list, in place": (it) => it.dims.reverse(),
  "a shape": (it) => Object.assign(it, { x: it.x.narrow(0, 0, 5), labels: it.labels.narrow(0, 0, 5) }),
  strides: (it) => Object.assign(it, { x: k.randn([4, 8]).t() }),
  "an offset": (it) => Object.assign(it, { x: k.randn([9, 4]).narrow(0, 1, 8) }),
  "a dtype": (it) => Object.assign(it, { x: it.x.to("bfloat16").to("float32") }),
  "what is frozen": (it) => Object.assign(it.other, { requiresGrad: false }),
  "which tensors are one": (it) => Object.assign(it, { second: () => it.weight }),
  "which tensors share a storage": (it) => it.other.assign(it.weight),
  "what is buffered": (it) => Object.assign(it, { second: () => it.other.add(1) }),
  "the gradient mode": (it) => Object.assign(it, { around: k.noGrad }),
  "the precision": (it) => Object.assign(it, { around: (fn) => k.withPrecision("mixed-bfloat16", fn) }),
  "a checkpoint": (it) => Object.assign(it, { around: k.checkpoint }),
  "keeping the graph": (it) => Object.assign(it.options, { retainGraph: true }),
  "recording the backward pass": (it) => Object.assign(it.options, { createGraph: true }),
};

test.each(Object.keys(CHANGES))("a change of %s is seen at once", (change) => {
  vi.spyOn(console, "warn").mockImplementation(() => {});
  const [expected, actual] = [forgetful, k.compile].map((wrap) => {
    const it = job(wrap);
    const before = Array.from({ length: 4 }, it.read);
    CHANGES[change](it);
    return [before, Array.from({ length: 8 }, it.read)];
  });
  expect(actual).toEqual(expected);
});

test("a repeated op names itself and its caller when it fails, and the step is undone", () => {
  const it = job(k.compile);
  for (let i = 0; i < 4; i++) it.step();
  const state = () => valuesOf([it.mean, it.weight.grad]);
  const before = state();
  it.labels = k.full([8], 7, { dtype: "int32" });
  expect(it.step).toThrow(expect.objectContaining({ stack: expect.stringMatching(/crossEntropy.* 7 .*memos\.test/s) }));
  expect(state()).toEqual(before);
  it.x.dispose();
  expect(it.step).toThrow(/linear: .* after dispose/);
});

test("what a repeated op saved serves a backward pass outside the function, and a second derivative", () => {
  const forward = k.compile((x: Tensor) => x.sin().mul(x.exp()).sum());
  for (const value of [0.1, 0.2, 0.3, 0.4]) {
    const x = k.tensor([value], { requiresGrad: true });
    const [first] = k.grad(forward(x), [x], { createGraph: true });
    const [second] = k.grad(first as Tensor, [x]);
    expect(second?.itemSync()).toBeCloseTo(2 * Math.cos(value) * Math.exp(value), 5);
  }
});

test("a graph that a repeated pass has freed is refused", () => {
  const weight = k.parameter(k.ones([2]));
  const step = k.compile((passes: number) => {
    const loss = weight.exp().sum();
    for (let i = 0; i < passes; i++) loss.backward();
  });
  for (let i = 0; i < 5; i++) step(1);
  expect(() => step(2)).toThrow(/freed the values/);
});

// Last, as registering turns the memos off.
test("users' JavaScript runs on every call, in their ops, gradients and implementations", () => {
  let factor = 0;
  const signature = { args: [k.t.tensor.arg("input")], returns: k.t.tensor, meta: { category: "custom" } } as const;
  const composite = k.defineOp("timesFactor", signature).implement((x) => x.mul(factor));
  const pointwise = k.definePointwise("steeper", { args: ["x"], value: (x) => x, gradients: [(g) => g.mul(factor)] });
  const custom = k.differentiable<[Tensor]>({
    name: "custom",
    forward: ([x]) => x.add(factor),
    backward: (grad) => [grad.mul(factor)],
  });
  const x = k.parameter(k.tensor(1));
  const step = k.compile(() => {
    x.grad = null;
    const y = custom([pointwise(composite(x.abs()).neg()).neg()]);
    y.backward();
    return [y, x.grad];
  });
  for (factor = 1; factor < 7; factor++) expect(valuesOf(step())).toEqual([[2 * factor], [factor ** 3]]);
  k.abs.register("cpu", (input) => input.mul(factor));
  for (factor = 1; factor < 9; factor++) expect(valuesOf(step())).toEqual([[factor ** 2 + factor], [factor ** 4]]);
});

import { createCpuBackend } from "@kindling/backend-cpu";
import { callsOf } from "@kindling/graph";
import { referenceBackend } from "@kindling/kernel-suite";
import { expect, test } from "vitest";
import { observeRuns } from "../../src/execution/inspect.ts";
import * as k from "../../src/index.ts";
import { randomProgram } from "./random-program.ts";

const startAnew = () => k.useBackend(referenceBackend({ split: 3 }));

/** What a step gives, and its kernels but for their order and their buffers. */
function outcomeOf(step: () => k.Tensor[]) {
  const kernels: string[] = [];
  let fusions = 0;
  const stop = observeRuns((run) => {
    if (run.nodes.length < 4) return;
    fusions += Number(run.wasFused);
    const texts = run.plan.plan.kernels.map((each) => JSON.stringify(each, (key, it) => (key === "buffer" ? 0 : it)));
    kernels.push(...texts.sort());
  });
  k.manualSeed(1);
  const values = k.scope(() => step().map((each) => Array.from(each.dataSync())));
  stop();
  return { values, kernels, fusions };
}

/** Runs each step after those before it, and then by itself. Gives how many of them were fused the first time. */
function expectNoTraceOfHistory(steps: (() => k.Tensor[])[]): number {
  startAnew();
  const inTurn = steps.map(outcomeOf);
  for (const [i, { values, kernels, fusions }] of inTurn.entries()) {
    if (fusions > 0) continue;
    startAnew();
    expect(outcomeOf(steps[i]), `step ${i}`).toEqual({ values, kernels, fusions: 1 });
  }
  return inTurn.reduce((sum, { fusions }) => sum + fusions, 0);
}

test("random programs at other sizes get the kernels and the bits that a first compilation would give", () => {
  const scales = [
    [5, 1, 1],
    [2, 1, 1],
    [1, 5, 1],
    [1, 2, 1],
    [1, 1, 5],
    [1, 1, 3],
  ];
  let fusions = 0;
  const seeds = 8;
  for (let seed = 0; seed < seeds; seed++) {
    fusions += expectNoTraceOfHistory(
      scales.map((each) => () => {
        const program = randomProgram(seed, { scales: each, length: 14, maxElements: 1000 });
        return [...k.compile(program.step)(0), ...program.state()];
      }),
    );
  }
  expect(fusions).toBeLessThan(0.9 * seeds * scales.length);
});

const withGradients = (shapes: number[][], fn: (...inputs: k.Tensor[]) => k.Tensor) => () => {
  const inputs = shapes.map((shape) => k.randn(shape, { requiresGrad: true }));
  return k.compile(() =>
    k.grad(
      fn(...inputs)
        .square()
        .mean(),
      inputs,
    ),
  )();
};

test("a transformer block is fused once for several lengths and sizes of batch", () => {
  const block = (x: k.Tensor, qkv: k.Tensor, out: k.Tensor) => {
    const heads = k
      .linear(k.layerNorm(x, [8]), qkv)
      .unflatten(2, [3, 2, 4])
      .permute([2, 0, 3, 1, 4]);
    const [query, key, value] = heads.unbind();
    const attended = k.scaledDotProductAttention(query, key, value, null, { isCausal: true });
    return k
      .gelu(k.linear(attended.transpose(1, 2).flatten(2), out))
      .add(x)
      .slice(1, 1, null, 1);
  };
  const stepOf = ([batch, length]: number[]) =>
    withGradients(
      [
        [batch, length, 8],
        [24, 8],
        [8, 8],
      ],
      block,
    );
  expect(
    expectNoTraceOfHistory(
      [
        [7, 19],
        [7, 13],
        [5, 8],
        [3, 16],
      ].map(stepOf),
    ),
  ).toBe(1);
  // Here sizes happen to be equal, so that fusion may have more to try.
  expectNoTraceOfHistory(
    [
      [7, 19],
      [2, 4],
      [3, 3],
    ].map(stepOf),
  );
});

test("lengths that equal offsets, as those of a long stack, are fused once", () => {
  const network = (x: k.Tensor, weights: k.Tensor) =>
    k.stack(weights.unbind().map((weight) => x.mul(weight).slice(0, 2, null, 1).sum()));
  const stepOf = (length: number) => withGradients([[length], [24]], network);
  expect(expectNoTraceOfHistory([17, 9, 12, 21].map(stepOf))).toBe(1);
});

test("like layers share their kernels, so a deeper network has no more to prepare", async () => {
  k.useBackend(Object.assign(await createCpuBackend(), { fuses: () => true }));
  const countsAt = (depth: number) => {
    const attend = (h: k.Tensor) => k.scaledDotProductAttention(h, h, h, null, { isCausal: true });
    const network = (x: k.Tensor, ...weights: k.Tensor[]) => weights.reduce((h, w) => attend(k.linear(h, w)), x);
    const calls = [];
    const stop = observeRuns((run) => run.nodes.length >= 4 && calls.push(...callsOf(run.plan.plan)));
    withGradients([[5, 8], ...new Array(depth).fill([8, 8])], network)();
    stop();
    return { calls: calls.length, kernels: new Set(calls.map(({ kernel }) => kernel)).size };
  };
  const [shallow, deep] = [4, 12].map(countsAt);
  expect(deep.calls).toBeGreaterThan(2 * shallow.calls);
  expect(deep.kernels).toBe(shallow.kernels);
});

test("a convolutional network is fused once for several sizes of batch, and right for any size of image", () => {
  const network = (x: k.Tensor, first: k.Tensor, second: k.Tensor) =>
    k.conv2d(k.maxPool2d(k.conv2d(x, first, null, { padding: 1 }).relu(), 2), second, null, { stride: 2 });
  const stepOf = ([batch, side]: number[]) =>
    withGradients(
      [
        [batch, 2, side, side],
        [4, 2, 3, 3],
        [3, 4, 2, 2],
      ],
      network,
    );
  expect(expectNoTraceOfHistory([13, 5, 7].map((batch) => stepOf([batch, 8])))).toBe(1);
  expectNoTraceOfHistory([14, 8, 9, 13, 10].map((side) => stepOf([2, side])));
});

import type { Expr, Reducer } from "@kindling/graph";
import type { BodyBuilder } from "../build/body-builder.ts";
import type { Job, ViewSpec } from "../build/job.ts";
import { product } from "../build/layout.ts";
import type { Random } from "../build/random.ts";
import type { Cases } from "./case.ts";
import { convolutionPasses } from "./convolutions.ts";
import { type Lines, scan, scatter, sort } from "./lines.ts";

// Every value here is a small whole number, so that any order of evaluation gives the same result.

const SIZES = [1, 2, 3, 4, 5, 7, 8, 9, 12, 16, 17, 31, 32, 33, 64, 67, 130];

function randomSizes(random: Random, rank: number, mostPoints = 20_000): number[] {
  const sizes = Array.from({ length: rank }, () => random.pick(SIZES));
  return product(sizes) <= mostPoints ? sizes : randomSizes(random, rank, mostPoints);
}

/** A view along `axes` that visits no address twice: maybe permuted, padded, stepped, reversed or shifted. */
export function randomLayout(
  random: Random,
  sizes: readonly number[],
  axes: readonly number[] = [...sizes.keys()],
): ViewSpec {
  const strides = sizes.map(() => 0);
  const isTidy = random.chance();
  let span = isTidy || random.chance(0.7) ? 1 : 2;
  for (const axis of (random.chance(0.3) ? random.shuffled(axes) : axes).toReversed()) {
    strides[axis] = isTidy || random.chance(0.8) ? span : -span;
    span = span * sizes[axis] + (isTidy ? 0 : random.pick([0, 0, 1, 4]));
  }
  return { strides, before: isTidy ? 0 : random.integer(0, 5), ...(random.chance(0.2) && { shift: 8 }) };
}

const COMBINATIONS: ((a: Expr, b: Expr) => Expr)[] = [
  (a, b) => a.add(b),
  (a, b) => a.abs().sub(b),
  (a, b) => a.max(-4).min(4).mul(b),
  (a, b) => a.max(b).add(a.min(b).neg()),
  (a, b) => a.lt(b).select(a.add(1), b),
  (a, b) => a.cast("i32").xor(b.cast("i32")).cast("f32"),
];

/** Combines up to three new inputs, each broadcast along some of `axes`. */
function randomValue(random: Random, body: BodyBuilder, sizes: number[], axes = [...sizes.keys()]): Expr {
  const some = (): number[] => axes.filter(() => random.chance(0.7));
  const operands = [
    (): Expr => body.input(randomLayout(random, sizes, some())),
    (): Expr => body.input({ type: random.pick(["i32", "bool"]), ...randomLayout(random, sizes, some()) }).cast("f32"),
    (): Expr => body.number(random.integer(-4, 4)),
    (): Expr => {
      const strides = sizes.map((_, axis) => (axes.includes(axis) ? random.integer(-3, 3) : 0));
      return body.index(strides, 5).and(7).cast("f32");
    },
  ];
  let value = body.input(randomLayout(random, sizes, axes));
  for (let n = random.integer(0, 2); n > 0; n--) value = random.pick(COMBINATIONS)(value, random.pick(operands)());
  return value;
}

function randomMap(job: Job): void {
  const { random } = job;
  const sizes = randomSizes(random, random.integer(1, 4));
  job.map(sizes, (body) => {
    const value = randomValue(random, body, sizes);
    body.output(value, randomLayout(random, sizes));
    if (random.chance()) body.output(value.cast(random.pick(["i32", "bool"])), randomLayout(random, sizes));
  });
}

function randomReduction(job: Job): void {
  const { random } = job;
  const sizes = randomSizes(random, random.integer(1, 4));
  const [axes, count] = [[...sizes.keys()], random.integer(1, sizes.length)];
  const twoPasses = random.chance(0.3);
  const over = (twoPasses ? axes : random.shuffled(axes)).slice(-count);
  job.loop({ sizes, over, parts: twoPasses ? 1 : random.pick([1, 1, 2, 5]) }, (body) => {
    const value = randomValue(random, body, sizes).cast(random.pick(["f32", "f32", "i32"]));
    const result = body.reduce(random.pick<Reducer>(["sum", "sum", "max", "min"]), value);
    body.output(result, randomLayout(random, sizes, body.rowAxes));
    if (twoPasses || random.chance(0.3))
      body.output(twoPasses ? value.sub(result) : value, randomLayout(random, sizes));
  });
}

function randomContraction(job: Job): void {
  const { random } = job;
  const some = (role: string, counts: number[]): string[] => Array(random.pick(counts)).fill(role);
  const kept = [...some("batch", [0, 0, 1]), ...some("row", [0, 1, 1, 1, 2]), ...some("column", [0, 1, 1, 1, 2])];
  const roles = [...(random.chance(0.3) ? random.shuffled(kept) : kept), ...some("depth", [1, 1, 2])];
  const sizes = randomSizes(random, roles.length, 500_000);
  const axesOf = (...wanted: string[]): number[] => [...roles.keys()].filter((axis) => wanted.includes(roles[axis]));
  const [left, right] = ["row", "column"].map((role) => randomLayout(random, sizes, axesOf("batch", role, "depth")));
  const parts = random.pick([1, 1, 1, 3]);
  job.contract({ sizes, over: axesOf("depth"), left, right, parts }, (body) => {
    const plain = parts > 1 || random.chance(0.3);
    const value = plain ? body.product() : body.product().add(randomValue(random, body, sizes, body.rowAxes));
    body.output(value, randomLayout(random, sizes, body.rowAxes));
  });
}

function randomConvolution(job: Job): void {
  const { random } = job;
  const [batch, window, groups, stride, dilation] = [3, 3, 3, 2, 2].map((most) => random.integer(1, most));
  const [height, width] = [random.integer(1, 9), random.integer(1, 9)];
  const [inputs, outputs] = [random.pick([1, 3, 4, 8, 17]), random.pick([1, 2, 8, 13, 32])];
  const passes = convolutionPasses({ batch, height, width, inputs, outputs, window, groups, stride, dilation });
  job.contract(random.pick(Object.values(passes)));
}

function randomGroup(job: Job): void {
  const { random } = job;
  const lengths = Array.from({ length: random.integer(1, 12) }, () => product(randomSizes(random, 2)));
  const [combine, order] = [random.pick(COMBINATIONS), random.pick([[], [0]])];
  job.group(lengths, (body, length) => {
    const state = job.input([length], { before: random.pick([0, 0, 1]) });
    body.store(state, combine(body.load(state), body.input({ order })));
  });
}

function randomLineKernel(job: Job): void {
  const { random } = job;
  const sizes = randomSizes(random, random.integer(1, 3));
  const lines: Lines = [sizes, randomLayout(random, sizes), randomLayout(random, sizes)];
  const type = random.pick(["f32", "i32"] as const);
  const kinds = [
    (): void => scan(job, lines, type, random.pick(["sum", "prod"])),
    (): void => sort(job, lines, type, random.chance()),
    (): void => scatter(job, lines, type, random.pick(["add", "set"]), randomLayout(random, sizes)),
  ];
  random.pick(kinds)();
}

const GENERATORS: Cases = {
  map: randomMap,
  reduction: randomReduction,
  contraction: randomContraction,
  convolution: randomConvolution,
  group: randomGroup,
  "scan, sort or scatter": randomLineKernel,
};

/** `count` cases of each kind. A case's name is its seed. */
export function randomCases(count: number): Cases {
  const entries = Object.entries(GENERATORS);
  return Object.fromEntries(
    entries.flatMap(([kind, build]) => Array.from({ length: count }, (_, i) => [`${kind} ${i}`, build])),
  );
}

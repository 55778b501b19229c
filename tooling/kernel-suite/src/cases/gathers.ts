import type { Expr } from "@kindling/graph";
import type { BodyBuilder } from "../build/body-builder.ts";
import type { Job, ViewSpec } from "../build/job.ts";
import { type Cases, casesFor } from "./case.ts";

const byPosition = { fill: (position: number): number => position };

export function positionsBelow(job: Job, limit: number): ViewSpec {
  return { type: "i32", fill: () => job.random.integer(0, limit - 1) };
}

export function checked(index: Expr, limit: number): Expr {
  return index.guard(index.ge(0).and(index.lt(limit)), (value, size) => `${value} is not below ${size}`, limit);
}

function embedding(job: Job, width: number): void {
  job.map([9, width], (body) => {
    const row = checked(body.input({ order: [0], ...positionsBelow(job, 20) }), 20);
    body.output(body.input({ order: [1], after: 19 * width, ...byPosition }).gather(row.mul(width)));
  });
}

export const GATHER_CASES: Cases = {
  ...casesFor({ 1: 1, 3: 3, 16: 16, 21: 21 }, embedding, "whole rows of "),
  "an offset for each element": (job) =>
    job.map([6, 11], (body) => {
      const column = body.input(positionsBelow(job, 17));
      body.output(body.input({ strides: [17, 0], after: 16, ...byPosition }).gather(column));
    }),
  "an offset for each element of a moving view": (job) =>
    job.map([6, 11], (body) => {
      const row = body.input(positionsBelow(job, 4));
      body.output(body.input({ order: [1], after: 33, ...byPosition }).gather(row.mul(11)));
    }),
  "rows at unaligned offsets": (job) =>
    job.map([5, 8], (body) => {
      const start = body.input({ order: [0], ...positionsBelow(job, 30) });
      body.output(body.input({ order: [1], after: 29, shift: 4, ...byPosition }).gather(start));
    }),
  "negative offsets": (job) =>
    job.map([14], (body) => {
      const back = body.input(positionsBelow(job, 10)).neg();
      body.output(body.input({ before: 9, ...byPosition }).gather(back));
    }),
  "padding, from a view that starts outside its buffer": (job) => {
    const source = { ...job.input([9], byPosition), offset: -3 };
    job.map([15], (body) => {
      const at = body.index([1], -3);
      const clamped = at.max(0).min(8);
      body.output(at.eq(clamped).select(body.load(source).gather(clamped.sub(at)), -1));
    });
  },
  "integers and bools, through another gather": (job) =>
    job.map([13], (body) => {
      const first = body.input(positionsBelow(job, 7));
      const second = body.input({ order: [], after: 6, ...positionsBelow(job, 5) }).gather(first);
      body.output(body.input({ type: "bool", order: [], after: 4 }).gather(second));
      body.output(second);
    }),
  "inside a reduction": (job) =>
    job.loop({ sizes: [7, 13], over: [1] }, (body) => {
      const picked = body.input({ strides: [5, 0], after: 4 }).gather(checked(body.input(positionsBelow(job, 5)), 5));
      body.rowOutput(body.reduce("sum", picked));
    }),
  "at the result of a reduction": (job) =>
    job.loop({ sizes: [7, 13], over: [1] }, (body) => {
      const last = body.reduce("max", body.input(positionsBelow(job, 40)));
      body.rowOutput(body.input({ order: [], after: 39, ...byPosition }).gather(last));
    }),
};

/** Valid positions from 1 to 9, with one bad one. */
export function oneBad(at: number, value: number): ViewSpec {
  return { type: "i32", fill: (position) => (position === at ? value : 1 + (position % 9)) };
}

export function guardedLookup(body: BodyBuilder, positions: ViewSpec): Expr {
  return body.input({ order: [], after: 9, ...byPosition }).gather(checked(body.input(positions), 10));
}

/** Fails for 0, for poison and past the end: whatever a lane beyond the last point might hold. */
function strictGuard(body: BodyBuilder, points: number): Expr {
  const index = body.input(oneBad(-1, 0));
  const ok = index.ge(1).and(index.le(9)).and(body.index().lt(points));
  return index.guard(ok, (value) => `a lane beyond the end held ${value}`);
}

export const PASSING_GUARD_CASES: Cases = {
  "in the tail of a map": (job) => {
    for (const size of [1, 2, 3, 5, 7, 9, 65, 257]) job.map([size], (body) => body.output(strictGuard(body, size)));
  },
  ...casesFor(
    { rows: [1], columns: [0], everything: [0, 1] },
    (job, over) =>
      job.loop({ sizes: [5, 7], over }, (body) => body.rowOutput(body.reduce("sum", strictGuard(body, 35)))),
    "in the tail of a sum of ",
  ),
};

export const FAILING_GUARD_CASES: Cases = {
  ...casesFor(
    { first: [0, 10], middle: [517, -1], last: [1002, 2 ** 31 - 1] },
    (job, [at, value]) => job.map([1003], (body) => body.output(guardedLookup(body, oneBad(at, value)))),
    "at the point that is ",
  ),
  "late in a large map": (job) => job.map([200_001], (body) => body.output(guardedLookup(body, oneBad(190_000, 77)))),
  "once for a whole row": (job) =>
    job.map([6, 12], (body) => body.output(guardedLookup(body, { order: [0], ...oneBad(4, -5) }))),
  "in a reduction": (job) =>
    job.loop({ sizes: [5, 21], over: [1] }, (body) =>
      body.rowOutput(body.reduce("sum", guardedLookup(body, oneBad(62, 11)))),
    ),
  "at the last of three sites": (job) => {
    for (const site of [0, 1, 2]) {
      job.map([11], (body) => {
        const index = body.input(oneBad(site === 2 ? 3 : -1, 42));
        body.output(index.guard(index.lt(10), (value, at) => `site ${site} saw ${value} at ${at}`, body.index()));
      });
    }
  },
};

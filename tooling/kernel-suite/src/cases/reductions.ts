import type { Expr, Reducer } from "@kindling/graph";
import type { BodyBuilder } from "../build/body-builder.ts";
import type { Job, SpaceSpec, ViewSpec } from "../build/job.ts";
import { product } from "../build/layout.ts";
import { type Cases, casesFor, ROUNDED } from "./case.ts";

const SPACES: Record<string, SpaceSpec> = {
  "a trailing axis": { sizes: [7, 37], over: [1] },
  "a short trailing axis": { sizes: [301, 3], over: [1] },
  "a long trailing axis": { sizes: [3, 5001], over: [1] },
  "a leading axis": { sizes: [37, 13], over: [0] },
  "a leading axis of aligned rows": { sizes: [300, 64], over: [0] },
  "a long leading axis": { sizes: [5001, 3], over: [0] },
  "a middle axis": { sizes: [3, 17, 10], over: [1] },
  "the outer axes": { sizes: [5, 6, 19], over: [0, 2] },
  "interleaved axes": { sizes: [3, 4, 5, 6], over: [0, 2] },
  "interleaved axes, the last too": { sizes: [3, 4, 5, 6], over: [1, 3] },
  everything: { sizes: [70_003], over: [0] },
  "an axis of 1": { sizes: [9, 1], over: [1] },
  "one element": { sizes: [1], over: [0] },
  "many rows": { sizes: [70_001, 2], over: [1] },
  "a trailing axis in ragged parts": { sizes: [3, 1001], over: [1], parts: 7 },
  "a leading axis in ragged parts": { sizes: [101, 13], over: [0], parts: 4 },
  "the outer axes in ragged parts": { sizes: [7, 3, 21], over: [0, 2], parts: 3 },
  "everything in parts, the last of one element": { sizes: [13], over: [0], parts: 4 },
  "everything in the parts asked for": { sizes: [300_001], over: [0], parts: "asked" },
  "a leading axis in the parts asked for": { sizes: [20_001, 12], over: [0], parts: "asked" },
};

/** Mostly ±1, so that a product is exact and finite; the rest are spread so that a lost term shows. */
function terms(job: Job, { sizes, over = [] }: SpaceSpec): () => number {
  const rowLength = product(over.map((axis) => sizes[axis]));
  return () =>
    job.random.pick([1, -1]) * (job.random.chance(Math.min(0.5, 3 / rowLength)) ? job.random.pick([2, 4]) : 1);
}

function everyReducer(job: Job, space: SpaceSpec, type: "f32" | "i32"): void {
  job.loop(space, (body) => {
    const x = body.input({ type, fill: terms(job, space) });
    // Offsets put every value on one side of 0, where a wrong identity shows.
    const values: Record<Reducer, Expr> = { sum: x.add(1), prod: x, max: x.sub(9), min: x.add(9) };
    for (const reducer of ["sum", "prod", "max", "min"] as const) body.rowOutput(body.reduce(reducer, values[reducer]));
  });
}

function sumOf(job: Job, [space, input, output]: [SpaceSpec, ViewSpec, ViewSpec?]): void {
  job.loop(space, (body) => body.rowOutput(body.reduce("sum", body.input(input)), output));
}

const STRIDED: Record<string, [SpaceSpec, ViewSpec, ViewSpec?]> = {
  "a strided input": [{ sizes: [5, 19], over: [1] }, { strides: [41, 2] }],
  "a reversed input": [{ sizes: [5, 19], over: [1] }, { strides: [-19, -1] }],
  "a transposed input": [{ sizes: [9, 19], over: [1] }, { order: [1, 0] }],
  "two trailing axes that do not merge": [{ sizes: [4, 5, 7], over: [1, 2] }, { strides: [50, 9, 1] }],
  "shifted, unaligned views": [
    { sizes: [5, 16], over: [1] },
    { shift: 12, before: 1 },
    { shift: 4, before: 3 },
  ],
  "columns into a strided output": [{ sizes: [11, 8], over: [0] }, {}, { strides: [0, 3] }],
  "a value that is constant along the row": [{ sizes: [5, 19], over: [1] }, { order: [0] }],
  "pooling windows": [{ sizes: [2, 4, 4, 3, 3], over: [3, 4] }, { strides: [81, 18, 2, 9, 1] }],
  "channels-last pooling windows": [{ sizes: [4, 4, 3, 3, 6], over: [2, 3] }, { strides: [108, 12, 54, 6, 1] }],
};

/** Row `r` has a special value at place `r`, except the last row. */
function specialValues(job: Job, over: number): void {
  for (const special of [Number.NaN, Infinity, -Infinity]) {
    const sizes = over === 1 ? [22, 21] : [21, 22];
    const fill = (i: number): number =>
      i % sizes[1] === Math.floor(i / sizes[1]) ? special : job.random.pick([1, -1]);
    job.loop({ sizes, over: [over] }, (body) => {
      const x = body.input({ fill });
      for (const reducer of ["sum", "prod", "max", "min"] as const) body.rowOutput(body.reduce(reducer, x));
    });
  }
}

export const REDUCTION_CASES: Cases = {
  ...casesFor(SPACES, (job, space) => everyReducer(job, space, "f32"), "f32 over "),
  ...casesFor(
    {
      rows: SPACES["a trailing axis"],
      columns: SPACES["a leading axis"],
      parts: SPACES["the outer axes in ragged parts"],
    },
    (job, space) => everyReducer(job, space, "i32"),
    "i32 over ",
  ),
  ...casesFor(STRIDED, sumOf, "a sum of "),
  ...casesFor({ rows: 1, columns: 0 }, specialValues, "NaN and infinity at each place of "),
  "rows and columns of 1 to 9": (job) => {
    for (let size = 1; size <= 9; size++)
      for (const axis of [0, 1]) sumOf(job, [{ sizes: [6, size], over: [axis] }, {}]);
  },
  "the largest of nothing but -Infinity": (job) =>
    job.loop({ sizes: [3, 9], over: [1] }, (body) => {
      const x = body.input({ fill: [-Infinity] });
      body.rowOutput(body.reduce("max", x));
      body.rowOutput(body.reduce("min", x.neg()));
    }),
  "i32 sums and products wrap": (job) =>
    job.loop({ sizes: [3, 67], over: [1] }, (body) => {
      const x = body.input({ type: "i32", fill: () => job.random.bits() | 1 });
      for (const reducer of ["sum", "prod", "max", "min"] as const) body.rowOutput(body.reduce(reducer, x));
    }),
  ...casesFor(
    { rows: { over: [1] }, columns: { over: [0] }, parts: { over: [0], parts: 3 } },
    (job, space) =>
      job.loop({ sizes: [14, 23], ...space }, (body) => {
        const masked = body.input({ type: "bool" }).select(body.input(), body.index().cast("f32"));
        body.output(masked.mul(body.rowInput()));
        body.rowOutput(body.reduce("sum", masked));
      }),
    "a store at each point beside a sum of ",
  ),
  ...casesFor(
    { rows: [1], columns: [0] },
    (job, over) =>
      job.loop({ sizes: [14, 23], over }, (body) => {
        const [points, totals] = [job.input([14, 23]), job.input([14, 23], { order: body.rowAxes })];
        const total = body.reduce("sum", body.load(points));
        body.store(points, body.load(points).add(1));
        body.store(totals, total.mul(body.number(0.5)).add(body.load(totals)));
        body.rowOutput(total.gt(body.rowInput()));
      }),
    "updates in place and an epilogue around a sum of ",
  ),
};

function softmax(job: Job, body: BodyBuilder): void {
  const x = body.input(job.uniform(90, 100));
  const exponential = x.sub(body.reduce("max", x)).exp();
  const total = body.reduce("sum", exponential);
  body.output(exponential.div(total).mul(100));
  body.rowOutput(total.log());
}

function layerNorm(job: Job, body: BodyBuilder, { sizes, over = [] }: SpaceSpec): void {
  const count = body.number(product(over.map((axis) => sizes[axis])));
  const x = body.input(job.uniform(-2, 4));
  const mean = body.reduce("sum", x).div(count);
  const centred = x.sub(mean);
  const scale = body.reduce("sum", centred.mul(centred)).div(count).add(0.1).sqrt().reciprocal();
  body.output(centred.mul(scale).mul(body.input({ order: over, ...job.uniform() })));
  body.rowOutput(mean);
  body.rowOutput(scale);
}

function argmax(job: Job, body: BodyBuilder, { sizes }: SpaceSpec): void {
  const x = body.input({ fill: () => (job.random.chance(0.01) ? Number.NaN : job.random.integer(-20, -1)) });
  const isBest = x.eq(body.reduce("max", x)).or(x.isNan());
  body.rowOutput(body.reduce("min", isBest.select(body.coordinate(sizes.length - 1), 2 ** 31 - 1)));
}

const ROWS: Record<string, number[]> = {
  "rows of 1": [5, 1],
  "rows of 3": [67, 3],
  "rows of 10": [33, 10],
  "rows of 128": [9, 128],
  "long rows": [2, 9001],
  "one row": [301],
};

function overRows(name: string, write: (job: Job, body: BodyBuilder, space: SpaceSpec) => void): Cases {
  const build = (job: Job, sizes: number[]): void => {
    const space = { sizes, over: [sizes.length - 1] };
    job.tolerance = ROUNDED;
    job.loop(space, (body) => write(job, body, space));
  };
  return casesFor(ROWS, build, `${name} of `);
}

export const MULTI_PASS_CASES: Cases = {
  ...overRows("softmax", softmax),
  ...overRows("layer norm", layerNorm),
  ...overRows("argmax", argmax),
  "a norm over two axes that do not merge": (job) =>
    job.loop({ sizes: [3, 4, 5, 7], over: [2, 3] }, (body) => {
      const x = body.input({ strides: [200, 45, 9, 1] });
      body.output(x.sub(body.reduce("sum", x)).mul(body.input({ order: [1, 2] })));
    }),
  "strided rows": (job) =>
    job.loop({ sizes: [6, 11], over: [1] }, (body) => {
      const x = body.input({ order: [1, 0] });
      body.output(x.sub(body.reduce("max", x)), { order: [1, 0] });
    }),
  "a store in each of three passes": (job) =>
    job.loop({ sizes: [5, 27], over: [1] }, (body) => {
      const first = body.input().add(body.input());
      const second = first.sub(body.reduce("min", first));
      for (const value of [first, second, second.mul(body.reduce("sum", second))]) body.output(value);
    }),
  "a row's result stored at each of its points": (job) =>
    job.loop({ sizes: [5, 13], over: [1] }, (body) => body.output(body.reduce("sum", body.input()))),
};

/** Adding these one by one in f32 is off by about 1%. */
const LONG_SUMS: Record<string, SpaceSpec> = {
  "in a row": { sizes: [1_000_000], over: [0], parts: "asked" },
  "in a row that is not cut": { sizes: [1_000_000], over: [0] },
  "in columns": { sizes: [1_000_000, 2], over: [0], parts: "asked" },
};

export const ACCURACY_CASES: Cases = casesFor(
  LONG_SUMS,
  (job, space) => {
    job.tolerance = { relative: 2e-6 };
    sumOf(job, [space, job.uniform(9999, 10_001)]);
  },
  "a million values near 10,000 ",
);

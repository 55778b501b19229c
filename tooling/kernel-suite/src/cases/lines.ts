import type { ScanKernel, ScatterKernel } from "@kindling/graph";
import type { Job, ViewSpec } from "../build/job.ts";
import { type Cases, casesFor } from "./case.ts";

/** The sizes, and the layouts of the source and the target. */
export type Lines = [sizes: number[], source?: ViewSpec, target?: ViewSpec];
type LineType = ScanKernel["type"];

const LINES: Record<string, Lines> = {
  "one element": [[1]],
  "short lines": [[301, 3]],
  "lines of 37": [[5, 37]],
  "lines of 256": [[3, 256]],
  "long lines": [[2, 5003]],
  columns: [[9, 21], { order: [1, 0] }, { order: [1, 0] }],
  "reversed, shifted and strided lines": [
    [2, 3, 11],
    { strides: [11, 22, -1], shift: 8 },
    { strides: [80, 25, 2], before: 1, shift: 4 },
  ],
};

export function scan(job: Job, [sizes, from, to]: Lines, type: LineType, reducer: ScanKernel["reducer"]): void {
  const factor = (): number => job.random.pick([1, -1]) * (job.random.chance(3 / sizes[sizes.length - 1]) ? 2 : 1);
  const source = job.input(sizes, { type, ...(reducer === "prod" && { fill: factor }), ...from });
  job.kernels.push({ kind: "scan", sizes, type, reducer, source, target: job.output(sizes, { type, ...to }) });
}

export function sort(job: Job, [sizes, from, to]: Lines, type: LineType, descending: boolean): void {
  const source = job.input(sizes, { type, fill: () => job.random.integer(-30, 30), ...from });
  job.kernels.push({
    kind: "sort",
    sizes,
    type,
    descending,
    source,
    target: job.output(sizes, { type: "i32", ...to }),
  });
}

export function scatter(
  job: Job,
  [sizes, from, to]: Lines,
  type: LineType,
  mode: ScatterKernel["mode"],
  { targetLength = sizes[sizes.length - 1], ...places }: ViewSpec & { targetLength?: number } = {},
): void {
  const source = job.input(sizes, { type, ...from });
  const index = job.input(sizes, { type: "i32", fill: () => job.random.integer(-2, targetLength + 1), ...places });
  const target = job.input(sizes.with(-1, targetLength), { type, ...to });
  job.kernels.push({ kind: "scatter", sizes, type, mode, source, index, target, targetLength });
}

export const SCAN_CASES: Cases = {
  ...casesFor(LINES, (job, lines) => {
    for (const reducer of ["sum", "prod"] as const) scan(job, lines, "f32", reducer);
  }),
  "a very long line": (job) => scan(job, [[200_003]], "f32", "sum"),
  "i32 wraps": (job) => {
    for (const reducer of ["sum", "prod"] as const) {
      scan(job, [[3, 300], { fill: () => job.random.bits() | 1 }], "i32", reducer);
    }
  },
  "NaN and infinity reach only what follows them": (job) =>
    scan(job, [[2, 600], { fill: (i) => (i === 301 ? Number.NaN : i === 777 ? Infinity : 1) }], "f32", "sum"),
  "a long sum stays accurate": (job) => {
    job.tolerance = { relative: 1e-5 };
    scan(job, [[100_000], job.uniform(9999, 10_001)], "f32", "sum");
  },
};

function sortBothWays(job: Job, lines: Lines, type: LineType = "f32"): void {
  for (const descending of [false, true]) sort(job, lines, type, descending);
}

const SPECIAL_KEYS = [Number.NaN, -Number.NaN, Infinity, -Infinity, 0, -0, 1, -1, 1e-30, -1e-30, 3e38];

export const SORT_CASES: Cases = {
  ...casesFor(LINES, (job, lines) => sortBothWays(job, lines)),
  "a very long line": (job) => sort(job, [[70_001], job.uniform()], "f32", false),
  "equal keys": (job) => sortBothWays(job, [[2, 700], { fill: [5] }]),
  "NaN, infinities and both zeros": (job) => {
    for (const length of [29, 1500]) sortBothWays(job, [[3, length], { fill: () => job.random.pick(SPECIAL_KEYS) }]);
  },
  "NaN of either sign and any payload": (job) => {
    sortBothWays(job, [[6]]);
    const bits = [0x7fc00001, 0xffc00000, 0x3f800000, 0x7fc00000, 0xff800000, 0xffffffff];
    for (const kernel of job.kernels) if (kernel.kind === "sort") job.buffers[kernel.source.buffer].contents.set(bits);
  },
  "i32 of every size": (job) => {
    const keys = [-(2 ** 31), 2 ** 31 - 1, 0, -1, 2 ** 24, 2 ** 24 + 1];
    sortBothWays(job, [[3, 50], { fill: () => job.random.pick([...keys, job.random.bits()]) }], "i32");
  },
};

export const SCATTER_CASES: Cases = {
  ...casesFor(LINES, (job, lines) => {
    for (const mode of ["add", "set"] as const) scatter(job, lines, "f32", mode);
  }),
  ...casesFor(
    { 3: 3, 16: 16, 70: 70 },
    (job, width) => {
      const lines: Lines = [[width, 300], { order: [1, 0] }, { order: [1, 0] }];
      for (const mode of ["add", "set"] as const) scatter(job, lines, "f32", mode, { order: [1], targetLength: 41 });
    },
    "an embedding's gradient of width ",
  ),
  "counting into a few bins": (job) =>
    scatter(job, [[20_001], { order: [], fill: [1] }], "i32", "add", { targetLength: 5 }),
  "a few values into long lines": (job) => scatter(job, [[3, 4]], "i32", "set", { targetLength: 10_001 }),
  "extreme and shifted indices": (job) =>
    scatter(job, [[2, 6]], "f32", "add", { fill: [-(2 ** 31), 2 ** 31 - 1, 2 ** 30, 0, 5], shift: 4 }),
  "NaN reaches only its own place": (job) =>
    scatter(job, [[40], { fill: (i) => (i === 7 ? Number.NaN : i) }], "f32", "add", { fill: (i) => i % 9 }),
};

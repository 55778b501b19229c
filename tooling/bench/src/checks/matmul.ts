import { moduleUrl } from "../contestant.ts";
import { KINDLING } from "../entrants.ts";
import type { Options } from "../options.ts";
import type { Lane } from "../race.ts";
import { type ProductSize, shrink, type Workload } from "../workloads.ts";
import { type Check, type Finding, timesOf } from "./finding.ts";

function product(rows: number, depth: number, cols: number, more?: Partial<ProductSize>): Workload<"product"> {
  return { kind: "product", sizes: { matrices: 1, rows, depth, cols, layout: "nn", ...more } };
}

const ALIGNED = product(1024, 1024, 1024);
const NEAR_ALIGNED = [
  ...[1023, 1025].map((n: number) => product(n, n, n)),
  ...(["nt", "tn", "tt"] as const).map((layout) => product(1024, 1024, 1024, { layout })),
];
const OTHERS = [
  product(1, 4096, 4096, { layout: "nt" }),
  product(16, 4096, 4096, { layout: "nt" }),
  product(16_384, 1024, 16),
  product(4096, 16, 4096),
  product(32, 65_536, 32, { layout: "tn" }),
  product(64, 32, 64, { matrices: 256, layout: "nt" }),
  product(256, 256, 256, { matrices: 32 }),
];

function laneOf(workload: Workload<"product">, { smoke }: Options): Lane & { workload: Workload<"product"> } {
  const { matrices, rows, depth, cols, layout } = workload.sizes;
  const peer = `${matrices > 1 ? `${matrices} of ` : ""}${rows}x${depth}x${cols} ${layout}`;
  return { ...KINDLING, peer, workload: smoke ? shrink(workload) : workload };
}

async function ratesOf(lanes: ReturnType<typeof laneOf>[], options: Options): Promise<Finding[]> {
  const times = await timesOf(lanes, options);
  return lanes.map(({ peer, workload: { sizes } }, i: number): Finding => {
    const operations = 2 * sizes.matrices * sizes.rows * sizes.depth * sizes.cols;
    return { subject: peer, value: operations / times[i] / 1e6, unit: "GFLOP/s" };
  });
}

export const cliffs: Check = {
  summary: "matrix products that are off by one, transposed, skinny or batched",
  async *run(options: Options): AsyncGenerator<Finding> {
    const lanes = [ALIGNED, ...NEAR_ALIGNED, ...OTHERS].map((workload) => laneOf(workload, options));
    const rates = await ratesOf(lanes, options);
    yield* rates;
    for (const { subject, value } of rates.slice(1, 1 + NEAR_ALIGNED.length)) {
      yield { subject, value: rates[0].value / value, unit: "times the aligned time for each FLOP", atMost: 1.25 };
    }
  },
};

export const ceiling: Check = {
  summary: "matmul1024 in WebAssembly against a bare micro-kernel on every core",
  async *run(options: Options): AsyncGenerator<Finding> {
    if (options.device !== "cpu" || options.browser) throw new Error("the ceiling is measured on the CPU, in Node");
    const ours = laneOf(ALIGNED, options);
    const bare = { ...ours, peer: "bare micro-kernel", library: moduleUrl("./peers/micro-kernel") };
    const rates = await ratesOf([ours, bare], { ...options, native: false });
    yield* rates;
    yield { subject: ours.peer, value: rates[0].value / rates[1].value, unit: "of the ceiling", atLeast: 0.8 };
  },
};

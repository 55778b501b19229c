import { convolutionPasses, type Job, matmul } from "@kindling/kernel-suite";

function scatter(job: Job, sizes: number[], targetLength: number, type: "f32" | "i32", mode: "add" | "set") {
  const source = job.input(sizes, { type, order: [1, 0] });
  // Half of the indices are one value, like padding.
  const fill = () => (job.random.chance(0.5) ? 7 : job.random.integer(-2, targetLength + 1));
  const index = job.input(sizes, { type: "i32", order: [1], fill });
  const target = job.input([sizes[0], targetLength], { type, order: [1, 0] });
  job.kernels.push({ kind: "scatter", sizes, type, mode, source, index, target, targetLength });
}

/** One case for each path through the generators. The whole suite is in the slow tests. */
export const CASES: Record<string, (job: Job) => void> = {
  "a map with a ragged end": (job) => job.map([1001], (body) => body.output(body.input().mul(body.number(3)))),
  "a transposition": (job) => job.map([36, 50], (body) => body.output(body.input(), { order: [1, 0] })),
  "tanh at ±100, and a negative base to a whole power": (job) => {
    job.tolerance = { relative: 1e-5 };
    job.map([4], (body) => {
      body.output(body.input({ fill: [-100, 100, 0.5, Infinity] }).tanh());
      body.output(body.input({ fill: [-2, -3, 0, -0.5] }).pow(body.input({ fill: [3, 2, 0, -1] })));
    });
  },
  "softmax, held in registers and streamed": (job) => {
    job.tolerance = { relative: 1e-5 };
    for (const length of [10, 768, 5001]) {
      job.loop({ sizes: [5, length], over: [1] }, (body) => {
        const x = body.input();
        const e = x.sub(body.reduce("max", x)).exp();
        body.output(e.div(body.reduce("sum", e)));
      });
    }
  },
  "sums in parts, along and across memory": (job) => {
    job.loop({ sizes: [70_001], over: [0], parts: "asked" }, (body) =>
      body.rowOutput(body.reduce("sum", body.input())),
    );
    job.loop({ sizes: [3001, 24], over: [0], parts: "asked" }, (body) =>
      body.rowOutput(body.reduce("sum", body.input())),
    );
  },
  "matrix products": (job) => {
    job.contract(matmul(64, 32, 48, "nt"), (body) => body.rowOutput(body.product().add(body.input({ order: [1] }))));
    job.contract({ ...matmul(35, 19, 203, "tn"), parts: 3 });
  },
  "convolutions, plain and depthwise": (job) => {
    const plain = { batch: 2, height: 5, width: 6, inputs: 8, outputs: 12, window: 3 };
    job.contract(convolutionPasses(plain)["input gradient"]);
    job.contract(convolutionPasses({ ...plain, inputs: 1, outputs: 1, groups: 8 }).forward);
  },
  "a group too large for one dispatch": (job) =>
    job.group(
      Array.from({ length: 700 }, (_, i) => 1 + ((i * 37) % 1100)),
      (body) => body.output(body.input().add(body.number(2))),
    ),
  "a scan and a sort": (job) => {
    const [sizes, type] = [[2, 5003], "f32"] as const;
    job.kernels.push({
      kind: "scan",
      sizes,
      type,
      reducer: "sum",
      source: job.input(sizes),
      target: job.output(sizes),
    });
    const target = job.output(sizes, { type: "i32" });
    job.kernels.push({ kind: "sort", sizes, type, descending: true, source: job.input(sizes), target });
  },
  "scatters into few bins": (job) => scatter(job, [6, 5000], 20, "f32", "add"),
  "scatters by sorting": (job) => {
    for (const mode of ["add", "set"] as const) scatter(job, [6, 5000], 1000, "f32", mode);
  },
  "scatters by atomics": (job) => scatter(job, [6, 5000], 1000, "i32", "add"),
};

// Kernels in each instruction set, against WebAssembly. `runJob` puts guard words around every buffer, and checks them.
import {
  compareOutcomes,
  convolutionPasses,
  edgeValues,
  Job,
  matmul,
  type Random,
  randomCases,
  randomLayout,
  runJob,
  SCALAR_OP_CASES,
} from "@kindling/kernel-suite";
import { afterAll, describe, expect, test } from "vitest";
import { CpuBackend } from "../../src/cpu-backend.ts";
import { createCpuBackend } from "../../src/index.ts";
import { platform } from "../../src/platform/node.ts";
import { instructionSets } from "../tiers.ts";

const SEEDS = 8;
/** Just short of, at and past whole vectors, unrolled loops and tiles. */
const size = (random: Random, least = 1) =>
  Math.max(least, random.pick([8, 16, 24, 32, 48, 64, 96]) + random.integer(-3, 3));
/** Rows that are contiguous, as machine code wants them, at odd distances and from an odd start. */
const oddRows = (random: Random, [rows, columns]: number[]) => ({
  strides: [random.pick([1, 1, -1]) * (columns + random.pick([0, 1, 3, 17])), 1],
  before: random.integer(0, 17),
  ...(random.chance(0.3) && { shift: rows }),
});

/** Sums are of small whole numbers, so that their order does not matter. */
const GENERATORS: Record<string, (job: Job, random: Random) => void> = {
  "a map of special values"(job, random) {
    const sizes = [size(random, 17), size(random, 17)];
    const fill = () => random.pick(edgeValues("f32", true));
    const unary = "neg abs floor ceil trunc round sqrt exp expm1 sigmoid log log1p tanh erf sin cos atan".split(" ");
    job.map(sizes, (body) => {
      const values = [oddRows(random, sizes), { order: [0] }, { order: [1] }].map((view) =>
        body.input({ ...view, fill }),
      );
      for (let i = 0; i < 6; i++) {
        const binary = random.pick(["add", "sub", "mul", "div", "min", "max", "pow", "atan2"]);
        values.push(random.pick(values)[binary](random.pick(values)[random.pick(unary)]()));
        body.output(values.at(-1), oddRows(random, sizes));
      }
    });
  },
  "a map with more values and addresses than registers"(job, random) {
    const sizes = [size(random, 17), size(random, 17)];
    job.map(sizes, (body) => {
      const inputs = Array.from({ length: 16 }, () => body.input({ ...oddRows(random, sizes), ...job.uniform() }));
      const values = Array.from({ length: 40 }, () => random.pick(inputs).mul(body.number(random.uniform())));
      const total = values.reduce((sum, value) => sum.add(value));
      for (let i = 0; i < 4; i++) {
        body.output(
          random.shuffled(values).reduce((sum, value) => value.sub(sum), total),
          oddRows(random, sizes),
        );
      }
    });
  },
  "a reduction, maybe in parts"(job, random) {
    const sizes = [size(random, 17), size(random, 17) * random.pick([1, 9])];
    job.loop({ sizes, over: random.pick([[0], [1], [0, 1]]), parts: random.pick([1, 3, 5]) }, (body) => {
      for (const reducer of ["sum", "max", "min"] as const) {
        const value = body.input({ ...oddRows(random, sizes), type: random.pick(["f32", "f32", "i32"]) });
        body.rowOutput(body.reduce(reducer, value), { before: random.integer(0, 3) });
      }
    });
  },
  "rows in several passes"(job, random) {
    const sizes = [size(random, 17), size(random, 17) * random.pick([1, 9])];
    job.loop({ sizes, over: [1] }, (body) => {
      const x = body.input(oddRows(random, sizes));
      const centred = x.sub(body.reduce("max", x));
      const total = body.reduce("sum", centred.mul(body.input({ order: [1] })));
      body.output(centred.exp().div(total.abs().add(1)), oddRows(random, sizes));
      body.rowOutput(total);
    });
  },
  "products in every layout, with strided epilogues"(job, random) {
    for (const layout of ["nn", "nt", "tn", "tt"]) {
      const spec = matmul(size(random), size(random), size(random) * random.pick([1, 1, 7]), layout);
      const view = (...axes: number[]) => randomLayout(random, spec.sizes, axes);
      job.contract(spec, (body) =>
        body.output(
          body
            .product()
            .add(body.input(view(0, 1)).sub(body.input(view(0, 1))))
            .max(0),
          view(0, 1),
        ),
      );
      job.contract({ ...spec, left: view(0, 2), right: view(1, 2), parts: random.pick([1, 3]) });
    }
  },
  "every pass of a convolution"(job, random) {
    const [batch, window, groups, stride, dilation] = [2, 3, 2, 2, 2].map((most) => random.integer(1, most));
    const [height, width] = [random.integer(5, 11), random.integer(5, 11)];
    const narrow = random.pick([1, 1, 1, 2, 4, 8, 16]);
    const channels = random.chance(0.5)
      ? { groups: size(random, 17), inputs: narrow, outputs: narrow }
      : { groups, inputs: random.pick([3, 15, 17]), outputs: random.pick([9, 17, 33]) };
    const passes = convolutionPasses({ batch, height, width, window, stride, dilation, ...channels });
    for (const spec of Object.values(passes)) job.contract(spec);
  },
};

/** Makes the suite's short maps long enough for machine code, and leaves each a partial vector. */
class LongerJob extends Job {
  override map([length]: readonly number[], write): void {
    super.map([Math.max(length, 1000) | 1], write);
  }
}

const sets = await instructionSets();
describe.runIf(sets.length > 0)("machine code agrees with WebAssembly", async () => {
  const portable = await createCpuBackend({ threads: 1, native: false });
  const target = { threads: 1, lanes: 4, sharedMemory: true, relaxedSimd: true, vectorRegisters: 16 } as const;
  let nativeCalls = 0;
  const startNativeTier: typeof platform.startNativeTier = (...args) => {
    const tier = platform.startNativeTier(...args);
    const counted = (code) => ({ ...code, run: (...words) => code.run(...words, nativeCalls++) });
    return { ...tier, compile: (fn) => counted(tier.compile(fn)) };
  };
  const backends = sets.map((set) => new CpuBackend({ ...platform, startNativeTier }, target, set));
  afterAll(() => {
    for (const backend of [portable, ...backends]) backend.dispose();
  });

  /** Resolves to whether machine code had a part in it. */
  async function compare(job: Job): Promise<boolean> {
    const [expected, before] = [await runJob(job, portable), nativeCalls];
    for (const [i, backend] of backends.entries()) {
      compareOutcomes(job, expected, await runJob(job, backend), { signedZeros: true }, sets[i]);
    }
    return nativeCalls > before;
  }

  test.each(Object.keys(SCALAR_OP_CASES))("%s", async (title) => {
    const job = new LongerJob(portable, title);
    SCALAR_OP_CASES[title](job);
    expect(await compare(job)).toBe(true);
  });

  test.each(Object.keys(GENERATORS))("%s", async (title) => {
    let native = 0;
    for (let seed = 0; seed < SEEDS; seed++) {
      const job = new Job(portable, `${title} ${seed}`);
      GENERATORS[title](job, job.random);
      native += Number(await compare(job));
    }
    expect(native).toBeGreaterThan(SEEDS / 2);
  });

  test("the suite's random kernels", async () => {
    let native = 0;
    for (const [title, build] of Object.entries(randomCases(3 * SEEDS))) {
      const job = new Job(portable, `${title}, natively`);
      build(job);
      native += Number(await compare(job));
    }
    expect(native).toBeGreaterThan(3 * SEEDS);
  });
});

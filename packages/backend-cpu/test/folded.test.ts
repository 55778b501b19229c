// Products with few columns, against WebAssembly, which never folds one. Sums are of small whole numbers, and so exact.
import { compareOutcomes, convolutionPasses, Job, matmul, runJob } from "@kindling/kernel-suite";
import { afterAll, describe, expect, test } from "vitest";
import { createCpuBackend } from "../src/index.ts";
import { orient } from "../src/kernels/contract/orientation.ts";
import { tilingOf } from "../src/kernels/contract/tiling.ts";
import { foldings } from "../src/kernels/convolution/folded.ts";
import { REGISTERS } from "../src/x86/instructions.ts";
import { instructionSets } from "./tiers.ts";

const portable = await createCpuBackend({ threads: 1, native: false });
afterAll(() => portable.dispose());

describe.each(await instructionSets())("%s", async (native) => {
  const backend = await createCpuBackend({ threads: 2, native });
  afterAll(() => backend.dispose());
  const { lanes, vectors } = REGISTERS[native];
  const tiling = tilingOf({ lanes, vectorRegisters: vectors, machineCode: native });
  const foldOf = (kernel) => orient(kernel, tiling, undefined, foldings(kernel, tiling)).fold;
  const compare = async (job: Job) =>
    compareOutcomes(job, await runJob(job, portable), await runJob(job, backend), {}, native);

  test("every fold gives the general sums, past the edges of tiles and of blocks", async () => {
    const seen = new Set<string>();
    for (let seed = 0; seed < 24; seed++) {
      const job = new Job(portable, `folded ${seed}`);
      const { random } = job;
      const outputs = 2 + (seed % (1.5 * lanes - 1));
      const [height, width] = [random.integer(5, 13), random.integer(5, 17)];
      const [inputs, window, stride] = [random.pick([4, 6, 10, 12, 44]), random.pick([2, 3]), random.pick([1, 2])];
      for (const spec of Object.values(convolutionPasses({ batch: 3, height, width, inputs, outputs, window, stride })))
        job.contract(spec, spec.parts ? undefined : (body) => body.rowOutput(body.product().add(1)));
      const spec = matmul(2 * random.integer(20, 70), outputs, 2 * random.integer(30, 1100), random.pick(["nt", "tn"]));
      job.contract({ ...spec, parts: random.pick([1, 3]) });
      for (const fold of job.kernels.map(foldOf)) if (fold) seen.add(Object.values(fold).join());
      await compare(job);
    }
    expect(seen.size).toBe(native === "avx512" ? 10 : 8);
  });

  test.each(["forward", "weight gradient"])("%s: an infinity reaches only the sums that it is in", async (pass) => {
    const job = new Job(portable);
    const spec = convolutionPasses({ batch: 2, height: 9, width: 9, inputs: 8, outputs: 4, window: 3 })[pass];
    job.contract({ ...spec, left: { ...spec.left, fill: (i: number) => (i === 501 ? Infinity : (i % 7) - 3) } });
    expect(foldOf(job.kernels[0])).toBeDefined();
    await compare(job);
  });
});

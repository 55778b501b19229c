import type { Backend } from "@kindling/graph";
import { checkJob, Job, runJob } from "@kindling/kernel-suite";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createCpuBackend } from "../src/index.ts";
import { BLOCKING_CASES } from "./blocking-cases.ts";
import { tiers } from "./tiers.ts";

describe.each(await tiers())("native: %s", (native) => {
  let one: Backend;
  let many: Backend;
  beforeAll(async () => {
    [one, many] = await Promise.all([
      createCpuBackend({ threads: 1, native }),
      createCpuBackend({ threads: 5, native }),
    ]);
  });
  afterAll(() => {
    one.dispose();
    many.dispose();
  });

  for (const [title, build] of Object.entries(BLOCKING_CASES)) {
    test(`${title}: agrees with the reference`, async () => {
      const job = new Job(many, title);
      build(job, {});
      expect((await checkJob(job)).fault).toBeUndefined();
    });

    test(`${title}: gives the same bits on one thread as on many`, async () => {
      const job = new Job(many, title);
      build(job, job.uniform());
      const bytesOn = async (backend: Backend) =>
        Buffer.concat((await runJob(job, backend)).buffers.map(({ buffer }) => new Uint8Array(buffer)));
      expect((await bytesOn(many)).equals(await bytesOn(one))).toBe(true);
    });
  }

  test("the first failing point is the one reported, on any number of threads", async () => {
    const job = new Job(many);
    job.map([400_000], (body) => {
      const position = body.index();
      body.output(position.guard(position.lt(123_457), (value) => `failed at ${value}`));
    });
    for (const backend of [one, many, many, many]) expect((await runJob(job, backend)).fault).toBe("failed at 123457");
  });

  test("the end of a map gives the same bits as its whole vectors", async () => {
    const job = new Job(one);
    job.map([391], (body) =>
      body.output(
        body
          .input({ fill: [0.7310586] })
          .exp()
          .tanh()
          .fma(1.1, 0.3),
      ),
    );
    expect(new Set((await runJob(job)).buffers[1]).size).toBe(1);
  });
});

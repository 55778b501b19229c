import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { canTestOnNode24, NODE_24_PATH } from "@kindling/adapters/node24";
import { type Backend, OutOfMemoryError } from "@kindling/graph";
import { checkJob, describeBackend, Job, PreparedJob, runJob } from "@kindling/kernel-suite";
import { describe, expect, onTestFinished, test } from "vitest";
import { createCpuBackend } from "../src/index.ts";
import { BLOCKING_CASES } from "./blocking-cases.ts";
import { tiers } from "./tiers.ts";

const GIB = 2 ** 30;

/** Takes all of the heap below `end`. Pages that are never touched take no memory. */
function fillUpTo(backend: Backend, end: number): Backend {
  backend.allocate(2 ** 20);
  const left = () => end - backend.memory().usedBytes;
  while (left() > 0) backend.allocate(Math.min(left(), backend.limits.maxBytes));
  return backend;
}

async function backendOf(native: false | "avx2" | "avx512"): Promise<Backend> {
  const backend = await createCpuBackend({ threads: 2, native });
  onTestFinished(() => backend.dispose());
  return backend;
}

if (Number.parseInt(process.versions.node, 10) < 24) {
  test.runIf(canTestOnNode24())("this file passes on Node 24", () => {
    const root = fileURLToPath(new URL("../../..", import.meta.url));
    const args = ["node_modules/vitest/vitest.mjs", "run", fileURLToPath(import.meta.url)];
    const { status, stdout, stderr } = spawnSync(NODE_24_PATH, args, { cwd: root, encoding: "utf8" });
    expect(status, stdout + stderr).toBe(0);
  });
} else {
  describe.each(await tiers())("native: %s", (native) => {
    describeBackend("past 4 GiB", async () => fillUpTo(await createCpuBackend({ threads: 2, native }), 9 * GIB), {
      cases: 40,
    });

    test("large kernels give the same bits across 4 GiB as in a small heap", async () => {
      const [small, large] = [await backendOf(native), fillUpTo(await backendOf(native), 8 * GIB - 100_000)];
      for (const [title, build] of Object.entries(BLOCKING_CASES)) {
        const job = new Job(small, title);
        build(job, job.uniform());
        const bytesOn = async (backend: Backend) =>
          Buffer.concat((await runJob(job, backend)).buffers.map(({ buffer }) => new Uint8Array(buffer)));
        expect((await bytesOn(large)).equals(await bytesOn(small)), title).toBe(true);
      }
    });

    test("data, plans and threads outlast the move to a wide memory", async () => {
      const backend = await backendOf(native);
      const job = new Job(backend);
      job.map([500_000], (body) => body.output(body.input({ fill: (i) => i }).add(1)));
      const prepared = new PreparedJob(job);
      const allocations = prepared.upload();
      const run = () => {
        prepared.executable.run(allocations, new Int32Array(), prepared.report);
        return allocations.map((each) => Buffer.from(backend.readSync(each, 0, each.bytes)));
      };
      const before = run();
      fillUpTo(backend, 5 * GIB);
      expect(backend.memory().reservedBytes).toBeGreaterThan(5 * GIB);
      expect(run().map((bytes, i) => bytes.equals(before[i]))).toEqual(before.map(() => true));
      await checkJob(job);
      expect(backend.info).toMatchObject({ threads: 2, features: { native: { enabled: native !== false } } });
    });

    test("the heap ends at 16 GiB, and stays usable", async () => {
      const backend = fillUpTo(await backendOf(native), 16 * GIB - 2 ** 24);
      expect(() => backend.allocate(2 ** 25)).toThrow(OutOfMemoryError);
      expect(() => backend.allocate(2 ** 25)).toThrow(/the limit is 17179869184\. To make room, keep weights as/);
      const job = new Job(backend);
      job.map([1_000_000], (body) => body.output(body.input({ after: 9 }).gather(body.index().and(7))));
      await checkJob(job);
    });
  });
}

import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { canTestOn, useSoftwareAdapter } from "@kindling/adapters";
import { canTestWithMpi, type MpiImplementation, mpiImplementations, startJob } from "@kindling/adapters/mpi";
import { init, loadCheckpoint } from "kindling";
import { afterAll, beforeAll, describe, expect, test } from "vitest";

const NODE = ["--import=tsx", "--conditions=@kindling/source"];
const scratch = mkdtempSync(join(tmpdir(), "kindling-mpi-"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));
await init({ device: "cpu", threads: 1 });

async function run(implementation: MpiImplementation, job: string, argument: string) {
  const folder = mkdtempSync(join(scratch, "job-"));
  const script = fileURLToPath(new URL(`jobs/${job}.ts`, import.meta.url));
  return { folder, ...(await startJob(implementation, 2, [...NODE, script, folder, argument]).ended) };
}

function closeTo(values: Record<string, number> | number[]) {
  const entries = Object.entries(values).map(([key, value]) => [key, expect.closeTo(value, 5)]);
  return Object.assign(Array.isArray(values) ? [] : {}, Object.fromEntries(entries));
}

function testAgreement(implementation: MpiImplementation, device: string) {
  let ranks: ReturnType<typeof JSON.parse>[];
  beforeAll(async () => {
    if (device === "webgpu") useSoftwareAdapter("swiftshader");
    const { folder, code, stderr } = await run(implementation, "agree", device);
    expect(code, stderr).toBe(0);
    ranks = [0, 1].map((rank) => JSON.parse(readFileSync(join(folder, `${rank}.json`), "utf8")));
  });

  test("the ranks share out the cores, and start from one random state", () => {
    const threads = Math.max(1, Math.floor(availableParallelism() / 2));
    expect(ranks.map(({ place }) => place)).toEqual([0, 1].map((localRank) => ({ localRank, threads })));
    expect(ranks[1].unseeded).toEqual(ranks[0].unseeded);
  });

  test("collectives work on every type of array, and calls that differ are an error", () => {
    const results = Array(4).fill([[99, 3, 200, 99], [99, 1, 0, 99], [99, 2, 200, 99], [99, 2, 200, 99], [], [7, 7]]);
    const mismatch = expect.stringContaining('but rank 1 calls allReduce(Float32Array(2), "sum")');
    for (const { collectives } of ranks) expect(collectives).toEqual({ results, large: [3], mismatch });
  });

  test("two ranks at batch 32 match one process at batch 64, and each other exactly", () => {
    const { alone, together } = ranks[0];
    expect(together.device).toBe(device);
    expect(together.weights).toEqual(closeTo(alone.weights));
    expect(ranks[1].together).toEqual(together);
  });

  test("accuracy, AUROC and the loss equal one process's, also when a rank has no sample", () => {
    const { alone, together } = ranks[0];
    expect(alone.logged.auroc).toBeGreaterThan(0.6);
    expect(alone.logged.auroc).toBeLessThan(1);
    expect(together.logged).toEqual(closeTo(alone.logged));
    expect(together.logged.accuracy).toBe(alone.logged.accuracy);
    expect(together.ofOneSample).toEqual(alone.ofOneSample);
  });

  test("with BatchNorm and dropout, a run that is aborted inside a window resumes exactly", () => {
    for (const { aborted, resumed } of ranks) {
      expect(aborted.failure).toBe("AbortError");
      expect(resumed).toEqual(ranks[0].whole);
    }
  });
}

for (const implementation of mpiImplementations) {
  describe.runIf(canTestWithMpi(implementation))(implementation, () => {
    testAgreement(implementation, "cpu");

    test.each([
      ["throw", /rank 1 ends the job with code 1: Error: the disk is on fire/],
      ["SIGKILL", /signal 9/],
      ["exit", /but rank 1 has ended/],
    ])("%s in one rank ends the job with the cause, and leaves a whole checkpoint", async (how, cause) => {
      const { folder, code, stdout, stderr } = await run(implementation, "fail", how);
      expect(stdout + stderr).toMatch(cause);
      expect(code).toBeGreaterThan(0);
      expect((await loadCheckpoint(join(folder, "version_0/checkpoints/last.ckpt"))).globalStep).toBe(2);
    });

    test("SIGINT to one rank stops all, after a checkpoint", async () => {
      const { folder, code, stderr } = await run(implementation, "fail", "SIGINT");
      expect([code, stderr]).toEqual([130, expect.not.stringContaining("Error")]);
      expect((await loadCheckpoint(join(folder, "version_0/checkpoints/last.ckpt"))).globalStep).toBeGreaterThan(2);
    });
  });
}

describe.runIf(canTestWithMpi("mpich") && canTestOn("swiftshader"))("mpich, on SwiftShader", () => {
  testAgreement("mpich", "webgpu");
});

test.runIf(mpiImplementations.every(canTestWithMpi))(
  "one MPI's library under the other's launcher is refused",
  async () => {
    const entry = new URL("../src/index.ts", import.meta.url);
    const script = `import("${entry}").then(({ initMpi }) => initMpi({ library: "libmpi.so.40" }))`;
    const { code, stderr } = await startJob("mpich", 2, [...NODE, "-e", script]).ended;
    expect(stderr).toContain("started 2 ranks, but libmpi.so.40 sees 1");
    expect(code).toBeGreaterThan(0);
  },
);

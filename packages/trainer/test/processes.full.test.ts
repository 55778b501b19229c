import { spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createCpuBackend } from "@kindling/backend-cpu";
import { Random } from "@kindling/data";
import { useBackend } from "@kindling/tensor";
import { expect, test } from "vitest";
import { loadCheckpoint } from "../src/index.ts";
import { checkpointsIn, scratch } from "./support/scratch.ts";

useBackend(await createCpuBackend({ threads: 1 }));
const SCRIPT = fileURLToPath(new URL("support/train.ts", import.meta.url));
const NODE = [process.execPath, "--import=tsx", "--conditions=@kindling/source", SCRIPT];

interface Stop {
  batch: number;
  signal: NodeJS.Signals;
  delay?: number;
}

/** Trains in a new process, from the last checkpoint in `root`. */
function train(root: string, { stop, env, shell }: { stop?: Stop; env?: object; shell?: string } = {}) {
  const [command, ...args] = [
    ...(shell ? ["sh", "-c", `${shell}; exec "$@"`, "sh"] : []),
    ...NODE,
    root,
    `${stop?.batch}`,
  ];
  const child = spawn(command, args, { env: { ...process.env, ...env } });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].on("data", (text) => {
      output[stream] += text;
    });
  }
  if (stop) child.stdout.once("data", () => setTimeout(() => child.kill(stop.signal), stop.delay));
  return new Promise<typeof output & { end: unknown }>((resolve) =>
    child.on("close", (code, signal) => resolve({ ...output, end: code ?? signal })),
  );
}

const csvOf = (root: string) => readFileSync(join(root, "version_0/metrics.csv"), "utf8");
const stepsIn = (root: string) =>
  Promise.all(
    checkpointsIn(root)
      .filter((name) => name.endsWith(".ckpt"))
      .map(async (name) => (await loadCheckpoint(join(root, "version_0/checkpoints", name))).globalStep),
  );

let reference: Promise<{ weights: string; csv: string }> | undefined;
async function expectToFinishLikeAWholeRun(root: string, env?: object) {
  const whole = scratch();
  reference ??= train(whole).then(({ stdout }) => ({ weights: stdout, csv: csvOf(whole) }));
  const { stdout, end } = await train(root, { env });
  expect(Object.keys(JSON.parse(stdout))).toContain("net.1.running_mean");
  expect({ end, weights: stdout, csv: csvOf(root) }).toEqual({ end: 0, ...(await reference) });
}

test("SIGKILL at random moments leaves whole checkpoints, and the run ends with the same bits", async () => {
  const [root, random, env] = [scratch(), new Random(5), { EVERY_STEP: "1" }];
  for (let round = 0; round < 5; round++) {
    const stop = { batch: 3 + random.int(5), signal: "SIGKILL", delay: random.int(15) } as const;
    expect((await train(root, { stop, env })).end).toBe("SIGKILL");
    expect(Math.max(...(await stepsIn(root)))).toBeGreaterThan(round);
  }
  await expectToFinishLikeAWholeRun(root, env);
  expect(checkpointsIn(root).filter((name) => !name.endsWith(".ckpt"))).toEqual([]);
});

test.each([
  ["SIGINT", 130],
  ["SIGTERM", 143],
] as const)("%s saves in the middle of an epoch, and exits with %i", async (signal, status) => {
  const root = scratch();
  const { end, stdout } = await train(root, { stop: { batch: 3, signal }, env: { HOLD_MS: "1000" } });
  expect([end, stdout, checkpointsIn(root), await stepsIn(root)]).toEqual([status, "at step 1\n", ["last.ckpt"], [1]]);
  await expectToFinishLikeAWholeRun(root);
});

test("SIGTERM ends the process only when all its fits have saved", async () => {
  const [root, other] = [scratch(), scratch()];
  const { end } = await train(root, {
    stop: { batch: 3, signal: "SIGTERM" },
    env: { HOLD_MS: "1000", SLOW_FIT: other },
  });
  expect([end, checkpointsIn(root), checkpointsIn(other)]).toEqual([143, ["last.ckpt"], ["last.ckpt"]]);
});

test("a program that handles SIGTERM itself gets a checkpoint, and keeps its process", async () => {
  const root = scratch();
  const { end, stdout } = await train(root, {
    stop: { batch: 3, signal: "SIGTERM" },
    env: { HOLD_MS: "1000", HANDLES: "1" },
  });
  expect([end, stdout, checkpointsIn(root)]).toEqual([0, expect.stringContaining("AbortError"), ["last.ckpt"]]);
});

test("processes that start together get a folder each", async () => {
  const root = scratch();
  const ends = await Promise.all([0, 1, 2].map(() => train(root, { env: { FRESH: "1" } })));
  expect(ends.map(({ end }) => end)).toEqual([0, 0, 0]);
  expect([0, 1, 2].map((version) => checkpointsIn(root, version))).toEqual(Array(3).fill(["epoch=24-step=75.ckpt"]));
});

test("a write that the system refuses half-way leaves the checkpoint before it", async () => {
  const root = scratch();
  await train(root, { stop: { batch: 7, signal: "SIGKILL" }, env: { HOLD_MS: "5000" } });
  const { end, stderr } = await train(root, { shell: "ulimit -f 4", env: { TSX_DISABLE_CACHE: "1" } });
  expect([end, stderr]).toEqual([1, expect.stringMatching(/cannot write .*epoch=1-step=6.ckpt/)]);
  expect([checkpointsIn(root), await stepsIn(root)]).toEqual([["epoch=0-step=3.ckpt"], [3]]);
  await expectToFinishLikeAWholeRun(root);
});

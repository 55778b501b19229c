import { execFileSync, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { canTestOn } from "@kindling/adapters";
import { expect, test } from "vitest";
import { whyNoPyTorch } from "../src/peers/pytorch.ts";
import { DEFAULT_NAMES, WORKLOADS } from "../src/workloads.ts";

// `pnpm test:full` builds first.
const main = fileURLToPath(new URL("../dist/main.js", import.meta.url));

const timed = { ms: expect.any(Number), firstMs: expect.any(Number) };

function smoke(...args: string[]) {
  const lines = execFileSync(process.execPath, [main, "--smoke", "--json", ...args], { encoding: "utf8" })
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line));
}

test("every JavaScript library runs the default workloads, except that TensorFlow.js cannot train a convolution", () => {
  const noKernel = { ms: null, firstMs: null, error: expect.stringContaining("Conv2DBackpropFilter") };
  expect(smoke("--peer=tfjs", "--peer=jax-js")).toMatchObject(
    DEFAULT_NAMES.flatMap((workload) => [
      { peer: "kindling", workload, ...timed },
      { peer: "tfjs", workload, ...(workload === "cnn" ? noKernel : timed) },
      { peer: "jax-js", workload, ...timed },
    ]),
  );
});

test("without PyTorch, --peers says so and goes on, and --peer refuses", () => {
  const env = { ...process.env, PYTHON: "no-such-python" };
  const run = (flag: string) =>
    spawnSync(process.execPath, [main, "--smoke", flag, "chain"], { env, encoding: "utf8" });
  expect(run("--peers")).toMatchObject({ status: 0, stderr: expect.stringContaining("Leaving out pytorch") });
  expect(run("--peer=pytorch")).toMatchObject({ status: 2, stderr: expect.stringContaining("cannot import torch") });
});

const noPyTorch = whyNoPyTorch({ device: "cpu" });
if (noPyTorch) process.stderr.write(`Skipping the test of PyTorch's workloads: ${noPyTorch}.\n`);

test.skipIf(noPyTorch)("PyTorch runs every workload", () => {
  const names = [...WORKLOADS.keys()];
  expect(smoke("--peer=pytorch", ...names).filter(({ peer }) => peer === "pytorch")).toMatchObject(
    names.map((workload) => ({ workload, ...timed })),
  );
});

test("Kindling runs the others", () => {
  const others = [...WORKLOADS.keys()].filter((name) => !DEFAULT_NAMES.includes(name));
  expect(smoke(...others)).toMatchObject(others.map((workload) => ({ peer: "kindling", workload, ...timed })));
});

test.runIf(canTestOn("swiftshader"))("Kindling runs in a browser", () => {
  expect(smoke("--browser", "mlp")).toMatchObject([{ workload: "mlp", ...timed, dispatches: expect.any(Number) }]);
});

test.runIf(canTestOn("lavapipe"))("Kindling runs in mixed precision, which an adapter without float16 refuses", () => {
  expect(smoke("--adapter=lavapipe", "--mixed", "matmul256")).toMatchObject([timed]);
  expect(() => smoke("--adapter=swiftshader", "--mixed", "matmul256")).toThrow(
    expect.objectContaining({ stdout: expect.stringContaining("shader-f16") }),
  );
});

test.each([
  [["host", "mlp"], "mlp, replay"],
  [["cliffs"], "1025x1025x1025 nn"],
  [["ceiling"], "bare micro-kernel"],
  [["batch", "mlp"], "mlp, batch 20"],
  [["drift"], "mlp, around step 60"],
  [["threads", "mlp"], "mlp, one thread"],
  [["fit"], "cnn, inside fit"],
  [["startup"], "import and init"],
  [["memory"], "attention on 16384"],
  [["images"], "around a step as long"],
  [["vmap"], "each sample, kindling"],
  [["solve"], "solve at 256, one side, kindling"],
  [["decode"], "int4"],
  [["qlora"], "the second step"],
  [["resume"], "resuming from it, to the same bits"],
  [["first", "mlp"], "mlp"],
  [["lengths", "gpt-tiny"], "gpt-tiny, second epoch"],
  [["serve"], "cnn, first requests"],
  [["csv"], "kindling, peak memory"],
])("the check %s gives figures, and fails if one misses its target", (args, subject) => {
  const { status, stdout } = spawnSync(process.execPath, [main, "--smoke", "--json", "--check", ...args], {
    encoding: "utf8",
  });
  const findings = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(status).toBe(findings.every(({ met }) => met) ? 0 : 1);
  expect(findings.map((finding) => finding.subject)).toContain(subject);
  expect(findings.filter(({ value }) => !(value > 0))).toEqual([]);
});

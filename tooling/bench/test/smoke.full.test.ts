import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { DEFAULT_NAMES, WORKLOADS } from "../src/workloads.ts";

// `pnpm test:full` builds first.
const main = fileURLToPath(new URL("../dist/main.js", import.meta.url));

const timed = { ms: expect.any(Number), firstMs: expect.any(Number) };

function smoke(...args: string[]) {
  const lines = String(execFileSync(process.execPath, [main, "--smoke", "--json", ...args]))
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line));
}

test("every library runs the default workloads, except that TensorFlow.js cannot train a convolution", () => {
  const noKernel = { ms: null, firstMs: null, error: expect.stringContaining("Conv2DBackpropFilter") };
  expect(smoke("--peers")).toEqual(
    DEFAULT_NAMES.flatMap((workload) => [
      { peer: "kindling", workload, ...timed },
      { peer: "tfjs", workload, ...(workload === "cnn" ? noKernel : timed) },
      { peer: "jax-js", workload, ...timed },
    ]),
  );
});

test("Kindling runs the others", () => {
  const others = [...WORKLOADS.keys()].filter((name) => !DEFAULT_NAMES.includes(name));
  expect(smoke(...others)).toEqual(others.map((workload) => ({ peer: "kindling", workload, ...timed })));
});

// Deno compiles shaders with naga, as Firefox does. The README says how to run every case there.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { canTestOn, useSoftwareAdapter } from "@kindling/adapters";
import { COMMANDS, canTestIn } from "@kindling/adapters/runtimes";
import { expect, test } from "vitest";

test.runIf(canTestIn("deno") && canTestOn("lavapipe"))("every kind of kernel and format works on Deno's WebGPU", () => {
  useSoftwareAdapter("lavapipe");
  const [command, ...args] = [...COMMANDS.deno, fileURLToPath(new URL("deno-program.ts", import.meta.url))];
  const { status, stdout, stderr } = spawnSync(command, args, { encoding: "utf8", timeout: 600_000 });
  expect(status, stderr).toBe(0);
  const { count, ...report } = JSON.parse(stdout);
  expect(report).toEqual({
    doubled: [2, 400],
    failures: [],
    kinds: ["attention", "contract", "custom", "group", "loop", "repeat", "scan", "scatter", "sort"],
    formats: expect.arrayContaining(["b8", "bf16", "f16", "q4", "q8", "u8"]),
  });
  expect(count).toBeGreaterThanOrEqual(20);
});

import { fileURLToPath } from "node:url";
import { canTestOnArm, runOnArm } from "@kindling/adapters/arm";
import { expect, test } from "vitest";

test.runIf(canTestOnArm())("on emulated arm64, the probes find fused multiply-add and 32 vector registers", () => {
  const { stdout, stderr } = runOnArm(fileURLToPath(new URL("print-target.ts", import.meta.url)), []);
  expect(stderr).toBe("");
  expect(JSON.parse(stdout)).toEqual({ arch: "arm64", fma: { enabled: true }, vectorRegisters: 32 });
});

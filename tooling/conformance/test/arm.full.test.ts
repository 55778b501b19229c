// Compiled ops and whole models. `pnpm conformance-arm` runs any other cases.
import { fileURLToPath } from "node:url";
import { canTestOnArm, runOnArm } from "@kindling/adapters/arm";
import { describe, expect, test } from "vitest";
import { OWN_GOLDEN } from "../src/node/folder.ts";
import { COUNTS } from "./suite.ts";

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));

describe.runIf(canTestOnArm())("on emulated arm64", () => {
  test.each(["ops", "models"])("%s", (topic) => {
    const args = ["--golden", OWN_GOLDEN, "--only", topic, "--mode", "compiled"];
    const { status, stdout, stderr } = runOnArm(here("../src/main.ts"), args);
    expect(status, stdout + stderr).toBe(0);
    expect(Number(/^(\d+) passed, 0 failed$/m.exec(stdout)?.[1])).toBeGreaterThanOrEqual(COUNTS[topic]);
  });
});

import { fileURLToPath } from "node:url";
import { canTestOnWindows, runOnWindows } from "@kindling/adapters/windows";
import { expect, test } from "vitest";
import { instructionSets } from "../tiers.ts";

test.runIf(canTestOnWindows())(
  "on Windows, each set is right on several threads and keeps its caller's registers",
  async () => {
    const { status, output } = runOnWindows(fileURLToPath(new URL("on-windows.ts", import.meta.url)));
    expect(status, output).toBe(0);
    const sets = await instructionSets();
    expect(sets).toContain("avx2");
    expect(JSON.parse(output.trim().split("\n").at(-1))).toEqual({
      platform: "win32",
      results: Object.fromEntries(sets.map((set) => [set, { workersRan: true, lost: [] }])),
    });
  },
);

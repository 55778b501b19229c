import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { instructionSets } from "../tiers.ts";

const sets = await instructionSets();

describe.runIf(sets.length > 0 && process.platform === "linux")("in a process of its own", () => {
  function run(program: string) {
    const path = fileURLToPath(new URL(program, import.meta.url));
    const options = ["--expose-gc", "--conditions=@kindling/source", "--import=tsx", path];
    return JSON.parse(execFileSync(process.execPath, options, { timeout: 100_000, encoding: "utf8" }));
  }

  test("code is never writable and executable at once, and its pages are given back", () => {
    expect(run("watch-pages.ts")).toEqual({
      permissions: ["rw-p", "r-xp"],
      forgottenKernelsLeft: 0,
      liveKernelRuns: true,
      disposedPagesLeft: 0,
    });
  });

  test("many backends start and stop, with their workers at any stage", () => {
    expect(run("many-backends.ts")).toEqual({ wrong: 0, workersRan: true });
  });
});

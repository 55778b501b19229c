import { fileURLToPath } from "node:url";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { canTestOn, useSoftwareAdapter } from "../src/index.ts";

beforeEach(() => {
  vi.stubEnv("XDG_CACHE_HOME", fileURLToPath(new URL(".", import.meta.url)));
});

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

test("a missing adapter skips aloud, naming the command that installs it", () => {
  vi.stubEnv("CI", undefined);
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  expect(canTestOn("lavapipe")).toBe(false);
  expect(write).toHaveBeenCalledWith(expect.stringMatching(/Skipping.*lavapipe.*pnpm install-adapters/));
});

test("a missing adapter fails in CI, and when it is selected", () => {
  vi.stubEnv("CI", "true");
  expect(() => canTestOn("lavapipe")).toThrow("pnpm install-adapters");
  expect(() => useSoftwareAdapter("lavapipe")).toThrow("pnpm install-adapters");
});

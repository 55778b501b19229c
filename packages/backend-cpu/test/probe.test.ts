import { expect, onTestFinished, test, vi } from "vitest";
import { platform } from "../src/platform/node.ts";
import { hasRelaxedSimd } from "../src/platform/probe.ts";
import { relaxed } from "../src/wasm/simd.ts";

test.each(["madd", "laneselect"] as const)(
  "relaxed SIMD is refused if %s takes its operands in another order",
  (name) => {
    platform.enableRelaxedSimd();
    expect(hasRelaxedSimd()).toBe(true);
    const standard = relaxed[name];
    const spy = vi
      .spyOn(relaxed, name)
      .mockImplementation((a, b, c) => (name === "madd" ? standard(b, c, a) : standard(b, a, c)));
    onTestFinished(() => spy.mockRestore());
    expect(hasRelaxedSimd()).toBe(false);
  },
);

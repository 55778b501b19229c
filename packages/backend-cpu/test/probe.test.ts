import { expect, onTestFinished, test, vi } from "vitest";
import { f32v, vec } from "../src/builder/vector.ts";
import { platform } from "../src/platform/node.ts";
import { hasRelaxedSimd } from "../src/platform/probe.ts";

test.each(["fma", "relaxedSelect"] as const)(
  "relaxed SIMD is refused if %s takes its operands in another order",
  (name) => {
    platform.enableRelaxedSimd();
    expect(hasRelaxedSimd()).toBe(true);
    const family = name === "fma" ? f32v : vec;
    const standard = family[name];
    const spy = vi
      .spyOn(family, name)
      .mockImplementation((a, b, c) => (name === "fma" ? standard(b, c, a) : standard(b, a, c)));
    onTestFinished(() => spy.mockRestore());
    expect(hasRelaxedSimd()).toBe(false);
  },
);

test("relaxed SIMD is refused if a multiply-add rounds twice", () => {
  platform.enableRelaxedSimd();
  const spy = vi.spyOn(f32v, "fma").mockImplementation((a, b, c) => f32v.add(f32v.mul(a, b), c));
  onTestFinished(() => spy.mockRestore());
  expect(hasRelaxedSimd()).toBe(false);
});

import { expect, test } from "vitest";
import { counts } from "../src/checks/counts.ts";
import { parseOptions } from "../src/options.ts";

test.each([
  ["mlp", 25],
  ["cnn", 60],
  ["gpt-tiny", 200],
])("a warm %s step on WebGPU is at most %i dispatches, in one submit, with no readback", async (name, most) => {
  const found: Record<string, number[]> = {};
  for await (const { unit, value } of counts.run(parseOptions([name]))) found[unit] = [...(found[unit] ?? []), value];
  expect(found).toMatchObject({ submits: [1, 1], readbacks: [0, 0] });
  expect(Math.min(...found.dispatches)).toBeGreaterThan(5);
  expect(Math.max(...found.dispatches)).toBeLessThanOrEqual(most);
});

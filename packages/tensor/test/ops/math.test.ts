import "../setup.ts";
import { expect, test } from "vitest";
import { explain, fft, randn } from "../../src/index.ts";
import { testMath } from "./math-suite.ts";

testMath(74, [4096, 2 ** 15, 2 ** 16, 2 * 127, 2 * 131, 100_003]);

test("the CPU transforms a power of two without products", () => {
  const x = randn([3, 512, 2]);
  expect(explain(() => fft.fft(x)).plans[0].kernels.map(({ kind }) => kind)).toEqual(["map", "custom"]);
});

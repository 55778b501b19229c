import { createCpuBackend } from "@kindling/backend-cpu";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { PackedWeights } from "../../backend-cpu/src/runtime/packed-weights.ts";
import { compile, conv2d, linear, memoryUsage, randn, scope, type Tensor, useBackend } from "../src/index.ts";

const PRODUCTS: Record<string, [(x: Tensor, w: Tensor) => Tensor, number[], number[]]> = {
  "a layer with a narrow last panel": [(x, w) => linear(x, w).relu(), [50, 401], [336, 401]],
  "a gradient's layout, in parts": [(x, w) => x.matmul(w), [37, 2100], [2100, 64]],
  "a convolution": [(x, w) => conv2d(x, w, { padding: 1, stride: 2 }), [1, 128, 14, 14], [128, 128, 3, 3]],
};

const bits = (result: Tensor) => Buffer.from(result.dataSync().buffer).toString("base64");

describe.each([true, false])("weights that stay unchanged, with native: %s", (native) => {
  const copyOf = vi.spyOn(PackedWeights.prototype, "copyOf");
  const usedCopy = () => copyOf.mock.results.splice(0).some(({ value }) => value);
  beforeEach(async () => {
    useBackend(await createCpuBackend({ native }));
    usedCopy();
  });

  test.each(Object.keys(PRODUCTS))("%s gives the same bits from a packed copy, until they change", (name) => {
    const [fn, ...shapes] = PRODUCTS[name];
    const [x, w] = shapes.map((shape) => randn(shape));
    const run = compile((weights: Tensor) => fn(x, weights));
    const once = (weights: Tensor) => scope(() => bits(run(weights)));
    for (let round = 0; round < 2; round++) {
      const expected = scope(() => once(w.clone()));
      const { usedBytes } = memoryUsage();
      expect(once(w) === expected).toBe(true);
      expect(usedCopy()).toBe(false);
      for (let i = 0; i < 10; i++) expect(once(w) === expected).toBe(true);
      expect([usedCopy(), memoryUsage().usedBytes]).toEqual([true, usedBytes]);
      compile(() => void w.assign(w.mul(-1.5)))();
    }
  });
});

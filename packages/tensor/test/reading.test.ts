import { createCpuBackend } from "@kindling/backend-cpu";
import { expect, test } from "vitest";
import { arange, type Tensor, useBackend } from "../src/index.ts";

const backend = await createCpuBackend();
useBackend(backend);

test.each<[string, (x: Tensor) => Tensor]>([
  ["bfloat16", (x) => x.to("bfloat16")],
  ["int4", (x) => x.quantize("int4")],
])("a large tensor in %s is read without a whole float32 copy on the device", async (_, shrink) => {
  const count = 9_000_001;
  const small = shrink(
    arange(count + 3)
      .remainder(251)
      .to("float32"),
  ).narrow(0, 3, count);
  const expected = Buffer.from(small.to("float32").mul(1).dataSync().buffer);
  backend.resetPeak();
  const { usedBytes } = backend.memory();
  for (const { buffer } of [await small.data(), small.dataSync()])
    expect(expected.equals(Buffer.from(buffer))).toBe(true);
  expect(backend.memory().peakBytes - usedBytes).toBeLessThan(2 * count);
});

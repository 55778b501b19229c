// The quick suite runs the CPU's widest tier. These are the others, and the GPU.
import { canTestOn } from "@kindling/adapters";
import { createCpuBackend } from "@kindling/backend-cpu";
import { beforeAll, describe, expect, test } from "vitest";
import { randn, useBackend } from "../src/index.ts";
import { describeFormats } from "./suites/formats.ts";
import { useGpu } from "./suites/gpu-devices.ts";

const { description } = (await createCpuBackend({ threads: 1 })).info;

describe.each(description.endsWith("avx512") ? [false, "avx2"] : [false])("native: %s", (native) => {
  beforeAll(async () => useBackend(await createCpuBackend({ native })));
  describeFormats();
});

describe.runIf(canTestOn("swiftshader"))("SwiftShader at the default limits", () => {
  beforeAll(async () => void (await useGpu("swiftshader", { limits: "default" })));
  describeFormats();

  test("tensors move between devices in their formats", async () => {
    const x = randn([5, 45]);
    for (const source of [x.quantize("int4").t(), x.to("bfloat16"), x.to("float16").t(), x.gt(0)]) {
      const moved = await source.to("cpu");
      expect([moved.device, moved.dtype, moved.quantization]).toEqual(["cpu", source.dtype, source.quantization]);
      expect(await moved.data()).toEqual(await source.data());
    }
  });
});

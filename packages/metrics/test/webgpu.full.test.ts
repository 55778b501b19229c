import { canTestOn, testBackendOptions, useSoftwareAdapter } from "@kindling/adapters";
import { createCpuBackend } from "@kindling/backend-cpu";
import { createWebGpuBackend } from "@kindling/backend-webgpu";
import { tensor, useBackend } from "@kindling/tensor";
import { registerDevice } from "@kindling/tensor/internal";
import { beforeAll, describe, expect, test } from "vitest";
import * as metrics from "../src/index.ts";
import { testFailedSteps, withFailingAllocations } from "./failed-steps.ts";
import { testLongRuns } from "./long-runs.ts";
import { expectClose, times } from "./setup.ts";

describe.runIf(canTestOn("swiftshader"))("SwiftShader", () => {
  let device: ReturnType<typeof withFailingAllocations>;
  beforeAll(async () => {
    useSoftwareAdapter("swiftshader");
    device = withFailingAllocations(await createWebGpuBackend(testBackendOptions));
    useBackend(device.backend);
    registerDevice("cpu", () => createCpuBackend({ threads: 1 }));
  });

  testLongRuns(40);
  testFailedSteps(() => device);

  test("lists and counts are saved, and move to the CPU and back", async () => {
    const make = () => new metrics.MetricCollection([new metrics.BinaryAUROC(), new metrics.BinaryRecall()]);
    const scores = make();
    for (const i of times(40, Number)) scores.update([i / 40], [Number(i >= 10)]);
    const restored = make();
    restored.loadStateDict(scores.stateDict());
    await restored.to("cpu");
    restored.update(tensor([0.99], { device: "cpu" }), [1]);
    await restored.to("webgpu");
    expect(restored.device).toBe("webgpu");
    expectClose(await restored.compute(), { BinaryAUROC: 1, BinaryRecall: 20 / 31 });
  });

  test("the metrics that have no recorded values", async () => {
    expect(await metrics.retrievalMRR([3, 2, 1], [0, 1, 0], new Int32Array(3).fill(2 ** 30))).toBe(0.5);
    expectClose(await metrics.klDivergence([[1, 0]], [[0.5, 0.5]]), Math.LN2);
    expect(await metrics.multiclassExactMatch([0, 1], [0, 0], { numClasses: 2 })).toBe(0.5);
  });
});

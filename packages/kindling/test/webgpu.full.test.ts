import { canTestOn } from "@kindling/adapters";
import { beforeAll, describe, expect, test } from "vitest";
import { tensor } from "../src/index.ts";
import { describeCompiledSteps } from "./suites/compiled-steps.ts";
import { useGpu } from "./suites/gpu-devices.ts";
import { describeGpuHazards } from "./suites/gpu-hazards.ts";
import { describeGpuTraining } from "./suites/gpu-training.ts";
import { describeMistakes } from "./suites/mistakes.ts";
import { describeReplay } from "./suites/replay.ts";
import { describeServing } from "./suites/serving.ts";

describe.runIf(canTestOn("swiftshader"))("what must not go wrong", () => {
  describeGpuHazards("default");
  describeGpuHazards("adapter");
});

describeGpuTraining();

describe.runIf(canTestOn("swiftshader"))("SwiftShader at the default limits", () => {
  beforeAll(async () => void (await useGpu("swiftshader", { limits: "default" })));
  describeCompiledSteps();
  describeReplay();
  describeServing();
});

// These have large products, which lavapipe runs faster.
describe.runIf(canTestOn("lavapipe"))("lavapipe at the default limits", () => {
  beforeAll(async () => void (await useGpu("lavapipe", { limits: "default" })));
  describeMistakes({ loopSteps: 40 });

  test("a value that is not finite does not cancel itself", async () => {
    const x = tensor([Infinity, NaN, 2]);
    expect([await x.sub(x).toArray(), await x.div(x).toArray()]).toEqual([
      [NaN, NaN, 0],
      [NaN, NaN, 1],
    ]);
  });
});

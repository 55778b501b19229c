import { canTestOn } from "@kindling/adapters";
import { describe } from "vitest";
import { useGpu } from "./suites/gpu-devices.ts";
import { describeWholeSteps } from "./suites/whole-steps.ts";

describe.runIf(canTestOn("swiftshader"))("on SwiftShader", () => {
  describeWholeSteps(() => useGpu("swiftshader", { limits: "default" }), { recipes: 2 });
});

import { canTestOn, rewriteShaders, testBackendOptions, useSoftwareAdapter, withFastMath } from "@kindling/adapters";
import { createWebGpuBackend } from "@kindling/backend-webgpu";
import { beforeAll, describe, expect, test } from "vitest";
import { linalg, useBackend, zeros } from "../../src/index.ts";
import { testMath } from "./math-suite.ts";

describe.runIf(canTestOn("swiftshader"))("on SwiftShader with fast math", () => {
  beforeAll(async () => {
    useSoftwareAdapter("swiftshader");
    const backend = await createWebGpuBackend(testBackendOptions);
    rewriteShaders(backend.gpuDevice, withFastMath);
    useBackend(backend);
  });

  testMath(70, [4096]);

  test("a matrix that would hold up the GPU is refused", () => {
    expect(() => linalg.eigh(zeros([513, 513]))).toThrow('Move the input with `await t.to("cpu")`');
  });
});

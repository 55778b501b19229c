import { canTestOn, testBackendOptions, useSoftwareAdapter } from "@kindling/adapters";
import { createCpuBackend } from "@kindling/backend-cpu";
import { createWebGpuBackend } from "@kindling/backend-webgpu";
import { beforeAll, describe } from "vitest";
import { useBackend } from "../../src/index.ts";
import { poisoned, testRandomPrograms } from "./equivalence.ts";

describe("on the CPU", () => {
  beforeAll(async () => useBackend(poisoned(await createCpuBackend())));
  testRandomPrograms(2000, 200);
});

describe.runIf(canTestOn("swiftshader"))("on WebGPU at the default limits", () => {
  beforeAll(async () => {
    useSoftwareAdapter("swiftshader");
    useBackend(poisoned(await createWebGpuBackend({ ...testBackendOptions, limits: "default" })));
  });
  testRandomPrograms(3000, 16);
});

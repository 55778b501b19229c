import { describeBackend } from "@kindling/kernel-suite";
import { CpuBackend } from "../src/cpu-backend.ts";
import { createCpuBackend } from "../src/index.ts";
import { platform } from "../src/platform/node.ts";

describeBackend("cpu", () => createCpuBackend({ threads: 3 }));

describeBackend(
  "cpu with Arm's tiles, no relaxed SIMD and unshared memory",
  async () => new CpuBackend(platform, { threads: 1, sharedMemory: false, relaxedSimd: false, vectorRegisters: 32 }),
  { cases: 0 },
);

import { describeBackend } from "@kindling/kernel-suite";
import { CpuBackend } from "../src/cpu-backend.ts";
import { createCpuBackend } from "../src/index.ts";
import { platform } from "../src/platform/node.ts";
import { tiers } from "./tiers.ts";

for (const native of await tiers())
  describeBackend(`cpu, native: ${native}`, () => createCpuBackend({ threads: 3, native }));

describeBackend(
  "cpu with Arm's tiles, no relaxed SIMD and unshared memory",
  async () =>
    new CpuBackend(platform, { threads: 1, lanes: 4, sharedMemory: false, relaxedSimd: false, vectorRegisters: 32 }),
  { cases: 0 },
);

import { createCpuBackend } from "@kindling/backend-cpu";
import { useBackend } from "@kindling/tensor";
import { describe } from "vitest";
import { testFailedBatches } from "./support/failures.ts";

useBackend(await createCpuBackend({ threads: 1 }));

// One file, so that the packages load and the kernels compile once.
describe("loops", async () => void (await import("./suites/loops.ts")));
describe("optimization", async () => void (await import("./suites/optimization.ts")));
describe("logging", async () => void (await import("./suites/logging.ts")));
describe("callbacks", async () => void (await import("./suites/callbacks.ts")));
describe("resuming", async () => void (await import("./suites/resuming.ts")));
describe("seeds", async () => void (await import("./suites/seeds.ts")));
describe("checkpoint files", async () => void (await import("./suites/files.ts")));
describe("mishaps", async () => void (await import("./suites/mishaps.ts")));
describe("failed batches", testFailedBatches);
describe("folders", async () => void (await import("./suites/folders.ts")));
describe("sharing a model", async () => void (await import("./suites/sharing.ts")));
describe("data parallel", async () => void (await import("./suites/data-parallel.ts")));

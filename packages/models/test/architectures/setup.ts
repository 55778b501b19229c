import { createCpuBackend } from "@kindling/backend-cpu";
import { manualSeed, useBackend } from "@kindling/tensor";
import { beforeEach } from "vitest";

useBackend(await createCpuBackend({ threads: 1 }));
beforeEach(() => manualSeed(1));

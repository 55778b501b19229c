import { createCpuBackend } from "@kindling/backend-cpu";
import { useBackend } from "@kindling/tensor";
import { testFailedSteps, withFailingAllocations } from "./failed-steps.ts";

const device = withFailingAllocations(await createCpuBackend({ threads: 1 }));
useBackend(device.backend);
testFailedSteps(() => device);

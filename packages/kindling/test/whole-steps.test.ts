import { createCpuBackend } from "@kindling/backend-cpu";
import { describeWholeSteps } from "./suites/whole-steps.ts";

describeWholeSteps(() => createCpuBackend({ threads: 1 }), { recipes: 3 });

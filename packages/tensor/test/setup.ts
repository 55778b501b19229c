import { createCpuBackend } from "@kindling/backend-cpu";
import { useBackend } from "../src/index.ts";

useBackend(await createCpuBackend());

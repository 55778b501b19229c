import { describeBackend } from "@kindling/kernel-suite";
import { createCpuBackend } from "../src/index.ts";

describeBackend("cpu", () => createCpuBackend({ threads: 3 }), { cases: 500 });

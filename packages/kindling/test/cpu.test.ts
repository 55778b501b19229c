import { init } from "../src/index.ts";
import { describeCompiledSteps } from "./suites/compiled-steps.ts";
import { describeMistakes } from "./suites/mistakes.ts";

await init({ device: "cpu" });

describeCompiledSteps();
describeMistakes({ loopSteps: 250 });

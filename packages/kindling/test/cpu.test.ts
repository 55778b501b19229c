import { init } from "../src/index.ts";
import { describeCompiledSteps } from "./suites/compiled-steps.ts";
import { describeMistakes } from "./suites/mistakes.ts";
import { describeSettings } from "./suites/settings.ts";

await init({ device: "cpu" });

describeCompiledSteps();
describeSettings();
describeMistakes({ loopSteps: 250 });

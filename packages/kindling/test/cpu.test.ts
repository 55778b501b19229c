import { init } from "../src/index.ts";
import { describeCompiledSteps } from "./suites/compiled-steps.ts";
import { describeMistakes } from "./suites/mistakes.ts";
import { describeReplay } from "./suites/replay.ts";
import { describeSettings } from "./suites/settings.ts";

await init({ device: "cpu" });

describeCompiledSteps();
describeReplay();
describeSettings();
describeMistakes({ loopSteps: 250 });

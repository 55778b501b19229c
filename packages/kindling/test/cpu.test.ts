import { init } from "../src/index.ts";
import { describeCompiledSteps } from "./suites/compiled-steps.ts";
import { describeFormats } from "./suites/formats.ts";
import { describeMistakes } from "./suites/mistakes.ts";
import { describeReplay } from "./suites/replay.ts";
import { describeServing } from "./suites/serving.ts";
import { describeSettings } from "./suites/settings.ts";

await init({ device: "cpu" });

describeCompiledSteps();
describeReplay();
describeFormats();
describeServing();
describeSettings();
describeMistakes({ loopSteps: 250 });

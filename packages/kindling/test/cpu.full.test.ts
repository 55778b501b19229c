import { init } from "../src/index.ts";
import { describeMistakes } from "./suites/mistakes.ts";

await init({ device: "cpu" });

describeMistakes({ loopSteps: 5000 });

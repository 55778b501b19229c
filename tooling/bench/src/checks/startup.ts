import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { median } from "../median.ts";
import type { Options } from "../options.ts";
import type { Check, Finding } from "./finding.ts";

const PROGRAM = `const start = performance.now();
const { init } = await import("kindling");
const imported = performance.now();
await init({ device: "cpu" });
console.log(JSON.stringify([imported - start, performance.now() - start]));`;

export const startup: Check = {
  summary: "import and init() on the CPU, in fresh processes",
  async *run({ device, browser, smoke }: Options): AsyncGenerator<Finding> {
    if (device !== "cpu" || browser) throw new Error("start-up is measured on the CPU, in Node");
    const cwd = fileURLToPath(new URL(".", import.meta.url));
    const runs = Array.from({ length: smoke ? 1 : 15 }, (): number[] =>
      JSON.parse(execFileSync(process.execPath, ["--input-type=module", "--eval", PROGRAM], { cwd, encoding: "utf8" })),
    );
    yield { subject: "import", value: median(runs.map(([imported]) => imported)), unit: "ms" };
    yield { subject: "import and init", value: median(runs.map(([, started]) => started)), unit: "ms", atMost: 200 };
  },
};

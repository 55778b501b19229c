import { parseArgs } from "node:util";
import { type SoftwareAdapter, softwareAdapters, testBackendOptions } from "@kindling/adapters";
import type { Check } from "./checks/finding.ts";
import { CHECKS } from "./checks/index.ts";
import type { RaceOptions } from "./race.ts";
import { DEFAULT_NAMES, shrink, WORKLOADS, type Workload } from "./workloads.ts";

const extraNames = [...WORKLOADS.keys()].filter((name: string): boolean => !DEFAULT_NAMES.includes(name));

export const USAGE = `Usage: pnpm bench [options] [workload...]

  --device cpu|webgpu  where to run (default: cpu)
  --adapter NAME       run WebGPU on ${softwareAdapters.join(" or ")}, whose times say nothing about a GPU
  --mixed              mixed-float16 precision, for Kindling on a GPU
  --browser            run Kindling's CPU device in headless Chromium
  --peers              also time TensorFlow.js and jax-js, in turns with Kindling
  --check NAME         run one of the checks below in place of the table
  --json               a line for each result: {"peer", "workload", "ms", "firstMs"}
  --seconds N          time for each library on each workload (default: 8)
  --smoke              tiny sizes, to see that everything runs

Default workloads: ${DEFAULT_NAMES.join(" ")}
Only when named:   ${extraNames.join(" ")}

Checks:
${[...CHECKS].map(([name, { summary }]: [string, Check]): string => `  ${name.padEnd(9)}${summary}`).join("\n")}`;

export interface Options extends RaceOptions {
  adapter?: SoftwareAdapter;
  check?: Check;
  peers: boolean;
  json: boolean;
  smoke: boolean;
  help: boolean;
  workloads: Map<string, Workload>;
}

export function parseOptions(args: string[]): Options {
  const [text, flag] = [{ type: "string" }, { type: "boolean", default: false }] as const;
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      device: text,
      adapter: text,
      check: text,
      seconds: text,
      mixed: flag,
      browser: flag,
      peers: flag,
      json: flag,
      smoke: flag,
      help: flag,
    },
  });
  const { mixed, browser, peers, json, smoke, help } = values;
  const adapter = values.adapter === undefined ? undefined : oneOf("adapter", values.adapter, softwareAdapters);
  const device = oneOf("device", values.device ?? (adapter ? "webgpu" : "cpu"), ["cpu", "webgpu"] as const);
  const check = values.check === undefined ? undefined : CHECKS.get(oneOf("check", values.check, [...CHECKS.keys()]));
  const seconds = Number(values.seconds ?? (smoke ? 0.1 : 8));
  if (!(seconds > 0)) throw new Error(`--seconds must be a positive number, not "${values.seconds}"`);
  if (adapter && device !== "webgpu") throw new Error("--adapter is for the webgpu device");
  if (mixed && (peers || check || device !== "webgpu")) throw new Error("--mixed times Kindling alone, on WebGPU");
  if (browser && (peers || device !== "cpu")) throw new Error("--browser runs Kindling alone, on the CPU");
  if (check && peers) throw new Error("--check runs Kindling alone");
  if (check && !check.workloads && positionals.length > 0)
    throw new Error(`--check ${values.check} takes no workloads`);

  const workloads = new Map<string, Workload>();
  for (const name of positionals.length > 0 ? positionals : (check?.workloads ?? DEFAULT_NAMES)) {
    const workload = WORKLOADS.get(oneOf("workload", name, [...WORKLOADS.keys()])) as Workload;
    workloads.set(name, smoke ? shrink(workload) : workload);
  }
  const dawnToggles = adapter && testBackendOptions.dawnToggles;
  return { device, mixed, adapter, dawnToggles, browser, check, peers, json, smoke, help, seconds, workloads };
}

function oneOf<Choice extends string>(what: string, value: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((each: Choice): boolean => each === value);
  if (choice === undefined) throw new Error(`unknown ${what} "${value}"; choose from ${choices.join(", ")}`);
  return choice;
}

import { parseArgs } from "node:util";
import type { Device } from "./library.ts";
import { DEFAULT_NAMES, shrink, WORKLOADS, type Workload } from "./workloads.ts";

const extraNames = [...WORKLOADS.keys()].filter((name: string): boolean => !DEFAULT_NAMES.includes(name));

export const USAGE = `Usage: pnpm bench [options] [workload...]

  --device cpu|webgpu  where to run (default: cpu)
  --peers              also time TensorFlow.js and jax-js, in turns with Kindling
  --json               a line for each result: {"peer", "workload", "ms", "firstMs"}
  --seconds N          time for each library on each workload (default: 8)
  --smoke              tiny sizes, to see that everything runs

Default workloads: ${DEFAULT_NAMES.join(" ")}
Only when named:   ${extraNames.join(" ")}`;

export interface Options {
  device: Device;
  peers: boolean;
  json: boolean;
  help: boolean;
  seconds: number;
  workloads: Map<string, Workload>;
}

export function parseOptions(args: string[]): Options {
  const flag = { type: "boolean", default: false } as const;
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      device: { type: "string", default: "cpu" },
      seconds: { type: "string" },
      peers: flag,
      json: flag,
      smoke: flag,
      help: flag,
    },
  });
  const { device, peers, json, smoke, help } = values;
  if (device !== "cpu" && device !== "webgpu") throw new Error(`--device must be cpu or webgpu, not "${device}"`);
  const seconds = Number(values.seconds ?? (smoke ? 0.1 : 8));
  if (!(seconds > 0)) throw new Error(`--seconds must be a positive number, not "${values.seconds}"`);

  const workloads = new Map<string, Workload>();
  for (const name of positionals.length > 0 ? positionals : DEFAULT_NAMES) {
    const workload = WORKLOADS.get(name);
    if (!workload) throw new Error(`unknown workload "${name}"; choose from ${[...WORKLOADS.keys()].join(", ")}`);
    workloads.set(name, smoke ? shrink(workload) : workload);
  }
  return { device, peers, json, help, seconds, workloads };
}

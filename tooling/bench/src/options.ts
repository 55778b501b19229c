import { parseArgs } from "node:util";
import { type SoftwareAdapter, softwareAdapters, testBackendOptions } from "@kindling/adapters";
import type { Check } from "./checks/finding.ts";
import { CHECKS } from "./checks/index.ts";
import { type Entrant, PEERS } from "./entrants.ts";
import type { RaceOptions } from "./race.ts";
import { DEFAULT_NAMES, MODEL_NAMES, shrink, WORKLOADS, type Workload } from "./workloads.ts";

const NATIVE = { auto: true, off: false, avx2: "avx2", avx512: "avx512" } as const;
const NATIVE_NAMES = Object.keys(NATIVE) as (keyof typeof NATIVE)[];
const PEER_NAMES = PEERS.map(({ peer }: Entrant): string => peer);
const extraNames = [...WORKLOADS.keys()].filter(
  (name: string): boolean => ![...DEFAULT_NAMES, ...MODEL_NAMES].includes(name),
);

export const USAGE = `Usage: pnpm bench [options] [workload...]

  --device cpu|webgpu  where to run (default: cpu)
  --adapter NAME       run WebGPU on ${softwareAdapters.join(" or ")}, whose times say nothing about a GPU
  --mixed              mixed precision for Kindling: bfloat16 on the CPU, float16 on a GPU
  --replay             run Kindling's models with replay in place of compile
  --browser            run Kindling's CPU device in headless Chromium
  --threads N          for Kindling's CPU device and PyTorch (default: Kindling's own)
  --native NAME        Kindling's machine code: ${NATIVE_NAMES.join(", ")} (default: auto). avx2 pins PyTorch too
  --peers              also time every peer that is installed, in turns with Kindling
  --peer NAME          or only this one, and may be repeated: ${PEER_NAMES.join(", ")}
  --check NAME         run one of the checks below in place of the table
  --json               a line for each result: {"peer", "workload", "ms", "firstMs"}
  --seconds N          time for each library on each workload (default: 8)
  --smoke              tiny sizes, to see that everything runs

Default workloads: ${DEFAULT_NAMES.join(" ")}
"models" means:    ${MODEL_NAMES.join(" ")}
Others:            ${extraNames.join(" ")}

Checks:
${[...CHECKS].map(([name, { summary }]: [string, Check]): string => `  ${name.padEnd(9)}${summary}`).join("\n")}`;

export interface Options extends RaceOptions {
  adapter?: SoftwareAdapter;
  check?: Check;
  peers: readonly Entrant[];
  /** Whether the peers were asked for by name, so that none may be left out. */
  peersNamed: boolean;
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
      threads: text,
      native: text,
      peer: { type: "string", multiple: true },
      mixed: flag,
      replay: flag,
      browser: flag,
      peers: flag,
      json: flag,
      smoke: flag,
      help: flag,
    },
  });
  const { mixed, replay, browser, json, smoke, help } = values;
  const named = values.peer?.map((name: string): string => oneOf("peer", name, PEER_NAMES));
  const peers = PEERS.filter(({ peer }: Entrant): boolean => values.peers || Boolean(named?.includes(peer)));
  const alone = peers.length === 0;
  const native = NATIVE[oneOf("--native", values.native ?? "auto", NATIVE_NAMES)];
  const threads = values.threads === undefined ? undefined : Number(values.threads);
  if (threads !== undefined && !(Number.isInteger(threads) && threads > 0))
    throw new Error(`--threads must be a positive whole number, not "${values.threads}"`);
  const adapter = values.adapter === undefined ? undefined : oneOf("adapter", values.adapter, softwareAdapters);
  const device = oneOf("device", values.device ?? (adapter ? "webgpu" : "cpu"), ["cpu", "webgpu"] as const);
  const check = values.check === undefined ? undefined : CHECKS.get(oneOf("check", values.check, [...CHECKS.keys()]));
  const seconds = Number(values.seconds ?? (smoke ? 0.1 : 8));
  if (!(seconds > 0)) throw new Error(`--seconds must be a positive number, not "${values.seconds}"`);
  if (adapter && device !== "webgpu") throw new Error("--adapter is for the webgpu device");
  if ((threads || values.native) && device !== "cpu") throw new Error("--threads and --native are for the cpu device");
  if (mixed && (!alone || check)) throw new Error("--mixed times Kindling alone");
  if (browser && (!alone || device !== "cpu")) throw new Error("--browser runs Kindling alone, on the CPU");
  if (check && !alone) throw new Error("--check runs Kindling alone");
  if (check && !check.workloads && positionals.length > 0)
    throw new Error(`--check ${values.check} takes no workloads`);

  const workloads = new Map<string, Workload>();
  const names = positionals.flatMap((name: string): readonly string[] => (name === "models" ? MODEL_NAMES : [name]));
  for (const name of names.length > 0 ? names : (check?.workloads ?? DEFAULT_NAMES)) {
    const workload = WORKLOADS.get(oneOf("workload", name, [...WORKLOADS.keys(), "models"])) as Workload;
    workloads.set(name, smoke ? shrink(workload) : workload);
  }
  const dawnToggles = adapter && testBackendOptions.dawnToggles;
  const setup = { device, threads, native, mixed, replay, dawnToggles };
  return { ...setup, adapter, browser, check, peers, peersNamed: !values.peers, json, smoke, help, seconds, workloads };
}

function oneOf<Choice extends string>(what: string, value: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((each: Choice): boolean => each === value);
  if (choice === undefined) throw new Error(`unknown ${what} "${value}"; choose from ${choices.join(", ")}`);
  return choice;
}

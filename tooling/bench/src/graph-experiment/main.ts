import { execFileSync } from "node:child_process";
import { parseArgs } from "node:util";
import { init } from "kindling";
import { CASES, type Case, type Measurement, MODELS, measure } from "./cases.ts";
import { measureScaling } from "./scaling.ts";

const USAGE = `Usage: pnpm graph-experiment [options]

Peak device memory and time of a training step, eager and under each schedule.

  --model ${Object.keys(MODELS).join("|")}  (default: resnet50)
  --batch N                      (default: 16, or 64 for cnn)
  --device cpu|webgpu            (default: cpu)
  --case NAME                    only one of ${CASES.join(", ")}
  --compile-time                 instead, how compile time grows with the graph
  --json                         a line for each case: {"case", "peakBytes", "ms"}`;

function choice<Name extends string>(flag: string, value: string, names: readonly Name[]): Name {
  const found = names.find((name: Name): boolean => name === value);
  if (!found) throw new Error(`--${flag} must be one of ${names.join(", ")}, not "${value}"`);
  return found;
}

function tableRow({ case: name, peakBytes, ms }: Measurement, baseline: Measurement): string {
  const saved = `${(100 * (1 - peakBytes / baseline.peakBytes)).toFixed(1)}%`;
  return row(name, (peakBytes / 2 ** 20).toFixed(1), ms.toFixed(1), saved, (baseline.ms / ms).toFixed(2));
}

function row(name: string, ...cells: string[]): string {
  return name.padEnd(14) + cells.map((cell: string): string => cell.padStart(14)).join("");
}

async function main(args: string[]): Promise<void> {
  const { values } = parseArgs({
    args,
    options: {
      model: { type: "string", default: "resnet50" },
      batch: { type: "string" },
      device: { type: "string", default: "cpu" },
      case: { type: "string" },
      "compile-time": { type: "boolean" },
      json: { type: "boolean" },
      help: { type: "boolean" },
    },
  });
  if (values.help) return console.log(USAGE);
  const subject = MODELS[choice("model", values.model, Object.keys(MODELS) as (keyof typeof MODELS)[])];
  const device = choice("device", values.device, ["cpu", "webgpu"] as const);
  if (values["compile-time"]) {
    await init({ device });
    for (const result of measureScaling()) {
      const { graph, nodes, ms } = result;
      console.log(values.json ? JSON.stringify(result) : row(graph, `${nodes} nodes`, `${ms.toFixed(0)} ms`));
    }
    return;
  }
  const batch = Number(values.batch ?? subject.defaultBatch);
  if (!Number.isInteger(batch) || batch < 1)
    throw new Error(`--batch must be a positive whole number, not "${values.batch}"`);

  const inOwnProcess = (name: Case): Measurement => {
    const command = [...process.execArgv, process.argv[1], ...args, "--json", "--case", name];
    return JSON.parse(
      execFileSync(process.execPath, command, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }),
    );
  };
  const here = async (name: Case): Promise<Measurement> => {
    await init({ device });
    return measure(name, subject, batch);
  };

  if (!values.json) {
    console.log(`${values.model}, batch ${batch}, ${device}, SGD with momentum\n`);
    console.log(row("case", "peak MiB", "ms a step", "memory saved", "speed-up"));
  }
  let baseline: Measurement | undefined;
  for (const name of values.case ? [choice("case", values.case, CASES)] : CASES) {
    const result = values.case ? await here(name) : inOwnProcess(name);
    baseline ??= result;
    console.log(values.json ? JSON.stringify(result) : tableRow(result, baseline));
  }
}

try {
  await main(process.argv.slice(2));
} catch (error) {
  console.error(`graph-experiment: ${(error as Error).message}`);
  process.exitCode = 1;
}

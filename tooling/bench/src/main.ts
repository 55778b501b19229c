import { availableParallelism, cpus } from "node:os";
import { useSoftwareAdapter } from "@kindling/adapters";
import { createCpuBackend } from "@kindling/backend-cpu";
import { type Check, findingLine, isMet } from "./checks/finding.ts";
import { type Entrant, KINDLING, PYTORCH } from "./entrants.ts";
import type { StepCost } from "./library.ts";
import { type Options, parseOptions, USAGE } from "./options.ts";
import { type Lane, type Result, race } from "./race.ts";
import { costTable, firstStepTable, jsonLine, meanOverPyTorch, tableHeader, tableRow } from "./report.ts";
import { isModel } from "./workloads.ts";

function describeMachine({ device, browser }: Options): string {
  const engine = browser ? "headless Chromium" : `Node ${process.versions.node}`;
  return `${device}; ${cpus()[0]?.model}, ${availableParallelism()} cores; ${engine}`;
}

function presentPeers(options: Options): Entrant[] {
  return options.peers.filter(({ peer, whyAbsent }: Entrant): boolean => {
    const reason = whyAbsent?.(options);
    if (reason && options.peersNamed) throw new Error(reason);
    if (reason) console.error(`Leaving out ${peer}: ${reason}.`);
    return !reason;
  });
}

/** PyTorch's own default counts neither hyper-threads nor a container's quota, so it is told Kindling's. */
async function defaultThreads(): Promise<number | undefined> {
  const backend = await createCpuBackend();
  const { threads } = backend.info;
  await backend.dispose();
  return threads;
}

async function bench(options: Options): Promise<void> {
  const { json, workloads, device } = options;
  const peers = presentPeers(options);
  const entrants = [KINDLING, ...peers];
  const threads = options.threads ?? (device === "cpu" && peers.length > 0 ? await defaultThreads() : undefined);
  if (!json) {
    console.log(describeMachine(options));
    console.log(
      `Median milliseconds for a step.${peers.length > 0 ? " The speed-up is over the fastest peer." : ""}\n`,
    );
    console.log(tableHeader(entrants));
  }
  const [rows, models] = [new Map<string, Result[]>(), new Map<string, Result[]>()];
  const costs = new Map<string, StepCost>();
  const descriptions = new Set<string>();
  for (const [name, workload] of workloads) {
    const results = await race(
      entrants.map((entrant: Entrant): Lane => ({ ...entrant, workload, threads })),
      options,
    );
    rows.set(name, results);
    if (isModel(workload)) models.set(name, results);
    if (!json) console.log(tableRow(name, results));
    for (const result of results) {
      if (json) console.log(jsonLine(name, result));
      else if ("error" in result) console.error(`  ${result.peer} on ${name}: ${result.error.split("\n")[0]}`);
      if (!("error" in result) && result.description) descriptions.add(`${result.peer} ran on ${result.description}.`);
    }
    const [ours] = results;
    // A peer's failure is a result. Ours is a fault.
    if ("error" in ours) process.exitCode = 1;
    else if (ours.cost) costs.set(name, ours.cost);
  }
  if (peers.includes(PYTORCH) && models.size > 0) console[json ? "error" : "log"](`\n${meanOverPyTorch(models)}`);
  if (!json && peers.length > 0) console.log(`\n${firstStepTable(rows)}`);
  if (!json && costs.size > 0) console.log(`\n${costTable(costs)}`);
  console.error(["", ...descriptions].join("\n"));
}

async function runCheck(check: Check, options: Options): Promise<void> {
  if (!options.json) console.log(`${describeMachine(options)}\n`);
  for await (const finding of check.run(options)) {
    console.log(options.json ? JSON.stringify({ ...finding, met: isMet(finding) }) : findingLine(finding));
    if (!isMet(finding)) process.exitCode = 1;
  }
}

try {
  const options = parseOptions(process.argv.slice(2));
  if (options.adapter) useSoftwareAdapter(options.adapter);
  if (options.help) console.log(USAGE);
  else await (options.check ? runCheck(options.check, options) : bench(options));
} catch (error) {
  console.error(`bench: ${(error as Error).message}`);
  process.exitCode = 2;
}

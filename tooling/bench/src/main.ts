import { availableParallelism, cpus } from "node:os";
import { useSoftwareAdapter } from "@kindling/adapters";
import { type Check, findingLine, isMet } from "./checks/finding.ts";
import { type Entrant, KINDLING, PEERS } from "./entrants.ts";
import type { StepCost } from "./library.ts";
import { type Options, parseOptions, USAGE } from "./options.ts";
import { type Lane, race } from "./race.ts";
import { costTable, jsonLine, tableHeader, tableRow } from "./report.ts";

function describeMachine({ device, browser }: Options): string {
  const engine = browser ? "headless Chromium" : `Node ${process.versions.node}`;
  return `${device}; ${cpus()[0]?.model}, ${availableParallelism()} cores; ${engine}`;
}

async function bench(options: Options): Promise<void> {
  const { peers, json, workloads } = options;
  const entrants = peers ? [KINDLING, ...PEERS] : [KINDLING];
  if (!json) {
    console.log(describeMachine(options));
    console.log(`Median milliseconds for a step.${peers ? " The speed-up is over the faster peer." : ""}\n`);
    console.log(tableHeader(entrants.map(({ peer }: Entrant): string => peer)));
  }
  const costs = new Map<string, StepCost>();
  let description: string | undefined;
  for (const [name, workload] of workloads) {
    const results = await race(
      entrants.map((entrant: Entrant): Lane => ({ ...entrant, workload })),
      options,
    );
    if (!json) console.log(tableRow(name, results));
    for (const result of results) {
      if (json) console.log(jsonLine(name, result));
      else if ("error" in result) console.error(`  ${result.peer} on ${name}: ${result.error.split("\n")[0]}`);
    }
    const [ours] = results;
    // A peer's failure is a result. Ours is a fault.
    if ("error" in ours) process.exitCode = 1;
    else {
      description = ours.description;
      if (ours.cost) costs.set(name, ours.cost);
    }
  }
  if (!json && costs.size > 0) console.log(`\n${costTable(costs)}`);
  if (description) console.error(`\nKindling ran on ${description}.`);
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

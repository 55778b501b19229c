import { availableParallelism, cpus } from "node:os";
import type { Entrant } from "./contestant.ts";
import { KINDLING, PEERS } from "./entrants.ts";
import { type Options, parseOptions, USAGE } from "./options.ts";
import { race } from "./race.ts";
import { jsonLine, tableHeader, tableRow } from "./report.ts";

async function bench({ device, peers, json, seconds, workloads }: Options): Promise<void> {
  const entrants = peers ? [KINDLING, ...PEERS] : [KINDLING];
  if (!json) {
    console.log(`${device}; ${cpus()[0]?.model}, ${availableParallelism()} cores; Node ${process.versions.node}`);
    console.log(`Median milliseconds for a step.${peers ? " The speed-up is over the faster peer." : ""}\n`);
    console.log(tableHeader(entrants.map(({ peer }: Entrant): string => peer)));
  }
  for (const [name, workload] of workloads) {
    const results = await race(entrants, workload, { device, seconds });
    if (!json) console.log(tableRow(name, results));
    for (const result of results) {
      if (json) console.log(jsonLine(name, result));
      else if ("error" in result) console.error(`  ${result.peer} on ${name}: ${result.error.split("\n")[0]}`);
    }
    // A peer's failure is a result. Ours is a fault.
    if ("error" in results[0]) process.exitCode = 1;
  }
}

try {
  const options = parseOptions(process.argv.slice(2));
  if (options.help) console.log(USAGE);
  else await bench(options);
} catch (error) {
  console.error(`bench: ${(error as Error).message}`);
  process.exitCode = 2;
}

import { readFileSync, writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { drawChart, parseResults } from "./chart.ts";

const USAGE = "Usage: pnpm bench-chart --out CHART.svg [--title TEXT] RESULTS.jsonl...";

try {
  const { values, positionals: files } = parseArgs({
    allowPositionals: true,
    options: { out: { type: "string" }, title: { type: "string", default: "Kindling and its peers" } },
  });
  if (!values.out || files.length === 0) throw new Error(USAGE);
  const rows = files.flatMap((file: string) => parseResults(readFileSync(file, "utf8"), file));
  writeFileSync(values.out, await drawChart(rows, values.title));
} catch (error) {
  console.error(`bench-chart: ${(error as Error).message}`);
  process.exitCode = 2;
}

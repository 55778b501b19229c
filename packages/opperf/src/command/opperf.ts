import { pathToFileURL } from "node:url";
import { createCpuBackend } from "@kindling/backend-cpu";
import { createWebGpuBackend } from "@kindling/backend-webgpu";
import { useBackend } from "@kindling/tensor";
import { isPlainObject } from "@kindling/tensor/internal";
import { messageOf, oneOf } from "../inputs/checks.ts";
import { type OpEntry, selectOps } from "../inputs/ops.ts";
import type { PerformanceTestOptions, Progress } from "../options.ts";
import { oneLine } from "../report/columns.ts";
import { formatReport } from "../report/format.ts";
import type { Report } from "../report/report.ts";
import { counted } from "../report/wording.ts";
import { runPerformanceTest } from "../run.ts";
import { compareAndConfirm, describeComparison } from "./baseline.ts";
import { assertWritable, readBaseline, readJson, save } from "./files.ts";
import { type Flags, parseFlags, USAGE } from "./flags.ts";

export interface Streams {
  readonly stdout: { write(text: string): unknown };
  readonly stderr: { write(text: string): unknown };
}

/** Runs the command, and resolves to its exit status. */
export async function opperf(args: readonly string[], { stdout, stderr }: Streams): Promise<number> {
  const print = (text: string): void => void stdout.write(text);
  const log = (line: string): void => void stderr.write(`${oneLine(line)}\n`);
  try {
    const flags = parseFlags(args);
    if (flags.help) {
      print(`${USAGE}\n`);
      return 0;
    }
    for (const file of flags.imports) await import(pathToFileURL(file).href);
    const inputs = flags.inputsFile === undefined ? undefined : readJson(flags.inputsFile);
    const ops = chosenOps(flags, inputs);
    if (!flags.list) return (await benchmark(ops, inputs, flags, print, log)) ? 0 : 1;
    print(listing(ops));
    return 0;
  } catch (error) {
    log(`opperf: ${messageOf(error)}`);
    return 2;
  }
}

function chosenOps({ ops, categories, inputsFile }: Flags, inputs: unknown): OpEntry[] {
  if (Array.isArray(inputs) && !ops && !categories) {
    throw new TypeError(`${inputsFile} is a list of cases, so it needs --ops or --category`);
  }
  const known = [...new Set(selectOps().map(({ meta }) => meta.category))].sort();
  for (const category of categories ?? []) oneOf("category", category, known);
  const named = selectOps(ops ?? (isPlainObject(inputs) && !categories ? Object.keys(inputs) : undefined));
  const chosen = named.filter(({ meta }) => categories?.includes(meta.category) ?? true);
  if (chosen.length > 0) return chosen;
  throw new TypeError(categories ? "none of those ops is in those categories" : `${inputsFile} names no op`);
}

function listing(ops: readonly OpEntry[]): string {
  const width = Math.max(...ops.map(({ name }) => name.length));
  return ops.map(({ name, meta }) => `${oneLine(`${name.padEnd(width)}  ${meta.category}`)}\n`).join("");
}

/** Resolves to whether no case failed or regressed. */
async function benchmark(
  ops: readonly OpEntry[],
  inputs: unknown,
  { device, options, format, outputFile, force, baselineFile, threshold }: Flags,
  print: (text: string) => void,
  log: (line: string) => void,
): Promise<boolean> {
  if (outputFile !== undefined) assertWritable(outputFile, force);
  const baseline = baselineFile === undefined ? undefined : readBaseline(baselineFile);
  useBackend(await (device === "cpu" ? createCpuBackend() : createWebGpuBackend({ allowSoftware: true })));
  const run = (names: readonly string[], onProgress?: (progress: Progress) => void): Promise<Report> =>
    runPerformanceTest(names, { ...options, inputs: inputs as PerformanceTestOptions["inputs"], onProgress });

  const names = ops.map(({ name }) => name);
  const report = await run(names, (progress) => log(progressLine(progress)));
  const text = formatReport(report, format);
  try {
    if (outputFile === undefined) print(text);
    else save(outputFile, text, force);
  } catch (error) {
    print(text);
    throw new Error(`the report went to standard output, as it could not be saved: ${messageOf(error)}`);
  }

  const [failed, skipped] = (["error", "skipped"] as const).map(
    (field) => report.results.filter((result) => field in result).length,
  );
  log(`${counted(ops.length, "op")}, ${counted(report.results.length, "case")}: ${failed} failed, ${skipped} skipped`);
  if (!baseline) return failed === 0;

  const comparison = await compareAndConfirm(baseline, report, threshold, (suspects) => {
    log(`measuring again, to rule out noise: ${suspects.join(", ")}`);
    return run(suspects);
  });
  for (const line of describeComparison(comparison)) log(line);
  return failed === 0 && comparison.regressions.length === 0;
}

function progressLine({ done, total, result: { op, inputs, error, skipped } }: Progress): string {
  const outcome = error !== undefined ? ` FAILED: ${error}` : skipped !== undefined ? " skipped" : "";
  return `[${done}/${total}] ${op}(${inputs})${outcome}`;
}

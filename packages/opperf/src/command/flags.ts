import { extname } from "node:path";
import { parseArgs } from "node:util";
import type { Device } from "@kindling/tensor";
import { oneOf, unknown } from "../inputs/checks.ts";
import { SIZES } from "../inputs/sizes.ts";
import { methodOf, type PerformanceTestOptions } from "../options.ts";
import { FORMATS, type Format } from "../report/format.ts";

export const USAGE = `Usage: opperf [flags]

Benchmarks every registered op, forward and backward. Ops run eagerly on seeded inputs, and the run that compiles is
never counted.

What to run
      --ops a,b             only these ops
      --category a,b        only the ops of these categories
      --sizes a,b           tiny, small, large, awkward (default: the last three)
      --inputs FILE         JSON of up to 64 MiB: a list of cases for --ops, or such lists by op name
      --import FILE         load a module first, for ops of your own
      --list                print the ops and their categories, and run nothing

How
      --device, --ctx NAME  cpu (default) or webgpu, even in software; gpu and gpu(0) mean webgpu,
                            which needs "npm install webgpu"
      --dtype NAME          float32 (default), float16, bfloat16, int32, uint8 or bool;
                            an op that does not take it is skipped
  -p, --profiler NAME       native (default) or wall; python means wall
  -w, --warmup N            runs to discard (default 5); unless 0, they last at least 20 ms
  -r, --runs N              runs to measure (default 20, at most 1,000,000)

Output
  -f, --output-format NAME  table, md, json, csv or html (default: by the file's ending, or table)
  -o, --output-file FILE    instead of standard output
      --force               overwrite that file
      --baseline FILE       compare with an earlier JSON report
      --threshold PERCENT   the slowdown to allow beyond noise (default 25)

Progress and the verdict on a baseline go to standard error.
The status is 1 if a case failed or regressed, and 2 if the command could not run.`;

const FLAGS = {
  ops: { type: "string", multiple: true },
  category: { type: "string", multiple: true },
  sizes: { type: "string", multiple: true },
  inputs: { type: "string" },
  import: { type: "string", multiple: true },
  list: { type: "boolean" },
  device: { type: "string" },
  ctx: { type: "string" },
  dtype: { type: "string" },
  profiler: { type: "string", short: "p" },
  warmup: { type: "string", short: "w" },
  runs: { type: "string", short: "r" },
  "output-format": { type: "string", short: "f" },
  "output-file": { type: "string", short: "o" },
  force: { type: "boolean" },
  baseline: { type: "string" },
  threshold: { type: "string" },
  help: { type: "boolean", short: "h" },
} as const;

export interface Flags {
  readonly help: boolean;
  readonly list: boolean;
  readonly ops?: readonly string[];
  readonly categories?: readonly string[];
  readonly inputsFile?: string;
  readonly imports: readonly string[];
  readonly device: Device;
  readonly options: PerformanceTestOptions;
  readonly format: Format;
  readonly outputFile?: string;
  readonly force: boolean;
  readonly baselineFile?: string;
  readonly threshold?: number;
}

export function parseFlags(given: readonly string[]): Flags {
  // pnpm passes on the "--" that npm needs before a script's flags.
  const args = given.slice(given[0] === "--" ? 1 : 0);
  assertKnownFlags(args);
  const { values } = parseArgs({ args, options: FLAGS });
  const { device, ctx, dtype, profiler, baseline, threshold, "output-file": outputFile } = values;
  if (device !== undefined && ctx !== undefined) throw new TypeError("--ctx is another name for --device; give one");
  if (threshold !== undefined && baseline === undefined) throw new TypeError("--threshold needs --baseline");
  const counts = { warmup: wholeNumber("warmup", values.warmup), runs: wholeNumber("runs", values.runs) };
  const method = methodOf({ dtype, profiler, ...counts } as PerformanceTestOptions);
  const formatByEnding = FORMATS.find((format) => extname(outputFile ?? "").toLowerCase() === `.${format}`);
  return {
    help: values.help ?? false,
    list: values.list ?? false,
    ops: words("ops", values.ops),
    categories: words("category", values.category),
    inputsFile: values.inputs,
    imports: values.import ?? [],
    device: deviceOf(device ?? ctx ?? "cpu"),
    options: { ...method, sizes: words("sizes", values.sizes)?.map((size) => oneOf("size", size, SIZES)) },
    format: oneOf("format", values["output-format"] ?? formatByEnding ?? "table", FORMATS),
    outputFile,
    force: values.force ?? false,
    baselineFile: baseline,
    threshold: threshold === undefined ? undefined : percentage(threshold),
  };
}

function assertKnownFlags(args: string[]): void {
  const known = Object.keys(FLAGS).map((name) => `--${name}`);
  for (const token of parseArgs({ args, options: FLAGS, strict: false, tokens: true }).tokens) {
    if (token.kind === "positional") throw new TypeError(`unexpected "${token.value}"; name ops as --ops a,b`);
    if (token.kind === "option" && !Object.hasOwn(FLAGS, token.name)) {
      // The whole word, as "-ops" is read as several short flags.
      throw unknown("flag", args[token.index].split("=")[0], known);
    }
  }
}

function words(flag: string, lists?: readonly string[]): string[] | undefined {
  const found = lists?.flatMap((list) => list.split(",").flatMap((word) => word.trim() || []));
  if (found?.length === 0) throw new TypeError(`--${flag} needs one or more names`);
  return found;
}

function wholeNumber(flag: string, text?: string): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text)) return Number(text);
  throw new TypeError(`--${flag} must be a whole number, not "${text}"`);
}

function percentage(text: string): number {
  if (!/^(\d+\.?\d*|\.\d+)%?$/.test(text)) throw new TypeError(`--threshold must be a percentage, not "${text}"`);
  const percent = Number.parseFloat(text);
  if (text.endsWith("%") || percent === 0 || percent >= 1) return percent;
  throw new TypeError(`--threshold is a percentage: write ${Number((100 * percent).toFixed(6))}, or ${text}% if meant`);
}

/** Takes MXNet's spellings too: `gpu`, `gpu(0)` and `cpu(0)`. */
function deviceOf(text: string): Device {
  const [, name = text, index = "0"] = /^(\w+)\((\d+)\)$/.exec(text) ?? [];
  const device = name === "gpu" ? "webgpu" : oneOf<Device>("device", name, ["cpu", "webgpu"]);
  if (Number(index) === 0) return device;
  throw new RangeError(`there is no ${text}: only the first ${name} can be chosen`);
}

import { accessSync, constants, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import * as v from "valibot";
import { messageOf } from "../inputs/checks.ts";
import type { Report } from "../report/report.ts";

const MOST_BYTES = 64 * 2 ** 20;

const milliseconds = v.pipe(v.number(), v.finite(), v.minValue(0));
const timing = v.optional(v.looseObject({ min: milliseconds, p50: milliseconds }));

/** The parts of a report that a comparison reads. */
const baselineSchema = v.looseObject({
  schema: v.literal(1),
  environment: v.looseObject({}),
  method: v.looseObject({}),
  results: v.array(
    v.looseObject({ op: v.string(), inputs: v.string(), forward: timing, backward: timing, total: timing }),
  ),
});

export function readJson(file: string): unknown {
  try {
    if (statSync(file).size > MOST_BYTES) throw new RangeError(`it is larger than ${MOST_BYTES / 2 ** 20} MiB`);
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file)));
  } catch (error) {
    throw new Error(`cannot read ${file} as JSON: ${messageOf(error)}`);
  }
}

export function readBaseline(file: string): Report {
  const json = readJson(file);
  const [issue] = v.safeParse(baselineSchema, json, { abortEarly: true }).issues ?? [];
  if (!issue) return json as Report;
  throw new TypeError(
    `${file} is not a report from opperf -f json: ${v.getDotPath(issue) ?? "file"}: ${issue.message}`,
  );
}

/** Finds out before the run, and not minutes later, whether its report can be saved. */
export function assertWritable(file: string, force: boolean): void {
  if (file === "") throw new TypeError("--output-file needs a name");
  const existing = statSync(file, { throwIfNoEntry: false });
  if (existing?.isDirectory()) throw new Error(`${file} is a folder`);
  if (existing && !force) throw new Error(`${file} exists; pass --force to overwrite it`);
  try {
    accessSync(existing ? file : dirname(file), constants.W_OK);
  } catch (error) {
    throw new Error(`cannot write ${file}: ${messageOf(error)}`);
  }
}

export function save(file: string, text: string, force: boolean): void {
  writeFileSync(file, text, { flag: force ? "w" : "wx" });
}

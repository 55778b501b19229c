import type { Options } from "../options.ts";
import { type Figures, type Lane, race } from "../race.ts";
import { round } from "../report.ts";

/** One figure, and the target that it is held to, if any. */
export interface Finding {
  subject: string;
  value: number;
  unit: string;
  atMost?: number;
  atLeast?: number;
}

export interface Check {
  summary: string;
  /** What it runs when no workload is named. A check without any takes none. */
  workloads?: readonly string[];
  run(options: Options): AsyncGenerator<Finding>;
}

export function isMet({ value, atMost = Infinity, atLeast = -Infinity }: Finding): boolean {
  return value >= atLeast && value <= atMost;
}

export function findingLine(finding: Finding): string {
  const { subject, value, unit, atMost, atLeast } = finding;
  const target = atMost !== undefined ? `at most ${atMost}` : atLeast !== undefined && `at least ${atLeast}`;
  const verdict = target ? ` (${target}: ${isMet(finding) ? "met" : "MISSED"})` : "";
  return `${subject.padEnd(40)}${String(round(value, 3)).padStart(9)} ${unit}${verdict}`;
}

/** Each lane's median milliseconds, taken in turns. */
export async function timesOf(lanes: Lane[], options: Options): Promise<number[]> {
  return (await figuresOf(lanes, options)).map(({ ms }) => ms);
}

export async function figuresOf(lanes: Lane[], options: Options): Promise<Figures[]> {
  return (await race(lanes, options)).map((result): Figures => {
    if ("error" in result) throw new Error(`${result.peer}: ${result.error}`);
    return result;
  });
}

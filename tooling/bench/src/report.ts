import { PYTORCH } from "./entrants.ts";
import type { StepCost } from "./library.ts";
import type { Result } from "./race.ts";

const WIDTH = 15;

export function round(ms: number, digits: number): number {
  return Number(ms.toPrecision(digits));
}

function line([name, ...cells]: string[]): string {
  return name.padEnd(WIDTH) + cells.map((cell: string): string => cell.padStart(WIDTH)).join("");
}

function rounded(cost: StepCost): StepCost {
  return { ...cost, hostMs: round(cost.hostMs, 3) };
}

export function jsonLine(workload: string, result: Result): string {
  const figures =
    "error" in result
      ? { ms: null, firstMs: null, error: result.error }
      : { ms: round(result.ms, 5), firstMs: round(result.firstMs, 5), ...(result.cost && rounded(result.cost)) };
  return JSON.stringify({ peer: result.peer, workload, ...figures });
}

function timeOf(result: Result | undefined): number {
  return result && !("error" in result) ? result.ms : Number.NaN;
}

function timeCell(result: Result, which: "ms" | "firstMs"): string {
  return "error" in result ? "failed" : String(round(result[which], 3));
}

function isPyTorch({ peer }: { peer: string }): boolean {
  return peer === PYTORCH.peer;
}

function overPyTorch(results: Result[]): number {
  return timeOf(results[0]) / timeOf(results.find(isPyTorch));
}

/** Kindling comes first among the entrants, and among the results of a row. */
export function tableHeader(entrants: readonly { peer: string }[]): string {
  const ratios = [...(entrants.length > 1 ? ["speed-up"] : []), ...(entrants.some(isPyTorch) ? ["over pytorch"] : [])];
  return line(["workload", "first step", ...entrants.map(({ peer }): string => peer), ...ratios]);
}

export function tableRow(workload: string, results: Result[]): string {
  const [ours, ...peers] = results;
  const cells = [
    workload,
    timeCell(ours, "firstMs"),
    ...results.map((result: Result): string => timeCell(result, "ms")),
  ];
  const ratio = (value: number, unit: string): string => (Number.isFinite(value) ? round(value, 3) + unit : "-");
  const fastest = Math.min(...peers.map((peer: Result): number => timeOf(peer)).filter(Number.isFinite));
  if (peers.length > 0) cells.push(ratio(fastest / timeOf(ours), "x"));
  if (peers.some(isPyTorch)) cells.push(ratio(overPyTorch(results), ""));
  return line(cells);
}

export function firstStepTable(rows: ReadonlyMap<string, Result[]>): string {
  const [anyRow] = rows.values();
  const lines = [...rows].map(([name, results]: [string, Result[]]): string =>
    line([name, ...results.map((result: Result): string => timeCell(result, "firstMs"))]),
  );
  return [line(["first step", ...anyRow.map(({ peer }: Result): string => peer)]), ...lines].join("\n");
}

/** A mean that left out the models that failed would flatter, so then there is none. */
export function meanOverPyTorch(models: ReadonlyMap<string, Result[]>): string {
  const [names, ratios] = [[...models.keys()], [...models.values()].map(overPyTorch)];
  const subject = `Kindling's time over eager PyTorch's, on ${names.length} model workload${names.length > 1 ? "s" : ""}`;
  const failed = names.filter((_, i: number): boolean => Number.isNaN(ratios[i]));
  if (failed.length > 0) return `${subject}: no mean, since ${failed.join(", ")} failed.`;
  const mean = ratios.reduce((a: number, b: number): number => a * b) ** (1 / ratios.length);
  const worst = Math.max(...ratios);
  return `${subject}: geometric mean ${round(mean, 3)}, highest ${round(worst, 3)} (${names[ratios.indexOf(worst)]}).`;
}

export function costTable(costs: ReadonlyMap<string, StepCost>): string {
  const header = ["warm step", "dispatches", "submits", "readbacks", "uploaded kB", "kernels' MB", "host ms"];
  const rows = [...costs].map(([name, cost]: [string, StepCost]): string[] => {
    const { dispatches, submits, readbacks, uploadedBytes, kernelBytes, hostMs } = cost;
    const sizes = [uploadedBytes && round(uploadedBytes / 1e3, 3), round(kernelBytes / 1e6, 3)];
    return [name, dispatches, submits, readbacks, ...sizes, round(hostMs, 3)].map((cell) => String(cell ?? "-"));
  });
  return [header, ...rows].map(line).join("\n");
}

import type { StepCost } from "./library.ts";
import type { Result } from "./race.ts";

const WIDTH = 13;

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

/** Kindling comes first among the names, and among the results of a row. */
export function tableHeader([ours, ...peers]: string[]): string {
  return line(["workload", "first step", ours, ...peers, ...(peers.length > 0 ? ["speed-up"] : [])]);
}

export function tableRow(workload: string, results: Result[]): string {
  const cell = (ms: number): string => (Number.isNaN(ms) ? "failed" : String(round(ms, 3)));
  const times = results.map((result: Result): number => ("error" in result ? Number.NaN : result.ms));
  const cells = [workload, cell("error" in results[0] ? Number.NaN : results[0].firstMs), ...times.map(cell)];

  const [ours, ...peers] = times;
  const speedUp = Math.min(...peers.filter(Number.isFinite)) / ours;
  if (peers.length > 0) cells.push(Number.isFinite(speedUp) ? `${round(speedUp, 3)}x` : "-");
  return line(cells);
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

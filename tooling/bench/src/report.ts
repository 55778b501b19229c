import type { Result } from "./race.ts";

const WIDTH = 13;

function round(ms: number, digits: number): number {
  return Number(ms.toPrecision(digits));
}

function line([name, ...cells]: string[]): string {
  return name.padEnd(WIDTH) + cells.map((cell: string): string => cell.padStart(WIDTH)).join("");
}

export function jsonLine(workload: string, result: Result): string {
  const figures =
    "error" in result
      ? { ms: null, firstMs: null, error: result.error }
      : { ms: round(result.ms, 5), firstMs: round(result.firstMs, 5) };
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

import { oneLine } from "./columns.ts";
import type { ProfilerName, Report } from "./report.ts";
import { counted, showNumber } from "./wording.ts";

export type Note = readonly [label: string, text: string];

const MEASURES: Readonly<Record<ProfilerName, string>> = {
  native: "kernel time and peak bytes, from the backend",
  wall: "each run timed until the device is idle",
};

/** What every report opens with. */
export function openingNotes({ date, environment, method, ceilings }: Report): Note[] {
  const { device, processor, threads, features, runtime, version } = environment;
  const passes = method.runBackward ? "forward and backward" : "forward only";
  const notes: Note[] = [
    ["Device", `${device}, ${processor}${threads === undefined ? "" : `, ${counted(threads, "thread")}`}`],
    ["Features", features.join(", ") || "none"],
    ["Software", `Kindling ${version}, ${runtime}`],
    ["Date", date],
    ["Profiler", `${method.profiler} (${MEASURES[method.profiler]})`],
    [
      "Method",
      `${method.dtype}, ${passes}, ${counted(method.runs, "run")} after compiling and ${method.warmup} to warm up`,
    ],
    ["Ceilings", `${showNumber(ceilings.gflops)} GFLOP/s, ${showNumber(ceilings.gbps)} GB/s`],
  ];
  return notes.map(([label, text]) => [label, oneLine(text)]);
}

/** Why rows have no times. */
export function closingNotes({ results }: Report): Note[] {
  return results.flatMap(({ op, inputs, error, skipped }): Note[] => {
    const reason = error ?? skipped;
    if (reason === undefined) return [];
    return [[error === undefined ? "Skipped" : "Failed", oneLine(`${op}(${inputs}): ${reason}`)]];
  });
}

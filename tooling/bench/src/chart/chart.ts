import { parse, View } from "vega";
import { compile, type TopLevelSpec } from "vega-lite";
import { round } from "../report.ts";

/** A line of `pnpm bench --json`. A library that failed has no time. */
interface Row {
  peer: string;
  workload: string;
  ms: number | null;
}

const OURS = "#d9480f";
const THEIRS = "#868e96";

/** Reads the results in a file's text. Other lines, such as a package manager's, are passed over. */
export function parseResults(text: string, file: string): Row[] {
  const rows = text.split("\n").flatMap((line: string, i: number): Row[] => {
    if (!line.trim().startsWith("{")) return [];
    try {
      const { peer, workload, ms } = JSON.parse(line.trim());
      if (
        typeof peer === "string" &&
        typeof workload === "string" &&
        (ms === null || (typeof ms === "number" && ms > 0))
      ) {
        return [{ peer, workload, ms }];
      }
      throw new Error('expected {"peer", "workload", "ms"}');
    } catch (cause) {
      throw new Error(`${file}, line ${i + 1}: ${(cause as Error).message}`, { cause });
    }
  });
  if (rows.length === 0) throw new Error(`${file} has no results; make them with pnpm bench --json`);
  return rows;
}

/** An SVG with a panel of bars for each workload, each on its own scale. */
export function drawChart(rows: Row[], title: string): Promise<string> {
  const seen = new Set<string>();
  for (const { peer, workload } of rows) {
    const name = `${peer} on ${workload}`;
    if (seen.has(name)) throw new Error(`there are two results for ${name}; chart one run on one device`);
    seen.add(name);
  }
  const inOrder = (field: "peer" | "workload"): string[] => [...new Set(rows.map((row: Row): string => row[field]))];
  const values = rows.map((row: Row) => ({ ...row, ms: row.ms ?? 0, label: row.ms ? round(row.ms, 3) : "failed" }));
  const spec: TopLevelSpec = {
    title: { text: title, subtitle: "Milliseconds for a step. Shorter is faster.", anchor: "start" },
    data: { values },
    facet: {
      field: "workload",
      sort: inOrder("workload"),
      title: null,
      header: { labelFontWeight: "bold", labelFontSize: 12 },
    },
    columns: 2,
    resolve: { scale: { x: "independent" } },
    config: { view: { stroke: null } },
    spec: {
      width: 280,
      encoding: {
        x: { field: "ms", type: "quantitative", axis: null, scale: { nice: false } },
        y: {
          field: "peer",
          sort: inOrder("peer"),
          title: null,
          axis: { ticks: false, domain: false, labelPadding: 6 },
        },
      },
      layer: [
        {
          mark: "bar",
          encoding: { color: { condition: { test: "datum.peer === 'kindling'", value: OURS }, value: THEIRS } },
        },
        { mark: { type: "text", align: "left", dx: 4 }, encoding: { text: { field: "label" } } },
      ],
    },
  };
  return new View(parse(compile(spec).spec), { renderer: "none" }).toSVG();
}

import Papa from "papaparse";
import { oneOf } from "../inputs/checks.ts";
import { ABSENT, type Column, cellOf, MXNET_COLUMNS, READABLE_COLUMNS } from "./columns.ts";
import { toHtml } from "./html.ts";
import { closingNotes, type Note, openingNotes } from "./notes.ts";
import type { Report } from "./report.ts";
import { summarizeResults } from "./wording.ts";

export const FORMATS = ["table", "md", "json", "csv", "html"] as const;
/** A form in which a report can be written. */
export type Format = (typeof FORMATS)[number];

const WRITERS: Readonly<Record<Format, (report: Report) => string>> = {
  table: toTable,
  md: toMarkdown,
  json: (report) => JSON.stringify(report, null, 2),
  csv: toCsv,
  html: toHtml,
};

/** What a spreadsheet would run as a formula. */
const FORMULA = new RegExp(`^(?!${ABSENT}$)\\s*[=+@-]`);

/** The text of a report. Each format opens with the environment and the method. */
export function formatReport(report: Report, format: Format): string {
  return `${WRITERS[oneOf("format", format, FORMATS)](report)}\n`;
}

function gridOf({ results }: Report, columns: readonly Column[]): string[][] {
  return [columns.map(({ title }) => title), ...results.map((result) => columns.map((each) => cellOf(each, result)))];
}

function toTable(report: Report): string {
  const columns = READABLE_COLUMNS[report.method.profiler];
  const grid = gridOf(report, columns);
  const widths = columns.map((_, at) => grid.reduce((width, row) => Math.max(width, row[at].length), 0));
  const pad = (cell: string, at: number): string => cell[columns[at].show ? "padStart" : "padEnd"](widths[at]);
  const note = ([label, text]: Note): string => `${label.padEnd(10)}${text}`;
  const rows = grid.map((row) => row.map(pad).join("  ").trimEnd());
  return paragraphs(
    openingNotes(report).map(note),
    rows,
    summarizeResults(report.results),
    closingNotes(report).map(note),
  );
}

function toMarkdown(report: Report): string {
  const columns = MXNET_COLUMNS[report.method.profiler];
  const [header, ...rows] = gridOf(report, columns).map((row) => row.map(escapeMarkdown));
  const separator = columns.map(({ show }) => (show ? "---:" : "---"));
  const note = ([label, text]: Note): string => `- **${label}:** ${escapeMarkdown(text)}`;
  const table = [header, separator, ...rows].map((row) => `| ${row.join(" | ")} |`);
  return paragraphs(["# Operator benchmarks"], openingNotes(report).map(note), table, closingNotes(report).map(note));
}

function escapeMarkdown(text: string): string {
  return text.replace(/[\\`*_~$[|]/g, "\\$&").replace(/[&<]/g, (sign) => (sign === "&" ? "&amp;" : "&lt;"));
}

/** Notes are rows that start with `#`, which CSV readers can be told to pass over. */
function toCsv(report: Report): string {
  const note = ([label, text]: Note): string[] => [`# ${label}`, text];
  const grid = gridOf(report, MXNET_COLUMNS[report.method.profiler]);
  const rows = [...openingNotes(report).map(note), ...grid, ...closingNotes(report).map(note)];
  return Papa.unparse(rows, { escapeFormulae: FORMULA, newline: "\n" });
}

function paragraphs(...blocks: readonly string[][]): string {
  return blocks.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n");
}

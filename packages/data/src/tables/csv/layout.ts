import { quote } from "../../checks.ts";
import { checkLimit, type Grid, type Row } from "../grid.ts";
import type { Layout } from "../table.ts";
import { commonest, findHeader } from "./header.ts";

/** Where the table is in a file. Rows are numbered from 1, as in a spreadsheet. */
export interface LayoutOptions {
  /** The row that names the columns, or several whose names are joined. By default it is found, below any title. */
  readonly headerRow?: number | readonly number[];
  /** Names for the columns of a file that has no header. */
  readonly columns?: readonly string[];
  /** Rows to leave out above the data: those below the header, such as units, or at the top if there is none. */
  readonly skipRows?: number;
  /** Rows to leave out at the end, such as totals and footnotes. Blank rows do not count. */
  readonly skipFooter?: number;
  /** `"fill"` ends short rows with missing values. `"skip"` leaves out the rows with too few or too many cells. */
  readonly unevenRows?: "fill" | "skip";
}

const TOTALS =
  /^((grand |sub)?totals?( g[eé]n[eé]ral| geral)?|sum|summe|gesamt(ergebnis|summe)?|(eind)?totaal|totale( complessivo)?|итого|общий итог|[合总総][计計]):?$/i;
const AVERAGES = /^(average|avg|mean|median|mittelwert|moyenne|promedio):?$/i;
const MOST_TOTALS = 5;

/** Finds the header and the rows of data, and checks that they fit together. */
export function findLayout(grid: Grid, options: LayoutOptions): Layout {
  const { rowNumbers } = grid;
  if (grid.length === 0) throw new Error("it is empty");
  const end = Math.max(0, grid.length - (options.skipFooter ?? 0));
  const headerRows = options.columns ? [] : [options.headerRow ?? rowNumbers[findHeader(grid, end)]].flat();
  const blank = headerRows.find((number) => !rowNumbers.includes(number));
  if (blank) throw new Error(`the headerRow option names row ${blank}, which is blank or past the end`);
  const above = Math.max(0, ...headerRows) + (options.skipRows ?? 0);
  const first = rowNumbers.findIndex((number) => number > above);
  const candidates = new Uint32Array(first < 0 ? 0 : Math.max(0, end - first)).map((_, i) => first + i);
  const header = options.columns ?? joinNames(headerRows.map((number) => grid.row(rowNumbers.indexOf(number))));

  const columns = findColumns(grid, header, candidates);
  const rows = evenRows(grid, candidates, header, (columns.at(-1)?.[1] ?? 0) + 1, options.unevenRows);
  if (rows.length === 0) throw new Error("it has no rows of data");
  checkLimit("cells", rows.length * columns.length);
  if (options.skipFooter === undefined) refuseTotals(grid, rows);
  return { grid, columns, rows };
}

/** A name in an upper row also stands for the empty cells to its right, as a merged cell does. */
function joinNames(rows: readonly Row[]): Row {
  const groups = rows.map(() => "");
  return Array.from({ length: Math.max(...rows.map((row) => row.length)) }, (_, position) => {
    const highest = rows.findIndex((row) => row[position]);
    if (highest < 0) return "";
    for (let level = highest; level < rows.length; level++) groups[level] = rows[level][position] ?? "";
    return groups.filter(Boolean).join(" ");
  });
}

/** A column with neither a name nor a value is only what a spreadsheet leaves around a table. */
function findColumns(grid: Grid, header: Row, rows: Uint32Array): Layout["columns"] {
  const isUsed = header.map((name) => name.trim() !== "");
  for (const row of isUsed.includes(false) ? rows : []) {
    for (let position = 0; position < grid.width(row); position++) isUsed[position] ||= grid.cell(row, position) !== "";
  }
  return header.flatMap((name, position) => (isUsed[position] ? [[name || `Unnamed: ${position}`, position]] : []));
}

function evenRows(grid: Grid, rows: Uint32Array, header: Row, needed: number, uneven?: "fill" | "skip"): Uint32Array {
  // One row that is longer than the rest has shifted cells, even if the last is empty.
  const longest = Math.max(header.length, commonest(rows.map((row) => grid.width(row))));
  const isKept = (row: number, i: number): boolean => {
    const width = grid.width(row);
    const isLong = width > longest || (width > needed && grid.row(row).slice(needed).some(Boolean));
    if (!isLong && (width >= needed || uneven === "fill")) return true;
    if (uneven === "skip") return false;
    const fixes = [
      isLong ? "Put quotes around cells that hold the delimiter" : "Fill it",
      `set the unevenRows option to ${isLong ? '"skip"' : '"fill" or "skip"'}`,
      i < 3 && "say where the header is with the headerRow option",
      i === 0 && "name every column with the columns option, and pass over any header with the skipRows option",
      i > 0 &&
        i >= rows.length - 20 &&
        `set the skipFooter option to ${rows.length - (totalsIn(grid, rows.subarray(0, i)) ?? i)}`,
    ];
    const problem = `row ${grid.rowNumbers[row]} (${quote(grid.cell(row, 0))}…) has ${width} cells, not ${needed}`;
    throw new Error(`${problem}. ${fixes.filter(Boolean).join(", or ")}.`);
  };
  return rows.every(isKept) ? rows : rows.filter(isKept);
}

/** A row of totals would pass for one more sample, and an extreme one. */
function refuseTotals(grid: Grid, rows: Uint32Array): void {
  const start = totalsIn(grid, rows);
  if (start === undefined) return;
  const [last, label] = [rows[start], grid.row(rows[start]).find(Boolean) as string];
  const fix = `Delete it or set the skipFooter option: ${rows.length - start} leaves it out, and 0 keeps it.`;
  throw new Error(`row ${grid.rowNumbers[last]} starts with ${quote(label)}, so it may hold totals. ${fix}`);
}

/** Where the totals and averages start that end these rows. A label that the data has too is just a value. */
function totalsIn(grid: Grid, rows: Uint32Array): number | undefined {
  let [start, hasTotal] = [rows.length, false];
  for (; start > 0 && start > rows.length - MOST_TOTALS; start--) {
    const last = rows[start - 1];
    const position = Math.max(0, grid.row(last).findIndex(Boolean));
    const label = grid.cell(last, position);
    const isSummary = TOTALS.test(label) || AVERAGES.test(label);
    if (!isSummary || rows.find((row) => grid.cell(row, position) === label) !== last) break;
    hasTotal ||= TOTALS.test(label);
  }
  return hasTotal ? start : undefined;
}

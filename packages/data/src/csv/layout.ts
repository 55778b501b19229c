import { quote } from "../checks.ts";
import { looksLikeNumber } from "./numbers.ts";
import { commonest, FIRST_ROWS, isBlank, type Row } from "./rows.ts";

/** Where the table is in a file. Rows are numbered from 1, as in a spreadsheet. */
export interface LayoutOptions {
  /** The row that names the columns. By default it is found, below any title. */
  readonly headerRow?: number;
  /** Names for the columns of a file that has no header. */
  readonly columns?: readonly string[];
  /** Rows to leave out above the data: those below the header, such as units, or at the top if there is none. */
  readonly skipRows?: number;
  /** Rows to leave out at the end, such as totals and footnotes. Blank rows do not count. */
  readonly skipFooter?: number;
}

export interface Layout {
  /** Each column's name, and its place in a row. */
  readonly columns: readonly { name: string; position: number }[];
  readonly rows: readonly Row[];
  readonly rowNumbers: readonly number[];
}

export function clean(cell: string): string {
  return cell.trim().normalize();
}

/** Finds the header and the rows of data, and checks that they fit together. */
export function findLayout(all: readonly Row[], options: LayoutOptions): Layout {
  const filledRows = all.map((_, index) => index + 1).filter((number) => !all[number - 1].every(isBlank));
  if (filledRows.length === 0) throw new Error("it is empty");
  const aboveFooter = filledRows.slice(0, Math.max(0, filledRows.length - (options.skipFooter ?? 0)));
  const headerRow = options.columns ? 0 : (options.headerRow ?? findHeader(all, aboveFooter));
  const rowNumbers = aboveFooter.filter((number) => number > headerRow + (options.skipRows ?? 0));
  if (rowNumbers.length === 0) throw new Error("it has no rows of data");
  const header = (options.columns ?? all[headerRow - 1]).map(clean);
  const rows = rowNumbers.map((number) => all[number - 1]);

  // A column with neither a name nor a value is only what a spreadsheet leaves around a table.
  const columns = header.flatMap((name, position) => {
    if (name === "" && rows.every((row) => isBlank(row[position] ?? ""))) return [];
    return [{ name: name || `Unnamed: ${position}`, position }];
  });
  const needed = (columns.at(-1)?.position ?? 0) + 1;
  // One row that is longer than the rest has shifted cells, even if the last is empty.
  const longest = Math.max(header.length, commonest(rows.map((row) => row.length)));
  rows.forEach((row, i) => {
    if (row.length >= needed && row.length <= longest && row.slice(needed).every(isBlank)) return;
    const fix = row.length < needed ? "Fill it, or delete it" : "Put quotes around cells that hold the delimiter";
    throw new Error(`row ${rowNumbers[i]} (${quote(row[0])}…) has ${row.length} cells, not ${needed}. ${fix}.`);
  });
  if (options.skipFooter === undefined) refuseTotals(rows, rowNumbers);
  return { columns, rows, rowNumbers };
}

/** The first row that is about as full as the table. What stands above it must be plainly smaller. */
function findHeader(all: readonly Row[], filledRows: readonly number[]): number {
  const numbers = filledRows.slice(0, FIRST_ROWS);
  const rows = numbers.map((number) => all[number - 1]);
  const width = commonest(rows.map((row) => row.length));
  const filledCount = (row: Row): number => row.filter((cell) => !isBlank(cell)).length;
  const used = rows.reduce((most, row) => (row.length === width ? Math.max(most, filledCount(row)) : most), 0);
  // pandas and R leave the column of row names without a name.
  const isHeader = (row: Row): boolean => filledCount(row) + Number(isBlank(row[0])) >= used;
  const isTitle = (row: Row): boolean => filledCount(row) <= used / 2 || (row.length <= 2 && row.length < width);
  const index = rows.findIndex((row) => isHeader(row) || !isTitle(row));
  if (index < 0) throw new Error("it has no rows of data");

  const fix = "Say which row names the columns with the headerRow option, or name them with the columns option.";
  const number = rows[index].map(clean).find(looksLikeNumber);
  if (number)
    throw new Error(`row ${numbers[index]} holds the number ${quote(number)}, so it may be no header. ${fix}`);
  if (!isHeader(rows[index])) throw new Error(`row ${numbers[index]} does not name every column. ${fix}`);
  return numbers[index];
}

/** A row of totals would pass for one more sample, and an extreme one. */
function refuseTotals(rows: readonly Row[], rowNumbers: readonly number[]): void {
  const last = rows[rows.length - 1];
  const position = last.findIndex((cell) => !isBlank(cell));
  const label = clean(last[position]);
  if (!/^((grand |sub)?totals?|sum):?$/i.test(label)) return;
  if (rows.findIndex((row) => clean(row[position]) === label) < rows.length - 1) return;
  const fix = "Delete it or set the skipFooter option: 1 leaves it out, and 0 keeps it.";
  throw new Error(`row ${rowNumbers.at(-1)} starts with ${quote(label)}, so it may hold totals. ${fix}`);
}

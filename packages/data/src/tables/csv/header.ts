import { quote } from "../../checks.ts";
import { isMissing } from "../column.ts";
import { isDate } from "../dates.ts";
import type { Grid, Row } from "../grid.ts";
import { isNumber } from "../numbers.ts";

/** The delimiter and the header are found within this many rows. */
export const FIRST_ROWS = 200;

const LINED_UP_NUMBERS = /^[-\d.]+\s+[-\d.]+\s[-\d.\s]+$/;
const FIX =
  "Say which row names the columns with the headerRow option, or if none does, name them with the columns option.";

/** The header's index among the first `count` rows. It throws rather than guess. */
export function findHeader(grid: Grid, count: number): number {
  const rows = Array.from({ length: Math.min(count, FIRST_ROWS) }, (_, row) => grid.row(row));
  const table = withoutComments(rows);
  const width = commonest(table.map((row) => row.length));
  const usual = commonest(table.filter((row) => row.length === width).map(filledCount));
  const isSmall = (row: Row): boolean => {
    const filled = filledCount(row);
    // pandas and R leave the column of row names without a name.
    if (filled + Number(row[0] === "") >= usual) return filled === 1 && row.length === 1 && width > 1;
    return filled <= usual / 2 || (row.length <= 2 && row.length < width);
  };
  const isAboveTable = (row: Row, i: number): boolean =>
    isSmall(row) ||
    (isComment(row) && (row.length !== width || isComment(rows[i + 1] ?? []) || namesValues(rows, i + 1)));
  const index = rows.findIndex((row, i) => !isAboveTable(row, i));
  if (index < 0) throw new Error("it has no rows of data");

  const [header, next = []] = rows.slice(index);
  const fail = (row: number, doubt: string): Error => new Error(`row ${grid.rowNumbers[row]} ${doubt}. ${FIX}`);
  const isProven = namesValues(rows, index);
  const blanksAfter = (row: number): number => grid.rowNumbers[row + 1] - grid.rowNumbers[row] - 1;
  // What a blank row sets apart is no header, unless blank rows stand between all.
  const spacing = Math.min(blanksAfter(index) || 0, blanksAfter(index + 1) || 0);
  for (let row = index - 1; row >= 0 && blanksAfter(row) <= spacing; row--) {
    if (!isTitle(rows[row], header, isProven)) throw fail(row, "could be a title, the header or a part of the header");
  }
  const doubt = whyData(header, rows.slice(index + 1), isProven);
  if (doubt) throw fail(index, `${doubt}, so it may be no header`);
  // A row that is longer than the others is refused later, by its own number.
  if (next.slice(0, width).some((cell, i) => i > 0 && cell !== "" && !header[i])) {
    throw fail(index, "does not name every column");
  }
  return index;
}

/** Whether a row directly above the header can be neither a header itself nor a row of group names. */
function isTitle(row: Row, header: Row, isProven: boolean): boolean {
  if (isComment(row) || (row.length === 1 && header.length > 2)) return true;
  const start = (cells: Row): number => cells.findIndex((cell) => cell !== "");
  return isProven && (row.length < header.length || (filledCount(row) === 1 && start(row) === start(header)));
}

/** Whether the row has a word above a column of numbers or dates, which no row of data has. */
function namesValues(rows: readonly Row[], index: number): boolean {
  return (rows[index] ?? []).some((name, i) => {
    if (!/\p{L}/u.test(name) || isMissing(name) || isValue(name)) return false;
    const cells = rows.slice(index + 1).flatMap((row) => (isMissing(row[i] ?? "") ? [] : row[i]));
    return cells.filter(isValue).length > 0.75 * cells.length;
  });
}

/** What makes a row look like those below it, if anything does. */
function whyData(header: Row, below: readonly Row[], isProven: boolean): string | undefined {
  const numbers = header.filter((cell) => isNumber(cell) || LINED_UP_NUMBERS.test(cell));
  if (numbers.length > 0 && !areLabels(numbers, header, below, isProven))
    return `holds the number ${quote(numbers[0])}`;
  if (isProven) return undefined;
  const date = header.find((cell, i) => isDate(cell) && isDate(below[0]?.[i] ?? ""));
  if (date) return `holds the date ${quote(date)}`;
  const repeated = header.find((cell, i) => cell !== "" && !isNumber(cell) && below.some((row) => row[i] === cell));
  return repeated && `holds ${quote(repeated)}, as rows below it do`;
}

/** Whether numbers name columns: rising ones beside words or row names, or years above values that are none. */
function areLabels(numbers: Row, header: Row, below: readonly Row[], isProven: boolean): boolean {
  if (numbers.length < 2 || !numbers.every((cell, i) => i === 0 || Number(cell) > Number(numbers[i - 1]))) return false;
  const namesRows = header[0] === "" && below.every(([name]) => name !== "");
  if ((isProven || namesRows) && below.length >= 5 && numbers.length > 2) return true;
  const isYear = (cell: string): boolean => /^(18|19|20)\d\d$/.test(cell);
  const fourDigits = (i: number): number => below.filter((row) => /^\d{4}$/.test(row[i] ?? "")).length;
  const overYears = header.some((cell, i) => isYear(cell) && fourDigits(i) > below.length / 4);
  return numbers.every(isYear) && below.length > 1 && !overYears;
}

function isValue(cell: string): boolean {
  return isNumber(cell) || isDate(cell);
}

function isComment([first = ""]: Row): boolean {
  return /^#(?!\S)|^##/.test(first);
}

/** Notes at the top may outnumber the rows of data. */
export function withoutComments(rows: readonly Row[]): readonly Row[] {
  const first = rows.findIndex((row) => !isComment(row));
  return rows.slice(Math.max(0, first));
}

function filledCount(row: Row): number {
  return row.filter((cell) => cell !== "").length;
}

/** The larger wins a tie, since the title above a table is narrower than the table. */
export function commonest(widths: Iterable<number>): number {
  const counts = new Map<number, number>();
  for (const width of widths) counts.set(width, (counts.get(width) ?? 0) + 1);
  return [...counts].sort(([a, timesA], [b, timesB]) => timesB - timesA || b - a)[0]?.[0] ?? 0;
}

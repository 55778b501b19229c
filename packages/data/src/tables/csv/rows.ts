import { dsvFormat } from "d3-dsv";
import type { Row } from "../grid.ts";

/** A quoted cell, without its closing quote. */
const OPENED = '"[^"]*(?:""[^"]*)*';

/** How a file's lines are cut into cells. */
export interface Dialect {
  /** Null for a single column. */
  readonly delimiter: string | null;
  /** Whether any run of spaces and tabs is one delimiter. */
  readonly isAligned: boolean;
  readonly quotes: boolean;
}

function isBlank(row: Row): boolean {
  return row.every((cell) => cell.trim() === "");
}

/** Blank rows are counted but not added, so that a row's number is the one that a spreadsheet shows. */
export function parseRows(
  pieces: Iterable<string>,
  dialect: Dialect,
  add: (rowNumber: number, cells: Row) => void,
): void {
  let [pending, unfinished, rowNumber] = ["", 0, 0];
  const parse = (isLast: boolean): void => {
    const text = prepared(pending, dialect);
    const { end, isOpen } = soundRows(text, dialect);
    for (const row of split(text.slice(0, end), dialect)) {
      rowNumber++;
      if (!isBlank(row)) add(rowNumber, row);
      else if (dialect.delimiter === null && row.length === 2) add(rowNumber, [""]);
    }
    pending = text.slice(end);
    unfinished = pending.length;
    if (unfinished === 0 || (isOpen && !isLast)) return;
    const problem = isOpen ? "a quote is never closed" : "text follows a closing quote";
    const fix =
      "Inside a quoted cell, write a quote twice. If the file quotes no cells, set the quotes option to false";
    throw new Error(`row ${rowNumber + 1}: ${problem}. ${fix}.`);
  };
  for (const piece of pieces) {
    pending += piece;
    // A quoted cell that spans many pieces would otherwise be scanned again for each.
    if (pending.length >= 2 * unfinished) parse(false);
  }
  parse(true);
}

/** Files with tabs often quote nothing. A cell that starts with a quote and a later one that ends in one then make one cell. */
export function refuseSwallowedRows(rowNumber: number, cells: Row): void {
  if (!cells.some((cell) => cell.includes("\n") && cell.includes("\t"))) return;
  const lines = cells.join("\t").split("\n").filter(Boolean);
  if (lines.some((line) => line.split("\t").length !== cells.length)) return;
  throw new Error(
    `row ${rowNumber} has a quoted cell over ${lines.length} lines, each of which could be a row. ` +
      "Set the quotes option: to false if they are rows, or to true.",
  );
}

/** The first rows that are not blank. A line whose quotes do not fit the dialect is one cell. */
export function previewRows(start: string, dialect: Dialect, count: number): Row[] {
  let rows: Row[] = [];
  for (let text = prepared(start, dialect); text !== "" && rows.length < count; ) {
    const { end } = soundRows(text, dialect);
    const next = text.indexOf("\n", end) + 1 || text.length;
    rows = [...rows, ...split(text.slice(0, end), dialect), [text.slice(end, next)]].filter((row) => !isBlank(row));
    text = text.slice(next);
  }
  return rows.slice(0, count);
}

function split(text: string, { delimiter, quotes }: Dialect): Row[] {
  const separator = delimiter ?? ",";
  if (quotes) return dsvFormat(separator).parseRows(text);
  return text
    .split("\n")
    .slice(0, -1)
    .map((line) => line.split(separator));
}

/**
 * Where the rows with sound quotes end, since the parser lets any pass. What follows `isOpen` if the text ends inside
 * one of its cells.
 */
function soundRows(text: string, { delimiter, quotes }: Dialect): { end: number; isOpen: boolean } {
  if (!quotes || !text.includes('"')) return { end: text.length, isOpen: false };
  const separator = escaped(delimiter);
  const cell = `(?:${OPENED}"|(?!")[^${separator}\\n]*)`;
  const startOfRow = `(?:${cell}[${separator}])*`;
  const row = new RegExp(`${startOfRow}${cell}\\n`, "y");
  let end = 0;
  while (row.test(text)) end = row.lastIndex;
  return { end, isOpen: new RegExp(`^${startOfRow}${OPENED}$`).test(text.slice(end)) };
}

/** Takes out the spaces that the parser would misread, leaving quoted cells as they are. */
function prepared(text: string, { delimiter, isAligned, quotes }: Dialect): string {
  if (isAligned) {
    const gaps = new RegExp(`(${quotes ? `(?<!\\S)${OPENED}"?` : "(?!)"})|^[ \\t]+|[ \\t]+$|([ \\t]+)`, "gm");
    return text.replace(gaps, (_, cell?: string, gap?: string) => cell ?? (gap ? " " : ""));
  }
  if (!quotes || delimiter === " " || !/ "|" |^""$/m.test(text)) return text;
  // The parser sees a quote only right beside a delimiter, but people type spaces between them.
  const tight = text.replace(new RegExp(`(^|[${escaped(delimiter)}]) *(${OPENED}"?) *`, "gm"), "$1$2");
  if (delimiter !== null) return tight;
  // In a single column, "" is a missing value and not a blank row. A second cell carries that through the parser.
  return tight.replace(new RegExp(`^${OPENED}"?\n?`, "gm"), (cell) => (cell === '""\n' ? '"",\n' : cell));
}

/** For use between the brackets of a regular expression. */
function escaped(delimiter: string | null): string {
  return (delimiter ?? ",").replace(/[\\\]^]/, "\\$&");
}

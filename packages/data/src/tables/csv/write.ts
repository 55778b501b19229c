import { check, is } from "@kindling/tensor/internal";

type Cell = string | number | bigint | boolean | Date | null | undefined;

/** Where a formula could start. To a spreadsheet that separates cells by semicolons or tabs, that is also after one. */
const FORMULA = /(^|[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])/g;
const NEGATIVE_NUMBER = /^-\d+(\.\d+)?$/;

const CELL = is.that("text, a number, a boolean, a date or null", (value) => {
  return Object(value) !== value || value instanceof Date;
});

/** The text of a CSV file. Text that a spreadsheet would run as a formula gets a leading apostrophe. */
export function formatCsv(columns: readonly string[], rows: Iterable<ArrayLike<Cell>>): string {
  check("formatCsv", "columns", columns, is.listOf(is.string));
  const lines = [columns, ...rows].map((row, i) => {
    if (typeof row === "string" || row.length !== columns.length) {
      throw new RangeError(`formatCsv: rows[${i - 1}] must be a list of ${columns.length} cells, one for each column`);
    }
    const line = Array.from(row, (cell) => quoted(textOf(check("formatCsv", "a cell", cell, CELL)))).join(",");
    // Alone on its line, an empty cell would pass for a blank row.
    return `${line || '""'}\n`;
  });
  return lines.join("");
}

function quoted(text: string): string {
  return /^'|[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function textOf(cell: Cell): string {
  if (typeof cell === "string") return NEGATIVE_NUMBER.test(cell) ? cell : cell.replace(FORMULA, "$1'");
  if (cell instanceof Date) return cell.toJSON() ?? "";
  return Number.isNaN(cell) ? "" : String(cell ?? "");
}

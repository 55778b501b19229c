/** One column's cells, made as they are read. */
export interface Column {
  readonly length: number;
  /** Empty if the value is missing. */
  cell(row: number): string;
  /** An error that says where the cell is. */
  error(row: number, problem: string): Error;
}

const MISSING = /^(|na|n\/a|#n\/a|<na>|nan|null|\?)$/i;

export function isMissing(cell: string): boolean {
  // Most cells are long, or start with a digit or a minus.
  return cell.length <= 4 && !(cell.charCodeAt(0) < 58) && MISSING.test(cell);
}

/** The first row whose cell is not missing and passes `test`, or -1. */
export function findRow(column: Column, test: (cell: string) => boolean): number {
  for (let row = 0; row < column.length; row++) {
    const cell = column.cell(row);
    if (cell !== "" && test(cell)) return row;
  }
  return -1;
}

/** Whether most of the cells that are not missing pass `test`. */
export function mostly(column: Column, test: (cell: string) => boolean): boolean {
  let lead = 0;
  for (let row = 0; row < column.length && Math.abs(lead) <= column.length - row; row++) {
    const cell = column.cell(row);
    if (cell !== "") lead += test(cell) ? 1 : -1;
  }
  return lead > 0;
}

/** For a cell that does not belong in its column, with the options that would explain it. */
export function strayError(column: Column, row: number, problem: string): Error {
  const fixes = [
    "If it stands for no value, name it with the missingValues option",
    row < 2 && "If the row is part of the header, leave it out with the skipRows option",
    row >= Math.max(2, column.length - 5) && "If the row is a footnote, leave it out with the skipFooter option",
  ];
  return column.error(row, `${problem}. ${fixes.filter(Boolean).join(". ")}.`);
}

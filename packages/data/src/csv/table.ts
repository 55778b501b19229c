import { quote, refuseUnknown } from "../checks.ts";
import type { ShapedArray } from "../samples/sample.ts";
import { clean, type Layout } from "./layout.ts";
import { type DecimalMark, isMissing, looksLikeNumber, parseNumber, provenMark } from "./numbers.ts";

export interface ColumnOptions<T> {
  /** Stands in for cells that are empty or hold `NA`, `N/A`, `#N/A`, `<NA>`, `NaN`, `null` or `?`. */
  readonly missing?: T;
}

/** The cells of a CSV file, by column. A column is found whatever the letter case and spacing of its name. */
export interface Table {
  readonly columns: readonly string[];
  /** The number of rows of data. */
  readonly length: number;
  /** Where each row of data is in the file, numbered as in a spreadsheet. */
  readonly rowNumbers: readonly number[];
  /** The name as the file spells it. It throws if there is no such column. */
  column(name: string): string;
  /** Whether most of the cells that are not missing look like numbers. */
  isNumeric(column: string): boolean;
  /** The cells, trimmed and in Unicode's composed form. */
  text(column: string, options?: ColumnOptions<string>): string[];
  /** Throws at a cell that is not a finite number, and at a missing one unless `missing` is given. */
  numbers(column: string, options?: ColumnOptions<number>): Float64Array;
  /** Columns of numbers side by side, as `float32` `[length, columns.length]`, for `fromArrays`. */
  matrix(columns: readonly string[], options?: ColumnOptions<number>): ShapedArray;
}

export interface Origin {
  /** For messages. */
  readonly name: string;
  readonly decimal?: DecimalMark;
  readonly isCommaSeparated: boolean;
}

export class CsvTable implements Table {
  readonly columns: readonly string[];
  readonly length: number;
  readonly rowNumbers: readonly number[];
  readonly #layout: Layout;
  readonly #origin: Origin;
  readonly #byFoldedName = new Map<string, Layout["columns"][number][]>();
  #provenMarks: DecimalMark[] | undefined;

  constructor(layout: Layout, origin: Origin) {
    this.columns = layout.columns.map(({ name }) => name);
    this.length = layout.rows.length;
    this.rowNumbers = layout.rowNumbers;
    this.#layout = layout;
    this.#origin = origin;
    for (const column of layout.columns) {
      const alike = this.#byFoldedName.get(fold(column.name)) ?? [];
      this.#byFoldedName.set(fold(column.name), alike);
      alike.push(column);
    }
  }

  column(name: string): string {
    return this.#find(name).name;
  }

  isNumeric(column: string): boolean {
    return areNumeric(this.text(column));
  }

  text(column: string, { missing, ...unknown }: ColumnOptions<string> = {}): string[] {
    refuseUnknown("text", unknown);
    const cells = this.#cellsAt(this.#find(column).position);
    return missing === undefined ? cells : cells.map((cell) => (isMissing(cell) ? missing : cell));
  }

  numbers(column: string, { missing, ...unknown }: ColumnOptions<number> = {}): Float64Array {
    refuseUnknown("numbers", unknown);
    const cells = this.text(column);
    const mark = this.#decimalMark(column, cells);
    return new Float64Array(cells.length).map((_, row) => {
      const cell = cells[row];
      const value = parseNumber(cell, mark);
      if (Number.isFinite(value)) return value;
      if (missing !== undefined && isMissing(cell)) return missing;
      throw this.#cellError(row, column, whyNoNumber(cell, mark));
    });
  }

  matrix(columns: readonly string[], options?: ColumnOptions<number>): ShapedArray {
    const data = new Float32Array(this.length * columns.length);
    columns.forEach((column, position) => {
      this.numbers(column, options).forEach((value, row) => {
        const overflows = Number.isFinite(value) && !Number.isFinite(Math.fround(value));
        if (overflows) throw this.#cellError(row, column, `${value} does not fit float32`);
        data[row * columns.length + position] = value;
      });
    });
    return { data, shape: [this.length, columns.length] };
  }

  #cellsAt(position: number): string[] {
    return this.#layout.rows.map((row) => clean(row[position]));
  }

  #find(name: string): Layout["columns"][number] {
    const alike = this.#byFoldedName.get(fold(name)) ?? [];
    const found = alike.length === 1 ? alike : alike.filter((column) => column.name === clean(name));
    if (found.length === 1) return found[0];
    if (alike.length > 1) throw new Error(`${this.#origin.name}: ${alike.length} columns are named ${quote(name)}`);
    const known = this.columns.slice(0, 40).map(quote).join(", ") + (this.columns.length > 40 ? ", …" : "");
    throw new Error(`${this.#origin.name}: it has no column ${quote(name)}, only ${known}`);
  }

  /** The column's own cells decide; failing that, the other columns, if they agree. */
  #decimalMark(column: string, cells: readonly string[]): DecimalMark {
    const own = this.#origin.decimal ?? provenMark(cells);
    if (own) return own;
    const unclear = cells.findIndex((cell) => /[.,]/.test(cell) && !Number.isNaN(parseNumber(cell, ".")));
    if (unclear < 0) return ".";
    if (this.#origin.isCommaSeparated && !cells.some((cell) => cell.includes(","))) return ".";
    this.#provenMarks ??= this.#layout.columns.flatMap(({ position }) => {
      const others = this.#cellsAt(position);
      return (areNumeric(others) && provenMark(others)) || [];
    });
    if (new Set(this.#provenMarks).size === 1) return this.#provenMarks[0];
    const [withPoint, withComma] = [parseNumber(cells[unclear], "."), parseNumber(cells[unclear], ",")];
    const problem = `${quote(cells[unclear])} could be ${withPoint} or ${withComma}`;
    throw this.#cellError(unclear, column, `${problem}. Set the decimal option to "." or ","`);
  }

  #cellError(row: number, column: string, problem: string): Error {
    return new Error(`${this.#origin.name}: row ${this.rowNumbers[row]}, column ${quote(column)}: ${problem}`);
  }
}

function fold(name: string): string {
  return clean(name).toLowerCase().replace(/\s+/g, " ");
}

function areNumeric(cells: readonly string[]): boolean {
  const present = cells.filter((cell) => !isMissing(cell));
  return present.filter(looksLikeNumber).length > present.length / 2;
}

function whyNoNumber(cell: string, mark: DecimalMark): string {
  if (isMissing(cell)) return `the value is missing (${quote(cell)}). Fill it in, or give the missing option`;
  if (!Number.isNaN(parseNumber(cell, mark))) return `${quote(cell)} is too large`;
  const fitsOtherMark = !Number.isNaN(parseNumber(cell, mark === "." ? "," : "."));
  return `${quote(cell)} is not a number${fitsOtherMark ? ` when the decimal mark is "${mark}", as it is here` : ""}`;
}

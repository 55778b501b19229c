import { type Checked, checkOptions, is } from "@kindling/tensor/internal";
import { quote } from "../checks.ts";
import type { ShapedArray } from "../samples/sample.ts";
import { type Column, isMissing, mostly } from "./column.ts";
import { DATE_ORDERS, type DateOrder, fittingOrders, isDate, readDates } from "./dates.ts";
import type { Grid } from "./grid.ts";
import { ColumnNames, fold } from "./names.ts";
import { type DecimalMark, findMark, isNumber, markedValue, provenMark, readNumbers } from "./numbers.ts";
import { checkFloat32, checkInt32 } from "./precision.ts";

/** How a file spells its values. */
export interface TableOptions {
  /** Any that `TextDecoder` knows; `"utf-8"` by default. */
  readonly encoding?: string;
  /** By default it follows from the numbers. */
  readonly decimal?: "." | ",";
  /** By default it follows from the dates. */
  readonly dateOrder?: DateOrder;
  /** What marks a missing value, besides an empty cell, `NA`, `N/A`, `#N/A`, `<NA>`, `NaN`, `null` and `?`. */
  readonly missingValues?: readonly string[];
}

export interface ColumnOptions<T> extends Pick<TableOptions, "missingValues"> {
  /** Stands in for missing values. */
  readonly missing?: T;
}

/** How to read a column of dates. */
export interface DateOptions extends ColumnOptions<number>, Pick<TableOptions, "dateOrder"> {}

export interface MatrixOptions extends ColumnOptions<number> {
  /** `"float32"` by default, which is refused for a column whose differences it would lose. The others are exact. */
  readonly dtype?: "float32" | "float64" | "int32";
}

/** The cells of a file, by column. A column is found whatever the letter case and spacing of its name. */
export interface Table {
  readonly columns: readonly string[];
  /** The number of rows of data. */
  readonly length: number;
  /** Where each row of data is in the file, numbered as in a spreadsheet. */
  readonly rowNumbers: readonly number[];
  /** The name as the file spells it. It throws if there is no such column. */
  column(name: string): string;
  /** Whether most of the cells that are not missing are numbers. */
  isNumeric(column: string, options?: Pick<TableOptions, "missingValues">): boolean;
  /** Whether most of the cells that are not missing are dates. */
  isDate(column: string, options?: Pick<TableOptions, "missingValues">): boolean;
  /** The order in which the column's dates are read, if the options or the file settle it. */
  dateOrder(column: string): DateOrder | undefined;
  /** The cells, trimmed and in Unicode's composed form. */
  text(column: string, options?: ColumnOptions<string>): string[];
  /** Throws at a cell that is not a finite number, and at a missing one unless `missing` is given. */
  numbers(column: string, options?: ColumnOptions<number>): Float64Array;
  /** Like `numbers`, for dates: milliseconds since 1970, in UTC unless a cell names its offset. */
  dates(column: string, options?: DateOptions): Float64Array;
  /** Columns of numbers side by side, `[length, columns.length]`, for `fromArrays` or `tensor`. */
  matrix(columns: readonly string[], options?: MatrixOptions): ShapedArray;
}

/** Where a table is among the cells of a file. */
export interface Layout {
  readonly grid: Grid;
  readonly columns: readonly (readonly [name: string, position: number])[];
  readonly rows: Uint32Array;
  /** The positions of the columns whose fractions were all numbers in the source, and so have a point whatever its text has. */
  readonly typed?: ReadonlySet<number>;
}

const MARKERS = { missingValues: is.listOf(is.string).default([]) };
const TEXT_OPTIONS = { ...MARKERS, missing: is.optional(is.string) };
const NUMBER_OPTIONS = { ...MARKERS, missing: is.optional(is.either(is.number, is.oneOf(Number.NaN))) };
const DATE_OPTIONS = { ...NUMBER_OPTIONS, dateOrder: is.optional(is.oneOf(...DATE_ORDERS)) };
const MATRIX_OPTIONS = { ...NUMBER_OPTIONS, dtype: is.oneOf("float32", "float64", "int32").default("float32") };
const ARRAYS = { float32: Float32Array, float64: Float64Array, int32: Int32Array };

export const TABLE_OPTIONS = {
  encoding: is.text.default("utf-8"),
  decimal: is.optional(is.oneOf(".", ",")),
  dateOrder: DATE_OPTIONS.dateOrder,
  ...MARKERS,
};

/** In a file that `favoursPoint`, 1.234 is a fraction. */
type Spelling = Checked<typeof TABLE_OPTIONS, TableOptions> & { readonly favoursPoint: boolean };

export class GridTable implements Table {
  readonly columns: readonly string[];
  readonly length: number;
  readonly #file: string;
  readonly #layout: Layout;
  readonly #names: ColumnNames;
  readonly #spelling: Spelling;
  #rowNumbers: number[] | undefined;
  /** What the columns that can tell say about those that cannot. */
  #provenMarks: DecimalMark[] | undefined;
  #provenOrders: DateOrder[] | undefined;

  constructor(file: string, layout: Layout, spelling: Spelling) {
    this.#file = file;
    this.#layout = layout;
    this.#names = new ColumnNames(layout.columns.map(([name]) => name));
    this.#spelling = spelling;
    this.columns = this.#names.all;
    this.length = layout.rows.length;
  }

  get rowNumbers(): readonly number[] {
    const { rowNumbers } = this.#layout.grid;
    this.#rowNumbers ??= Array.from(this.#layout.rows, (row) => rowNumbers[row]);
    return this.#rowNumbers;
  }

  column(name: string): string {
    return this.columns[this.#names.indexOf(name, this.#file)];
  }

  isNumeric(name: string, options?: Pick<TableOptions, "missingValues">): boolean {
    return mostly(this.#column(name, checkOptions("isNumeric", options, MARKERS).missingValues), isNumber);
  }

  isDate(name: string, options?: Pick<TableOptions, "missingValues">): boolean {
    return mostly(this.#column(name, checkOptions("isDate", options, MARKERS).missingValues), isDate);
  }

  dateOrder(name: string): DateOrder | undefined {
    return only(this.#dateOrders(this.#column(name)));
  }

  text(name: string, options?: ColumnOptions<string>): string[] {
    const { missing, missingValues } = checkOptions("text", options, TEXT_OPTIONS);
    const cell = missing === undefined ? this.#written(name) : this.#column(name, missingValues).cell;
    return Array.from({ length: this.length }, (_, row) => cell(row) || (missing ?? ""));
  }

  numbers(name: string, options?: ColumnOptions<number>): Float64Array {
    const { missing, missingValues } = checkOptions("numbers", options, NUMBER_OPTIONS);
    return this.#filled(name, this.#numbers(name, missingValues), missing);
  }

  dates(name: string, options?: DateOptions): Float64Array {
    const { missing, missingValues, dateOrder } = checkOptions("dates", options, DATE_OPTIONS);
    const column = this.#column(name, missingValues);
    return this.#filled(name, readDates(column, dateOrder ? [dateOrder] : this.#dateOrders(column)), missing);
  }

  matrix(names: readonly string[], options?: MatrixOptions): ShapedArray {
    const { missing, missingValues, dtype } = checkOptions("matrix", options, MATRIX_OPTIONS);
    const data = new ARRAYS[dtype](this.length * names.length);
    names.forEach((name, position) => {
      const values = this.#numbers(name, missingValues);
      if (dtype === "float32") checkFloat32(this.#column(name), values);
      this.#filled(name, values, missing);
      if (dtype === "int32") checkInt32(this.#column(name), values);
      for (let row = 0; row < values.length; row++) data[row * names.length + position] = values[row];
    });
    return { data, shape: [this.length, names.length] };
  }

  #written(name: string): (row: number) => string {
    const { grid, columns, rows } = this.#layout;
    const [, position] = columns[this.#names.indexOf(name, this.#file)];
    return (row: number): string => grid.cell(rows[row], position);
  }

  #column(name: string, missingValues: readonly string[] = []): Column {
    const written = this.#written(name);
    const markers = new Set([...this.#spelling.missingValues, ...missingValues].map(fold));
    return {
      length: this.length,
      cell: (row: number): string => {
        const cell = written(row);
        return isMissing(cell) || (markers.size > 0 && markers.has(fold(cell))) ? "" : cell;
      },
      error: (row: number, problem: string): Error =>
        new Error(`${this.#file}: row ${this.rowNumbers[row]}, column ${quote(name)}: ${problem}`),
    };
  }

  #numbers(name: string, missingValues: readonly string[]): Float64Array {
    const column = this.#column(name, missingValues);
    const ofOthers = (): DecimalMark | undefined => {
      this.#provenMarks ??= this.#columnsOf(isNumber).flatMap((other) => provenMark(other) ?? []);
      return only(this.#provenMarks);
    };
    let mark: DecimalMark = ".";
    const values = readNumbers(column, () => {
      if (!this.#isTyped(name))
        mark = this.#spelling.decimal ?? findMark(column, this.#spelling.favoursPoint, ofOthers);
      return mark;
    });
    // The marker -999 also stands for -999.0.
    const markers = [...this.#spelling.missingValues, ...missingValues].map((marker) => markedValue(marker, mark));
    return markers.length > 0 ? values.map((value) => (markers.includes(value) ? Number.NaN : value)) : values;
  }

  #dateOrders(column: Column): readonly DateOrder[] {
    const own = this.#spelling.dateOrder ? [this.#spelling.dateOrder] : fittingOrders(column);
    if (own.length === 1) return own;
    this.#provenOrders ??= this.#columnsOf(isDate).flatMap((other) => only(fittingOrders(other)) ?? []);
    const ofOthers = only(this.#provenOrders);
    return ofOthers && own.includes(ofOthers) ? [ofOthers] : own;
  }

  #columnsOf(isOfKind: (cell: string) => boolean): Column[] {
    const written = this.columns.filter((name) => !this.#isTyped(name));
    return written.map((name) => this.#column(name)).filter((column) => mostly(column, isOfKind));
  }

  #isTyped(name: string): boolean {
    const { columns, typed } = this.#layout;
    return typed?.has(columns[this.#names.indexOf(name, this.#file)][1]) ?? false;
  }

  /** Puts `missing` in the place of each NaN. */
  #filled(name: string, values: Float64Array, missing: number | undefined): Float64Array {
    for (let row = 0; row < values.length; row++) {
      if (!Number.isNaN(values[row])) continue;
      if (missing === undefined) {
        const problem = `the value is missing (${quote(this.#written(name)(row))})`;
        const units = row === 0 ? ". If the row is part of the header, give the skipRows option" : "";
        throw this.#column(name).error(row, `${problem}. Fill it in, or give the missing option${units}`);
      }
      values[row] = missing;
    }
    return values;
  }
}

/** The value that all agree on. */
function only<T>(values: readonly T[]): T | undefined {
  return new Set(values).size === 1 ? values[0] : undefined;
}

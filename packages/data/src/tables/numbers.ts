import { quote } from "../checks.ts";
import { type Column, findRow, strayError } from "./column.ts";

export type DecimalMark = "." | ",";

const MAX_LENGTH = 100;
const LONG_PLAIN = /^-?\d+(\.\d+)?(e[-+]?\d+)?$/i;
const POWERS_OF_TEN = Array.from({ length: 16 }, (_, i) => Number(`1e${i}`));
/** Digits, alone or grouped in threes or the Indian way, then an optional fraction and exponent. */
const DIGITS = {
  ".": /^(\d*|[1-9]\d{0,2}([,\p{Zs}'’]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?(e[+-]?\d+)?$/iu,
  ",": /^(\d*|[1-9]\d{0,2}([.\p{Zs}'’]\d{3})+)(,\d*)?(e[+-]?\d+)?$/iu,
};
/** From the first digit to the last. The point of "Rs.500" is not the number's. */
const CORE = /((?<!\p{L})[.,])?\d(.*\d)?[.,]?/u;
const UNIT = /%|[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|(kr|Rs)\.?|zł|Kč/u;
/** The sign, by what is left around the digits. Accountants put a loss in brackets, or its minus last. */
const SIGNS = new Map(Object.entries({ "#": 1, "+#": 1, "-#": -1, "#-": -1, "(#)": -1 }));
/** Where these signs come first, a comma groups digits. */
const POINT_CURRENCY = /^[-(]*((US)?[$£¥₹]\s*|€)[-(]*\d/;

interface Parts {
  readonly digits: string;
  /** NaN if the cell holds anything but a number, its sign and its unit. */
  readonly sign: number;
  /** A currency, `%` or nothing. */
  readonly unit: string;
}

/** The short way for nearly every cell: up to 15 digits, which add up exactly, a minus and a mark. Otherwise NaN. */
function plainNumber(cell: string, mark: DecimalMark | undefined): number {
  const start = cell[0] === "-" ? 1 : 0;
  if (cell.length === start || cell.length > 15) return Number.NaN;
  let whole = 0;
  let decimals = 0;
  for (let i = start; i < cell.length; i++) {
    const digit = cell.charCodeAt(i) - 48;
    if (digit >= 0 && digit <= 9) whole = 10 * whole + digit;
    else if (cell[i] === mark && decimals === 0 && i < cell.length - 1) decimals = cell.length - 1 - i;
    else return Number.NaN;
  }
  return (start ? -whole : whole) / POWERS_OF_TEN[decimals];
}

function partsOf(cell: string): Parts {
  const text = cell
    .replace(/[\uff01-\uff5e]/g, (fullWidth) => fullWidth.normalize("NFKC"))
    .replace(/[−–]/g, "-")
    // A spreadsheet's accounting format writes zero as "$ -".
    .replace(/^(\p{Sc})\s*-$|^-\s*(\p{Sc})$/u, "$1$2 0");
  const digits = text.length <= MAX_LENGTH ? CORE.exec(text)?.[0] : undefined;
  if (!digits) return { digits: "", sign: Number.NaN, unit: "" };
  const frame = text.replace(digits, "#").replace(/\s/g, "");
  const unit = UNIT.exec(frame)?.[0] ?? "";
  return { digits, unit, sign: SIGNS.get(frame.replace(unit, "")) ?? Number.NaN };
}

/** NaN if the parts are not a number when `mark` is the decimal mark. */
function numberOf({ digits, sign, unit }: Parts, mark: DecimalMark): number {
  if (!DIGITS[mark].test(digits)) return Number.NaN;
  const value = sign * Number(digits.replace(mark === "." ? /[,\s'’]/g : /[.\s'’]/g, "").replace(",", "."));
  return unit === "%" ? Number((value / 100).toPrecision(15)) : value;
}

/** The cell's value with a decimal point, and with a decimal comma. */
function readingsOf(cell: string): [number, number] {
  const parts = partsOf(cell);
  return [numberOf(parts, "."), numberOf(parts, ",")];
}

export function isNumber(cell: string): boolean {
  if (!Number.isNaN(plainNumber(cell, ".")) || LONG_PLAIN.test(cell)) return true;
  return /[\d\p{Sc}０-９]/u.test(cell) && !readingsOf(cell).every(Number.isNaN);
}

/** The number that a marker of missing values stands for in a column, or NaN. A program may write it with a point. */
export function markedValue(marker: string, mark: DecimalMark): number {
  const [point, comma] = readingsOf(marker);
  return mark === "." || Number.isNaN(comma) ? point : comma;
}

export function hasMark(cell: string): boolean {
  return /[.,]/.test(cell);
}

/** The mark of the first cell that is a number under only one: 12,5 and 0.125 tell, and 1,234 does not. */
export function provenMark(column: Column): DecimalMark | undefined {
  const row = findRow(column, (cell) => hasMark(cell) && readingsOf(cell).filter(Number.isNaN).length === 1);
  if (row < 0) return undefined;
  return Number.isNaN(readingsOf(column.cell(row))[0]) ? "," : ".";
}

/**
 * The column's own cells decide; failing that, the other columns. Habit makes it a point in $1,234 and, in a file that
 * `favoursPoint`, in a bare 1.234, unless the other columns have a comma.
 */
export function findMark(column: Column, favoursPoint: boolean, ofOthers: () => DecimalMark | undefined): DecimalMark {
  const own = provenMark(column);
  if (own) return own;
  const isUnclear = (cell: string): boolean => hasMark(cell) && isNumber(cell);
  const isHabit = (cell: string): boolean =>
    cell.includes(",") ? POINT_CURRENCY.test(cell) : favoursPoint && ["", "%", "$", "£"].includes(partsOf(cell).unit);
  const first = findRow(column, isUnclear);
  if (first < 0) return ".";
  const unusual = findRow(column, (cell) => isUnclear(cell) && !isHabit(cell));
  const others = ofOthers();
  if (unusual < 0 && others !== ",") return ".";
  if (unusual >= 0 && others) return others;
  const row = unusual < 0 ? first : unusual;
  const problem = `${quote(column.cell(row))} could be ${readingsOf(column.cell(row)).join(" or ")}`;
  throw column.error(row, `${problem}. Set the decimal option to "." or ","`);
}

/** NaN for a missing cell. Throws at any other that is no finite number, or is in another unit than the rest. */
export function readNumbers(column: Column, markOf: () => DecimalMark): Float64Array {
  // Found on first need, which spares a column of whole numbers the search.
  let mark: DecimalMark | undefined;
  const values = new Float64Array(column.length).fill(Number.NaN);
  const cellByUnit = new Map<string, string>();
  let lastUnit: string | undefined;
  const cellByLongValue = new Map<number, string>();
  for (let row = 0; row < column.length; row++) {
    const cell = column.cell(row);
    if (cell === "") continue;
    let value = plainNumber(cell, mark);
    let unit = "";
    if (Number.isNaN(value)) {
      mark ??= markOf();
      const parts = mark === "." && LONG_PLAIN.test(cell) ? undefined : partsOf(cell);
      value = parts ? numberOf(parts, mark) : Number(cell);
      unit = parts?.unit ?? "";
      if (!Number.isFinite(value)) throw strayError(column, row, whyNoNumber(cell, value, mark));
    }
    values[row] = value;

    if (unit !== lastUnit && value !== 0) {
      lastUnit = unit;
      // A bare 5 among dollars is five dollars, but among percentages it could be 5% or 500%.
      const clash = [...cellByUnit].find(([other]) => other !== unit && ((other && unit) || other + unit === "%"));
      if (clash) throw column.error(row, `${quote(cell)} is not in the unit of ${quote(clash[1])}. Write them alike.`);
      cellByUnit.set(unit, cell);
    }
    if (Math.abs(value) > Number.MAX_SAFE_INTEGER && /^-?\d+$/.test(cell)) {
      const twin = cellByLongValue.get(value) ?? cell;
      if (twin !== cell) throw column.error(row, `${cell} and ${twin} have too many digits to stay apart as numbers`);
      cellByLongValue.set(value, cell);
    }
  }
  return values;
}

function whyNoNumber(cell: string, value: number, mark: DecimalMark): string {
  if (!Number.isNaN(value)) return `${quote(cell)} is too large`;
  const condition = isNumber(cell) ? ` when the decimal mark is "${mark}", as it is here (see the decimal option)` : "";
  return `${quote(cell)} is not a number${condition}`;
}

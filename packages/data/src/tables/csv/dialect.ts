import { quote } from "../../checks.ts";
import { isDate } from "../dates.ts";
import type { Row } from "../grid.ts";
import { isNumber } from "../numbers.ts";
import { commonest, FIRST_ROWS, withoutComments } from "./header.ts";
import { type Dialect, previewRows } from "./rows.ts";

const DELIMITERS = [",", ";", "\t", "|"];

interface Hints {
  readonly delimiter?: string;
  readonly columns?: readonly string[];
  readonly quotes: boolean;
}

/** The first rows under one dialect, and those of them that have the commonest number of cells. */
interface Trial {
  readonly dialect: Dialect;
  readonly rows: readonly Row[];
  readonly width: number;
  readonly agreeing: readonly Row[];
}

/** The dialect under which most of the first rows have the same number of cells. */
export function findDialect(start: string, { delimiter, columns, quotes }: Hints): Dialect {
  const attempt = (delimiter: string, isAligned = false): Trial => {
    const dialect = { delimiter, isAligned, quotes };
    const rows = withoutComments(previewRows(start, dialect, FIRST_ROWS));
    const width = commonest(rows.map((row) => row.length));
    return { dialect, rows, width, agreeing: rows.filter((row) => row.length === width) };
  };
  if (delimiter === " ") return attempt(" ", !hasEmptyCells(attempt(" "), columns)).dialect;
  if (delimiter) return { delimiter, isAligned: false, quotes };

  const aligned = attempt(" ", true);
  const trials = DELIMITERS.map((each) => attempt(each))
    .filter(({ width }) => width > 1)
    .sort((a, b) => shareOf(b) - shareOf(a));
  const named = [...trials, aligned].filter(({ width }) => width > 1 && width === columns?.length);
  if (named.length === 1) return named[0].dialect;
  const [best, second] = trials;
  if (!best) {
    const isSeveral = columns?.length !== 1 && isTable(aligned, /\S {2,}[-.]?\d/.test(start));
    return isSeveral ? aligned.dialect : { delimiter: null, isAligned: false, quotes };
  }
  const [name, ...values] = best.rows.map((row) => row.join(best.dialect.delimiter ?? ""));
  if (!columns && best.rows[0].length === 1 && values.every(isNumber)) {
    const fix = 'If it is one, set the delimiter option to ";". If it is several, give the columns option';
    throw new Error(`${quote(values[0])} under ${quote(name)} could be one number or several. ${fix}.`);
  }
  if (!second || shareOf(best) > shareOf(second)) return best.dialect;
  const choices = [best, second].map(({ dialect }) => quote(dialect.delimiter ?? "")).join(" or by ");
  throw new Error(`its cells could be separated by ${choices}. Say which with the delimiter option.`);
}

/** A share and not a count, since a wrong delimiter makes many rows of one cell that spans lines. */
function shareOf({ agreeing, rows }: Trial): number {
  return agreeing.length / rows.length;
}

/** Whether single spaces give every row a cell for each name, some of them empty, as pandas writes missing values. */
function hasEmptyCells({ rows, width, agreeing }: Trial, columns: Row | undefined): boolean {
  const names = columns ?? rows[0]?.slice(1) ?? [];
  const fits = agreeing.length === rows.length && width === (columns ?? rows[0])?.length;
  return fits && !names.includes("") && rows.some((row) => row.includes(""));
}

/** Whether what spaces separate are columns, rather than the words of one: some column must hold numbers. */
function isTable({ rows, width, agreeing }: Trial, isLinedUp: boolean): boolean {
  const lines = rows.map((row) => row.join(" "));
  const first = lines.findIndex((line) => isNumber(line) || isDate(line));
  if (first > 0 && lines.slice(first).filter(isDate).length > rows.length / 4) return false;
  if (first > 0 && !isLinedUp && lines.slice(first).every(isNumber)) {
    const names = rows[first - 1].length;
    const grouped = rows.slice(first).find((row) => names > 1 && row.length === names && row.every(isNumber));
    if (!grouped) return false;
    const fix = 'Set the delimiter option to " " for several columns, or to "," for one';
    throw new Error(`${quote(grouped.join(" "))} could be ${names} numbers or one. ${fix}.`);
  }
  if (width < 2 || agreeing.length < 0.8 * rows.length - 1) return false;
  const cells = agreeing.slice(1);
  const numeric = agreeing[0].filter((_, i) => cells.filter((row) => isNumber(row[i])).length > cells.length / 2);
  return numeric.length > 1 || (numeric.length === 1 && (width > 2 || isLinedUp) && agreeing.length === rows.length);
}

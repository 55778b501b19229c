import type { data } from "kindling";
import { type Feature, fitCategories, fitDates, fitNumbers } from "./features.ts";

/** What people type for no value. Among numbers or dates it can be nothing else, but among text it may be a category. */
const PLACEHOLDER = /^([-–—.*]+|none|nil|n\.?[ad]\.?|missing|unknown|[-+]?inf(inity)?|#[\w/]+[!?])$/i;
const ID_NAME = /(^|[^a-z])(id|zip|(zip|post)?code|key)$|^(index|#|no\.|row ?number|Unnamed: 0(\.\d+)?)$/i;
const CAMEL_CASE_ID_NAME = /[a-z](Id|ID|Code)$/;
const UNIT_OR_REMARK = /^\d+ \p{L}{2}|^\p{Ll}+ \d+$/u;
const MAX_LABELS = 20;

export interface ColumnChoices {
  readonly target: string;
  readonly ignore: readonly string[];
  /** Columns whose numbers are codes. */
  readonly category: readonly string[];
  /** Columns whose numbers are quantities, though they look like codes. */
  readonly number: readonly string[];
  /** What marks a missing value in any column. */
  readonly missing: readonly string[];
}

/** A column's feature, if it gives one, and how to tell the user. */
type Choice = readonly [feature: Feature | null, told: string];

/** Decides what becomes of each column, and says so. Scales and categories come from `rows` alone. */
export function chooseFeatures(table: data.Table, choices: ColumnChoices, rows: readonly number[]): Feature[] {
  const isAmong = (names: readonly string[], column: string): boolean =>
    names.map((name) => table.column(name)).includes(column);
  const choose = (column: string): Choice => {
    if (isAmong([choices.target], column)) return [null, "the target"];
    if (isAmong(choices.ignore, column)) return [null, "left out, as asked"];
    if (isAmong(choices.category, column)) return asCategories(table, column, rows, "codes that rarely repeat");
    try {
      return byContent(table, column, rows, isAmong(choices.number, column));
    } catch (cause) {
      const name = JSON.stringify(column);
      const fix = `Give --ignore ${name} to do without the column, or --category ${name} if it holds codes.`;
      throw new Error(`${(cause as Error).message.replace(/\.?$/, ".")} ${fix}`, { cause });
    }
  };
  // Sorted, so that the order of the file's columns does not change the model.
  const columns = table.columns.toSorted((a, b) => a.localeCompare(b, "en"));
  const features = columns.flatMap((column) => {
    const [feature, told] = choose(column);
    console.log(`  ${JSON.stringify(column)}: ${told}`);
    return feature ? [{ ...feature, missingValues: [...choices.missing, ...(feature.missingValues ?? [])] }] : [];
  });
  if (features.length > 0) return features;
  throw new Error("no column is left to learn from. If one holds quantities, give it to --number.");
}

function byContent(table: data.Table, column: string, rows: readonly number[], isQuantity: boolean): Choice {
  const cells = table.text(column, { missing: "" });
  // A dash in the first row alone may be a unit.
  const missingValues = [...new Set(cells.slice(cells[0] === "-" ? 1 : 0))].filter((cell) => PLACEHOLDER.test(cell));
  const gaps = missingValues.length > 0 ? `; no value is written ${JSON.stringify(missingValues)}` : "";
  const present = cells.filter((cell) => cell !== "" && !missingValues.includes(cell));
  if (isQuantity || table.isNumeric(column, { missingValues })) {
    if (isQuantity || !areCodes(column, present))
      return [fitNumbers(table, column, rows, missingValues), `numbers${gaps}`];
    const [feature, told] = asCategories(table, column, rows, "codes that rarely repeat");
    return [feature, `${told} (if they are quantities, give --number)`];
  }
  if (!table.isDate(column, { missingValues })) return asCategories(table, column, rows, "text that rarely repeats");
  try {
    const feature = fitDates(table, column, rows, missingValues);
    return [feature, `dates, as ${["the time", ...(feature.cycles ?? [])].join(", ")}${gaps}`];
  } catch (error) {
    return [null, `left out, as its dates cannot be read: ${(error as Error).message}`];
  }
}

function asCategories(table: data.Table, column: string, rows: readonly number[], otherwise: string): Choice {
  const feature = fitCategories(table, column, rows);
  if (feature) return [feature, `${feature.categories.length} categories`];
  return [null, `left out, as it holds ${new Set(table.text(column)).size > 1 ? otherwise : "only one value"}`];
}

/** Whether cells that are mostly numbers name things: IDs, postcodes, tickets such as "PC 17599", or "2", "4", "5more". */
function areCodes(column: string, cells: readonly string[]): boolean {
  const others = cells.filter((cell) => !/^\d+$/.test(cell));
  const isNamedSo = ID_NAME.test(column) || CAMEL_CASE_ID_NAME.test(column);
  if (isNamedSo && !others.some((cell) => /^-?\d*[.,]\d+$/.test(cell))) return true;
  if (others.length === 0) return cells.some((cell) => /^0\d{3}/.test(cell));
  const lettered = others.filter((cell) => /\p{L}|\d[-+]/u.test(cell) && Number.isNaN(Number(cell)));
  if (lettered.length === 0 || others.some((cell) => /^-?\d*[.,]\d|\p{Sc}|%/u.test(cell))) return false;
  // Alone, an odd cell is more likely a unit below the header, or a slip. Both are errors.
  const areFew = new Set(cells).size <= MAX_LABELS && lettered.length < cells.length / 2;
  if (lettered.length === 1) return areFew && !cells.slice(0, 2).includes(lettered[0]);
  return areFew || !lettered.some((cell) => UNIT_OR_REMARK.test(cell));
}

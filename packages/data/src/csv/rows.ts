import Papa from "papaparse";
import { quote } from "../checks.ts";

const DELIMITERS = [",", ";", "\t", "|"];
const QUOTED = '"[^"]*(?:""[^"]*)*"';
const LIMITS = { rows: 5_000_000, columns: 65_536, cells: 50_000_000 };

/** The delimiter and the header are found within this many rows. */
export const FIRST_ROWS = 200;

/** A line of the file, or several if a quoted cell holds line breaks. Its cells are not yet trimmed. */
export type Row = readonly string[];

export function isBlank(cell: string): boolean {
  return cell.trim() === "";
}

/** The delimiter under which most of the first rows have the same number of cells. Null for a single column. */
export function findDelimiter(text: string): string | null {
  const start = text.slice(0, 2 ** 20);
  const [best, second] = DELIMITERS.map((delimiter) => {
    const { data } = Papa.parse<string[]>(tightened(start, delimiter), {
      delimiter,
      newline: "\n",
      preview: FIRST_ROWS,
    });
    const widths = data.filter((row) => !row.every(isBlank)).map((row) => row.length);
    const width = commonest(widths);
    return { delimiter, agreeing: width > 1 ? widths.filter((each) => each === width).length : 0 };
  }).sort((a, b) => b.agreeing - a.agreeing);
  if (best.agreeing === 0) return null;
  if (best.agreeing > second.agreeing) return best.delimiter;
  const choices = `${quote(best.delimiter)} or by ${quote(second.delimiter)}`;
  throw new Error(`its cells could be separated by ${choices}. Say which with the delimiter option.`);
}

/** Every row, the blank ones too, so that a row's number is the one that a spreadsheet shows. */
export function parseRows(text: string, delimiter: string | null): Row[] {
  checkLimits(text, delimiter ?? ",");
  if (delimiter && text.includes(delimiter)) return parse(tightened(text, delimiter), delimiter);
  // After a quoted cell the parser searches for the next delimiter, so without any it would take quadratic time.
  const separator = delimiter ?? ",";
  const rows = parse(text.replace(new RegExp(`^${QUOTED}$`, "gm"), `$&${separator}`), separator);
  return rows.map((row) => (row.length === 2 && row[1] === "" ? [row[0]] : row));
}

function parse(text: string, delimiter: string): Row[] {
  const { data, errors } = Papa.parse<string[]>(text, { delimiter, newline: "\n" });
  for (const { row = 0, code } of errors) {
    const problem = code === "MissingQuotes" ? "a quote is never closed" : "text follows a closing quote";
    throw new Error(`row ${row + 1}: ${problem}. Inside a quoted cell, write a quote twice.`);
  }
  return data;
}

/** The larger wins a tie, since the title above a table is narrower than the table. */
export function commonest(widths: readonly number[]): number {
  const counts = new Map<number, number>();
  for (const width of widths) counts.set(width, (counts.get(width) ?? 0) + 1);
  return [...counts].sort(([a, timesA], [b, timesB]) => timesB - timesA || b - a)[0]?.[0] ?? 0;
}

/** The parser sees a quote only right after a delimiter, but people type a space between them. */
function tightened(text: string, delimiter: string): string {
  if (!text.includes(`${delimiter} `) || !text.includes(' "')) return text;
  const escaped = delimiter.replace(/[\\\]^]/, "\\$&");
  return text.replace(new RegExp(`(^|[${escaped}]) *(${QUOTED})`, "gm"), "$1$2");
}

/** Counts before anything is built. Delimiters and line breaks inside quotes count too. */
function checkLimits(text: string, delimiter: string): void {
  const [separator, lineFeed] = [delimiter.charCodeAt(0), 10];
  let [rows, columns, cells] = [0, 0, 0];
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code !== separator && code !== lineFeed) continue;
    if (++cells > LIMITS.cells) throw pastLimit("cells");
    if (++columns > LIMITS.columns) throw pastLimit("columns");
    if (code === separator) continue;
    if (++rows > LIMITS.rows) throw pastLimit("rows");
    columns = 0;
  }
}

function pastLimit(what: keyof typeof LIMITS): Error {
  return new RangeError(`it has more than ${LIMITS[what]} ${what}, which is the limit`);
}

import { checkOptions, isPlainObject, show } from "@kindling/tensor/internal";
import { explaining } from "../checks.ts";
import { nameOf, readSource, type Source } from "../files/source.ts";
import { checkLimit, countLines, Grid } from "./grid.ts";
import { hasMark } from "./numbers.ts";
import { GridTable, TABLE_OPTIONS, type Table, type TableOptions } from "./table.ts";
import { MAX_BYTES, piecesOf } from "./text.ts";

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"?|[-+.\w]+/g;
/** Kept as text: long IDs, which `JSON.parse` would round, and what Python writes though JSON lacks it. */
const UNPARSABLE = /^-?(\d{16,}|NaN|Infinity)$/;

/** Reads a JSON object from each line, or one array of them. Each key is a column, missing where absent or `null`. */
export async function loadJsonLines(source: Source, options: TableOptions = {}): Promise<Table> {
  return readJsonLines(source, options, false);
}

/** With `verbatim`, text keeps its spaces and its form, which a language model learns too. */
export function readJsonLines(source: Source, options: TableOptions, verbatim: boolean): Promise<Table> {
  const checked = checkOptions("loadJsonLines", options, TABLE_OPTIONS);
  const name = nameOf(source, "the JSON Lines file");
  return explaining(name, async () => {
    const bytes = await readSource(source, MAX_BYTES);
    const pieces = (): Generator<string> => piecesOf(bytes, checked.encoding);
    const lineCount = countLines(pieces(), "\0");
    const array = /^\s*\[/.test(pieces().next().value) ? (parse([...pieces()].join(""), "it") as unknown[]) : null;
    checkLimit("rows", array?.length ?? 0);
    return tableOf(
      name,
      array?.entries() ?? parseLines(pieces()),
      new Grid(array?.length ?? lineCount, verbatim),
      checked,
    );
  });
}

/** Fills an empty grid from objects, each with the index of its row. */
export function tableOf(name: string, records: Iterable<[number, unknown]>, grid: Grid, options: TableOptions): Table {
  const positions = new Map<string, number>();
  const [fractions, texts] = [new Set<number>(), new Set<number>()];
  for (const [index, record] of records) {
    if (!isPlainObject(record)) throw new Error(`row ${index + 1} is ${show(record)}, not an object`);
    const cells = new Array<string>(positions.size).fill("");
    for (const [key, value] of Object.entries(record)) {
      if (!positions.has(key)) positions.set(key, positions.size);
      const position = positions.get(key) as number;
      cells[position] = cellOf(value);
      if (typeof value === "number" && !Number.isInteger(value)) fractions.add(position);
      else if (typeof value === "string" && hasMark(value)) texts.add(position);
    }
    checkLimit("columns", positions.size);
    checkLimit("cells", positions.size * (grid.length + 1));
    grid.add(index + 1, cells);
  }
  if (grid.length === 0) throw new Error("it is empty");
  const typed = new Set([...fractions].filter((position) => !texts.has(position)));
  const layout = { grid, columns: [...positions], typed, rows: grid.rowNumbers.map((_, row) => row) };
  return new GridTable(name, layout, { ...checkOptions("", options, TABLE_OPTIONS), favoursPoint: true });
}

function* parseLines(pieces: Iterable<string>): Generator<[index: number, record: unknown]> {
  let index = 0;
  for (const piece of pieces) {
    for (const line of piece.split("\n").slice(0, -1)) {
      if (line.trim() !== "") yield [index, parse(line, `row ${index + 1}`)];
      index++;
    }
  }
}

function parse(json: string, subject: string): unknown {
  const quoted = (token: string): string => (UNPARSABLE.test(token) ? `"${token}"` : token);
  try {
    return JSON.parse(/\d{16}|NaN|Infinity/.test(json) ? json.replace(TOKEN, quoted) : json);
  } catch (cause) {
    throw new Error(`${subject} is not valid JSON: ${(cause as Error).message}`, { cause });
  }
}

function cellOf(value: unknown): string {
  if (value === null) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

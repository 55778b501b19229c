import { checkOptions, is } from "@kindling/tensor/internal";
import { explaining } from "../../checks.ts";
import { nameOf, readSource, type Source } from "../../files/source.ts";
import { countLines, Grid } from "../grid.ts";
import { GridTable, TABLE_OPTIONS, type Table, type TableOptions } from "../table.ts";
import { MAX_BYTES, piecesOf } from "../text.ts";
import { findDialect } from "./dialect.ts";
import { findLayout, type LayoutOptions } from "./layout.ts";
import { parseRows, refuseSwallowedRows } from "./rows.ts";

const START_LENGTH = 2 ** 17;
/** Excel's way to name the delimiter, on a first line of its own. */
const DELIMITER_LINE = /^sep=(.)(?=\n)/;

/** A file needs none of these unless it is ambiguous, and then the error names the one to give. */
export interface CsvOptions extends TableOptions, LayoutOptions {
  /** One character. By default a comma, a semicolon, a tab, a bar or spaces, whichever fits. */
  readonly delimiter?: string;
  /** Whether quotes enclose cells, as they do by default, or are text like any other. */
  readonly quotes?: boolean;
}

const OPTIONS = {
  ...TABLE_OPTIONS,
  delimiter: is.optional(is.that("one character", (value) => typeof value === "string" && /^[^"\r\n]$/.test(value))),
  quotes: is.boolean.default(true),
  headerRow: is.optional(is.either(is.whole(1), is.listOf(is.whole(1)))),
  columns: is.optional(is.listOf(is.string)),
  skipRows: is.optional(is.whole(0)),
  skipFooter: is.optional(is.whole(0)),
  unevenRows: is.optional(is.oneOf("fill", "skip")),
};

/** Reads a table of delimited text. Cells stay text until a column is asked for as numbers or dates. */
export async function loadCsv(source: Source, options: CsvOptions = {}): Promise<Table> {
  const checked = checkOptions("loadCsv", options, OPTIONS);
  if (checked.columns && checked.headerRow)
    throw new TypeError("loadCsv: give the headerRow option or the columns option, not both");
  const name = nameOf(source, "the CSV file");
  return explaining(name, async () => {
    const bytes = await readSource(source, MAX_BYTES);
    const pieces = (): Iterable<string> => piecesOf(bytes, checked.encoding);
    const start = startOf(pieces());
    if (/^\s*(\[\s*)?\{\s*"[^"\n]*"\s*:/.test(start)) throw new Error("it holds JSON. Read it with loadJsonLines.");
    const [line = "", declared] = DELIMITER_LINE.exec(start) ?? [];
    const dialect = findDialect(start.slice(line.length), { ...checked, delimiter: checked.delimiter ?? declared });
    const delimiter = dialect.delimiter ?? ",";
    const grid = new Grid(countLines(pieces(), delimiter));
    const mayBeUnquoted = delimiter === "\t" && options.quotes === undefined && !start.startsWith('"');
    parseRows(pieces(), dialect, (rowNumber, cells) => {
      if (mayBeUnquoted) refuseSwallowedRows(rowNumber, cells);
      if (rowNumber > 1 || !declared) grid.add(rowNumber, cells);
    });
    const favoursPoint = delimiter === "," || dialect.isAligned;
    return new GridTable(name, findLayout(grid, checked), { ...checked, favoursPoint });
  });
}

/** Enough of the text to find the dialect in. */
function startOf(pieces: Iterable<string>): string {
  let start = "";
  for (const piece of pieces) {
    start += piece;
    if (start.length >= START_LENGTH) break;
  }
  return start.slice(0, 4 * START_LENGTH);
}

import { explaining, quote, refuseUnknown, wholeNumber } from "../checks.ts";
import { nameOf, readSource, type Source } from "../files/source.ts";
import { findLayout, type LayoutOptions } from "./layout.ts";
import { findDelimiter, parseRows } from "./rows.ts";
import { CsvTable, type Table } from "./table.ts";

const MAX_BYTES = 2 ** 28;
/** Excel's way to name the delimiter, on a first line of its own. */
const DELIMITER_LINE = /^sep=(.)(?=\n)/;

/** A file needs none of these unless it is ambiguous, and then the error names the one to give. */
export interface CsvOptions extends LayoutOptions {
  /** One character. By default a comma, a semicolon, a tab or a bar, whichever fits. */
  readonly delimiter?: string;
  /** By default it follows from the numbers. */
  readonly decimal?: "." | ",";
  /** Any that `TextDecoder` knows; `"utf-8"` by default. */
  readonly encoding?: string;
}

/** Reads a table of delimited text. Cells stay text until a column is asked for as numbers. */
export async function loadCsv(source: Source, options: CsvOptions = {}): Promise<Table> {
  checkOptions(options);
  const name = nameOf(source, "the CSV file");
  return explaining(name, async () => {
    const text = decode(await readSource(source, MAX_BYTES), options.encoding).replace(/\r\n?/g, "\n");
    const delimiter = options.delimiter ?? DELIMITER_LINE.exec(text)?.[1] ?? findDelimiter(text);
    const layout = findLayout(parseRows(text.replace(DELIMITER_LINE, ""), delimiter), options);
    return new CsvTable(layout, { name, decimal: options.decimal, isCommaSeparated: (delimiter ?? ",") === "," });
  });
}

function checkOptions(options: CsvOptions): void {
  const { delimiter = ",", decimal = ".", encoding, headerRow, columns, skipRows, skipFooter, ...unknown } = options;
  refuseUnknown("loadCsv", unknown);
  if (!/^[^"\r\n]$/.test(delimiter)) throw new RangeError(`delimiter must be one character, not ${quote(delimiter)}`);
  if (decimal !== "." && decimal !== ",") throw new RangeError(`decimal must be "." or ",", not ${quote(decimal)}`);
  if (columns && headerRow !== undefined) throw new TypeError("loadCsv: give headerRow or columns, not both");
  wholeNumber("headerRow", headerRow ?? 1, 1);
  wholeNumber("skipRows", skipRows ?? 0, 0);
  wholeNumber("skipFooter", skipFooter ?? 0, 0);
}

function decode(bytes: Uint8Array, encoding = "utf-8"): string {
  const decoder = new TextDecoder(encoding, { fatal: true });
  try {
    return decoder.decode(bytes);
  } catch (cause) {
    const fix = 'Save it as CSV in UTF-8, or give the encoding option, such as "windows-1252" or "utf-16le"';
    throw new Error(`it is not text in ${encoding}. ${fix}.`, { cause });
  }
}

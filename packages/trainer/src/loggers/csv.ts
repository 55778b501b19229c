import { storage } from "@kindling/io";
import { realPath } from "@kindling/io/internal";
import { csvFormatRows, csvParseRows } from "d3-dsv";
import { FileLogger, type FileLoggerOptions, type Row } from "./file-logger.ts";

interface State {
  readonly path: string;
  readonly rows: number;
}

const FILE = "metrics.csv";

/** Writes `metrics.csv`, with a column for each name. A resumed run drops the rows that came after its checkpoint. */
export class CsvLogger extends FileLogger {
  #columns: string[] = [];
  #rows = 0;
  #resumed: State | null = null;

  constructor(options: FileLoggerOptions = {}) {
    super("CsvLogger", options);
  }

  get path(): string {
    return `${this.dir}/${FILE}`;
  }

  stateDict(): State {
    return { path: this.path, rows: this.#rows + this.rowsWaiting };
  }

  loadStateDict(state: State): void {
    this.#resumed = state;
  }

  protected async open(resumedStep: number | null): Promise<void> {
    const exists = (await storage.list(this.dir)).some(({ name }) => name === FILE);
    const { columns, rows } = exists ? await this.#read() : { columns: [], rows: [] };
    // A run's folder may have moved, and holds no other run's log.
    const isSameLog = this.ownDir === null || (await areSameFile(this.#resumed?.path, this.path));
    const resumed = resumedStep !== null && isSameLog ? this.#resumed : null;
    const kept = rows.slice(0, resumed?.rows);
    this.#columns = columns;
    this.#rows = kept.length;
    if (columns.length > 0) await storage.write(this.path, encode([columns, ...kept]));
  }

  protected async write(added: readonly Row[]): Promise<void> {
    const records = added.map(({ metrics, step }) => {
      return new Map(Object.entries({ ...metrics, step }).map(([name, value]) => [headerCell(name), String(value)]));
    });
    const names = new Set([...this.#columns, ...records.flatMap((record) => [...record.keys()])]);
    const columns = names.size === this.#columns.length ? this.#columns : [...names].sort();
    const lines = records.map((record) => columns.map((column) => record.get(column) ?? ""));
    if (columns === this.#columns) await storage.append(this.path, encode(lines));
    else {
      const places = columns.map((column) => this.#columns.indexOf(column));
      const earlier = this.#rows > 0 ? (await this.#read()).rows : [];
      const widened = earlier.map((row) => places.map((place) => row[place] ?? ""));
      await storage.write(this.path, encode([columns, ...widened, ...lines]));
    }
    this.#columns = columns;
    this.#rows += added.length;
  }

  /** What follows the last line break is a row that a crash cut short. */
  async #read(): Promise<{ columns: string[]; rows: string[][] }> {
    const text = new TextDecoder().decode(await storage.read(this.path));
    const [columns = [], ...rows] = csvParseRows(text.slice(0, text.lastIndexOf("\n") + 1));
    return { columns, rows };
  }
}

async function areSameFile(saved: string | undefined, path: string): Promise<boolean> {
  if (saved === undefined || saved === path) return saved === path;
  const [first, second] = await Promise.all([saved, path].map((each) => realPath(each).catch(() => each)));
  return first === second;
}

/** A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first. */
function headerCell(name: string): string {
  const oneLine = name.replace(/\p{Cc}/gu, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`);
  // Where the list separator is a semicolon, a cell starts after one, quoted or not.
  return oneLine.replace(/(^|;)(?=[\s"]*[=+\-@])/g, "$1'");
}

function encode(lines: string[][]): Uint8Array {
  return new TextEncoder().encode(`${csvFormatRows(lines)}\n`);
}

import type { Table } from "@kindling/data";

/** What files call their columns, by their part. */
const NAMES = {
  text: ["text", "sentence", "content", "body", "message", "review"],
  label: ["label", "labels", "class", "category", "target"],
  messages: ["messages", "conversations", "conversation"],
  prompt: ["prompt", "question", "instruction"],
  completion: ["completion", "answer", "response", "output"],
  anchor: ["anchor", "query", "question", "sentence1"],
  positive: ["positive", "passage", "answer", "sentence2"],
  negative: ["negative"],
  score: ["score", "similarity"],
  input: ["input", "context"],
  system: ["system"],
  tools: ["tools"],
};
/** The index that pandas writes, and the like. */
const ROW_ID = /^(id|idx|index|unnamed: \d+|__index_level_\d+__)$/i;
const NO_LABEL = /^(|na|n\/a|#n\/a|<na>|nan|null|\?)$/i;

/** Whether a text file starts with a header, as a spreadsheet's does: names between tabs, of which one is known. */
export function startsWithHeader([text = ""]: readonly string[], known: readonly string[] = []): boolean {
  const [header, next = "\t"] = text.trimStart().split(/\n+/, 2);
  const cells = header
    .toLowerCase()
    .split("\t")
    .map((cell) => cell.trim().replace(/^"(.*)"$/, "$1"));
  if (cells.length < 2 || !next.includes("\t") || cells.some((cell) => /[.?!]$/.test(cell))) return false;
  const names = [...Object.values(NAMES).flat(), ...known.map((name) => name.toLowerCase())];
  return cells.some((cell) => names.includes(cell));
}

/** Finds the columns of a table that a task needs, and tells of the rows that it cannot use. */
export class Columns {
  readonly table: Table;
  readonly path: string;
  readonly #note: (text: string) => void;

  constructor(table: Table, path: string, note: (text: string) => void) {
    this.table = table;
    this.path = path;
    this.#note = note;
  }

  /** The column that has a usual name for this part. */
  named(part: keyof typeof NAMES): string | undefined {
    return NAMES[part].flatMap((name) => this.table.columns.filter((column) => column.toLowerCase() === name))[0];
  }

  /** The columns given, or the one with a usual name, or the only one that is left. */
  choose(
    part: "text" | "label",
    given: string | readonly string[] | undefined,
    taken: readonly string[] = [],
  ): string[] {
    const wanted = [given ?? []].flat().map((name) => this.table.column(name));
    if (wanted.length > 0) return wanted;
    const left = this.others(taken);
    const usual = left.filter((column) => NAMES[part].includes(column.toLowerCase()));
    const found = usual.length > 0 ? usual : left;
    if (found.length === 1) return found;
    const all = this.table.columns.slice(0, 40).map((column) => JSON.stringify(column));
    throw new Error(
      `${this.path}: say with the ${part} option which column has the ${part}s. It has ${all.join(", ")}.`,
    );
  }

  /** The columns that may hold data, apart from these. */
  others(taken: readonly (string | undefined)[]): string[] {
    return this.table.columns.filter((column) => !taken.includes(column) && !ROW_ID.test(column));
  }

  /** Each row's cells on lines of their own, the same from every format. */
  texts(columns: readonly string[]): string[] {
    const cells = columns.map((column) => this.table.text(column));
    const tidy = (cell: string): string => cell.trim().normalize().replace(/\r\n?/g, "\n");
    return cells[0].map((_, row) =>
      cells
        .map((column) => tidy(column[row]))
        .filter(Boolean)
        .join("\n"),
    );
  }

  /** Each row's label, or "" if it has none. Spellings of one label become its commonest. */
  labels(column: string): string[] {
    const cells = this.texts([column]);
    const list = cells.findIndex((cell) => /^(\[[^,]*,.*\]|\{.*\})$/s.test(cell));
    if (list >= 0) throw this.error(list, `${cells[list].slice(0, 60)} is not one label`);
    const counts = new Map<string, number>();
    for (const cell of cells) counts.set(cell, (counts.get(cell) ?? 0) + 1);
    // Among other codes, NA is one too.
    const others = [...counts.keys()].filter((cell) => !NO_LABEL.test(cell));
    const areCodes = 2 * others.filter((cell) => /^[A-Z]{2,5}$/.test(cell)).length > others.length;
    const commonest = new Map<string, string>();
    const spelt = new Map<string, string>();
    for (const [cell] of [...counts].sort((a, b) => b[1] - a[1])) {
      const label = NO_LABEL.test(cell) && !(areCodes && cell === "NA") ? "" : (commonest.get(fold(cell)) ?? cell);
      commonest.set(fold(cell), label);
      spelt.set(cell, label);
      if (label && label !== cell)
        this.#note(`The label ${JSON.stringify(cell)} is taken as ${JSON.stringify(label)}.`);
    }
    return cells.map((cell) => spelt.get(cell) as string);
  }

  /** The rows in which none of these is empty. */
  filled(what: string, ...columns: (readonly string[])[]): number[] {
    const rows = Array.from({ length: this.table.length }, (_, row) => row);
    const isFilled = (row: number): boolean => columns.every((cells) => cells[row].trim() !== "");
    const empty = rows.filter((row) => !isFilled(row)).map((row) => this.table.rowNumbers[row]);
    if (empty.length === rows.length) throw new Error(`${this.path}: every row lacks ${what}`);
    const shown = empty.slice(0, 5).join(", ") + (empty.length > 5 ? ", …" : "");
    if (empty.length > 0)
      this.#note(`Left out ${empty.length} of ${rows.length} rows, which lack ${what} (row ${shown}).`);
    return rows.filter(isFilled);
  }

  error(row: number, problem: string): Error {
    return new Error(`${this.path}: row ${this.table.rowNumbers[row]}: ${problem}`);
  }
}

/**
 * `Spam`, `spam` and `spam.` are one label, and so are `1` and `1.0`; but not `1` and `1,000`, nor `102` and `10²`.
 * Single letters keep their case.
 */
function fold(label: string): string {
  const plain = label
    .replace(/\P{No}+/gu, (part) => part.normalize("NFKC"))
    .replace(/\s+/g, " ")
    .replace(/(?<=\p{L})\.$|(?<=^-?\d+)[.,](?!000$)0+$/u, "");
  return plain.length > 1 ? plain.toLowerCase() : plain;
}

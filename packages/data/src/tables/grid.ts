const LIMITS = { rows: 5_000_000, columns: 65_536, cells: 50_000_000 };
const BLOCK_CELLS = 2 ** 11;

export type Row = readonly string[];

/** The rows of a file that are not blank. Cells are packed into long strings, as a string each takes far more memory. */
export class Grid {
  length = 0;
  readonly #rowNumbers: Uint32Array;
  readonly #rowStarts: Uint32Array;
  readonly #blocks: { readonly text: string; readonly bounds: Uint16Array | Uint32Array }[] = [];
  readonly #verbatim: boolean;
  #unpacked: string[] = [];

  /** With `verbatim`, cells are neither trimmed nor composed. */
  constructor(maxRows: number, verbatim = false) {
    this.#verbatim = verbatim;
    this.#rowNumbers = new Uint32Array(maxRows);
    this.#rowStarts = new Uint32Array(maxRows + 1);
  }

  /** Where each row is in the file, numbered from 1 as in a spreadsheet. */
  get rowNumbers(): Uint32Array {
    return this.#rowNumbers.subarray(0, this.length);
  }

  add(rowNumber: number, cells: Row): void {
    this.#rowStarts[this.length + 1] = this.#rowStarts[this.length] + cells.length;
    this.#rowNumbers[this.length++] = rowNumber;
    for (const cell of cells)
      if (this.#unpacked.push(this.#verbatim ? cell : cell.trim()) === BLOCK_CELLS) this.#pack();
  }

  width(row: number): number {
    return this.#rowStarts[row + 1] - this.#rowStarts[row];
  }

  /** Trimmed, and in Unicode's composed form. Empty past the end of the row. */
  cell(row: number, position: number): string {
    if (position >= this.width(row)) return "";
    const index = this.#rowStarts[row] + position;
    const at = index % BLOCK_CELLS;
    const block = this.#blocks[(index - at) / BLOCK_CELLS];
    if (block) return block.text.slice(block.bounds[at], block.bounds[at + 1]);
    return this.#verbatim ? this.#unpacked[at] : this.#unpacked[at].normalize();
  }

  row(row: number): Row {
    return Array.from({ length: this.width(row) }, (_, position) => this.cell(row, position));
  }

  #pack(): void {
    const joined = this.#unpacked.join("");
    const isComposed = this.#verbatim || joined === joined.normalize();
    const cells = isComposed ? this.#unpacked : this.#unpacked.map((cell) => cell.normalize());
    const text = isComposed ? joined : cells.join("");
    const bounds = new (text.length < 2 ** 16 ? Uint16Array : Uint32Array)(BLOCK_CELLS + 1);
    for (let i = 0; i < BLOCK_CELLS; i++) bounds[i + 1] = bounds[i] + cells[i].length;
    this.#blocks.push({ text, bounds });
    this.#unpacked = [];
  }
}

/** Checks the limits before anything is built. Delimiters and line breaks inside quotes count too. */
export function countLines(pieces: Iterable<string>, delimiter: string): number {
  const [separator, lineFeed, space] = [delimiter.charCodeAt(0), 10, 32];
  let [lines, columns, cells] = [0, 0, 0];
  for (const text of pieces) {
    for (let i = 0; i < text.length; i++) {
      const code = text.charCodeAt(i);
      if (code !== lineFeed && (code !== separator || (code === space && text.charCodeAt(i - 1) === space))) continue;
      cells++;
      if (++columns > LIMITS.columns) checkLimit("columns", columns);
      if (code === separator) continue;
      lines++;
      columns = 0;
    }
    checkLimit("rows", lines);
    checkLimit("cells", cells);
  }
  return lines;
}

export function checkLimit(what: keyof typeof LIMITS, count: number): void {
  if (count > LIMITS[what]) throw new RangeError(`it has more than ${LIMITS[what]} ${what}, which is the limit`);
}

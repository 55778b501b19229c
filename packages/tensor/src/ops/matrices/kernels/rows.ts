// Nearly all of an elimination on the CPU is one loop, which SIMD runs ten times as fast as JavaScript does. It is
// written out here, with a memory of its own, so that the backend carries nothing for programs that do not use it.

/** A matrix in that memory. */
export class Rows {
  readonly values: Float32Array;
  /** From one row to the next. The loop may run past a row's end, into the gap. */
  readonly pitch: number;
  readonly #start: number;
  readonly #columns: number;
  readonly #loop: Machine["loop"];

  private constructor({ values, loop }: Machine, start: number, columns: number) {
    this.values = values;
    this.pitch = pitchOf(columns);
    this.#start = start;
    this.#columns = columns;
    this.#loop = loop;
  }

  /** Matrices of the given rows and columns, with any contents. They last until the next call. */
  static of(...sizes: readonly (readonly [rows: number, columns: number])[]): Rows[] {
    const starts = [0];
    for (const [rows, columns] of sizes) starts.push(starts[starts.length - 1] + rows * pitchOf(columns));
    const machine = machineFor(starts[sizes.length]);
    return sizes.map(([, columns], i) => new Rows(machine, starts[i], columns));
  }

  /** Where an element is in `values`. */
  at(row: number, column: number): number {
    return this.#start + row * this.pitch + column;
  }

  row(row: number): Float32Array {
    return this.values.subarray(this.at(row, 0), this.at(row, this.#columns));
  }

  /** From `column` on, takes `count` rows from `first` on off a row, each times a factor. Those are `step` apart. */
  subtract(
    row: number,
    column: number,
    first: number,
    count: number,
    factors: number,
    step: number,
    divisor = 1,
  ): void {
    const [target, end, source] = [this.at(row, column), this.at(row, this.#columns), this.at(first, column)];
    this.#loop(4 * target, 4 * end, 4 * source, 4 * this.pitch, count, 4 * factors, 4 * step, divisor);
  }

  /** From `column` on. */
  divide(row: number, column: number, divisor: number): void {
    this.subtract(row, column, 0, 0, 0, 0, divisor);
  }
}

/** The floats that the loop holds in registers. */
const STRIP = 16;
const FLOATS_IN_PAGE = 2 ** 14;
/** A larger memory is left to the garbage collector. */
const MOST_KEPT = 2 ** 22;

/** An odd number of cache lines, so that rows do not evict each other. */
function pitchOf(columns: number): number {
  return STRIP * ((Math.ceil(columns / STRIP) + 1) | 1);
}

interface Machine {
  readonly values: Float32Array;
  readonly loop: (...parameters: number[]) => void;
}

let compiled: WebAssembly.Module | undefined;
let kept: Machine | undefined;

function machineFor(floats: number): Machine {
  if (kept && kept.values.length >= floats) return kept;
  compiled ??= new WebAssembly.Module(Uint8Array.from(moduleBytes()));
  const memory = new WebAssembly.Memory({ initial: Math.ceil(floats / FLOATS_IN_PAGE) });
  const { f } = new WebAssembly.Instance(compiled, { m: { m: memory } }).exports;
  const machine = { values: new Float32Array(memory.buffer), loop: f as Machine["loop"] };
  if (floats <= MOST_KEPT) kept = machine;
  return machine;
}

function moduleBytes(): number[] {
  const [I32, F32, V128, BLOCK, LOOP, END, BRANCH, BRANCH_IF, VOID] = [127, 125, 123, 2, 3, 11, 12, 13, 64];
  const [IS_ZERO, BELOW, ADD, GET, SET, CONSTANT] = [0x45, 0x49, 0x6a, 0x20, 0x21, 0x41];
  const [LOAD, LOAD_SPLAT, STORE, SPLAT, SUBTRACT, MULTIPLY, DIVIDE] = [0, 9, 11, 19, 229, 230, 231].map((code) => [
    0xfd,
    ...twoBytes(code),
  ]);
  // Eight parameters, of which the addresses and steps count bytes, and then the variables.
  const [target, end, source, pitch, count, factors, step, divisor, from, at, left, factor, sums] = Array(13).keys();
  const advance = (variable: number, by: number[]): number[] => [GET, variable, ...by, ADD, SET, variable];
  const eachVector = (code: (sum: number, offset: number) => number[]): number[] =>
    [0, 1, 2, 3].flatMap((i) => code(sums + i, 16 * i));
  const body = [
    [2, 3, I32, 5, V128],
    [LOOP, VOID],
    eachVector((sum, offset) => [GET, target, ...LOAD, 0, offset, SET, sum]),
    [GET, source, SET, from, GET, factors, SET, at, GET, count, SET, left],
    [BLOCK, VOID, LOOP, VOID, GET, left, IS_ZERO, BRANCH_IF, 1],
    [GET, at, ...LOAD_SPLAT, 0, 0, SET, factor],
    eachVector((sum, offset) => [
      GET,
      sum,
      GET,
      factor,
      GET,
      from,
      ...LOAD,
      0,
      offset,
      ...MULTIPLY,
      ...SUBTRACT,
      SET,
      sum,
    ]),
    [...advance(from, [GET, pitch]), ...advance(at, [GET, step]), ...advance(left, [CONSTANT, -1 & 127])],
    [BRANCH, 0, END, END],
    eachVector((sum, offset) => [GET, target, GET, sum, GET, divisor, ...SPLAT, ...DIVIDE, ...STORE, 0, offset]),
    [source, target].flatMap((address) => advance(address, [CONSTANT, ...twoBytes(4 * STRIP)])),
    [GET, target, GET, end, BELOW, BRANCH_IF, 0, END, END],
  ].flat();
  const sized = (bytes: number[]): number[] => [...twoBytes(bytes.length), ...bytes];
  const name = (letter: string): number[] => [1, letter.charCodeAt(0)];
  return [
    [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    // The sections: the function's type, the imported memory, the function, its export and its code.
    [1, ...sized([1, 0x60, 8, ...Array(7).fill(I32), F32, 0])],
    [2, ...sized([1, ...name("m"), ...name("m"), 2, 0, 0])],
    [3, ...sized([1, 0])],
    [7, ...sized([1, ...name("f"), 0, 0])],
    [10, ...sized([1, ...sized(body)])],
  ].flat();
}

/** LEB128, which allows more bytes than a number needs. */
function twoBytes(value: number): number[] {
  return [(value & 127) | 128, value >> 7];
}

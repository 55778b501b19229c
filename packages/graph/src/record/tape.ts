import { BLOCK, FORMATS, type Format, formatCode } from "../ir/formats.ts";
import { REDUCERS, typeCode } from "../ir/scalar-ops.ts";
import type { Layout } from "./layout.ts";
import type { DataNumber, Node, Operand, Operation, Origin } from "./operation.ts";
import type { Storage, View } from "./storage.ts";
import { WordList } from "./word-list.ts";

/**
 * The part of an offset that is passed as data, so that slices of one tensor at many places share a plan.
 * The remainder stays in the plan, which then knows its alignment.
 */
export function shiftOf(offset: number, format?: Format): number {
  return offset & -(format && FORMATS[format].scaled ? BLOCK : 4);
}

/** Whether the regions of an `assemble` node are placed by data: so they are when it updates a tensor from outside. */
export function hasMovableRegions(operands: readonly Operand[], regions: readonly Layout[]): boolean {
  return operands.length > regions.length && operands[0].storage?.allocation != null;
}

/** The tape's input that a result may overwrite as its successor. */
export function replacedInput(storage: Storage): Storage | null {
  const { replaces } = storage;
  return replaces && replaces.position >= 0 && (replaces.references === 0 || replaces.heir === storage)
    ? replaces
    : null;
}

/**
 * In a key, the words that are sizes, strides and offsets come in runs. Each follows a word that holds this, the run's
 * length, and a `detail` of the tape's form. No other word of the form is that low.
 */
const SIZES = -(2 ** 30);
/** The least detail of a run that is an input's length. That of a layout is lower. */
const INPUT_LENGTH = 256;

function sizesWord(count: number, detail: number): number {
  return SIZES + (detail << 16) + count;
}

/** For a word of a key that is no size, how many sizes follow it. */
export function sizesAfter(word: number): number {
  return word < SIZES / 2 ? word & 0xffff : 0;
}

/** Whether the run after this word is a layout, whose first number is an offset. */
export function startsLayout(word: number): boolean {
  return word < sizesWord(0, INPUT_LENGTH);
}

/** A node, or the function that makes those of a script, which a plan from the cache does not need. */
export type Entry = Node | (() => Node[]);

const NO_ENTRIES: Entry[] = [];

export function nodesOf(entries: readonly Entry[]): Node[] {
  return entries.flatMap((entry) => (typeof entry === "function" ? entry() : entry));
}

/** Buffered ops, with the key that finds their plan: everything that the plan depends on, as integers. */
export class Tape {
  entries: Entry[] = NO_ENTRIES;
  /** How many nodes there are. */
  length = 0;
  /** The result of each node, except those inside scripts that nothing refers to. */
  readonly results: (Storage | undefined)[] = [];
  /** The storages that existed before, in order of first use. */
  readonly inputs: Storage[] = [];
  readonly key: WordList = new WordList();
  readonly numbers: WordList = new WordList();
  phase = 0;
  isConstant = true;
  #hasUnmade = false;

  get nodes(): Node[] {
    if (this.#hasUnmade) this.entries = nodesOf(this.entries);
    this.#hasUnmade = false;
    return this.entries as Node[];
  }

  append(operation: Operation, operands: readonly Operand[], output: View, origin: Origin): void {
    const node = {
      operation,
      operands,
      output,
      origin,
      phase: this.phase,
      firstNumber: this.numbers.length,
      firstWord: this.key.length,
    };
    this.#pushPair((operands.length << 4) + KINDS[operation.kind], detailOf(operation));
    for (let i = 0; i < operands.length; i++) this.#pushOperand(operands[i]);
    if (operation.kind === "assemble") this.#pushRegions(operation.regions, operands);
    this.#pushLayout(output, 0, formatCode(output.storage.format));
    const { storage } = output;
    storage.position = this.length;
    this.results[storage.position] = storage;
    this.#add(node, 1, storage.isConstant);
  }

  /** Makes room for the nodes of a script, which adds their words, numbers and results itself. */
  appendUnmade(make: () => Node[], count: number, phases: number, isConstant: boolean): void {
    this.#add(make, count, isConstant);
    this.#hasUnmade = true;
    this.phase += phases;
    while (this.results.length < this.length) this.results.push(undefined);
  }

  /** Takes back constants that are the last nodes, and that nothing needs any more. Others stay, as dead code. */
  dropIfLast(constants: readonly Node[]): void {
    const [{ phase, firstNumber, firstWord, output }] = constants;
    const start = output.storage.position;
    if (start + constants.length !== this.length || phase !== this.phase) return;
    if (constants.some((node) => node.output.storage.references > 0)) return;
    for (const { output } of this.nodes.splice(start)) output.storage.position = -1;
    this.results.fill(undefined, start, this.length);
    this.length = start;
    this.key.length = firstWord;
    this.numbers.length = firstNumber;
  }

  addInput(storage: Storage): void {
    if (storage.position < 0) storage.position = this.inputs.push(storage) - 1;
  }

  nextPhase(): void {
    if (this.length === 0) return;
    this.phase++;
    this.key.push(-1);
  }

  /** Ends the key with which results survive, and which inputs may be overwritten. */
  seal(options: number): void {
    const { key, results, inputs } = this;
    key.push(-2 - options);
    for (let i = 0; i < this.length; i++) {
      const storage = results[i];
      if (!storage || storage.references === 0) continue;
      key.push(i);
      key.push(replacedInput(storage)?.position ?? -1);
    }
    key.push(-1);
    for (let i = 0; i < inputs.length; i++)
      this.#pushPair(sizesWord(1, INPUT_LENGTH + Number(inputs[i].references === 0)), inputs[i].length);
  }

  /** Starts again after a run, which may have failed, and frees the inputs that nothing retains. */
  clear(failure: unknown): void {
    const { results } = this;
    for (let i = 0; i < this.length; i++) {
      const storage = results[i];
      if (!storage) continue;
      results[i] = undefined;
      if (storage.replaces) storage.replaces.heir = null;
      storage.position = -1;
      storage.replaces = null;
      storage.isConstant = false;
      storage.failure = failure;
    }
    this.entries = NO_ENTRIES;
    this.length = 0;
    this.isConstant = true;
    this.#hasUnmade = false;
    for (let input = this.inputs.pop(); input; input = this.inputs.pop()) {
      input.position = -1;
      if (input.references === 0) input.stream.residents.free(input);
    }
    this.key.length = 0;
    this.numbers.length = 0;
    this.phase = 0;
  }

  #add(entry: Entry, count: number, isConstant: boolean): void {
    // An eager op is often one node, and a push would make room for seventeen.
    if (this.length === 0) this.entries = [entry];
    else this.entries.push(entry);
    this.length += count;
    this.isConstant &&= isConstant;
  }

  #pushOperand(operand: Operand): void {
    const { key, numbers } = this;
    if (operand.storage) {
      const { storage } = operand;
      if (storage.allocation) {
        this.addInput(storage);
        key.push(storage.position);
        this.#pushMovable(operand, storage.format);
      } else {
        key.push(storage.position);
        this.#pushLayout(operand, operand.offset);
      }
    } else if (operand.value === undefined) {
      key.push(-1);
      this.#pushLayout(operand, operand.offset);
    } else {
      key.push(-2 - typeCode(operand.type));
      numbers.set(numbers.extend(1), operand);
    }
  }

  #pushRegions(regions: readonly Layout[], operands: readonly Operand[]): void {
    const movable = hasMovableRegions(operands, regions);
    for (const region of regions) {
      if (movable) this.#pushMovable(region);
      else this.#pushLayout(region, region.offset);
    }
  }

  #pushPair(first: number, second: number): void {
    const at = this.key.extend(2);
    this.key.words[at] = first;
    this.key.words[at + 1] = second;
  }

  #pushMovable(layout: Layout, format?: Format): void {
    const shift = layout.offset && shiftOf(layout.offset, format);
    if (shift !== 0) this.numbers.push(shift);
    // The format tells an input from a node's result, whose layout has no detail.
    this.#pushLayout(layout, layout.offset - shift, (format ? 2 + 2 * formatCode(format) : 0) + (shift === 0 ? 0 : 1));
  }

  #pushLayout({ shape, strides }: Layout, offset: number, detail = 0): void {
    let at = this.key.extend(2 + 2 * shape.length);
    const { words } = this.key;
    words[at++] = sizesWord(1 + 2 * shape.length, detail);
    words[at++] = offset;
    for (let dim = 0; dim < shape.length; dim++) {
      words[at++] = shape[dim];
      words[at++] = shape[dim] === 1 ? 0 : strides[dim];
    }
  }
}

/**
 * Follows `append` through a node that is still buffered. It tells which word of the key counts each storage's position,
 * and where each data number and each region is among the numbers; for a region that is not, -1.
 */
export function locate(
  { operation, operands, firstWord, firstNumber }: Node,
  onStorage: (storage: Storage, word: number) => void,
  onPart: (part: DataNumber | Layout, place: number) => void,
): void {
  let [word, place] = [firstWord + 2, firstNumber];
  for (const operand of operands) {
    if (operand.storage) {
      const { allocation, format } = operand.storage;
      if (allocation && shiftOf(operand.offset, format) !== 0) place++;
      onStorage(operand.storage, word);
    } else if (operand.value !== undefined) onPart(operand, place++);
    word += "shape" in operand ? 3 + 2 * operand.shape.length : 1;
  }
  if (operation.kind !== "assemble") return;
  const movable = hasMovableRegions(operands, operation.regions);
  for (const region of operation.regions) onPart(region, movable && shiftOf(region.offset) !== 0 ? place++ : -1);
}

/** Four bits of a word. */
const KINDS = {
  map: 0,
  reduce: 1,
  contract: 2,
  assemble: 3,
  scan: 4,
  sort: 5,
  scatter: 6,
  custom: 7,
  attention: 8,
  output: 9,
  quantize: 10,
  repeat: 11,
} as const;
const sourceIds = new WeakMap<object, number>();
let nextSourceId = 0;

/** What tells operations of one kind apart. */
function detailOf(operation: Operation): number {
  switch (operation.kind) {
    case "map":
      return operation.fn.id;
    case "reduce":
      return REDUCERS.indexOf(operation.reducer);
    case "contract":
      return operation.bfloat16 ? 2 : Number(operation.float16);
    case "quantize":
      return 0;
    case "assemble":
      return operation.regions.length;
    case "scan":
      return 2 * operation.dim + Number(operation.reducer === "sum");
    case "sort":
      return 2 * operation.dim + Number(operation.descending);
    case "scatter":
      return 2 * operation.dim + Number(operation.mode === "add");
    case "attention":
    case "repeat":
      return operation.id;
    case "output":
      return operation.index;
    case "custom":
      if (!sourceIds.has(operation.source)) sourceIds.set(operation.source, nextSourceId++);
      return sourceIds.get(operation.source) as number;
  }
}

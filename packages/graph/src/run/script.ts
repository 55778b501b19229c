import { type Layout, sameLayout } from "../record/layout.ts";
import type { DataNumber, Node, Operand, Operation } from "../record/operation.ts";
import { recordAgain } from "../record/record-again.ts";
import { Storage, type View } from "../record/storage.ts";
import { locate, shiftOf } from "../record/tape.ts";
import type { Stream } from "./stream.ts";

/** What a plan takes as data, and a script can so be given anew: a number, or a region of an `assemble`. */
export type Part = DataNumber | Layout;

type Views = readonly (View | null)[];

/** How a script's nodes meet the rest of a program. */
export interface Ends {
  readonly sources: Views;
  /** Storages that were made for the nodes to read. To play it, put new ones behind those that `bind` gives. */
  readonly uploads?: readonly Storage[];
  /** One for each holder. */
  readonly results: Views;
  readonly parts?: readonly Part[];
}

/**
 * Nodes that a stream was given, to give it them again on other inputs. That copies their words into the tape's key
 * and makes their results. The nodes themselves are made only if the compiler or an error asks for them.
 */
export class Script {
  readonly nodes: readonly Node[];
  /** Whether the nodes use nothing from outside but the sources, and only the results retain their own. */
  readonly isClosed: boolean;
  /** Where each storage is in the list that `bind` starts and `play` completes. */
  readonly slots: Map<Storage, number> = new Map();
  /** Its share of a key, without the storages' positions, and of the numbers, without the parts. */
  readonly words: Int32Array;
  readonly numbers: Int32Array;
  readonly #stream: Stream;
  readonly #sources: Views;
  readonly #results: Views;
  readonly #parts: readonly Part[];
  readonly #sourceSlots: number[];
  readonly #resultSlots: number[];
  /** The nodes whose results are kept, and for every node whether it is constant. */
  readonly #kept: number[] = [];
  readonly #constants: boolean[];
  /** For each slot that the nodes read, in the order of first use, the kind of storage that the words are for. */
  readonly #reads: { readonly slot: number; readonly kind: number }[] = [];
  readonly #phases: number;
  /** In pairs: a word, and the slot whose position is added to it, or -1 for that of the first node. */
  readonly #references: number[] = [];
  /** In pairs: a part, and its place among the numbers, or -1 for a region that only the key places. */
  readonly #places: number[] = [];

  /** Takes the nodes from position `first` on, none of which may have come from a script. */
  constructor(stream: Stream, first: number, { sources, uploads = [], results, parts = [] }: Ends) {
    const { tape } = stream;
    const { slots } = this;
    const nodes = tape.entries.slice(tape.entries.length - tape.length + first) as Node[];
    const { firstWord = tape.key.length, firstNumber = 0, phase = tape.phase } = nodes[0] ?? {};
    const slotOf = (storage?: Storage): number =>
      storage ? (slots.get(storage) ?? slots.set(storage, slots.size).size - 1) : -1;
    const own = new Set(nodes.map(({ output }) => output.storage));
    this.nodes = nodes;
    this.#stream = stream;
    this.#sources = sources;
    this.#results = results;
    this.#parts = parts;
    this.#sourceSlots = sources.map((view) => slotOf(view?.storage));
    uploads.forEach(slotOf);
    const isKnown = (storage?: Storage): boolean => !storage || slots.has(storage) || own.has(storage);
    const held = results.filter((view) => view && (own.has(view.storage) || uploads.includes(view.storage)));
    this.isClosed =
      nodes.every(({ operands }) => operands.every(({ storage }) => isKnown(storage))) &&
      results.every((view) => isKnown(view?.storage)) &&
      [...own, ...uploads].reduce((sum, { references }) => sum + references, 0) <= held.length;
    this.#resultSlots = results.map((view) => {
      if (view && !slots.has(view.storage)) this.#kept.push(view.storage.position - first);
      return slotOf(view?.storage);
    });
    this.#constants = nodes.map(({ output }) => output.storage.isConstant);
    this.words = tape.key.words.slice(firstWord, tape.key.length);
    this.numbers = tape.numbers.words.slice(firstNumber, nodes[0] ? tape.numbers.length : 0);
    this.#phases = tape.phase - phase;

    const read = new Set<Storage>();
    const onStorage = (storage: Storage, word: number): void => {
      const slot = own.has(storage) ? -1 : slotOf(storage);
      if (slot >= 0 && read.size < read.add(storage).size) this.#reads.push({ slot, kind: kindOf(storage) });
      this.words[word - firstWord] -= slot < 0 ? first : storage.position;
      this.#references.push(word - firstWord, slot);
    };
    const onPart = (part: Part, place: number): void => {
      if (!parts.includes(part)) return;
      this.#places.push(parts.indexOf(part), place < 0 ? -1 : place - firstNumber);
      if (place >= 0) this.numbers[place - firstNumber] = 0;
    };
    for (const node of nodes) locate(node, onStorage, onPart);
  }

  /** The storages of `views`, if those are like the sources in their layouts and in which share a storage. */
  bind(views: Views): Storage[] | null {
    const sources = this.#sources;
    const slots = this.#sourceSlots;
    const storages: Storage[] = [];
    if (views.length !== sources.length) return null;
    for (let i = 0; i < views.length; i++) {
      const was = sources[i];
      const is = views[i];
      if (!was || !is) {
        if (was !== is) return null;
      } else {
        if (slots[i] === storages.length) storages.push(is.storage);
        if (storages[slots[i]] !== is.storage) return null;
        if (is !== was && !(is.storage.isLike(was.storage) && sameLayout(was, is))) return null;
      }
    }
    return areDistinct(storages) ? storages : null;
  }

  /** Buffers it again, and gives its results, which the caller must retain. */
  play(storages: Storage[], parts: readonly Part[] = this.#parts): (View | null)[] {
    if (this.nodes.length > 0) this.#append(storages, parts);
    return this.#results.map(
      (view, i) =>
        view && {
          storage: storages[this.#resultSlots[i]],
          shape: view.shape,
          strides: view.strides,
          offset: view.offset,
        },
    );
  }

  #append(storages: Storage[], parts: readonly Part[]): void {
    const { tape } = this.#stream;
    const { key, numbers } = tape;
    const fits = this.#prepare(storages, parts);
    const start = { position: tape.length, phase: tape.phase, word: key.length, number: numbers.length };
    const given = storages.length;
    const kept = this.#kept;
    for (let i = 0; i < kept.length; i++) storages.push(this.#resultOf(kept[i], start.position));
    const expand = (): Node[] => this.#nodesFor(storages, parts, start);
    if (!fits) {
      this.#recordEach(expand(), storages);
      return;
    }

    tape.appendUnmade(expand, this.nodes.length, this.#phases, !this.#constants.includes(false));
    for (let i = given; i < storages.length; i++) tape.results[storages[i].position] = storages[i];
    const reads = this.#reads;
    for (let i = 0; i < reads.length; i++) tape.addInput(storages[reads[i].slot]);
    key.append(this.words);
    const { words } = key;
    const references = this.#references;
    for (let i = 0; i < references.length; i += 2) {
      const slot = references[i + 1];
      words[start.word + references[i]] += slot < 0 ? start.position : storages[slot].position;
    }
    if (this.numbers.length > 0) numbers.append(this.numbers);
    const places = this.#places;
    for (let i = 0; i < places.length; i += 2) {
      const part = parts[places[i]];
      const at = start.number + places[i + 1];
      if (!("shape" in part)) numbers.set(at, part);
      else if (at >= start.number) numbers.words[at] = shiftOf(part.offset);
    }
  }

  /** Readies the storages that it reads, and tells whether its words hold for those and for the parts. */
  #prepare(storages: readonly Storage[], parts: readonly Part[]): boolean {
    const reads = this.#reads;
    const places = this.#places;
    let fits = true;
    for (let i = 0; i < reads.length; i++) {
      const storage = storages[reads[i].slot];
      this.#stream.makeReady(storage);
      fits &&= kindOf(storage) === reads[i].kind;
    }
    for (let i = 0; i < places.length; i += 2) {
      const is = (parts[places[i]] as Layout).offset;
      const was = (this.#parts[places[i]] as Layout).offset;
      if (is !== was) fits &&= places[i + 1] >= 0 && shiftOf(is) !== 0 && is - shiftOf(is) === was - shiftOf(was);
    }
    return fits;
  }

  #resultOf(node: number, first: number): Storage {
    const { format, length } = this.nodes[node].output.storage;
    const storage = new Storage(this.#stream, format, length);
    storage.position = first + node;
    storage.isConstant = this.#constants[node];
    return storage;
  }

  #nodesFor(storages: Storage[], parts: readonly Part[], start: Start): Node[] {
    const now = new Map<unknown, unknown>(this.#parts.map((part, i) => [part, parts[i]]));
    for (const [storage, slot] of this.slots) now.set(storage, storages[slot]);
    const current = <T extends Operand | Layout>(old: T): T =>
      ("storage" in old ? { ...old, storage: now.get(old.storage) } : (now.get(old) ?? old)) as T;
    const placed = (operation: Operation): Operation =>
      operation.kind === "assemble" ? { kind: "assemble", regions: operation.regions.map(current) } : operation;
    const [first] = this.nodes;
    return this.nodes.map(({ operation, operands, output, origin, phase, firstNumber, firstWord }, i): Node => {
      if (!now.has(output.storage)) now.set(output.storage, this.#resultOf(i, start.position));
      return {
        operation: placed(operation),
        operands: operands.map(current),
        output: current(output),
        origin,
        phase: phase - first.phase + start.phase,
        firstNumber: firstNumber - first.firstNumber + start.number,
        firstWord: firstWord - first.firstWord + start.word,
      };
    });
  }

  #recordEach(nodes: readonly Node[], storages: Storage[]): void {
    const { tape } = this.#stream;
    const last = tape.phase + this.#phases;
    let next = 0;
    const again = recordAgain(nodes, () => {
      for (const phase = nodes[++next]?.phase ?? last; tape.phase < phase; ) tape.nextPhase();
    });
    for (const [slot, storage] of storages.entries()) storages[slot] = again.get(storage) ?? storage;
  }
}

/** Where on the tape a script was played. */
type Start = Readonly<Record<"position" | "phase" | "word" | "number", number>>;

/** Most ops have a few operands, for which a set takes longer than all else. */
function areDistinct(items: readonly unknown[]): boolean {
  if (items.length > 16) return new Set(items).size === items.length;
  for (let i = 1; i < items.length; i++) if (items.indexOf(items[i]) < i) return false;
  return true;
}

/** The key tells an input from a buffered result, and what follows from constants alone is constant. */
function kindOf({ allocation, isConstant }: Storage): number {
  return allocation ? 0 : isConstant ? 1 : 2;
}

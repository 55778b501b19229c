import type { Layout } from "../record/layout.ts";
import type { DataNumber, Node, Operand, Operation } from "../record/operation.ts";
import type { Storage } from "../record/storage.ts";
import type { Stream } from "./stream.ts";

/** What a plan takes as data, and a script can so be given anew: a number, or a region of an `assemble`. */
export type Part = DataNumber | Layout;

interface Piece {
  readonly start: number;
  readonly data: Float32Array | Int32Array;
}

/** What a stream is given from now until `end`, to give it again on other inputs. */
export class Script {
  nodes: readonly Node[] = [];
  readonly uploads: Map<Storage, Piece[]> = new Map();
  readonly #stream: Stream;
  readonly #first: number;
  /** Each node's position, by its result. */
  readonly #positions = new Map<Storage | undefined, number>();
  /** For each operand of each node in turn, the position of the node that makes it, or -1. */
  readonly #makers: number[] = [];

  constructor(stream: Stream) {
    this.#stream = stream;
    this.#first = stream.buffered;
    stream.onWrite = (storage: Storage, start: number, data: Piece["data"]): void => {
      this.uploads.set(storage, [...(this.uploads.get(storage) ?? []), { start, data: data.slice() }]);
    };
  }

  end(): void {
    this.#stream.onWrite = undefined;
    this.nodes = this.#stream.bufferedFrom(this.#first);
    for (const { operands, output } of this.nodes) {
      for (const { storage } of operands) this.#makers.push(this.#positions.get(storage) ?? -1);
      this.#positions.set(output.storage, this.#positions.size);
    }
  }

  get hasBackward(): boolean {
    return this.nodes[0]?.phase !== this.nodes.at(-1)?.phase;
  }

  /** Whether it uses no storage from outside but `inputs`, and nothing retains its own but `outputs`, once each. */
  hasOnly(inputs: readonly Storage[], outputs: readonly Storage[]): boolean {
    const given = new Set(inputs);
    const isOwn = (storage: Storage): boolean => this.#positions.has(storage) || this.uploads.has(storage);
    const isKnown = (storage?: Storage): boolean => !storage || isOwn(storage) || given.has(storage);
    let references = 0;
    for (const storage of [...this.uploads.keys(), ...this.#positions.keys()]) references += storage?.references ?? 0;
    return (
      this.nodes.every(({ operands }) => operands.every(({ storage }) => isKnown(storage))) &&
      outputs.every(isKnown) &&
      references === outputs.filter(isOwn).length
    );
  }

  /** Buffers it again with other inputs and some other parts. Gives what now stands for each of its storages. */
  play(inputs: Map<Storage, Storage>, parts: ReadonlyMap<Part, Part>): (storage: Storage) => Storage {
    const stream = this.#stream;
    const uploaded: Storage[] = [];
    try {
      for (const [storage, pieces] of this.uploads) {
        const again = stream.allocate(storage.length, storage.format);
        uploaded.push(again);
        for (const { start, data } of pieces) stream.write(again, start, data);
        inputs.set(storage, again);
      }
      const made = this.#record(inputs, parts);
      return (storage: Storage): Storage => inputs.get(storage) ?? made[this.#positions.get(storage) as number];
    } finally {
      // So the flush frees them. Any sooner, the inputs would be in another order, and need a plan of their own.
      for (const storage of uploaded) stream.adopt(storage);
    }
  }

  #record(inputs: ReadonlyMap<Storage, Storage>, parts: ReadonlyMap<Part, Part>): Storage[] {
    const stream = this.#stream;
    const { nodes } = this;
    const made = new Array<Storage>(nodes.length);
    let next = 0;
    const current = (operand: Operand): Operand => {
      const maker = this.#makers[next++];
      if (!operand.storage) return parts.get(operand) ?? operand;
      const storage = maker < 0 ? (inputs.get(operand.storage) as Storage) : made[maker];
      if (storage === operand.storage) return operand;
      return { storage, shape: operand.shape, strides: operand.strides, offset: operand.offset };
    };
    const placed = (operation: Operation): Operation =>
      operation.kind === "assemble"
        ? { kind: "assemble", regions: operation.regions.map((region) => (parts.get(region) as Layout) ?? region) }
        : operation;
    for (let i = 0; i < nodes.length; i++) {
      const { operation, operands, output, origin, phase } = nodes[i];
      for (let before = i > 0 ? nodes[i - 1].phase : phase; before < phase; before++) stream.nextPhase();
      const { storage, shape, strides } = output;
      made[i] = stream.record(placed(operation), operands.map(current), storage.format, shape, strides, origin).storage;
    }
    return made;
  }
}

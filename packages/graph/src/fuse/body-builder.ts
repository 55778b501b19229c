import type { Access, Affine, Body } from "../ir/kernel.ts";
import { type Instruction, type Opcode, ProgramBuilder } from "../ir/program.ts";
import type { ScalarType } from "../ir/scalar-ops.ts";

export interface Store {
  readonly access: Access;
  readonly result: number;
}

/** Builds a program together with the lists that it points into. */
export class BodyBuilder {
  readonly program: ProgramBuilder = new ProgramBuilder();
  readonly #loads = new Interner<Access>(accessKey);
  readonly #indices = new Interner<Affine>(accessKey);
  readonly #numbers = new Interner<number>(String);
  readonly #guards = new Interner<number>(String);

  load(access: Access, type: ScalarType): number {
    return this.program.add({ op: "load", ref: this.#loads.add(access) }, type);
  }

  gather(access: Access, type: ScalarType, offset: number): number {
    return this.program.add({ op: "gather", ref: this.#loads.add(access) }, type, [offset]);
  }

  index(affine: Affine): number {
    return this.program.add({ op: "index", ref: this.#indices.add(affine) }, "i32");
  }

  number(slot: number, type: ScalarType): number {
    return this.program.add({ op: "number", ref: this.#numbers.add(slot) }, type);
  }

  guard(site: number, args: readonly number[]): number {
    return this.program.add({ op: "guard", ref: this.#guards.add(site) }, "i32", args);
  }

  /** Adds another body's code, and returns where each instruction went. `replace` may supply some of them. */
  include(body: Body, replace?: (instruction: Instruction, position: number) => number | undefined): number[] {
    const moved: number[] = [];
    body.program.instructions.forEach((instruction, position) => {
      const args = instruction.args.map((arg) => moved[arg]);
      moved.push(replace?.(instruction, position) ?? this.#copy(body, instruction, args));
    });
    return moved;
  }

  /** Drops what neither the stores nor the guards need. */
  finish(stores: readonly Store[]): Body {
    const program = this.program.finish(stores.map(({ result }) => result));
    const body = {
      program,
      stores: stores.map(({ access }) => access),
      loads: this.#loads.items,
      indices: this.#indices.items,
      numbers: this.#numbers.items,
      guards: this.#guards.items,
    };
    if (program.instructions.length === this.program.size) return body;
    const compact = new BodyBuilder();
    return compact.finish(storesOf(body, compact.include(body)));
  }

  #copy(body: Body, instruction: Instruction, args: number[]): number {
    const { type } = instruction;
    switch (instruction.op) {
      case "load":
        return this.load(body.loads[instruction.ref], type);
      case "gather":
        return this.gather(body.loads[instruction.ref], type, args[0]);
      case "index":
        return this.index(body.indices[instruction.ref]);
      case "number":
        return this.number(body.numbers[instruction.ref], type);
      case "guard":
        return this.guard(body.guards[instruction.ref], args);
      default:
        return this.program.add(instruction satisfies Opcode, type, args);
    }
  }
}

/** A body's stores after `include` has moved its instructions. */
export function storesOf({ stores, program }: Body, moved: readonly number[]): Store[] {
  return stores.map((access, i) => ({ access, result: moved[program.results[i]] }));
}

export function accessKey({ buffer, shift, offset, strides }: Affine & Partial<Access>): string {
  return `${buffer}+${shift}+${offset}/${strides}`;
}

class Interner<Item> {
  readonly items: Item[] = [];
  readonly #positions = new Map<string, number>();
  readonly #keyOf: (item: Item) => string;

  constructor(keyOf: (item: Item) => string) {
    this.#keyOf = keyOf;
  }

  add(item: Item): number {
    const key = this.#keyOf(item);
    if (!this.#positions.has(key)) this.#positions.set(key, this.items.push(item) - 1);
    return this.#positions.get(key) as number;
  }
}

import { sameAccess } from "../flow/dataflow.ts";
import { fixed } from "../flow/size-facts.ts";
import { decode, decodeScaled, encode, FORMATS, type Format, locate } from "../ir/formats.ts";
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
  readonly #loads: Access[] = [];
  readonly #indices: Affine[] = [];
  readonly #numbers: number[] = [];
  readonly #guards: number[] = [];

  /** For each value that was decoded, its code, so that a copy need not encode it again. */
  readonly #codes = new Map<number, { format: Format; code: number }>();

  /** The value of the element at `access`, or `offset` places after it, whatever its format. */
  read(access: Access, type: ScalarType, offset?: number): number {
    const { format } = access;
    if (format && FORMATS[format].scaled) return this.#readScaled(access, format, offset);
    const stored = format && type === "f32" ? "i32" : type;
    const code = offset === undefined ? this.load(access, stored) : this.gather(access, stored, offset);
    return format ? this.#decode(format, code) : code;
  }

  /** What to store for a value. */
  encode(format: Format, value: number): number {
    if (!FORMATS[format].encode) return value;
    const known = this.#codes.get(value);
    return known?.format === format ? known.code : this.program.apply((x) => encode(format, x), value);
  }

  /** What a value would be once it had been stored. */
  round(format: Format, value: number): number {
    return FORMATS[format].encode ? this.#decode(format, this.encode(format, value)) : value;
  }

  load(access: Access, type: ScalarType): number {
    return this.program.add({ op: "load", ref: intern(this.#loads, access, sameAccess) }, type);
  }

  gather(access: Access, type: ScalarType, offset: number): number {
    return this.program.add({ op: "gather", ref: intern(this.#loads, access, sameAccess) }, type, [offset]);
  }

  index(affine: Affine): number {
    return this.program.add({ op: "index", ref: intern(this.#indices, affine, sameAccess) }, "i32");
  }

  number(slot: number, type: ScalarType): number {
    return this.program.add({ op: "number", ref: intern(this.#numbers, slot) }, type);
  }

  guard(site: number, args: readonly number[]): number {
    return this.program.add({ op: "guard", ref: intern(this.#guards, site) }, "i32", args);
  }

  /** Adds another body's code, and returns where each instruction went. `replace` may supply some of them. */
  include(body: Body, replace?: (instruction: Instruction, position: number) => number | undefined): number[] {
    const moved: number[] = [];
    const move = (arg: number): number => moved[arg];
    body.program.instructions.forEach((instruction, position) => {
      const { args } = instruction;
      moved.push(
        replace?.(instruction, position) ?? this.#copy(body, instruction, args.length > 0 ? args.map(move) : args),
      );
    });
    return moved;
  }

  /** Drops what neither the stores nor the guards need. */
  finish(stores: readonly Store[]): Body {
    const program = this.program.finish(stores.map(({ result }) => result));
    const body = {
      program,
      stores: stores.map(({ access }) => access),
      loads: this.#loads,
      indices: this.#indices,
      numbers: this.#numbers,
      guards: this.#guards,
    };
    if (program.instructions.length === this.program.size) return body;
    const compact = new BodyBuilder();
    return compact.finish(storesOf(body, compact.include(body)));
  }

  #decode(format: Format, code: number): number {
    const value = this.program.apply((bits) => decode(format, bits), code);
    this.#codes.set(value, { format, code });
    return value;
  }

  /** Neither the place of a code nor that of its scale is affine, so both are gathered. */
  #readScaled({ buffer, offset, strides, shift, scales = 0 }: Access, format: Format, further?: number): number {
    const { program } = this;
    const terms = [
      this.index({ offset, strides }),
      further ?? [],
      shift === undefined ? [] : this.number(shift, "i32"),
    ];
    const element = program.apply((...all) => all.reduce((sum, term) => sum.add(term)), ...terms.flat());
    const gather = (what: "byte" | "scale", start: Pick<Access, "format" | "offset">): number => {
      const place = program.apply((at) => locate(format, at)[what], element);
      return this.gather({ buffer, strides: strides.map(() => 0), ...start }, "i32", place);
    };
    const stored = [
      gather("byte", { format: "u8", offset: 0 }),
      gather("scale", { format: "bf16", offset: fixed(scales / 2) }),
    ];
    return program.apply(
      (at, byte, scale) => decodeScaled(format, byte, locate(format, at).isHigh, scale),
      element,
      ...stored,
    );
  }

  #copy(body: Body, instruction: Instruction, args: readonly number[]): number {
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

/** The position of an item in a list, to which it is added if it is new. */
function intern<Item>(items: Item[], item: Item, areSame: (a: Item, b: Item) => boolean = Object.is): number {
  for (let i = 0; i < items.length; i++) if (areSame(items[i], item)) return i;
  return items.push(item) - 1;
}

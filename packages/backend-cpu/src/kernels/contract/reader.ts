import { type Access, BLOCK, decode, type Expr, FORMATS, type Format } from "@kindling/graph";
import type { FunctionBuilder } from "../../builder/function.ts";
import { type Address, type Int, int } from "../../builder/int.ts";
import { f32v, i32v, type Vec, vec } from "../../builder/vector.ts";
import type { KernelBuilder, Work } from "../../codegen/kernel-builder.ts";
import { widthOf } from "../../codegen/sizes.ts";
import { loadElements } from "../../codegen/sweep.ts";
import type { Target } from "../../codegen/target.ts";
import { applyToVectors } from "../../codegen/vector-ops.ts";

/** A *place* in an operand is an address or, in a format of blocks, an element's number. This is a step of one element. */
export function unitOf(format: Format = "f32"): number {
  return FORMATS[format].scaled ? 1 : widthOf({ format });
}

/** The place of an operand's first element and, for blocks, the addresses of its buffer's codes and scales. */
export function originOf<Partition extends Work>(
  kernel: KernelBuilder<Partition>,
  format: Format,
  accessIn: (partition: Partition) => Access,
): { place: Int; blocks: Int[] } {
  if (!FORMATS[format].scaled) return { place: kernel.address(accessIn), blocks: [] };
  const codes = kernel.address((partition) => ({ buffer: accessIn(partition).buffer, offset: 0, strides: [] }));
  const moved = kernel.int((partition) => {
    const { shift } = accessIn(partition);
    return shift === undefined ? 0 : { number: shift };
  });
  return {
    place: kernel.int((partition) => accessIn(partition).offset).add(moved),
    blocks: [codes, codes.add(kernel.int((partition) => accessIn(partition).scales ?? 0))],
  };
}

/** Reads the elements of a contraction's operand as floats, by its row of the table of formats. */
export class Reader {
  readonly format: Format;
  readonly #code: { fn: FunctionBuilder; target: Target };
  readonly #blocks: readonly Int[];

  constructor(fn: FunctionBuilder, target: Target, format: Format, blocks: readonly Int[] = []) {
    this.#code = { fn, target };
    this.format = format;
    this.#blocks = blocks;
  }

  /** A vector of neighbours. In blocks, the first is a multiple of the lanes. */
  vector(place: Int): Vec {
    if (this.#blocks.length === 0) return this.vectorAt(place, 0);
    return this.#scaled(place, (address) => loadElements(address, 1));
  }

  /** One element in every lane. */
  splat(place: Int): Vec {
    if (this.#blocks.length > 0) return this.#scaled(place, vec.loadSplat);
    return this.#decode(this.format, vec.loadSplat(place));
  }

  /** Not for blocks. */
  vectorAt(address: Address, offset: number): Vec {
    if (this.format === "f16" && this.#code.target.machineCode) return vec.loadFloat16(address, offset);
    return this.#decode(this.format, loadElements(address, widthOf(this), offset));
  }

  /** The addresses of the codes and of the scale of the block that starts at a place. */
  blockAt(place: Int): [codes: Int, scale: Int] {
    const [codes, scales] = this.#blocks;
    const block = this.#code.fn.let(place.div(BLOCK));
    return [codes.add(block.mul(BLOCK * widthOf(this))), scales.add(block.shl(1))];
  }

  #scaled(element: Int, load: (address: Int) => Vec): Vec {
    const { fn } = this.#code;
    const place = fn.let(element);
    const bytes = BLOCK * widthOf(this);
    const [codes, scale] = this.blockAt(place);
    const loaded = fn.let(load(codes.add(place.and(bytes - 1))));
    const isHigh = i32v.splat(int(0).sub(place.div(bytes).and(1)));
    const code = bytes === BLOCK ? loaded : vec.select(i32v.ushr(loaded, 4), loaded, isHigh);
    return f32v.mul(this.#decode(this.format, code), this.#decode("bf16", vec.loadSplat(scale)));
  }

  /** Bits above the code may hold anything. */
  #decode(format: Format, code: Vec, place = 0): Vec {
    return applyToVectors(this.#code, ["i32"], (bits: Expr) => decode(format, bits, place), [code]);
  }
}

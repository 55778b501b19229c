import { type Access, BLOCK, decode, FORMATS, type Format, round } from "@kindling/graph";
import type { FunctionBuilder } from "../../builder/function.ts";
import { type Address, type Int, i32, int, pointer } from "../../builder/int.ts";
import { f32v, i32v, LANE_NUMBERS, type Vec, vec } from "../../builder/vector.ts";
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

/** Lines of an operand that are read side by side, a step at a time. */
export interface Walk {
  /** Gives each of the vectors that a line has in this step. */
  read(line: number): (vector: number) => Vec;
  /** Gives how many elements of each line are now behind it. */
  advance(): Int;
}

/** Reads the elements of a contraction's operand as floats, by its row of the table of formats. */
export class Reader {
  readonly format: Format;
  /** The fewest elements that a walk can step by. */
  readonly step: number;
  readonly #code: { fn: FunctionBuilder; target: Target };
  readonly #blocks: readonly Int[];
  readonly #rounding: Format;

  /** With `bfloat16`, it rounds each element to that. */
  constructor(fn: FunctionBuilder, target: Target, format: Format, blocks: readonly Int[], bfloat16 = false) {
    this.#code = { fn, target };
    this.format = format;
    this.step = blocks.length > 0 ? BLOCK : fn.lanes;
    this.#blocks = blocks;
    this.#rounding = bfloat16 && format !== "bf16" ? "bf16" : "f32";
  }

  /** A vector of neighbours. In blocks, the first is a multiple of the lanes. */
  vector(place: Int): Vec {
    if (this.#blocks.length === 0) return this.#rounded(this.#vectorAt(place, 0));
    return this.#rounded(this.#scaled(place, (address) => loadElements(address, 1)));
  }

  /** One element in every lane. */
  splat(place: Int): Vec {
    if (this.#blocks.length > 0) return this.#rounded(this.#scaled(place, vec.loadSplat));
    return this.#rounded(this.#decode(this.format, vec.loadSplat(place)));
  }

  /** From these places on, which start any blocks. Machine code fetches what lies `ahead` of each meanwhile. */
  walk(places: readonly Int[], step: number, ahead?: Int): Walk {
    const { fn, target } = this.#code;
    const width = widthOf(this);
    const isScaled = this.#blocks.length > 0;
    const lines = places.map((place) => (isScaled ? this.#blockAt(place) : [place]).map((at) => fn.let(pointer(at))));
    const offset = fn.variable(int(0));
    const [inScales, further] = [
      isScaled ? fn.variable(int(0)) : undefined,
      ahead && target.machineCode ? fn.variable(isScaled ? ahead.div(1 / width) : ahead) : undefined,
    ];
    // Where a vector has a lane for each code, decoding is looking it up.
    const table = fn.lanes === 2 ** (8 * width) ? this.#decode(this.format, LANE_NUMBERS) : undefined;
    // Scales are so few that nothing else would fetch them in time.
    if (further && isScaled)
      for (const [, scales] of lines) fn.do(i32.prefetch(scales.add(further.div((BLOCK * width) / 2))));
    return {
      read: (line: number): ((vector: number) => Vec) => {
        const [codes, scales] = lines[line];
        if (further) fn.do(i32.prefetch(codes.add(further)));
        if (!inScales) return (i) => this.#rounded(this.#vectorAt(codes.add(offset), i * fn.lanes * width));
        const scale = this.#decode("bf16", vec.loadSplat(scales.add(inScales)));
        const count = (BLOCK * width) / fn.lanes;
        const bytes: Vec[] = [];
        const scaled = table && fn.let(f32v.mul(table, scale));
        return (i) => {
          bytes[i % count] ??= fn.let(loadElements(codes.add(offset), 1, (i % count) * fn.lanes));
          if (scaled) return this.#rounded(vec.lookUp(i === 0 ? bytes[0] : i32v.ushr(bytes[0], 4), scaled));
          return this.#rounded(f32v.mul(this.#decode(this.format, bytes[i % count], Math.floor(i / count)), scale));
        };
      },
      advance(): Int {
        for (const each of [offset, further]) each?.set(each.add(step * width));
        inScales?.set(inScales.add(2));
        return width < 1 ? offset.mul(1 / width) : offset.div(width);
      },
    };
  }

  #vectorAt(address: Address, offset: number): Vec {
    if (this.format === "f16" && this.#code.target.machineCode) return vec.loadFloat16(address, offset);
    return this.#decode(this.format, loadElements(address, widthOf(this), offset));
  }

  /** The addresses of the codes and of the scale of an element's block. */
  #blockAt(place: Int): Int[] {
    const [codes, scales] = this.#blocks;
    const block = this.#code.fn.let(place.div(BLOCK));
    return [codes.add(block.mul(BLOCK * widthOf(this))), scales.add(block.shl(1))];
  }

  #scaled(element: Int, load: (address: Int) => Vec): Vec {
    const { fn } = this.#code;
    const place = fn.let(element);
    const bytes = BLOCK * widthOf(this);
    const [codes, scale] = this.#blockAt(place);
    const loaded = fn.let(load(codes.add(place.and(bytes - 1))));
    const isHigh = i32v.splat(int(0).sub(place.div(bytes).and(1)));
    const code = bytes === BLOCK ? loaded : vec.select(i32v.ushr(loaded, 4), loaded, isHigh);
    return f32v.mul(this.#decode(this.format, code), this.#decode("bf16", vec.loadSplat(scale)));
  }

  /** Bits above the code may hold anything. */
  #decode(format: Format, code: Vec, place = 0): Vec {
    return applyToVectors(this.#code, ["i32"], (bits) => decode(format, bits, place), [code]);
  }

  /** The result is a variable. */
  #rounded(value: Vec): Vec {
    return applyToVectors(this.#code, ["f32"], (x) => round(this.#rounding, x), [value]);
  }
}

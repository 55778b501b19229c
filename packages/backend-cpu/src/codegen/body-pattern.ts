import { type Affine, type Body, type Instruction, MATH_OPS, type Program } from "@kindling/graph";
import { widthOf } from "./sizes.ts";

/** Code is specialised on whether a stride is 0 and, on the last axis, whether it is 1. */
export const ANY_STRIDE = 2;

/** A body with everything that code does not depend on taken out. Its last axis is the one that lanes run along. */
export interface BodyPattern {
  readonly program: Program;
  readonly loads: readonly (readonly number[])[];
  readonly stores: readonly (readonly number[])[];
  readonly indices: readonly (readonly number[])[];
  /** The bytes of an element. */
  readonly widths: Readonly<Record<"loads" | "stores", readonly number[]>>;
}

export function patternOf({ program, loads, stores, indices }: Body): BodyPattern {
  const classify = ({ strides }: Affine): number[] =>
    strides.map((stride, axis) =>
      stride === 0 || (stride === 1 && axis === strides.length - 1) ? stride : ANY_STRIDE,
    );
  const widths = { loads: loads.map(widthOf), stores: stores.map(widthOf) };
  return { program, loads: loads.map(classify), stores: stores.map(classify), indices: indices.map(classify), widths };
}

export function patternKey({ program, loads, stores, indices, widths }: BodyPattern): string {
  return `${loads.join(" ")}|${stores.join(" ")}|${indices.join(" ")}|${widths.loads}|${widths.stores}|${program.key}`;
}

/** The same body over other axes. */
export function mapStrides(body: Body, map: (strides: readonly number[], isStore: boolean) => number[]): Body {
  const remap = <T extends Affine>(all: readonly T[], isStore: boolean): T[] =>
    all.map((affine) => ({ ...affine, strides: map(affine.strides, isStore) }));
  const { program, numbers, guards, loads, stores, indices } = body;
  return {
    program,
    numbers,
    guards,
    loads: remap(loads, false),
    stores: remap(stores, true),
    indices: remap(indices, false),
  };
}

/** Roughly how many machine instructions one vector takes. */
export function weightOf({ op }: Instruction): number {
  if (op === "const" || op === "number" || op === "bitcast") return 0;
  if (op === "div" || op === "sqrt") return 8;
  return (MATH_OPS as readonly string[]).includes(op) ? 24 : 1;
}

/** Roughly how many cycles one vector takes. */
export function cyclesPerVector({ instructions, results }: Program): number {
  return results.length + instructions.reduce((sum, instruction) => sum + weightOf(instruction), 0) / 2;
}

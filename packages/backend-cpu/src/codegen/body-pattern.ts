import {
  type Access,
  type Affine,
  type Body,
  type Instruction,
  MATH_OPS,
  type Program,
  withStrides,
} from "@kindling/graph";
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

function classOf(stride: number, axis: number, strides: readonly number[]): number {
  return stride === 0 || (stride === 1 && axis === strides.length - 1) ? stride : ANY_STRIDE;
}

function classesOf({ strides }: Affine): number[] {
  return strides.map(classOf);
}

export function patternOf({ program, loads, stores, indices }: Body): BodyPattern {
  const widths = { loads: loads.map(widthOf), stores: stores.map(widthOf) };
  return {
    program,
    loads: loads.map(classesOf),
    stores: stores.map(classesOf),
    indices: indices.map(classesOf),
    widths,
  };
}

/** Equal for bodies of equal patterns. */
export function patternKey({ program, loads, stores, indices }: Body): string {
  const letters: number[] = [];
  indices.concat(loads, stores).forEach((affine) => {
    for (let axis = 0; axis < affine.strides.length; axis++)
      letters.push(classOf(affine.strides[axis], axis, affine.strides));
    letters.push(ANY_STRIDE + 2 * widthOf(affine as Access));
  });
  return `${String.fromCharCode(...letters)} ${indices.length} ${loads.length} ${program.key}`;
}

/** The same body over other axes. */
export function mapStrides(body: Body, map: (strides: readonly number[], isStore: boolean) => number[]): Body {
  const remap = <T extends Affine>(all: readonly T[], isStore: boolean): T[] =>
    all.map((affine) => withStrides(affine, map(affine.strides, isStore)));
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

const knownCycles = new WeakMap<Program, number>();

/** Roughly how many cycles one vector takes. */
export function cyclesPerVector(program: Program): number {
  const { instructions, results } = program;
  const cycles =
    knownCycles.get(program) ?? results.length + instructions.reduce((sum, each) => sum + weightOf(each), 0) / 2;
  knownCycles.set(program, cycles);
  return cycles;
}

const knownToGather = new WeakMap<Program, boolean>();

export function hasGather(program: Program): boolean {
  const gathers = knownToGather.get(program) ?? program.instructions.some(({ op }) => op === "gather");
  knownToGather.set(program, gathers);
  return gathers;
}

import { type Access, FORMATS, type ScalarType } from "@kindling/graph";

/** A NaN as f32, and a huge number as i32, so that reading memory that nothing wrote shows. */
export const POISON = 0x7fc0_dead;

/** The same four-byte elements, seen as each type. */
export type Words = { readonly f32: Float32Array; readonly i32: Int32Array; readonly bool: Int32Array };

export function wordsOf(buffer: ArrayBufferLike, byteOffset = 0, bytes = buffer.byteLength): Words {
  const i32 = new Int32Array(buffer, byteOffset, bytes / 4);
  return { f32: new Float32Array(buffer, byteOffset, bytes / 4), i32, bool: i32 };
}

/** What the kernels of one run see. */
export interface Machine {
  readonly buffers: readonly Words[];
  readonly numbers: Words;
  readonly fusedMultiplyAdd: boolean;
  fault(site: number, value: number, detail: number): void;
}

export function check(ok: boolean, message: string): asserts ok {
  if (!ok) throw new Error(message);
}

/** The address of an access at the origin of its kernel. */
export function originOf({ offset, shift }: Omit<Access, "buffer">, machine: Machine): number {
  if (shift === undefined) return offset;
  const amount = machine.numbers.i32[shift];
  check(amount % 4 === 0, `a shift of ${amount} is not a multiple of 4`);
  return offset + amount;
}

/** A buffer as the codes that an access loads and stores. */
export function codesOf({ buffer, format = "i32" }: Access, machine: Machine): Int32Array | Uint16Array | Uint8Array {
  const { i32 } = machine.buffers[buffer];
  const { bits } = FORMATS[format];
  return bits === 32
    ? i32
    : new (bits === 16 ? Uint16Array : Uint8Array)(i32.buffer as ArrayBuffer, i32.byteOffset, (i32.length * 32) / bits);
}

export function checkAddress(address: number, buffer: number, { length }: ArrayLike<number>): number {
  if (address >= 0 && address < length) return address;
  throw new Error(`element ${address} is outside buffer ${buffer}, which has ${length}`);
}

/** The elements of an access, once all of its addresses are known to be in range. */
export function open(
  access: Access,
  sizes: readonly number[],
  type: ScalarType,
  machine: Machine,
): { data: Float32Array | Int32Array; origin: number } {
  const origin = originOf(access, machine);
  for (const extreme of [Math.min, Math.max]) {
    const reach = sizes.reduce((sum, size, axis) => sum + extreme(0, (size - 1) * access.strides[axis]), 0);
    checkAddress(origin + reach, access.buffer, machine.buffers[access.buffer].i32);
  }
  return { data: machine.buffers[access.buffer][type], origin };
}

/** `Σ coordinate * stride` for every combination of coordinates on `axes`, the last axis fastest. */
export function offsetsOver(axes: readonly number[], sizes: readonly number[], strides: readonly number[]): Int32Array {
  const offsets = new Int32Array(countOver(axes, sizes));
  let filled = 1;
  for (const axis of axes.toReversed()) {
    const stride = strides[axis];
    const end = filled * sizes[axis];
    for (let i = filled; i < end; i++) offsets[i] = offsets[i - filled] + stride;
    filled = end;
  }
  return offsets;
}

export function countOver(axes: readonly number[], sizes: readonly number[]): number {
  return axes.reduce((count, axis) => count * sizes[axis], 1);
}

export function axesWhere(reduced: readonly boolean[], isReduced: boolean): number[] {
  return [...reduced.keys()].filter((axis) => reduced[axis] === isReduced);
}

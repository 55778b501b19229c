import type { Expr } from "./expr.ts";
import type { ScalarType } from "./scalar-ops.ts";

/** How elements are stored. A scalar type stands for itself in four bytes. */
export type Format = ScalarType | "b8" | "u8" | "f16" | "bf16" | BlockFormat;

/**
 * Whole numbers, of which each `BLOCK` share a scale. The codes come first and then the scales, as `bf16`. The bytes of
 * a block hold its first elements in their low bits, and any others in their high bits.
 */
export type BlockFormat = "q8" | "q4";
/** How many elements share a scale. */
export const BLOCK = 32;

/** All that there is to know of a format. An element's *code* is the bits that are stored for it. */
export interface FormatRow {
  /** What arithmetic sees. */
  readonly type: ScalarType;
  readonly bits: 4 | 8 | 16 | 32;
  readonly scaled?: true;
  /** From an i32 with the code in its top bits. Below it are zeros, or the other code of its byte. */
  readonly decode?: (top: Expr) => Expr;
  /** To an i32 with the code in its low bits, and zeros above. */
  readonly encode?: (value: Expr) => Expr;
}

const SIGN = 1 << 31;
const INFINITY = 0x7f800000;
/** The bits of the smallest normal float16 as a float32, and the difference of their exponents' biases. */
const [HALF_NORMAL, HALF_BIAS] = [113 << 23, 112 << 23];

/** Drops the low bits, and rounds to the nearest, ties to even. */
function roundOff(bits: Expr, count: number): Expr {
  return bits
    .add(bits.ushr(count).and(1))
    .add(2 ** (count - 1) - 1)
    .ushr(count);
}

function wholeNumbers(bits: 4 | 8): FormatRow {
  const [least, most] = [-(2 ** (bits - 1)), 2 ** (bits - 1) - 1];
  return {
    type: "f32",
    bits,
    scaled: true,
    decode: (top) => top.shr(32 - bits).cast("f32"),
    encode: (x) =>
      x
        .round()
        .max(least)
        .min(most)
        .cast("i32")
        .and(2 ** bits - 1),
  };
}

/** No program here makes or reads a subnormal float32 by arithmetic, which a GPU would flush. */
export const FORMATS: Readonly<Record<Format, FormatRow>> = {
  f32: { type: "f32", bits: 32 },
  i32: { type: "i32", bits: 32 },
  bool: { type: "bool", bits: 32 },
  b8: { type: "bool", bits: 8 },
  u8: { type: "i32", bits: 8, encode: (x) => x.and(255) },
  bf16: {
    type: "f32",
    bits: 16,
    decode: (top) => top.bitcast(),
    encode: (x) => x.isNan().select(0x7fc0, roundOff(x.bitcast(), 16)),
  },
  f16: {
    type: "f32",
    bits: 16,
    decode(top) {
      const size = top.and(~SIGN).ushr(3);
      const normal = size.lt(31 << 23).select(size.add(HALF_BIAS), size.or(INFINITY));
      const subnormal = size.cast("f32").mul(2 ** -37);
      return size
        .lt(1 << 23)
        .select(subnormal.bitcast(), normal)
        .or(top.and(SIGN))
        .bitcast();
    },
    encode(x) {
      const size = x.bitcast().and(~SIGN);
      const normal = roundOff(size.sub(HALF_BIAS), 13).min(0x7c00);
      const subnormal = size
        .bitcast()
        .mul(2 ** 24)
        .round()
        .cast("i32");
      const code = size.lt(HALF_NORMAL).select(subnormal, size.gt(INFINITY).select(0x7e00, normal));
      return code.or(x.bitcast().ushr(16).and(0x8000));
    },
  },
  q8: wholeNumbers(8),
  q4: wholeNumbers(4),
};

const CODES = Object.fromEntries(Object.keys(FORMATS).map((format, code) => [format, code]));

/** A small number for keys. */
export function formatCode(format: Format): number {
  return CODES[format];
}

/** The bytes of `length` elements without their scales, which follow them. */
export function codeBytes(format: Format, length: number): number {
  const { bits, scaled } = FORMATS[format];
  return ((scaled ? Math.ceil(length / BLOCK) * BLOCK : length) * bits) / 8;
}

/** What `length` elements take on a device: whole words, and at least one. */
export function bytesOf(format: Format, length: number): number {
  const { bits, scaled } = FORMATS[format];
  if (bits === 32) return 4 * (length || 1);
  const scales = scaled ? 2 * Math.ceil(length / BLOCK) : 0;
  return 4 * Math.max(1, Math.ceil((codeBytes(format, length) + scales) / 4));
}

/** The number that a code stands for, before any scale. `place` says which of a byte's codes is meant. */
export function decode(format: Format, code: Expr, place = 0): Expr {
  const row = FORMATS[format];
  return row.decode?.(code.shl(32 - row.bits * (place + 1))) ?? code;
}

/** The code of the nearest number that the format has. */
export function encode(format: Format, value: Expr): Expr {
  return FORMATS[format].encode?.(value) ?? value;
}

/** The nearest number that the format has. */
export function round(format: Format, value: Expr): Expr {
  return decode(format, encode(format, value));
}

/** Where in a buffer of blocks an element is: its byte, its place in that, and the number of its scale. */
export function locate(format: Format, element: Expr): { byte: Expr; isHigh?: Expr; scale: Expr } {
  const scale = element.ushr(Math.log2(BLOCK));
  if (FORMATS[format].bits === 8) return { byte: element, scale };
  const half = BLOCK / 2;
  return { byte: scale.mul(half).add(element.and(half - 1)), isHigh: element.and(half).ne(0), scale };
}

/** An element of a block, from what `locate` found. */
export function decodeScaled(format: Format, byte: Expr, isHigh: Expr | undefined, scale: Expr): Expr {
  return decode(format, isHigh?.select(byte.ushr(4), byte) ?? byte).mul(decode("bf16", scale));
}

/** What one unit of the fraction is worth, for each sign and exponent. */
const FLOAT16_UNITS = Float32Array.from({ length: 64 }, (_, top) => {
  return (top & 32 ? -1 : 1) * 2 ** (Math.max(top & 31, 1) - 25);
});

export function widenFloat16(halves: Uint16Array): Float32Array {
  const result = new Float32Array(halves.length);
  for (let i = 0; i < result.length; i++) {
    const exponent = (halves[i] >> 10) & 31;
    const fraction = halves[i] & 1023;
    const unit = FLOAT16_UNITS[halves[i] >> 10];
    if (exponent === 31) result[i] = fraction ? Number.NaN : unit * Number.POSITIVE_INFINITY;
    else result[i] = unit * (exponent ? fraction + 1024 : fraction);
  }
  return result;
}

/** A bfloat16 is the top half of a float32. */
export function widenBfloat16(halves: Uint16Array): Float32Array {
  const words = new Uint32Array(halves.length);
  for (let i = 0; i < words.length; i++) words[i] = halves[i] << 16;
  return new Float32Array(words.buffer);
}

/** From a float32's bits to those of the nearest bfloat16, ties to even. */
export function toBfloat16(bits: number): number {
  return (bits & 0x7fffffff) > 0x7f800000 ? 0x7fc0 : (bits + 0x7fff + ((bits >>> 16) & 1)) >>> 16;
}

/** The same for a float16. */
export function toFloat16(bits: number, value: number): number {
  const [sign, size] = [(bits >>> 16) & 0x8000, bits & 0x7fffffff];
  if (size > 0x7f800000) return 0x7e00;
  // Beside 2^23, a float32 has no bits for a fraction.
  if (size < 113 << 23) return sign | (Math.fround(Math.abs(value) * 2 ** 24 + 2 ** 23) - 2 ** 23);
  return sign | Math.min(0x7c00, (size - (112 << 23) + 0xfff + ((size >>> 13) & 1)) >>> 13);
}

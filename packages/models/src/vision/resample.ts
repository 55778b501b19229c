import type { Image } from "@kindling/data";

/** Pillow sums in fixed point, with this many bits after it. */
const PRECISION = 22;

interface Filter {
  readonly radius: number;
  weight(distance: number): number;
}

const sinc = (x: number): number => (x === 0 ? 1 : Math.sin(Math.PI * x) / (Math.PI * x));

/** By Pillow's numbers for them: Lanczos, bilinear and bicubic. */
export const FILTERS: Readonly<Record<number, Filter>> = {
  1: { radius: 3, weight: (x: number): number => sinc(x) * sinc(x / 3) },
  2: { radius: 1, weight: (x: number): number => 1 - x },
  3: {
    radius: 2,
    weight: (x: number): number => (x < 1 ? (1.5 * x - 2.5) * x * x + 1 : (((x - 5) * x + 8) * x - 4) * -0.5),
  },
};

/** Along one side: the length to resize to, and how much of its middle to keep. */
export type Side = readonly [resized: number, kept: number];

/** Resizes as Pillow does, one way after the other with rounding between, and computes only what the crop keeps. */
export function resample(
  { pixels, shape: [channels, height, width] }: Image,
  down: Side,
  across: Side,
  filter: Filter,
): Uint8ClampedArray {
  // The order shows in the rounding. This is Pillow 13's choice.
  if (height - down[0] > Math.max(0, 2 * (width - across[0]))) {
    const lowered = resampleAxis(pixels, channels, height, width, down, filter);
    return resampleAxis(lowered, channels * down[1], width, 1, across, filter);
  }
  const narrowed = resampleAxis(pixels, channels * height, width, 1, across, filter);
  return resampleAxis(narrowed, channels, height, across[1], down, filter);
}

/** Along the middle axis of `[outer, length, inner]`. What a crop takes from beyond the edge is black. */
function resampleAxis(
  source: ArrayLike<number>,
  outer: number,
  length: number,
  inner: number,
  [resized, kept]: Side,
  filter: Filter,
): Uint8ClampedArray {
  const result = new Uint8ClampedArray(outer * kept * inner);
  const skipped = Math.floor((resized - kept) / 2);
  for (let to = Math.max(0, -skipped); to < Math.min(kept, resized - skipped); to++) {
    const { first, weights } = taps(to + skipped, length, length / resized, filter);
    for (let line = 0; line < outer; line++) {
      const [from, into] = [(line * length + first) * inner, (line * kept + to) * inner];
      for (let i = 0; i < inner; i++) {
        let sum = 1 << (PRECISION - 1);
        for (let tap = 0; tap < weights.length; tap++) sum += source[from + tap * inner + i] * weights[tap];
        result[into + i] = sum >> PRECISION;
      }
    }
  }
  return result;
}

/** When it shrinks an image, the filter widens, so that every pixel counts. */
function taps(
  place: number,
  length: number,
  scale: number,
  { radius, weight }: Filter,
): { first: number; weights: Int32Array } {
  const [centre, width] = [(place + 0.5) * scale, Math.max(1, scale)];
  const first = Math.max(0, Math.trunc(centre - radius * width + 0.5));
  const end = Math.min(length, Math.trunc(centre + radius * width + 0.5));
  const raw = Array.from({ length: end - first }, (_, i) => {
    const distance = Math.abs(first + i - centre + 0.5) / width;
    return distance < radius ? weight(distance) : 0;
  });
  const total = raw.reduce((a, b) => a + b);
  return { first, weights: Int32Array.from(raw, (each) => (each / total) * 2 ** PRECISION + Math.sign(each) / 2) };
}

import { wholeNumber } from "../checks.ts";

export const MAX_SIDE = 8192;

/** One number means a square. */
export type ImageSize = number | readonly [height: number, width: number];

export function sidesOf(size: ImageSize): [height: number, width: number] {
  const [height, width] = Array.isArray(size) ? size : [size, size];
  return [wholeNumber("an image's height", height, 1, MAX_SIDE), wholeNumber("an image's width", width, 1, MAX_SIDE)];
}

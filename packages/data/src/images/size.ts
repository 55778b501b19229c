import { is } from "@kindling/tensor/internal";

export const MAX_SIDE = 8192;

/** One number means a square. */
export type ImageSize = number | readonly [height: number, width: number];

export const IMAGE_SIZE = is.either(is.whole(1, MAX_SIDE), is.listOf(is.whole(1, MAX_SIDE), 2));

export function sidesOf(size: ImageSize): readonly [height: number, width: number] {
  return typeof size === "number" ? [size, size] : size;
}

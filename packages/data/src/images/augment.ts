import { refuseUnknown, wholeNumber } from "../checks.ts";
import type { Random } from "../random.ts";
import { type Image, isImage } from "../samples/sample.ts";
import { type ImageSize, MAX_SIDE, sidesOf } from "./size.ts";

export interface RandomCropOptions {
  /** Pixels added to every side first; 0 by default. */
  readonly padding?: number;
  /** Their value, from 0 (the default) to 255. */
  readonly fill?: number;
}

export interface RandomFlipOptions {
  /** The probability of a flip; 0.5 by default. */
  readonly p?: number;
}

/** Cuts out `size` at a random place. */
export function randomCrop(image: Image, size: ImageSize, random: Random, options: RandomCropOptions = {}): Image {
  const { padding = 0, fill = 0, ...unknown } = options;
  refuseUnknown("randomCrop", unknown);
  const [channels, fromHeight, fromWidth] = shapeOf("randomCrop", image);
  const [height, width] = sidesOf(size);
  const margin = 2 * wholeNumber("padding", padding, 0, MAX_SIDE);
  if (height > fromHeight + margin || width > fromWidth + margin) {
    throw new RangeError(`randomCrop: cannot cut ${height}x${width} from ${fromHeight + margin}x${fromWidth + margin}`);
  }
  const top = random.int(fromHeight + margin - height + 1) - padding;
  const left = random.int(fromWidth + margin - width + 1) - padding;
  const pixels = new Uint8Array(channels * height * width).fill(wholeNumber("fill", fill, 0, 255));
  const [firstX, endX] = [Math.max(0, -left), Math.min(width, fromWidth - left)];
  for (let channel = 0; channel < channels; channel++) {
    for (let y = Math.max(0, -top); y < Math.min(height, fromHeight - top); y++) {
      const from = (channel * fromHeight + top + y) * fromWidth + left;
      const to = (channel * height + y) * width;
      for (let x = firstX; x < endX; x++) pixels[to + x] = image.pixels[from + x];
    }
  }
  return { pixels, shape: [channels, height, width] };
}

/** Swaps left and right, or returns the image as it is. */
export function randomHorizontalFlip(image: Image, random: Random, options: RandomFlipOptions = {}): Image {
  return randomFlip("randomHorizontalFlip", image, random, options, "width");
}

/** Swaps top and bottom, or returns the image as it is. */
export function randomVerticalFlip(image: Image, random: Random, options: RandomFlipOptions = {}): Image {
  return randomFlip("randomVerticalFlip", image, random, options, "height");
}

function randomFlip(
  caller: string,
  image: Image,
  random: Random,
  { p = 0.5, ...unknown }: RandomFlipOptions,
  along: "height" | "width",
): Image {
  refuseUnknown(caller, unknown);
  const [channels, height, width] = shapeOf(caller, image);
  if (!(p >= 0 && p <= 1)) throw new RangeError(`${caller}: p must be from 0 to 1, not ${p}`);
  if (random.float() >= p) return image;
  const pixels = new Uint8Array(image.pixels.length);
  for (let row = 0; row < channels * height; row++) {
    const from = along === "height" ? (row + height - 1 - 2 * (row % height)) * width : (row + 1) * width - 1;
    const step = along === "height" ? 1 : -1;
    for (let x = 0; x < width; x++) pixels[row * width + x] = image.pixels[from + step * x];
  }
  return { pixels, shape: image.shape };
}

function shapeOf(caller: string, image: Image): Image["shape"] {
  if (isImage(image)) return image.shape;
  throw new TypeError(`${caller}: expected an image, { pixels, shape }. Augment samples, before they become a batch.`);
}

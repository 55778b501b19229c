import { check, checkOptions, is } from "@kindling/tensor/internal";
import type { Random } from "../random.ts";
import { type Image, isImage, pixelsLike } from "../samples/sample.ts";
import { IMAGE_SIZE, type ImageSize, MAX_SIDE, sidesOf } from "./size.ts";

export interface RandomCropOptions {
  /** Pixels added to every side first; 0 by default. */
  readonly padding?: number;
  /** Their value, from 0 (the default) to 255 for white, at any depth. */
  readonly fill?: number;
}

export interface RandomFlipOptions {
  /** The probability of a flip; 0.5 by default. */
  readonly p?: number;
}

const CROP_OPTIONS = { padding: is.whole(0, MAX_SIDE).default(0), fill: is.whole(0, 255).default(0) };
const FLIP_OPTIONS = { p: is.fraction.default(0.5) };

/** Cuts out `size` at a random place. */
export function randomCrop(image: Image, size: ImageSize, random: Random, options: RandomCropOptions = {}): Image {
  const { padding, fill } = checkOptions("randomCrop", options, CROP_OPTIONS);
  const [channels, fromHeight, fromWidth] = shapeOf("randomCrop", image);
  const [height, width] = sidesOf(check("randomCrop", "size", size, IMAGE_SIZE));
  const margin = 2 * padding;
  if (height > fromHeight + margin || width > fromWidth + margin) {
    throw new RangeError(`randomCrop: cannot cut ${height}x${width} from ${fromHeight + margin}x${fromWidth + margin}`);
  }
  const top = random.int(fromHeight + margin - height + 1) - padding;
  const left = random.int(fromWidth + margin - width + 1) - padding;
  const pixels = pixelsLike(image.pixels, channels * height * width);
  pixels.fill(pixels instanceof Uint16Array ? fill * 257 : fill);
  const [firstX, endX] = [Math.max(0, -left), Math.min(width, fromWidth - left)];
  for (let channel = 0; channel < channels; channel++) {
    for (let y = Math.max(0, -top); y < Math.min(height, fromHeight - top); y++) {
      const from = (channel * fromHeight + top + y) * fromWidth + left;
      const to = (channel * height + y) * width;
      if (firstX < endX) pixels.set(image.pixels.subarray(from + firstX, from + endX), to + firstX);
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
  options: RandomFlipOptions,
  along: "height" | "width",
): Image {
  const { p } = checkOptions(caller, options, FLIP_OPTIONS);
  const [channels, height, width] = shapeOf(caller, image);
  if (random.float() >= p) return image;
  const pixels = pixelsLike(image.pixels, image.pixels.length);
  for (let row = 0; row < channels * height; row++) {
    const from = (along === "height" ? row + height - 1 - 2 * (row % height) : row) * width;
    const target = pixels.subarray(row * width, (row + 1) * width);
    target.set(image.pixels.subarray(from, from + width));
    if (along === "width") target.reverse();
  }
  return { pixels, shape: image.shape };
}

function shapeOf(caller: string, image: Image): Image["shape"] {
  if (isImage(image)) return image.shape;
  throw new TypeError(`${caller}: expected an image, { pixels, shape }. Augment samples, before they become a batch.`);
}

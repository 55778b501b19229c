import { check, checkOptions, is } from "@kindling/tensor/internal";
import type { Random } from "../random.ts";
import { cropped, flipped, imageOf, viewOf } from "../samples/pixel-view.ts";
import { type Image, isImage } from "../samples/sample.ts";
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

const [ROWS, COLUMNS] = [1, 2];
const CROP_OPTIONS = { padding: is.whole(0, MAX_SIDE).default(0), fill: is.whole(0, 255).default(0) };
const FLIP_OPTIONS = { p: is.fraction.default(0.5) };

/** Cuts out `size` at a random place. */
export function randomCrop(image: Image, size: ImageSize, random: Random, options: RandomCropOptions = {}): Image {
  const { padding, fill } = checkOptions("randomCrop", options, CROP_OPTIONS);
  const [channels, fromHeight, fromWidth] = checkImage("randomCrop", image).shape;
  const [height, width] = sidesOf(check("randomCrop", "size", size, IMAGE_SIZE));
  const margin = 2 * padding;
  if (height > fromHeight + margin || width > fromWidth + margin) {
    throw new RangeError(`randomCrop: cannot cut ${height}x${width} from ${fromHeight + margin}x${fromWidth + margin}`);
  }
  const top = random.int(fromHeight + margin - height + 1) - padding;
  const left = random.int(fromWidth + margin - width + 1) - padding;
  const view = viewOf(image);
  const value = view.data instanceof Uint16Array ? fill * 257 : fill;
  return imageOf(cropped(view, [0, top, left], [channels, height, width], value));
}

/** Swaps left and right, or returns the image as it is. */
export function randomHorizontalFlip(image: Image, random: Random, options: RandomFlipOptions = {}): Image {
  return randomFlip("randomHorizontalFlip", image, random, options, COLUMNS);
}

/** Swaps top and bottom, or returns the image as it is. */
export function randomVerticalFlip(image: Image, random: Random, options: RandomFlipOptions = {}): Image {
  return randomFlip("randomVerticalFlip", image, random, options, ROWS);
}

function randomFlip(caller: string, image: Image, random: Random, options: RandomFlipOptions, axis: number): Image {
  const { p } = checkOptions(caller, options, FLIP_OPTIONS);
  checkImage(caller, image);
  return random.float() < p ? imageOf(flipped(viewOf(image), axis)) : image;
}

function checkImage(caller: string, image: Image): Image {
  if (isImage(image)) return image;
  throw new TypeError(`${caller}: expected an image, { pixels, shape }. Augment samples, before they become a batch.`);
}

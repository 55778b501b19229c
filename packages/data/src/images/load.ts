import { type Checked, checkOptions, is } from "@kindling/tensor/internal";
import { files } from "#files";
import { decode } from "#image-decoder";
import { inBackground } from "../background.ts";
import { explaining } from "../checks.ts";
import { nameOf, readSource, type Source } from "../files/source.ts";
import { imageOf, pixelsLike, wholeView } from "../samples/pixel-view.ts";
import type { Image } from "../samples/sample.ts";
import type { Decoded } from "./decoder/decoder.ts";
import { IMAGE_SIZE, type ImageSize, sidesOf } from "./size.ts";

const MAX_BYTES = 2 ** 28;

export interface ImageOptions {
  /** By default each image keeps its own. */
  readonly size?: ImageSize;
  /** How an image of other proportions gets to `size`: stretched (the default), or scaled and cut to its centre. */
  readonly fit?: "stretch" | "crop";
  /** 3 for red, green and blue (the default), or 1 for grey. */
  readonly channels?: 1 | 3;
  /** Reduces a deeper image to 8 bits a channel. By default one of 16 bits keeps them. */
  readonly depth?: 8;
  /** What is transparent is laid on white (the default), or with `"ignore"` keeps its colour, as in Pillow. */
  readonly transparency?: "white" | "ignore";
}

export const IMAGE_OPTIONS = {
  size: is.optional(IMAGE_SIZE),
  fit: is.oneOf("stretch", "crop").default("stretch"),
  channels: is.oneOf(1, 3).default(3),
  depth: is.optional(is.oneOf(8)),
  transparency: is.oneOf("white", "ignore").default("white"),
};

/** Decodes an image file: upright, and with anything transparent laid on white. */
export async function loadImage(source: Source, options: ImageOptions = {}): Promise<Image> {
  return readImage(source, checkOptions("loadImage", options, IMAGE_OPTIONS));
}

export function readImage(source: Source, options: Checked<typeof IMAGE_OPTIONS, ImageOptions>): Promise<Image> {
  const { size, fit, channels, depth, transparency } = options;
  const sides = size && sidesOf(size);
  const resize = sides ? { height: sides[0], width: sides[1], fit } : undefined;
  const read = async (ready: () => Promise<void>): Promise<Image> => {
    // A download goes on by itself.
    if (files.areRemote && typeof source === "string") void ready();
    const bytes = await readSource(source, MAX_BYTES);
    const decoding = { resize, depth, transparency, ready };
    return toImage(await explaining("cannot decode it", () => decode(bytes, decoding)), channels);
  };
  return explaining(nameOf(source, "the image"), () => inBackground(read));
}

function toImage({ data, height, width }: Decoded, channels: 1 | 3): Image {
  const area = height * width;
  const step = data.length / area;
  if (channels === 3) return imageOf(wholeView(data, [3, height, width], [1, step * width, step], true));
  const pixels = pixelsLike(data, area);
  for (let i = 0, at = 0; i < area; i++, at += step) {
    // The weights of ITU-R 601, as in Pillow.
    pixels[i] = 0.299 * data[at] + 0.587 * data[at + 1] + 0.114 * data[at + 2] + 0.5;
  }
  return { pixels, shape: [1, height, width] };
}

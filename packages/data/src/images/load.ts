import { decode } from "#image-decoder";
import { explaining, quote, refuseUnknown } from "../checks.ts";
import { nameOf, readSource, type Source } from "../files/source.ts";
import type { Image } from "../samples/sample.ts";
import type { Decoded } from "./decoder/decoder.ts";
import { type ImageSize, sidesOf } from "./size.ts";

const MAX_BYTES = 2 ** 28;

export interface ImageOptions {
  /** By default each image keeps its own. */
  readonly size?: ImageSize;
  /** How an image of other proportions gets to `size`: stretched (the default), or scaled and cut to its centre. */
  readonly fit?: "stretch" | "crop";
  /** 3 for red, green and blue (the default), or 1 for grey. */
  readonly channels?: 1 | 3;
}

/** Decodes a PNG or JPEG file: upright, with 8 bits a channel, and with anything transparent laid on white. */
export async function loadImage(source: Source, options: ImageOptions = {}): Promise<Image> {
  return imageReader("loadImage", options)(source);
}

/** Checks the options once, for any number of files. */
export function imageReader(caller: string, options: ImageOptions): (source: Source) => Promise<Image> {
  const { size, fit = "stretch", channels = 3, ...unknown } = options;
  refuseUnknown(caller, unknown);
  if (fit !== "stretch" && fit !== "crop") throw new RangeError(`fit must be "stretch" or "crop", not ${quote(fit)}`);
  if (channels !== 1 && channels !== 3) throw new RangeError(`channels must be 1 or 3, not ${channels}`);
  const sides = size === undefined ? undefined : sidesOf(size);
  const resize = sides && { height: sides[0], width: sides[1], fit };
  return (source: Source): Promise<Image> =>
    explaining(nameOf(source, "the image"), async () => {
      const bytes = await readSource(source, MAX_BYTES);
      return toPlanes(await explaining("cannot decode it", () => decode(bytes, resize)), channels);
    });
}

function toPlanes({ data, height, width }: Decoded, channels: 1 | 3): Image {
  const area = height * width;
  const pixels = new Uint8Array(channels * area);
  for (let i = 0; i < area; i++) {
    // The weights of ITU-R 601, as in Pillow.
    if (channels === 1) pixels[i] = 0.299 * data[4 * i] + 0.587 * data[4 * i + 1] + 0.114 * data[4 * i + 2] + 0.5;
    else for (let channel = 0; channel < 3; channel++) pixels[channel * area + i] = data[4 * i + channel];
  }
  return { pixels, shape: [channels, height, width] };
}

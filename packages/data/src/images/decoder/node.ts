import type { Sharp } from "sharp";
import { type Decoded, type Decoder, type Decoding, MAX_PIXELS } from "./decoder.ts";

export const decode: Decoder = async (
  bytes: Uint8Array,
  { resize, depth, transparency, ready }: Decoding,
): Promise<Decoded> => {
  const image = await open(bytes);
  const stored = await image.metadata();
  if (stored.depth !== "uchar" && stored.depth !== "ushort") {
    throw new Error(`its pixels are of type ${stored.depth}. Save it with 8 or 16 bits a channel, or as an .npy file.`);
  }
  const isDeep = stored.depth === "ushort" && depth !== 8;
  if (resize)
    image.resize(resize.width, resize.height, { fit: resize.fit === "crop" ? "cover" : "fill", kernel: "linear" });
  const isInk = stored.space === "cmyk" && stored.channels === 4;
  if (isInk) image.pipelineColourspace("cmyk").toColourspace("cmyk");
  else
    (transparency === "white" ? image.flatten({ background: "white" }) : image).toColourspace(
      isDeep ? "rgb16" : "srgb",
    );
  await ready();
  const { data, info } = await image.raw({ depth: isDeep ? "ushort" : "uchar" }).toBuffer({ resolveWithObject: true });
  const values = isDeep ? new Uint16Array(data.buffer, data.byteOffset, data.length / 2) : data;
  if (isInk) inkToLight(values, isDeep ? 65_535 : 255);
  return { data: values, height: info.height, width: info.width };
};

/** The libraries are loaded on first use, so that programs without images do not pay for them. */
async function open(bytes: Uint8Array): Promise<Sharp> {
  const { default: sharp } = await import("sharp");
  const file = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (file.toString("latin1", 0, 2) !== "BM") {
    return sharp(file, { autoOrient: true, ignoreIcc: true, failOn: "error", limitInputPixels: MAX_PIXELS });
  }
  const bmp = await import("bmp-ts");
  const { data, height, width, bitPP } = bmp.decode(file, { toRGBA: true, maxResolutionInMP: MAX_PIXELS / 1e6 });
  // A format without alpha comes back as transparent.
  if (bitPP < 32) for (let i = 3; i < data.length; i += 4) data[i] = 255;
  return sharp(data, { raw: { height, width, channels: 4 } });
}

/** CMYK by the plain formula of Pillow and the browsers, where sharp would apply a printer's profile. */
function inkToLight(values: Decoded["data"], full: number): void {
  for (let i = 0; i < values.length; i += 4) {
    const light = 1 - values[i + 3] / full;
    for (let at = i; at < i + 3; at++) values[at] = Math.round((full - values[at]) * light);
  }
}

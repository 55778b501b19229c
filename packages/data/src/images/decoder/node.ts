import type { Sharp } from "sharp";
import { type Decoded, type Decoder, type Decoding, MAX_PIXELS } from "./decoder.ts";

const PLAIN = { depth: "uchar", space: "srgb", channels: 3, hasAlpha: false } as const;
const TIFF = { compression: 259, jpeg: [6, 7], colours: 262, yCbCr: 6 };

let library: Promise<typeof import("sharp")> | undefined;

export const decode: Decoder = async (
  bytes: Uint8Array,
  { resize, depth, transparency, ready }: Decoding,
): Promise<Decoded> => {
  let image = await open(bytes);
  const stored = isPlainJpeg(bytes) ? PLAIN : await image.metadata();
  if (stored.depth !== "uchar" && stored.depth !== "ushort") {
    throw new Error(`its pixels are of type ${stored.depth}. Save it with 8 or 16 bits a channel, or as an .npy file.`);
  }
  // sharp would hand on the first as if they were RGB, and may never finish with the second.
  const unread = isRawYCbCr(bytes) ? "YCbCr" : stored.space.startsWith("lab") && "Lab";
  if (unread) throw new Error(`it is a TIFF in ${unread} colours. Save it as RGB.`);
  const isDeep = stored.depth === "ushort" && depth !== 8;
  const space = isDeep ? "rgb16" : "srgb";
  // In one pipeline sharp would resize first, and weigh each colour by its alpha.
  if (resize && stored.hasAlpha && transparency === "ignore") {
    image = await open(await image.removeAlpha().toColourspace(space).png({ compressionLevel: 0 }).toBuffer());
  }
  if (resize)
    image.resize(resize.width, resize.height, { fit: resize.fit === "crop" ? "cover" : "fill", kernel: "linear" });
  const isInk = stored.space === "cmyk" && stored.channels === 4;
  if (isInk) image.pipelineColourspace("cmyk").toColourspace("cmyk");
  else (transparency === "white" ? image.flatten({ background: "white" }) : image).toColourspace(space);
  await ready();
  const { data, info } = await image.raw({ depth: isDeep ? "ushort" : "uchar" }).toBuffer({ resolveWithObject: true });
  const values = isDeep ? new Uint16Array(data.buffer, data.byteOffset, data.length / 2) : data;
  if (isInk) inkToLight(values, isDeep ? 65_535 : 255);
  return { data: values, height: info.height, width: info.width };
};

/** Whether its frame header says 8 bits and no ink. Asking sharp is a third of what an image costs this thread. */
function isPlainJpeg(bytes: Uint8Array): boolean {
  if (bytes[0] !== 0xff || bytes[1] !== 0xd8) return false;
  for (let at = 2; bytes[at] === 0xff; at += 2 + 256 * bytes[at + 2] + bytes[at + 3]) {
    const marker = bytes[at + 1];
    if (marker >= 0xc0 && marker <= 0xc2) return bytes[at + 4] === 8 && bytes[at + 9] <= 3;
    // Only tables, comments and application data are stepped over.
    if (marker !== 0xc4 && marker !== 0xfe && (marker < 0xdb || marker > 0xef)) return false;
  }
  return false;
}

/** Whether it is a TIFF whose first image is in YCbCr, without the JPEG compression that would convert it. */
function isRawYCbCr(bytes: Uint8Array): boolean {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const isLittle = view.getUint32(0) === 0x49492a00;
  if (!isLittle && view.getUint32(0) !== 0x4d4d002a) return false;
  const short = (at: number): number => view.getUint16(at, isLittle);
  const directory = view.getUint32(4, isLittle);
  const entries = Array.from({ length: short(directory) }, (_, i) => directory + 2 + 12 * i);
  const tags = new Map(entries.map((at) => [short(at), short(at + 8)]));
  return tags.get(TIFF.colours) === TIFF.yCbCr && !TIFF.jpeg.includes(tags.get(TIFF.compression) ?? 1);
}

/** The libraries are loaded on first use, so that programs without images do not pay for them. */
async function open(bytes: Uint8Array): Promise<Sharp> {
  library ??= import("sharp");
  const { default: sharp } = await library;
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

import { type Decoded, type Decoder, MAX_PIXELS, type Resize } from "./decoder.ts";

export const decode: Decoder = async (bytes: Uint8Array, resize: Resize | undefined): Promise<Decoded> => {
  // Loaded on first use, so that programs without images do not pay for it.
  const { default: sharp } = await import("sharp");
  const image = sharp(bytes, { autoOrient: true, ignoreIcc: true, failOn: "error", limitInputPixels: MAX_PIXELS });
  if (resize)
    image.resize(resize.width, resize.height, { fit: resize.fit === "crop" ? "cover" : "fill", kernel: "linear" });
  const flat = image.flatten({ background: "white" }).toColourspace("srgb").ensureAlpha();
  const { data, info } = await flat.raw().toBuffer({ resolveWithObject: true });
  return { data, height: info.height, width: info.width };
};

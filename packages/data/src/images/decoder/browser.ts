import { type Decoded, type Decoder, type Decoding, MAX_PIXELS, type Resize } from "./decoder.ts";

const PNG_DEPTH_AT = 24;

export const decode: Decoder = async (
  bytes: Uint8Array,
  { resize, depth, transparency, ready }: Decoding,
): Promise<Decoded> => {
  const isDeepPng = String.fromCharCode(...bytes.subarray(1, 4)) === "PNG" && bytes[PNG_DEPTH_AT] === 16;
  if (isDeepPng && depth !== 8) {
    throw new Error("it has 16 bits a channel, and a browser decodes 8. To lose the rest, set the depth option to 8.");
  }
  await ready();
  const bitmap = await createImageBitmap(new Blob([bytes as BlobPart]), { colorSpaceConversion: "none" });
  try {
    if (bitmap.width * bitmap.height > MAX_PIXELS) throw new RangeError(`it exceeds the limit of ${MAX_PIXELS} pixels`);
    return draw(
      bitmap,
      resize ?? { height: bitmap.height, width: bitmap.width, fit: "stretch" },
      transparency === "white",
    );
  } finally {
    bitmap.close();
  }
};

function draw(bitmap: ImageBitmap, { height, width, fit }: Resize, onWhite: boolean): Decoded {
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error(`the browser cannot make a canvas of ${height} by ${width} pixels`);
  context.fillStyle = "white";
  if (onWhite) context.fillRect(0, 0, width, height);
  context.imageSmoothingQuality = "high";
  const scale = Math.max(width / bitmap.width, height / bitmap.height);
  const [across, down] = fit === "crop" ? [bitmap.width * scale, bitmap.height * scale] : [width, height];
  context.drawImage(bitmap, (width - across) / 2, (height - down) / 2, across, down);
  return { data: context.getImageData(0, 0, width, height).data, height, width };
}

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
  const premultiplyAlpha = transparency === "white" ? "default" : "none";
  const file = new Blob([bytes as BlobPart]);
  let bitmap = await createImageBitmap(file, { colorSpaceConversion: "none", premultiplyAlpha });
  try {
    if (bitmap.width * bitmap.height > MAX_PIXELS) throw new RangeError(`it exceeds the limit of ${MAX_PIXELS} pixels`);
    const isJpeg = bytes[0] === 0xff;
    if (transparency === "ignore" && !isJpeg) bitmap = await withoutAlpha(bitmap);
    return draw(bitmap, resize ?? { height: bitmap.height, width: bitmap.width, fit: "stretch" });
  } finally {
    bitmap.close();
  }
};

/** A canvas multiplies colours by their alpha, and so loses those under what is transparent. A video frame does not. */
async function withoutAlpha(bitmap: ImageBitmap): Promise<ImageBitmap> {
  const frame: VideoFrame & { rotation?: number; flip?: boolean } = new VideoFrame(bitmap, { timestamp: 0 });
  bitmap.close();
  const { codedWidth, codedHeight, rotation, flip } = frame;
  const format = frame.format as VideoPixelFormat;
  const data = new Uint8Array(frame.allocationSize());
  await frame.copyTo(data).finally(() => frame.close());
  for (let at = 3; at < data.length; at += 4) data[at] = 255;
  const layout = { format, codedWidth, codedHeight, rotation, flip, timestamp: 0 };
  const opaque = new VideoFrame(data, layout);
  return createImageBitmap(opaque).finally(() => opaque.close());
}

function draw(bitmap: ImageBitmap, { height, width, fit }: Resize): Decoded {
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error(`the browser cannot make a canvas of ${height} by ${width} pixels`);
  context.fillStyle = "white";
  context.fillRect(0, 0, width, height);
  context.imageSmoothingQuality = "high";
  const scale = Math.max(width / bitmap.width, height / bitmap.height);
  const [across, down] = fit === "crop" ? [bitmap.width * scale, bitmap.height * scale] : [width, height];
  context.drawImage(bitmap, (width - across) / 2, (height - down) / 2, across, down);
  return { data: context.getImageData(0, 0, width, height).data, height, width };
}

import sharp from "sharp";

/** 16 high and 32 wide: the left half is `left`, the right half `right`. */
export function halves(left: number[], right: number[]) {
  const pixels = Array.from({ length: 16 * 32 }, (_, i) => (i % 32 < 16 ? left : right)).flat();
  return sharp(Uint8Array.from(pixels), { raw: { height: 16, width: 32, channels: left.length as 3 } });
}

const [RED, BLUE, WHITE] = [
  [200, 30, 10],
  [20, 60, 220],
  [255, 255, 255],
];
const grey = (value: number) => [value, value, value];

/** Written by Pillow. */
export const BMP = Buffer.from(
  "Qk0+AAAAAAAAADYAAAAoAAAAAgAAAAEAAAABABgAAAAAAAgAAADEDgAAxA4AAAAAAAAAAAAACh7I3DwUAAA=",
  "base64",
);
const CMYK = Buffer.from(
  "/9j/7gAOQWRvYmUAZAAAAAAA/9sAQwABAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB/8AAFAgACAAQBEMRAE0RAFkRAEsRAP/EABcAAQEBAQAAAAAAAAAAAAAAAAoLCAn/xAAUEAEAAAAAAAAAAAAAAAAAAAAA/9oADgRDAE0AWQBLAAA/AGsDbtsEMIj6vgZA7wP/2Q==",
  "base64",
);

/** Each file, with its shape, the colours of its first and last pixel, and how far off they may be. */
export const PICTURES: [string, Uint8Array, number[], number[][], number][] = [
  ["a colour PNG", await halves(RED, BLUE).png().toBuffer(), [3, 16, 32], [RED, BLUE], 0],
  ["an interlaced PNG", await halves(RED, BLUE).png({ progressive: true }).toBuffer(), [3, 16, 32], [RED, BLUE], 0],
  ["a palette PNG", await halves(RED, BLUE).png({ palette: true }).toBuffer(), [3, 16, 32], [RED, BLUE], 0],
  ["a grey PNG", await halves([40], [90]).toColourspace("b-w").png().toBuffer(), [3, 16, 32], [grey(40), grey(90)], 0],
  ["a 16-bit PNG", await halves(RED, BLUE).toColourspace("rgb16").png().toBuffer(), [3, 16, 32], [RED, BLUE], 1],
  [
    "a 16-bit grey PNG with alpha",
    await halves([40, 255], [90, 0]).toColourspace("grey16").png().toBuffer(),
    [3, 16, 32],
    [grey(40), WHITE],
    1,
  ],
  ["a PNG with alpha", await halves([0, 0, 0, 0], [0, 0, 0, 128]).png().toBuffer(), [3, 16, 32], [WHITE, grey(127)], 1],
  ["a BMP", BMP, [3, 1, 2], [RED, BLUE], 0],
  [
    "a CMYK JPEG, in Pillow's colours",
    CMYK,
    [3, 8, 16],
    [
      [180, 42, 119],
      [15, 245, 255],
    ],
    1,
  ],
  ["a JPEG", await halves(RED, BLUE).jpeg({ quality: 95 }).toBuffer(), [3, 16, 32], [RED, BLUE], 3],
  [
    "a JPEG from a camera held sideways",
    await halves(RED, BLUE).withMetadata({ orientation: 8 }).jpeg({ quality: 95 }).toBuffer(),
    [3, 32, 16],
    [BLUE, RED],
    3,
  ],
];

/** How far an image's first and last pixel are from two colours. */
export function distance(pixels: ArrayLike<number>, [first, last]: number[][]) {
  const area = pixels.length / first.length;
  const gaps = first.flatMap((_, c) => [pixels[c * area] - first[c], pixels[(c + 1) * area - 1] - last[c]]);
  return Math.max(...gaps.map(Math.abs));
}

/** Dark at both ends and light in the middle, so that cutting out the centre differs from stretching. */
export const BAND = await sharp({ create: { width: 32, height: 16, channels: 3, background: "#c8c8c8" } })
  .extend({ left: 16, right: 16, background: "black" })
  .png()
  .toBuffer();

/** With `transparency: "ignore"`, as Pillow gives them. */
export const SEE_THROUGH: [string, Uint8Array, number[][]][] = [
  [
    "a PNG",
    await halves([...RED, 0], [...BLUE, 3])
      .png()
      .toBuffer(),
    [RED, BLUE],
  ],
  ["a grey PNG", await halves([40, 0], [90, 3]).toColourspace("b-w").png().toBuffer(), [grey(40), grey(90)]],
  [
    "a 16-bit PNG",
    await halves([...RED, 0], [...BLUE, 3])
      .toColourspace("rgb16")
      .png()
      .toBuffer(),
    [RED, BLUE],
  ],
  [
    "a PNG on its side",
    await halves([...RED, 0], [...BLUE, 3])
      .withMetadata({ orientation: 8 })
      .png()
      .toBuffer(),
    [BLUE, RED],
  ],
  ["an opaque PNG of odd sizes", await halves(RED, BLUE).resize(37, 11).png().toBuffer(), [RED, BLUE]],
  ["a lossy WebP", await halves(grey(40), grey(90)).webp({ quality: 100 }).toBuffer(), [grey(40), grey(90)]],
  ["an AVIF", await halves(grey(40), grey(90)).avif({ quality: 100, effort: 0 }).toBuffer(), [grey(40), grey(90)]],
  ["a GIF", await halves(RED, BLUE).gif().toBuffer(), [RED, BLUE]],
];

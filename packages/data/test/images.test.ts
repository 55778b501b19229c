import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import fc from "fast-check";
import sharp from "sharp";
import { describe, expect, test, vi } from "vitest";
import * as data from "../src/index.ts";
import { drain, folderWith, range } from "./helpers.ts";
import { BAND, BMP, distance, halves, PICTURES, SEE_THROUGH } from "./pictures.ts";

const png = PICTURES[0][1];
const jpeg = await halves([255, 255, 255], [255, 255, 255]).jpeg().toBuffer();

test("when a loader gives a batch, the next one's images have reached the decoder", async () => {
  const decoding = vi.spyOn(sharp.prototype, "toBuffer");
  const files = Object.fromEntries(range(6).map((i) => [`a/${i}.png`, png]));
  const started = [];
  for await (const _ of new data.DataLoader(await data.loadImageFolder(folderWith(files)), {
    batchSize: 2,
    prefetch: 1,
  })) {
    started.push(decoding.mock.calls.length);
  }
  decoding.mockRestore();
  expect(started).toEqual([4, 6, 6]);
});

describe("decoding", () => {
  test.each(PICTURES)("%s", async (_, file, shape, colours, tolerance) => {
    const image = await data.loadImage(file, { depth: 8 });
    expect(image.shape).toEqual(shape);
    expect(distance(image.pixels, colours)).toBeLessThanOrEqual(tolerance);
    const small = await data.loadImage(file, { size: [4, 6], depth: 8 });
    expect(small.shape).toEqual([3, 4, 6]);
    expect(distance(small.pixels, colours)).toBeLessThanOrEqual(tolerance + 1);
  });

  test.each(SEE_THROUGH)("%s keeps the colours under what is transparent, if asked", async (_, file, colours) => {
    for (const size of [undefined, 8]) {
      const { pixels } = await data.loadImage(file, { size, depth: 8, transparency: "ignore" });
      expect(distance(pixels, colours)).toBeLessThanOrEqual(1);
    }
  });

  test("a 16-bit mask keeps its labels, through a crop and into a batch", async () => {
    const labels = Uint16Array.of(0, 1, 255, 40_000);
    const file = await sharp(labels, { raw: { height: 2, width: 2, channels: 1 } })
      .toColourspace("grey16")
      .png()
      .toBuffer();
    const mask = await data.loadImage(file, { channels: 1 });
    expect(mask.pixels).toEqual(labels);
    const random = new data.Random(0);
    const flipped = data.randomVerticalFlip(data.randomCrop(mask, 2, random), random, { p: 1 });
    const [batch] = await drain(new data.DataLoader([flipped]));
    expect(batch.flat(3)).toEqual([255, 40_000, 0, 1].map((label) => Math.fround(label / 65_535)));
  });

  test.each([
    ["baseline", {}],
    ["progressive", { progressive: true }],
  ])("a %s JPEG is decoded without a round to ask what it holds, to the same pixels", async (_, options) => {
    const file = await halves([255, 0, 0], [0, 0, 255]).withMetadata().jpeg(options).toBuffer();
    // A fill byte before a marker is legal, and sends the file the long way.
    const filled = Buffer.concat([file.subarray(0, 2), Buffer.of(0xff), file.subarray(2)]);
    const asking = vi.spyOn(sharp.prototype, "metadata");
    expect(await data.loadImage(file)).toEqual(await data.loadImage(filled));
    expect(asking).toHaveBeenCalledOnce();
    asking.mockRestore();
  });

  test("grey has Pillow's weights", async () => {
    expect(distance((await data.loadImage(png, { channels: 1 })).pixels, [[79], [66]])).toBe(0);
  });

  test("an image is stretched, or cut to its centre", async () => {
    expect((await data.loadImage(BAND, { size: 8 })).pixels[0]).toBe(0);
    expect((await data.loadImage(BAND, { size: 8, fit: "crop" })).pixels[0]).toBe(200);
  });

  test("a truncated file, and one that claims a huge size, are refused", async () => {
    await expect(data.loadImage(jpeg.subarray(0, -8))).rejects.toThrow("the image: cannot decode it");
    const huge = Buffer.from(png);
    huge.writeUint32BE(20_000, 16);
    huge.writeUint32BE(20_000, 20);
    huge.writeUint32BE(crc32(huge.subarray(12, 29)), 29);
    await expect(data.loadImage(huge)).rejects.toThrow("pixel limit");
  });

  test("a damaged PNG gives its pixels or an error", async () => {
    const expected = await data.loadImage(png);
    const property = fc.asyncProperty(fc.nat(png.length - 1), fc.nat(255), async (at, byte) => {
      const result = await data.loadImage(Uint8Array.from(png).with(at, byte)).catch((error: Error) => error);
      if (result instanceof Error) expect(result.message).toMatch(/^the image: cannot decode it: ./);
      else expect(result).toEqual(expected);
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });
});

describe("folders", () => {
  const files = {
    "dog/B.JPG": jpeg,
    "dog/._B.JPG": "resource fork",
    "dog/Thumbs.db": "",
    "cafe\u0301/deeper/a.png": png,
    "cafe\u0301/notes.txt": "",
    ".ipynb_checkpoints/a.png": png,
    "__MACOSX/dog/a.png": png,
    "cover.png": png,
  };
  const listing = {
    classes: ["café", "dog"],
    labels: Int32Array.of(0, 1),
    paths: ["café/deeper/a.png", "dog/B.JPG"],
    skipped: ["café/notes.txt", "cover.png"],
  };

  test("sub-folders are classes, and hidden and stray files are passed over", async () => {
    const folder = await data.loadImageFolder(folderWith(files), { size: 1, channels: 1 });
    expect(folder).toMatchObject(listing);
    const [[images, labels]] = await drain<number[][]>(new data.DataLoader(folder, { batchSize: 2 }));
    expect([images[1], labels]).toEqual([[[[1]]], [0, 1]]);
  });

  test("the files of a folder chosen in a browser give the same", async () => {
    const chosen = Object.entries(files).map(([path, content]) =>
      Object.assign(new Blob([content]), { webkitRelativePath: `pets/${path}` }),
    );
    const folder = await data.loadImageFolder(chosen);
    expect(folder).toMatchObject(listing);
    expect(await folder.get(0)).toEqual([await data.loadImage(png), 0n]);
  });

  test("every format that can be decoded is a sample", async () => {
    const red = halves([200, 30, 10], [200, 30, 10]);
    const formats = ["avif", "gif", "tiff", "webp"] as const;
    const encoded = formats.map(async (format) => [`a/x.${format}`, await red.clone().toFormat(format).toBuffer()]);
    const folder = await data.loadImageFolder(
      folderWith({ ...Object.fromEntries(await Promise.all(encoded)), "a/y.BMP": BMP }),
    );
    expect(folder.length).toBe(5);
    for (const i of range(5)) expect(Math.abs((await folder.get(i))[0].pixels[0] - 200)).toBeLessThanOrEqual(3);
  });

  test("given classes keep their labels where one is absent", async () => {
    const folder = folderWith({ "dog/a.png": png });
    expect([...(await data.loadImageFolder(folder, { classes: ["cat", "dog"] })).labels]).toEqual([1]);
    await expect(data.loadImageFolder(folder, { classes: ["cat"] })).rejects.toThrow('"dog" is not among');
  });

  test.each([
    [{ "a.png": png }, "Put each class in a sub-folder"],
    [{ "cat/a.png": png, "dog/a.txt": "" }, '"dog" has no images'],
    [{ "cat/a.png": png, "cat/b.HEIC": "" }, "cat/b.HEIC is in a format that cannot be decoded"],
  ])("a folder that would lose samples is refused (%#)", async (content, message) => {
    await expect(data.loadImageFolder(folderWith(content))).rejects.toThrow(message);
  });

  test("a broken image and a looping link are named", async () => {
    const path = folderWith({ "cat/a.png": "<html>" });
    await expect((await data.loadImageFolder(path)).get(0)).rejects.toThrow("a.png: cannot decode it");
    symlinkSync(path, join(path, "cat/loop"));
    await expect(data.loadImageFolder(path)).rejects.toThrow("Does a link loop?");
  });
});

describe("augmentation", () => {
  const image = { pixels: Uint8Array.from(range(12), (i) => i + 1), shape: [2, 2, 3] } as const;
  const outcomes = (change: (random: data.Random) => data.Image) =>
    new Set(range(200).map((seed) => change(new data.Random(seed)).pixels.join(" ")));

  test("a crop falls in every place, at the same one in each channel", () => {
    const crops = outcomes((random) => data.randomCrop(image, 2, random));
    expect(crops).toEqual(new Set(["1 2 4 5 7 8 10 11", "2 3 5 6 8 9 11 12"]));
    const padded = outcomes((random) => data.randomCrop(image, [2, 3], random, { padding: 1, fill: 99 }));
    expect(padded.size).toBe(9);
    expect(padded).toContain("99 99 99 99 1 2 99 99 99 99 7 8");
    expect(padded).toContain("5 6 99 99 99 99 11 12 99 99 99 99");
    expect(() => data.randomCrop(image, 3, new data.Random(0))).toThrow("cannot cut 3x3 from 2x3");
  });

  const noisy = (height: number, width: number) =>
    sharp(
      Uint8Array.from(range(3 * height * width), (i) => (i * 37) % 251),
      { raw: { height, width, channels: 3 } },
    )
      .png()
      .toBuffer();

  test.each([1, 3, 4, 5, 8, 11])("every pixel of a row of %i reaches its place, flipped or not", async (width) => {
    const image = () => noisy(2, width).then((file) => data.loadImage(file));
    const expected = (column: (x: number) => number) =>
      range(3).flatMap((c) =>
        range(2).flatMap((y) => range(width).map((x) => ((3 * (y * width + column(x)) + c) * 37) % 251)),
      );
    const flipped = data.randomHorizontalFlip(await image(), new data.Random(1), { p: 1 });
    expect([...(await image()).pixels]).toEqual(expected((x) => x));
    expect([...flipped.pixels]).toEqual(expected((x) => width - 1 - x));
  });

  test("any chain of crops and flips gives a batch the pixels that it gives when each result is read", async () => {
    const file = await noisy(6, 7);
    const side = fc.integer({ min: 4, max: 8 });
    const step = fc.record({ size: fc.tuple(side, side), padding: fc.nat(9), fill: fc.constantFrom(0, 99) });
    await fc.assert(
      fc.asyncProperty(fc.array(step, { maxLength: 3 }), fc.nat(), async (steps, seed) => {
        const augmented = async (look: (image: data.Image) => data.Image) => {
          const random = new data.Random(seed);
          let result = look(await data.loadImage(file));
          for (const { size, padding, fill } of steps) {
            result = look(data.randomCrop(result, size, random, { padding: padding + 2, fill }));
            result = look(data.randomVerticalFlip(look(data.randomHorizontalFlip(result, random)), random));
          }
          return drain(new data.DataLoader([result]));
        };
        expect(await augmented((same) => same)).toEqual(await augmented((each) => ({ ...each })));
      }),
      { seed: 1, numRuns: 60 },
    );
  });

  test("changing an image's pixels changes its batch, and nothing that was made of it before", async () => {
    const source = await data.loadImage(await noisy(1, 2));
    const flip = () => data.randomHorizontalFlip(source, new data.Random(0), { p: 1 });
    const beforeReading = flip();
    expect([...source.pixels]).toEqual([0, 111, 37, 148, 74, 185]);
    const afterReading = flip();
    source.pixels.fill(255);
    for (const { pixels } of [beforeReading, afterReading]) expect([...pixels]).toEqual([111, 0, 148, 37, 185, 74]);
    expect((await drain(new data.DataLoader([source]))).flat(4)).toEqual([1, 1, 1, 1, 1, 1]);
  });

  test("flips", () => {
    const horizontal = outcomes((random) => data.randomHorizontalFlip(image, random));
    expect(horizontal).toEqual(new Set([image.pixels.join(" "), "3 2 1 6 5 4 9 8 7 12 11 10"]));
    const vertical = outcomes((random) => data.randomVerticalFlip(image, random, { p: 1 }));
    expect(vertical).toEqual(new Set(["4 5 6 1 2 3 10 11 12 7 8 9"]));
  });
});

test.each([
  ["YCbCr", 6],
  ["Lab", 8],
])("a TIFF in %s is refused, and not read as RGB", async (name, code) => {
  const file = await halves([255, 0, 0], [255, 0, 0]).removeAlpha().tiff({ compression: "none" }).toBuffer();
  // The entry that names its colours: tag 262, one short.
  file[file.indexOf(Buffer.from([6, 1, 3, 0, 1, 0, 0, 0])) + 8] = code;
  await expect(data.loadImage(file, { size: 4, transparency: "ignore" })).rejects.toThrow(`TIFF in ${name} colours`);
});

test("pixels that are floats are refused, and not divided by 255", async () => {
  const loader = new data.DataLoader([{ pixels: Float32Array.of(0.5, 1), shape: [1, 1, 2] }]);
  await expect(drain(loader)).rejects.toThrow("Give floats as { data, shape }");
});

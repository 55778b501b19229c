import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { DataLoader, loadIdx, loadIdxFolder } from "../src/index.ts";
import { drain, folderWith } from "./helpers.ts";

function idx(shape: number[], data: ArrayLike<number>) {
  const header = Buffer.alloc(4 + 4 * shape.length);
  header.set([0, 0, 8, shape.length]);
  for (const [dim, length] of shape.entries()) header.writeUInt32BE(length, 4 + 4 * dim);
  return Buffer.concat([header, Uint8Array.from(data)]);
}

const images = idx([2, 1, 2], [0, 255, 51, 102]);
const labels = idx([2], [7, 3]);
const usual = {
  "train-images-idx3-ubyte": images,
  "train-labels-idx1-ubyte": labels,
  "t10k-images-idx3-ubyte": images,
  "t10k-labels-idx1-ubyte": labels,
};

test("batches are float32 images in [0, 1] and int32 labels", async () => {
  const { train } = await loadIdxFolder(folderWith(usual));
  const [x, y] = (await new DataLoader(train, { batchSize: 2 }).batches().next()).value ?? [];
  expect([x?.dtype, x?.shape, y?.dtype, y?.shape]).toEqual(["float32", [2, 1, 1, 2], "int32", [2]]);
  expect([await x?.data(), await y?.data()]).toEqual([Float32Array.of(0, 1, 0.2, 0.4), Int32Array.of(7, 3)]);
});

test("other spellings and gzip load alike", async () => {
  const folder = folderWith({
    "train-images.idx3-ubyte": gzipSync(images),
    "._train-images.idx3-ubyte": "junk",
    "train-images-idx3-ubyte/nested": "junk",
    "TRAIN-LABELS-IDX1-UBYTE.GZ": gzipSync(labels),
    "emnist-digits-test-images-idx3-ubyte.gz": images,
    "t10k_labels.idx1-ubyte": labels,
  });
  const expected = await drain(new DataLoader(await loadIdx(images, labels)));
  for (const part of Object.values(await loadIdxFolder(folder))) {
    expect(await drain(new DataLoader(part))).toEqual(expected);
  }
});

test.each([
  ["truncated", images.subarray(0, 18), "truncated: it should have 20 bytes, but has 18"],
  ["empty", Buffer.alloc(0), "truncated"],
  ["truncated gzip", gzipSync(images).subarray(0, -5), "truncated or corrupted gzip"],
  ["a web page", Buffer.from("<html>Not found</html>"), "not an IDX file"],
  ["labels", labels, "expected 3-dimensional"],
  ["too many images", idx([3, 1, 1], [1, 2, 3]), "has 3 images, but"],
  ["a huge header", gzipSync(idx([1e9, 28, 28], [])), "the limit is"],
  ["a gzip bomb", gzipSync(idx([2, 1, 2], new Uint8Array(1e6))), "more than the 20 bytes"],
])("%s is a one-line error that names the file", async (_, bytes, message) => {
  const loading = loadIdxFolder(folderWith({ ...usual, "t10k-images-idx3-ubyte": bytes }));
  await expect(loading).rejects.toThrow(/^\S*t10k-images-idx3-ubyte.*$/);
  await expect(loading).rejects.toThrow(message);
});

test("missing and ambiguous files are named", async () => {
  const { "train-labels-idx1-ubyte": _, ...rest } = usual;
  await expect(loadIdxFolder(folderWith(rest))).rejects.toThrow("found no train-labels-idx1-ubyte");
  await expect(loadIdxFolder(`${folderWith({})}/nope`)).rejects.toThrow("nope: no such folder");
  const two = folderWith({ ...rest, "a-train-labels-idx1-ubyte": labels, "b-train-labels-idx1-ubyte": labels });
  await expect(loadIdxFolder(two)).rejects.toThrow("has both a-train");
});

test("a damaged gzip gives the data or an error", async () => {
  const expected = (await loadIdx(images, labels)).get(1);
  const property = fc.asyncProperty(fc.nat(), fc.nat(255), async (at, byte) => {
    const damaged = gzipSync(images);
    damaged[at % damaged.length] = byte;
    const result = await loadIdx(damaged, labels).catch((error: Error) => error);
    if (result instanceof Error) expect(result.message).toMatch(/^the images file: /);
    else expect(result.get(1)).toEqual(expected);
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

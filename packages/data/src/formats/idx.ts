import { sizeOf } from "@kindling/tensor/internal";
import { files } from "#files";
import { explaining } from "../checks.ts";
import { fromFunction } from "../datasets/dataset.ts";
import { checkSize } from "../files/files.ts";
import { nameOf, readSource, type Source } from "../files/source.ts";
import { decompress, readUpTo } from "../files/streams.ts";
import type { Image } from "../samples/sample.ts";

const MAX_BYTES = 2 ** 31 - 1;
const UNSIGNED_BYTE = 0x08;

/** Images with their labels. A batch is `float32` `[N, 1, height, width]` in [0, 1], and `int32` `[N]`. */
export interface IdxDataset {
  readonly length: number;
  readonly labels: Int32Array;
  get(index: number): [image: Image, label: bigint];
}

/** Reads the four files of MNIST, or of a dataset in its format, gzipped or not. */
export async function loadIdxFolder(folder: string): Promise<{ train: IdxDataset; test: IdxDataset }> {
  const [trainImages, trainLabels, testImages, testLabels] = await files.findIdxFiles(folder);
  return { train: await loadIdx(trainImages, trainLabels), test: await loadIdx(testImages, testLabels) };
}

/** Reads an IDX file of images and one of their labels, gzipped or not. */
export async function loadIdx(imagesFile: Source, labelsFile: Source): Promise<IdxDataset> {
  const [imagesName, labelsName] = [nameOf(imagesFile, "the images file"), nameOf(labelsFile, "the labels file")];
  const images = await explaining(imagesName, () => readIdx(imagesFile, 3));
  const labels = Int32Array.from((await explaining(labelsName, () => readIdx(labelsFile, 1))).data);
  const [count, height, width] = images.shape;
  if (count !== labels.length) {
    throw new Error(`${imagesName} has ${count} images, but ${labelsName} has ${labels.length} labels`);
  }
  const shape = [1, height, width] as const;
  const size = height * width;
  const { get } = fromFunction(count, (index) => [
    { pixels: images.data.subarray(index * size, (index + 1) * size), shape },
    BigInt(labels[index]),
  ]);
  return { length: count, labels, get: get as IdxDataset["get"] };
}

async function readIdx(source: Source, ndim: number): Promise<{ shape: number[]; data: Uint8Array }> {
  const file = await readSource(source, MAX_BYTES);
  const isGzipped = file[0] === 0x1f && file[1] === 0x8b;
  const firstBytes = async (count: number): Promise<Uint8Array> => (isGzipped ? gunzip(file, count) : file);
  const headerLength = 4 + 4 * ndim;
  const shape = parseHeader(await firstBytes(headerLength), ndim);
  const expected = headerLength + sizeOf(shape);
  checkSize(expected, MAX_BYTES);
  const bytes = await firstBytes(expected + 1);
  if (bytes.length < expected) throw new Error(`truncated: it should have ${expected} bytes, but has ${bytes.length}`);
  if (bytes.length > expected) throw new Error(`corrupted: it has more than the ${expected} bytes that it should`);
  return { shape, data: bytes.subarray(headerLength) };
}

function parseHeader(bytes: Uint8Array, ndim: number): number[] {
  if (bytes.length < 4) throw new Error(`truncated: it has only ${bytes.length} bytes`);
  if (bytes[0] !== 0 || bytes[1] !== 0) throw new Error("not an IDX file");
  if (bytes[2] !== UNSIGNED_BYTE) throw new Error(`its elements are of IDX type ${bytes[2]}, not unsigned bytes`);
  if (bytes[3] !== ndim) throw new Error(`expected ${ndim}-dimensional data, but it is ${bytes[3]}-dimensional`);
  if (bytes.length < 4 + 4 * ndim) throw new Error("truncated: it ends inside its header");
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  return Array.from({ length: ndim }, (_, dim) => view.getUint32(4 + 4 * dim));
}

async function gunzip(file: Uint8Array, maxBytes: number): Promise<Uint8Array> {
  const unpacked = await explaining("truncated or corrupted gzip", () =>
    readUpTo(decompress([file], "gzip"), maxBytes),
  );
  return new Uint8Array(await unpacked.arrayBuffer());
}

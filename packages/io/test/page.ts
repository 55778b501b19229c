import { decodeNpz, encodeNpz, storage } from "../src/index.ts";

export const { remove } = storage;

export const list = async (folder: string) => (await storage.list(folder)).map(({ name }) => name);

export const load = async (path: string) => [...decodeNpz(await storage.read(path)).x.data];

export function save(path: string, values: number[]) {
  const x = { dtype: "int32", shape: [values.length], data: Int32Array.from(values) } as const;
  return storage.write(path, encodeNpz({ x }, { compress: true }));
}

/** The bytes break off after a first piece has reached the file. */
export async function saveAndFail(path: string) {
  const { stream } = Blob.prototype;
  Blob.prototype.stream = () =>
    new ReadableStream({
      start: (controller) => controller.enqueue(Uint8Array.of(1, 2, 3)),
      pull: (controller) => void setTimeout(() => controller.error(new Error("out of space")), 20),
    });
  try {
    await save(path, [0]);
  } finally {
    Blob.prototype.stream = stream;
  }
}

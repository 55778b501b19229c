import { decodeNpz, encodeNpz, storage } from "../src/index.ts";

export const { remove, prepareFolder } = storage;

export const createTogether = (folder: string) => Promise.all([1, 2, 3].map(() => storage.createFolder(folder)));

let held = null;
export async function lock(folder: string) {
  const lock = await storage.lock(folder);
  held = lock ?? held;
  return lock !== null;
}
export const release = () => held.release();

/** Prepares a folder that holds a dead writer's swap file and a live one's. Gives the names that are left. */
export async function prepareWhileWriting(path: string) {
  const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle(path, { create: true });
  await folder.getFileHandle("dead.crswap", { create: true });
  const stream = await (await folder.getFileHandle("live", { create: true })).createWritable();
  await stream.write("abc");
  await storage.prepareFolder(path);
  await stream.close();
  return [await Array.fromAsync(folder.keys()), (await storage.read(`${path}/live`)).length];
}

export const list = async (folder: string) => (await storage.list(folder)).map(({ name }) => name);

export const load = async (path: string) => [...decodeNpz(await storage.read(path)).x.data];

export function save(path: string, values: number[]) {
  const x = { dtype: "int32", shape: [values.length], data: Int32Array.from(values) } as const;
  return storage.write(path, encodeNpz({ x }, { compress: true }));
}

/** The bytes break off after a first piece has reached the file. */
export function saveAndFail(path: string) {
  return storage.write(path, async (write) => {
    await write(Uint8Array.of(1, 2, 3), 0);
    throw new Error("out of space");
  });
}

import { createCpuBackend } from "@kindling/backend-cpu";
import { useBackend } from "@kindling/tensor";
import { decodeNpz, encodeNpz, loadTorch, storage } from "../src/index.ts";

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

export async function steppedIn(bytes: number[]) {
  useBackend(await createCpuBackend({ threads: 1 }));
  return (await loadTorch(new Blob([Uint8Array.from(bytes)]))).stepped.toArray();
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

/** As in Safari before version 26. */
export const dropCreateWritable = () => delete FileSystemFileHandle.prototype.createWritable;

export const append = (path: string, text: string) => storage.append(path, new TextEncoder().encode(text));

export const readText = async (path: string) => new TextDecoder().decode(await storage.read(path));

/** Every name in a folder, hidden or not. */
export async function namesIn(path: string) {
  const folder = await (await navigator.storage.getDirectory()).getDirectoryHandle(path);
  return (await Array.fromAsync(folder.keys())).sort();
}

/** Writes views of one buffer at once and out of order, while the folder is cleared. Gives the buffer afterwards. */
export async function saveInPieces(folder: string, name: string) {
  const bytes = new TextEncoder().encode("abcdef");
  await storage.write(`${folder}/${name}`, async (write) => {
    await storage.prepareFolder(folder);
    await Promise.all([write(bytes.subarray(0, 2), 4), write(bytes.subarray(2), 0)]);
  });
  return new TextDecoder().decode(bytes);
}

/** Resolves once a first piece has reached the file. The rest never comes. */
export const saveAndHang = (path: string) =>
  new Promise((resolve) => storage.write(path, (write) => new Promise(() => write(Uint8Array.of(1), 0).then(resolve))));

export function forbidWorkers() {
  const policy = { httpEquiv: "Content-Security-Policy", content: "worker-src 'none'" };
  document.head.append(Object.assign(document.createElement("meta"), policy));
}

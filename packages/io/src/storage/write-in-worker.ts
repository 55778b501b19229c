import { type Contents, writeContents } from "./file-storage.ts";

/** Safari cannot send a handle to a worker, so this finds the file by its path. It answers each message in turn. */
const SOURCE = `let opening;
async function openFile(parts) {
  let folder = await navigator.storage.getDirectory();
  for (const part of parts.slice(0, -1)) folder = await folder.getDirectoryHandle(part);
  return (await folder.getFileHandle(parts.at(-1))).createSyncAccessHandle();
}
onmessage = ({ data: [parts, bytes, at] }) => (opening ??= openFile(parts)).then((file) => {
  if (!bytes) try { file.flush(); } finally { file.close(); }
  else if (file.write(bytes, { at }) !== bytes.length) throw new Error("out of space");
}).then(() => postMessage(null), (error) => postMessage(String(error)));`;

/** Writes into a file in place. Before version 26, Safari has no other way, and offers this one only to workers. */
export async function writeInWorker(parts: readonly string[], contents: Contents): Promise<void> {
  const url = URL.createObjectURL(new Blob([SOURCE], { type: "text/javascript" }));
  const worker = new Worker(url);
  const waiting: ((problem: string | null) => void)[] = [];
  const broken = new Promise<string>((resolve) => {
    worker.onerror = (event) => resolve(event.message || "a Content-Security-Policy may lack `worker-src blob:`");
  });
  worker.onmessage = ({ data }) => waiting.shift()?.(data);
  /** Without bytes, it closes the file. */
  const send = async (bytes?: Uint8Array<ArrayBuffer>, position?: number): Promise<void> => {
    worker.postMessage([parts, bytes, position], bytes ? [bytes.buffer] : []);
    const problem = await Promise.race([broken, new Promise<string | null>((resolve) => waiting.push(resolve))]);
    if (problem) throw new Error(problem);
  };
  try {
    await writeContents(contents, (bytes, position) => send(new Uint8Array(bytes), position)).finally(send);
  } finally {
    worker.terminate();
    URL.revokeObjectURL(url);
  }
}

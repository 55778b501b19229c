import { spawn } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { afterAll } from "vitest";

export const scratch = mkdtempSync(join(tmpdir(), "kindling-mnist-"));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

function idx(shape: number[], values: Uint8Array) {
  const header = Buffer.alloc(4 + 4 * shape.length);
  header.set([0, 0, 8, shape.length]);
  for (const [dim, size] of shape.entries()) header.writeUInt32BE(size, 4 + 4 * dim);
  return Buffer.concat([header, values]);
}

/** Noisy images in which a bright stripe's place gives the label. The test split is gzipped. */
export function writeDataset(name: string, trainCount: number, testCount: number) {
  const folder = join(scratch, name);
  mkdirSync(folder);
  for (const [split, count] of Object.entries({ train: trainCount, t10k: testCount })) {
    const labels = Uint8Array.from({ length: count }, (_, i) => i % 10);
    const pixels = Uint8Array.from({ length: count * 784 }, (_, i) =>
      Math.floor((i % 784) / 56) === labels[Math.floor(i / 784)] ? 255 : (i * 7919) % 61,
    );
    const write = (file: string, bytes: Buffer) =>
      split === "train"
        ? writeFileSync(join(folder, file), bytes)
        : writeFileSync(join(folder, `${file}.gz`), gzipSync(bytes));
    write(`${split}-images-idx3-ubyte`, idx([count, 28, 28], pixels));
    write(`${split}-labels-idx1-ubyte`, idx([count], labels));
  }
  return folder;
}

export const start = (...args: string[]) =>
  startIn([process.execPath, "--import=tsx", "--conditions=@kindling/source"], ...args);

export function startIn([runtime, ...flags]: string[], ...args: string[]) {
  const main = fileURLToPath(new URL("../src/main.ts", import.meta.url));
  const child = spawn(runtime, [...flags, main, "--device=cpu", ...args]);
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream].on("data", (text) => {
      output[stream] += text;
    });
  }
  const ended = new Promise<typeof output & { code: number | null }>((resolve) =>
    child.on("close", (code) => resolve({ ...output, code })),
  );
  return { child, ended };
}

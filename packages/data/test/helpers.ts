import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createCpuBackend } from "@kindling/backend-cpu";
import { Tensor, useBackend } from "@kindling/tensor";
import { onTestFinished } from "vitest";

useBackend(await createCpuBackend());

export const range = (length: number) => Array.from({ length }, (_, i) => i);

/** Every batch, with nested arrays in place of its tensors. */
export async function drain<T = number[]>(batches: AsyncIterable<unknown>): Promise<T[]> {
  const all = [];
  for await (const batch of batches) all.push(await plain(batch));
  return all as T[];
}

async function plain(value: unknown): Promise<unknown> {
  if (value instanceof Tensor) return value.toArray();
  if (Array.isArray(value)) return Promise.all(value.map(plain));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(await Promise.all(Object.entries(value).map(async ([k, v]) => [k, await plain(v)])));
}

export function folderWith(files: Record<string, Uint8Array | string>) {
  const folder = mkdtempSync(join(tmpdir(), "kindling-data-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

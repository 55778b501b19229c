import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { writeTinyImageModel, writeTinyModel } from "@kindling/conformance/tiny-models";
import { onTestFinished } from "vitest";
import { type FinetuneOptions, finetune } from "../../src/tasks/index.ts";

export { CHATS, PAIRS, ROWS } from "@kindling/conformance/tiny-models";

export function scratch(): string {
  const folder = mkdtempSync(join(tmpdir(), "kindling-tasks-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function fileOf(name: string, contents: string | Uint8Array | readonly object[]): string {
  const path = join(scratch(), name);
  writeFileSync(path, Array.isArray(contents) ? contents.map((row) => `${JSON.stringify(row)}\n`).join("") : contents);
  return path;
}

export const csvOf = (rows: readonly object[]) => [Object.keys(rows[0]), ...rows.map(Object.values)].join("\n");

export const tinyModel = (name: string, changes = {}) => writeTinyModel(scratch(), name, changes);
export const tinyImageModel = () => writeTinyImageModel(scratch());

export async function tune(model: string, data: string, options: Partial<FinetuneOptions> = {}) {
  const out = options.out ?? join(scratch(), "out");
  return { out, report: await finetune({ model, data, out, quiet: true, lr: 0.01, epochs: 15, ...options }) };
}

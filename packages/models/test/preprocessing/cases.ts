import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** What record.py wrote. */
export const CASES = JSON.parse(
  readFileSync(process.env.PREPROCESSING_CASES ?? new URL("./cases.json", import.meta.url), "utf8"),
);

/** A folder with these files, for the length of a test. */
export function folderOf(files: Record<string, unknown> = {}): string {
  const folder = mkdtempSync(join(tmpdir(), "kindling-files-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, value] of Object.entries(files)) {
    writeFileSync(join(folder, name), typeof value === "string" ? value : JSON.stringify(value));
  }
  return folder;
}

import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";

/** A folder that lasts for the test. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "kindling-trainer-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function checkpointsIn(root: string, version = 0) {
  return readdirSync(join(root, `version_${version}/checkpoints`)).sort();
}

/** What the test warns of or prints from now on. */
export function captured(what: "warnings" | "output") {
  const lines: string[] = [];
  const collect = (text: unknown) => lines.push(String(text)) > 0;
  const spy = what === "warnings" ? vi.spyOn(console, "warn") : vi.spyOn(process.stderr, "write");
  spy.mockImplementation(collect);
  onTestFinished(() => spy.mockRestore());
  return lines;
}

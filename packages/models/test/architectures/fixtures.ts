import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { loadSafetensors, saveSafetensors } from "@kindling/io";
import type { Tensor } from "@kindling/tensor";
import { onTestFinished } from "vitest";
import { type Expected, readExpected } from "./expected.ts";

const ROOT = fileURLToPath(new URL("./fixtures", import.meta.url));
export const FIXTURES = readdirSync(ROOT);
export const fixture = (name: string) => join(ROOT, name);
export const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), "utf8"));

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "kindling-models-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

type Weights = Record<string, Tensor>;

/** A copy of a fixture, with some keys of its JSON files changed (or with undefined removed), and perhaps its weights. */
export async function changed(name: string, files: Record<string, object>, weights?: (all: Weights) => Weights) {
  const folder = scratch();
  cpSync(fixture(name), folder, { recursive: true });
  for (const [file, keys] of Object.entries(files)) {
    const before = existsSync(join(folder, file)) ? readJson(folder, file) : {};
    writeFileSync(join(folder, file), JSON.stringify({ ...before, ...keys }));
  }
  const path = join(folder, name.startsWith("lora") ? "adapter_model.safetensors" : "model.safetensors");
  if (weights) await saveSafetensors(path, weights((await loadSafetensors(path)).tensors));
  return folder;
}

/** A fixture's model and answers. An adapter's config is given the place where its base is now. */
export async function open(name: string, options = {}): Promise<Expected & { model: never }> {
  const expected = await readExpected(join(fixture(name), "expected.safetensors"));
  const base = () => fixture(readJson(fixture(name), "adapter_config.json").base_model_name_or_path);
  const folder = name.startsWith("lora")
    ? await changed(name, { "adapter_config.json": { base_model_name_or_path: base() } })
    : fixture(name);
  return { ...expected, model: await expected.auto.fromPretrained(folder, { onNewHead: () => {}, ...options }) };
}

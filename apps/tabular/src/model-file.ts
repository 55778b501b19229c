import { copyFileSync, existsSync, statSync } from "node:fs";
import { format, parse } from "node:path";
import { io } from "kindling";
import { type Schema, TabularModel } from "./model.ts";

const FORMAT = "kindling-tabular";
/** Version 2 added dates and markers of missing values, so a schema of version 1 is also one of version 2. */
const VERSIONS = ["1", "2"];

/** A safetensors file of the weights, whose metadata holds `format`, `version` and the `schema` as JSON. */
export async function saveModel(path: string, model: TabularModel): Promise<void> {
  const metadata = { format: FORMAT, version: "2", schema: JSON.stringify(model.schema) };
  if (existsSync(path)) {
    const { dir, name, ext } = parse(path);
    const earlier = format({ dir, name: `${name}-${statSync(path).mtime.toISOString().replaceAll(":", "-")}`, ext });
    copyFileSync(path, earlier);
    console.log(`\nThe earlier model is kept as ${earlier}`);
  }
  await io.saveSafetensors(path, model.stateDict(), { metadata });
}

export async function loadModel(path: string): Promise<TabularModel> {
  const { tensors, metadata } = await io.loadSafetensors(path);
  if (metadata.format !== FORMAT) throw new Error(`${path} is not a model that this program saved`);
  if (!VERSIONS.includes(metadata.version)) {
    throw new Error(`${path} has format version ${metadata.version}, and this program reads ${VERSIONS.join(" and ")}`);
  }
  try {
    const model = new TabularModel(JSON.parse(metadata.schema) as Schema);
    model.loadStateDict(tensors);
    return model;
  } catch (cause) {
    throw new Error(`${path} is corrupted: ${(cause as Error).message}`, { cause });
  }
}

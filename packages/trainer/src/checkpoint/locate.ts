import { storage } from "@kindling/io";
import { unflatten } from "../support/json.ts";
import { naming, type Ranking } from "./checkpoint.ts";
import { LABEL_BYTES, labelIn, openCheckpoint } from "./format.ts";

export interface Found {
  readonly path: string;
  readonly savedAt: number;
  readonly weightsOnly: boolean;
}

/** The checkpoints in some folders, the most recently saved first. The files' own times break ties. */
export async function checkpointsIn(folders: readonly string[]): Promise<Found[]> {
  const found: Found[] = [];
  for (const folder of folders) {
    for (const { name, modifiedAt } of (await storage.list(folder)).reverse()) {
      if (!name.endsWith(".ckpt")) continue;
      const path = `${folder}/${name}`;
      const { savedAt, weightsOnly } = labelIn(await storage.readStart(path, LABEL_BYTES));
      found.push({ path, savedAt: savedAt ?? modifiedAt, weightsOnly });
    }
  }
  return found.sort((a, b) => b.savedAt - a.savedAt);
}

/** The newest checkpoint of a folder knows which is best: by the ranking under `key`, or with `orAny` by its first. */
export async function bestAmong(
  files: Found[],
  folder: string,
  key: string,
  orAny: boolean,
): Promise<Found | undefined> {
  const [{ path }] = files;
  const file = await storage.open(path);
  const { state } = await naming(path, () => openCheckpoint(file)).finally(() => file.close());
  const rankings = unflatten(state.rankings ?? {}, () => null) as Record<string, Ranking>;
  const ranking = rankings[key] ?? (orAny ? Object.values(rankings)[0] : undefined);
  return files.find((found) => found.path === `${folder}/${ranking?.kept[0]?.name}`);
}

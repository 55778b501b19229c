import { storage } from "@kindling/io";
import { ModelCheckpoint } from "../callbacks/model-checkpoint.ts";
import { warn } from "../options/checks.ts";
import type { Run } from "../run.ts";
import { naming, type Ranking } from "./checkpoint.ts";
import { EXTENSION } from "./file-names.ts";
import { decodeCheckpoint, LABEL_BYTES, labelIn } from "./format.ts";
import { unflatten } from "./tree.ts";

/** The checkpoint that a run starts from, if any, and the run's folder that it was found in, if any. */
export interface Located {
  readonly path: string | null;
  readonly logDir?: string;
}

interface Found {
  readonly path: string;
  readonly savedAt: number;
  readonly weightsOnly: boolean;
}

/** The folders of earlier runs, newest first, and the one for a new run. */
export async function runFolders(root: string): Promise<{ earlier: string[]; fresh: string }> {
  const names = await storage.listFolders(root);
  const versions = names.flatMap((name) => /^version_(\d+)$/.exec(name)?.[1] ?? []).map(Number);
  const folderOf = (version: number): string => `${root}/version_${version}`;
  versions.sort((a, b) => b - a);
  return { earlier: versions.map(folderOf), fresh: folderOf((versions[0] ?? -1) + 1) };
}

/** Resolves `"last"` and `"best"` from what is in storage, trying each of the `logDirs` in turn. */
export async function locate(run: Run, ckptPath: string | undefined, logDirs: readonly string[]): Promise<Located> {
  if (ckptPath !== "last" && ckptPath !== "best") return { path: ckptPath ?? null };
  const all = run.hooks.callbacks.filter((callback) => callback instanceof ModelCheckpoint);
  const savers = all.length === 0 ? [new ModelCheckpoint()] : ckptPath === "best" ? all.slice(0, 1) : all;
  const searched = new Set<string>();
  for (const logDir of logDirs) {
    const folders = savers.map((saver) => saver.folderIn(logDir));
    for (const folder of folders) searched.add(folder);
    const files = (await Promise.all(folders.map(checkpointsIn))).flat().sort((a, b) => b.savedAt - a.savedAt);
    if (files.length === 0) continue;
    const last = files.find(({ weightsOnly }) => run.stage !== "fit" || !weightsOnly) ?? files[0];
    const path = ckptPath === "last" ? last.path : await bestAmong(files, savers[0], folders[0]);
    if (path) return { path, logDir: path.startsWith(`${logDir}/`) ? logDir : undefined };
    break;
  }
  const message = `found no "${ckptPath}" checkpoint in ${[...searched].slice(0, 3).join(" or ")}`;
  if (ckptPath === "best" || run.stage !== "fit") throw new Error(message);
  warn(`${message}, so training starts from the beginning`);
  return { path: null };
}

/** The most recently modified first, which breaks ties. */
async function checkpointsIn(folder: string): Promise<Found[]> {
  const files = (await storage.list(folder)).filter(({ name }) => name.endsWith(EXTENSION));
  const found: Found[] = [];
  for (const { name, modifiedAt } of files.reverse()) {
    const path = `${folder}/${name}`;
    const { savedAt, weightsOnly } = labelIn(await storage.readStart(path, LABEL_BYTES));
    found.push({ path, savedAt: savedAt ?? modifiedAt, weightsOnly });
  }
  return found;
}

/** The newest checkpoint knows which is best. A new process may have been given no monitor, and then takes any. */
async function bestAmong(files: Found[], saver: ModelCheckpoint, folder: string): Promise<string | null> {
  const [{ path }] = files;
  const bytes = await storage.read(path);
  const { state } = await naming(path, () => decodeCheckpoint(bytes));
  const rankings = unflatten(state.rankings ?? {}, () => null) as Record<string, Ranking>;
  const ranking = rankings[saver.stateKey] ?? (saver.monitor ? undefined : Object.values(rankings)[0]);
  const best = ranking?.kept[0]?.name;
  return files.find((file) => file.path === `${folder}/${best}`)?.path ?? null;
}

import { quote } from "../errors.ts";
import { isObject } from "./header.ts";

/** The index of `model.safetensors` in shards is `model.safetensors.index.json`. */
export const INDEX_SUFFIX = ".index.json";
const EXTENSION = ".safetensors";
const PLAIN_NAME = /^[^/\\:]+$/;
const SHARD_NAME = /^(.*)-\d{5,}-of-\d{5,}(\.bare)?(\.v2)?\.safetensors$/s;

/** The names of the files that an index lists. They are in its own folder. */
export function shardsIn(index: string, format: "safetensors" | "bin" = "safetensors"): string[] {
  const map: unknown = JSON.parse(index)?.weight_map;
  if (!isObject(map)) throw new Error("it is not an index of shards, which has a weight_map");
  return Array.from(new Set(Object.values(map)), (name) => {
    if (typeof name === "string" && PLAIN_NAME.test(name) && name.endsWith(`.${format}`)) return name;
    throw new Error(`it lists ${quote(name)}, which is not a ${format} file in its own folder`);
  });
}

/**
 * Names for the shards of a file, which are not among those that it has now. No other file's shards get them, as the
 * marks come after the numbers: `.bare` for a name without the extension, and `.v2` for every other save.
 */
export function shardNames(name: string, count: number, present: readonly string[]): string[] {
  if (!PLAIN_NAME.test(name)) throw new Error(`cannot save ${quote(name)} in shards: an index cannot list that name`);
  const [stem, bare] = name.endsWith(EXTENSION) ? [name.slice(0, -EXTENSION.length), ""] : [name, ".bare"];
  const digits = (number: number): string => String(number).padStart(5, "0");
  const marked = (marks: string): string[] =>
    Array.from({ length: count }, (_, i) => `${stem}-${digits(i + 1)}-of-${digits(count)}${marks}${EXTENSION}`);
  return marked(marked(bare).some((each) => present.includes(each)) ? `${bare}.v2` : bare);
}

/** Whether `shardNames` could have given it. */
export function isShardOf(name: string, shard: string): boolean {
  const [, stem, bare] = SHARD_NAME.exec(shard) ?? [];
  return stem !== undefined && name === (bare ? stem : stem + EXTENSION);
}

/** The latest save to each name. The folder does not count, as it can be spelled in many ways. */
const saving = new Map<string, Promise<void>>();

/** A save takes several steps, which must not mix with those of another to the same path. */
export function inTurn(path: string, save: () => Promise<void>): Promise<void> {
  const [, name] = splitPath(path);
  const turn: Promise<void> = (saving.get(name)?.then(save, save) ?? save()).finally(() => {
    if (saving.get(name) === turn) saving.delete(name);
  });
  saving.set(name, turn);
  return turn;
}

/** The folder with its last separator, and the name. */
export function splitPath(path: string): [folder: string, name: string] {
  const at = Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1;
  return [path.slice(0, at), path.slice(at)];
}

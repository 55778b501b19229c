import { quote } from "../errors.ts";
import { isObject } from "./header.ts";

/** The index of `model.safetensors` in shards is `model.safetensors.index.json`. */
export const INDEX_SUFFIX = ".index.json";

/** The names of the files that an index lists. They are in its own folder. */
export function shardsIn(index: string, format: "safetensors" | "bin" = "safetensors"): string[] {
  const map: unknown = JSON.parse(index)?.weight_map;
  if (!isObject(map)) throw new Error("it is not an index of shards, which has a weight_map");
  return Array.from(new Set(Object.values(map)), (name) => {
    if (typeof name === "string" && /^[^/\\:]+$/.test(name) && name.endsWith(`.${format}`)) return name;
    throw new Error(`it lists ${quote(name)}, which is not a ${format} file in its own folder`);
  });
}

/** The folder with its last separator, and the name. */
export function splitPath(path: string): [folder: string, name: string] {
  const at = Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1;
  return [path.slice(0, at), path.slice(at)];
}

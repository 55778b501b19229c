import { existsSync, statSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Golden } from "../topic.ts";

/** The data that comes with this package. */
export const OWN_GOLDEN = fileURLToPath(new URL("../../golden", import.meta.url));

export function openGolden(root: string = OWN_GOLDEN): Golden {
  if (!existsSync(root) || !statSync(root).isDirectory()) throw new Error(`${root} is not a folder`);
  return {
    list: async (folder: string): Promise<string[]> =>
      existsSync(join(root, folder)) ? readdir(join(root, folder)) : [],
    read: async (path: string): Promise<Uint8Array> => new Uint8Array(await readFile(join(root, path))),
  };
}

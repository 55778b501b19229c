import { existsSync } from "node:fs";
import { join } from "node:path";
import { cacheFolder } from "./find.ts";
import { canTest } from "./skip.ts";

/** The first Node whose WebAssembly memory can pass 4 GiB. */
export const NODE_24 = { spec: `node-linux-${process.arch}@24`, folder: cacheFolder("node-24") };
export const NODE_24_PATH = join(NODE_24.folder, `node_modules/node-linux-${process.arch}/bin/node`);

/** Whether tests on Node 24 can run. If not, this says what is skipped, or throws when `CI` is set. */
export function canTestOnNode24(): boolean {
  return canTest("Node 24", existsSync(NODE_24_PATH), "Node 24 is not installed; run `pnpm install-node24`.");
}

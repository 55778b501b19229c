import { existsSync } from "node:fs";
import { run } from "./commands.ts";
import { NODE_24, NODE_24_PATH } from "./node24.ts";

if (!existsSync(NODE_24_PATH)) {
  const { folder, spec } = NODE_24;
  run(["npm", "install", "--loglevel=error", "--prefix", folder, spec], "Node 24 comes from the npm registry.");
}
console.log(`Node 24: ${NODE_24_PATH}`);

import { readFileSync } from "node:fs";
import { isAbsolute } from "node:path";

const { exports } = JSON.parse(readFileSync("package.json", "utf8"));

// Node takes half a millisecond to load each module, so it gets a package as one file. Bundlers get the modules.
// A package's entries are built together, so that they share one copy of each module and its state.
export default {
  input: Object.values(exports).flatMap((entry) => (entry.node ? [entry.default] : [])),
  platform: "node",
  external: (id) => !/^[.#]/.test(id) && !isAbsolute(id),
  logLevel: "warn",
  output: { dir: "dist", entryFileNames: "[name].node.js", chunkFileNames: "shared-[name].node.js", comments: false },
};

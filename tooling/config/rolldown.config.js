import { isAbsolute } from "node:path";

// Node takes half a millisecond to load each module, so it gets a package as one file. Bundlers get the modules.
export default {
  input: "dist/index.js",
  platform: "node",
  external: (id) => !/^[.#]/.test(id) && !isAbsolute(id),
  logLevel: "warn",
  output: { file: "dist/index.node.js", comments: false },
};

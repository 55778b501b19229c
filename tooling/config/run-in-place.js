// `node run-in-place.js SCRIPT ARGS` runs a script of the repository in the folder where the user called pnpm, so that
// relative paths in ARGS mean what the user meant.
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";

process.argv.splice(1, 2, resolve(process.argv[2]));
process.chdir(process.env.INIT_CWD ?? ".");
await import(pathToFileURL(process.argv[1]).href);

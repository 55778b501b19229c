import { existsSync } from "node:fs";
import { join } from "node:path";
import { cacheFolder } from "./find.ts";
import { canTest } from "./skip.ts";

export const FIREFOX_PREFIX = cacheFolder("firefox");
/** Holds npm's `bun` and `deno`. */
export const RUNTIMES_FOLDER = cacheFolder("runtimes");

/** Where `pnpm install-runtimes` puts each program. */
export const RUNTIMES = {
  firefox: join(FIREFOX_PREFIX, "bin/FirefoxApp/firefox"),
  bun: join(RUNTIMES_FOLDER, "node_modules/bun/bin/bun.exe"),
  deno: join(RUNTIMES_FOLDER, "node_modules/deno/deno"),
};

/** Whether tests in a runtime can run. If not, this says what is skipped, or throws when `CI` is set. */
export function canTestIn(runtime: keyof typeof RUNTIMES): boolean {
  return canTest(runtime, existsSync(RUNTIMES[runtime]), `${runtime} is not installed; run \`pnpm install-runtimes\`.`);
}

/** Neither may look for a newer version of itself, report a crash or fetch a package. */
const QUIET = ["env", "DENO_NO_UPDATE_CHECK=1", "DO_NOT_TRACK=1", "NO_COLOR=1"];

/** The command that runs a program from the sources, when its path and arguments follow. */
export const COMMANDS = {
  bun: [...QUIET, RUNTIMES.bun, "--no-install", "--conditions=@kindling/source"],
  deno: [...QUIET, RUNTIMES.deno, "run", "-A", "--cached-only", "--no-lock", "--conditions=@kindling/source"],
};

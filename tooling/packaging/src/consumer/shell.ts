import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** A user's environment: none of what the test runner and its package manager set, except the registry. */
const inherited = Object.entries(process.env).filter(
  ([name]: [string, unknown]): boolean =>
    !/^(npm_(?!config_registry)|pnpm_|NODE_PATH|NODE_ENV|VITEST|FORCE_COLOR)/.test(name),
);
/** No test may depend on a published model, downloaded or cached. */
const env = { ...Object.fromEntries(inherited), HF_HUB_OFFLINE: "1", HF_HUB_CACHE: "empty-cache" };

const TIMEOUT_MS = 300_000;

/** Resolves to all that the command prints. If it fails or never exits, the error holds that too. */
export async function run(cwd: string, command: string, ...args: string[]): Promise<string> {
  const options = { cwd, env, timeout: TIMEOUT_MS, maxBuffer: 2 ** 26 };
  const running = promisify(execFile)(command, args, options);
  running.child.stdin?.end();
  const { stdout, stderr } = await running.catch((error: Error & { stdout: string }): never => {
    throw new Error(`${error.message}\n${error.stdout}`);
  });
  return stdout + stderr;
}

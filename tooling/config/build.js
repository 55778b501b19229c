// `pnpm build`: Turborepo without telemetry. It prints to stderr, since the output of a script that builds first may be piped.
import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";

const turbo = createRequire(import.meta.url).resolve("turbo/bin/turbo");
const args = ["run", "build", "--output-logs=errors-only", "--no-update-notifier", ...process.argv.slice(2)];
const env = { ...process.env, TURBO_TELEMETRY_DISABLED: "1" };
process.exitCode = spawnSync(process.execPath, [turbo, ...args], { env, stdio: ["inherit", 2, 2] }).status ?? 1;

import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const conditions = ["@kindling/source", "node"];
const tests = "{packages,apps,tooling}/*/test/**";
const quick = { include: [`${tests}/*.test.ts`], exclude: ["**/node_modules/**", "**/*.full.test.ts"] };
const full = { include: [`${tests}/*.full.test.ts`], exclude: ["**/node_modules/**"] };

// `vitest run` is the quick suite, and `vitest run --mode full` the slow one. A slow file also runs when named.
export default defineConfig(({ mode }) => {
  const slow = mode === "full" || process.argv.some((arg) => arg.includes(".full."));
  const timeout = slow ? 900_000 : 120_000;
  return {
    resolve: { conditions },
    ssr: { resolve: { conditions } },
    test: {
      ...(slow ? full : quick),
      // Dawn crashes in worker threads.
      pool: "forks",
      // The default leaves a core idle, which on two is half of them.
      maxWorkers: Math.min(availableParallelism(), 8),
      testTimeout: timeout,
      hookTimeout: timeout,
    },
  };
});

import { defineConfig } from "vitest/config";

const conditions = ["@kindling/source", "node"];
const tests = "{packages,apps,tooling}/*/test/**";
const quick = { include: [`${tests}/*.test.ts`], exclude: ["**/node_modules/**", "**/*.full.test.ts"] };
const full = { include: [`${tests}/*.full.test.ts`], exclude: ["**/node_modules/**"] };

// `vitest run` is the quick suite, and `vitest run --mode full` the slow one.
export default defineConfig(({ mode }) => {
  const timeout = mode === "full" ? 900_000 : 120_000;
  return {
    resolve: { conditions },
    ssr: { resolve: { conditions } },
    test: {
      ...(mode === "full" ? full : quick),
      // Dawn crashes in worker threads.
      pool: "forks",
      testTimeout: timeout,
      hookTimeout: timeout,
    },
  };
});

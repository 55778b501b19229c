import { fileURLToPath } from "node:url";
import { compile, useBackend } from "@kindling/tensor";
import { beforeAll, expect, test } from "vitest";
import { parseCases } from "../src/decode.ts";
import { BACKENDS } from "../src/node/backends.ts";
import { openGolden } from "../src/node/folder.ts";
import { TOPICS } from "../src/topic.ts";
import { check } from "../src/topics/ops.ts";

/** By the last call, an op and its backward pass are repeated without their JavaScript. */
const CALLS = 4;

beforeAll(async () => useBackend(await BACKENDS.cpu({})));

test.each([undefined, "../more-ops"])(
  "ops that a compiled function remembers give PyTorch's answers: %s",
  async (path) => {
    const golden = openGolden(path && fileURLToPath(new URL(path, import.meta.url)));
    const files = (await golden.list("ops")).filter((name) => name.endsWith(".json")).map((name) => `ops/${name}`);
    const failures: string[] = [];
    for (const file of files) {
      for (const each of parseCases(file, await golden.read(file))) {
        const step = compile((fn: () => unknown) => fn());
        const context = { golden, mode: "compiled", tolerance: { ...TOPICS.ops.tolerance, ...each.tolerance }, step };
        for (let i = 0; i < CALLS; i++)
          await check(each, context).catch((error) => failures.push(`${each.name}: ${error}`));
      }
    }
    expect(files.length).toBeGreaterThan(0);
    expect(failures).toEqual([]);
  },
);

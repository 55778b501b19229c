import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { repository } from "@kindling/checks/workspace";
import pLimit from "p-limit";
import { beforeAll, describe, expect, test } from "vitest";
import { run } from "../../src/consumer/shell.ts";
import { writeFiles } from "../../src/consumer/tarballs.ts";
import { findSamples } from "../../src/manual/samples.ts";
import { TSC, TYPE_ROOTS } from "./programs.ts";

const samples = findSamples(repository).map((sample) => ({
  ...sample,
  title: `${sample.page}:${sample.line}`,
  file: `${sample.page}-${sample.line}`,
}));

const compilerOptions = {
  strict: true,
  module: "nodenext",
  moduleDetection: "force",
  // Low enough that `using` is transpiled.
  target: "es2023",
  types: ["node"],
  typeRoots: [TYPE_ROOTS],
  skipLibCheck: true,
};

export function testSamples(everything: () => string) {
  describe("the manual's samples", () => {
    const folder = () => join(everything(), "samples");
    let errors = "";

    beforeAll(async () => {
      // Padded, so that an error's line is the page's.
      const sources = samples.map(({ file, line, code }) => [`${file}.ts`, "\n".repeat(line) + code]);
      writeFiles(folder(), { ...Object.fromEntries(sources), "tsconfig.json": JSON.stringify({ compilerOptions }) });
      errors = await run(folder(), TSC).catch(String);
    });

    test("type-check under --strict", () => expect(errors).toBe(""));

    const twoAtATime = pLimit(2);
    for (const { title, file } of samples.filter(({ runs }) => runs)) {
      test.concurrent(`${title} runs`, async ({ expect }) => {
        const cwd = join(folder(), `${file}-cwd`);
        mkdirSync(cwd);
        await expect(twoAtATime(run, cwd, "node", join(folder(), `${file}.js`))).resolves.toBeTypeOf("string");
      });
    }
  });
}

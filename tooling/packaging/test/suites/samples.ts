import { cpSync } from "node:fs";
import { join } from "node:path";
import { repository } from "@kindling/checks/workspace";
import pLimit from "p-limit";
import { beforeAll, describe, expect, test } from "vitest";
import { run } from "../../src/consumer/shell.ts";
import { writeFiles } from "../../src/consumer/tarballs.ts";
import { findSamples, type Sample } from "../../src/manual/samples.ts";
import { TSC, TYPE_ROOTS } from "./programs.ts";
import { softwareGpu, writeUsersFiles } from "./users-files.ts";

const named = (sample: Sample) => ({
  ...sample,
  title: `${sample.page}:${sample.line}`,
  file: `${sample.page}-${sample.line}`,
});
const samples = findSamples(repository).map(named);
const commands = findSamples(repository, "sh")
  .map((sample) => ({ ...named(sample), code: sample.code.match(/^npx kindling .*$/gm)?.join("\n") ?? "" }))
  .filter(({ code }) => code);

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
      await writeUsersFiles(join(folder(), "files"));
    });

    test("type-check under --strict", () => expect(errors).toBe(""));

    const twoAtATime = pLimit(2);
    const runAmongFiles = (file: string, ...command: [string, ...string[]]) =>
      twoAtATime(() => {
        const cwd = join(folder(), `${file}-cwd`);
        cpSync(join(folder(), "files"), cwd, { recursive: true });
        return run(cwd, ...command);
      });

    for (const { title, file, code } of samples) {
      test.concurrent(`${title} runs`, async ({ expect }) => {
        const preload = code.includes("createWebGpuBackend(") ? ["--import", softwareGpu()] : [];
        expect(await runAmongFiles(file, "node", ...preload, join(folder(), `${file}.js`))).toBeTypeOf("string");
      });
    }
    for (const { title, file, code } of commands) {
      test.concurrent(`the commands of ${title} run`, async ({ expect }) => {
        expect(await runAmongFiles(file, "sh", "-ec", code.replaceAll("npx ", "npx --no -- "))).not.toBe("");
      });
    }
  });
}

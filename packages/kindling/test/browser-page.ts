import { type Golden, type Mode, runTopic } from "@kindling/conformance";
import { type InitOptions, init } from "../src/index.ts";

declare function listGolden(folder: string): Promise<string[]>;
declare function readGolden(path: string): Promise<string>;

const golden: Golden = {
  list: (folder) => listGolden(folder),
  read: async (path) => Uint8Array.fromBase64(await readGolden(path)),
};

export const start = (options?: InitOptions) => init(options);

export async function runCases(topic: string, mode: Mode, pattern: string) {
  const outcome = { passed: 0, failures: [] as string[] };
  for await (const { name, failure } of runTopic(topic, { golden, mode, match: new RegExp(pattern) })) {
    if (failure) outcome.failures.push(`${name}: ${failure.message}`);
    else outcome.passed++;
  }
  return outcome;
}

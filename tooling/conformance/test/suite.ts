import { fileURLToPath } from "node:url";
import { canTestOn, useSoftwareAdapter } from "@kindling/adapters";
import { useBackend } from "@kindling/tensor";
import { beforeAll, describe, expect, test } from "vitest";
import { BACKENDS } from "../src/node/backends.ts";
import { openGolden } from "../src/node/folder.ts";
import { MODES, type RunOptions, runTopic, TOPICS } from "../src/run.ts";

/** As golden/README.md counts them, so that a case cannot go missing unnoticed. */
export const COUNTS: Record<string, number> = {
  ops: 853,
  modules: 30,
  optimizers: 57,
  schedulers: 38,
  metrics: 247,
  trainer: 29,
  models: 3,
  files: 24,
};

/** The topics that have further cases: their folder, and how many. */
const MORE: Record<string, [string, number]> = {
  distributions: ["more-ops", 52],
  modules: ["more-modules", 79],
  ops: ["more-ops", 335],
  optimizers: ["more-optimizers", 4],
};

async function expectAllToPass(topic: string, options: RunOptions, count: number) {
  const outcomes = [];
  for await (const outcome of runTopic(topic, options)) outcomes.push(outcome);
  expect(outcomes.flatMap(({ name, failure }) => (failure ? [`${name}: ${failure.message}`] : []))).toEqual([]);
  expect(outcomes.length).toBeGreaterThanOrEqual(count);
}

/** A topic's two modes run in one process, as they share many kernels, and compiling those is most of the work. */
export function testTopics(device: string, topics = Object.keys(TOPICS), options = {}): void {
  beforeAll(async () => useBackend(await BACKENDS[device](options)));

  describe.each(topics)("%s", (topic) => {
    if (COUNTS[topic]) {
      test.each(MODES)("%s", (mode) => expectAllToPass(topic, { golden: openGolden(), mode }, COUNTS[topic]));
    }
    if (!MORE[topic]) return;
    const [folder, count] = MORE[topic];
    const golden = openGolden(fileURLToPath(new URL(`../${folder}`, import.meta.url)));
    test.each(MODES)("more, %s", (mode) => expectAllToPass(topic, { golden, mode }, count));
  });
}

/** The slow suite spreads the topics over two files. These take about as long as all the others. */
export const FIRST_HALF = ["ops", "optimizers"];

export function testTopicsOnSwiftShader(topics: string[]): void {
  describe.runIf(canTestOn("swiftshader"))("SwiftShader with fast math", () => {
    beforeAll(() => useSoftwareAdapter("swiftshader"));
    testTopics("fast-math", topics);
  });
}

import { createCpuBackend } from "@kindling/backend-cpu";
import { runTopic } from "@kindling/conformance";
import { openGolden } from "@kindling/conformance/golden";
import { expect, test } from "vitest";
import { useBackend } from "../src/index.ts";

// WebGPU's default limits leave a kernel 7 buffers. Held to the same, the CPU shows quickly that no op needs more.
const backend = await createCpuBackend({ threads: 1 });
Object.assign(backend.limits, { maxBuffers: 7 });
useBackend(backend);

test.each(["ops", "modules", "optimizers", "models"])("%s fit the default number of bindings", async (topic) => {
  const outcomes = [];
  for await (const outcome of runTopic(topic, { golden: openGolden(), mode: "compiled" })) outcomes.push(outcome);
  expect(outcomes.flatMap(({ name, failure }) => (failure ? [`${name}: ${failure.message}`] : []))).toEqual([]);
  expect(outcomes.length).toBeGreaterThan(0);
});

// Runs enough cases to reach every kind of kernel and every format, and prints what it reached as JSON.
import { fileURLToPath } from "node:url";
import { runKernel, tensor, useBackend } from "@kindling/tensor";
import { BACKENDS } from "../src/node/backends.ts";
import { openGolden } from "../src/node/folder.ts";
import { runTopic } from "../src/run.ts";

const CASES = [
  ["golden", "ops", /^(tanh|gelu|pow|cumsum|sort|scatterAdd)\/[^/]*$/],
  ["golden", "optimizers", /^Adam\/default$/],
  ["more-modules", "modules", /^GRU\/.*lengths$/],
  ["more-ops", "ops", /^(scaledDotProductAttention|conv2d|maxPool2d|layerNorm|crossEntropy|linear|gt|sort)\//],
  ["more-ops", "ops", /^linalg\.(solve\/vector|cholesky\/upper|svd\/tall)$/],
] as const;

const backend = await BACKENDS.webgpu();
const prepare = backend.prepare.bind(backend);
const reached = { kind: new Set(), format: new Set() };
backend.fuses = () => true;
backend.prepare = (plan) => {
  for (const { kind } of plan.kernels) reached.kind.add(kind);
  JSON.stringify(plan.kernels, (key, value) => (key === "format" && value ? reached.format.add(value) && null : value));
  return prepare(plan);
};
useBackend(backend);

const outcomes = [];
for (const [folder, topic, match] of CASES) {
  const golden = openGolden(fileURLToPath(new URL(`../${folder}`, import.meta.url)));
  for await (const outcome of runTopic(topic, { golden, mode: "compiled", match })) outcomes.push(outcome);
}
const wgsl = "fn compute(i: u32) { setOutput(i, input0(i) * 2); }";
const doubled = runKernel({ wgsl }, { inputs: [tensor([1, 200]).to("uint8").to("float32")], shape: [2] });
console.log(
  JSON.stringify({
    doubled: [...(await doubled.data())],
    failures: outcomes.flatMap(({ name, failure }) => (failure ? `${name}: ${failure.message}` : [])),
    count: outcomes.length,
    kinds: [...reached.kind].sort(),
    formats: [...reached.format].sort(),
  }),
);

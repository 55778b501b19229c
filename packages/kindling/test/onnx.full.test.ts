import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { canTestOn } from "@kindling/adapters";
import { assertAgrees } from "@kindling/conformance/onnx-runtime";
import { test } from "vitest";
import { init, manualSeed, nn } from "../src/index.ts";
import { AutoModelForCausalLM, lora } from "../src/models.ts";
import { onnx } from "../src/onnx.ts";
import { CHECKED, EXAMPLE, wholeGraph } from "../src/tasks/export/graphs.ts";
import { openModel } from "../src/tasks/export/open.ts";
import { useGpu } from "./suites/gpu-devices.ts";

await init({ device: "cpu", threads: 1 });

const FIXTURES = fileURLToPath(new URL("../../models/test/architectures/fixtures/", import.meta.url));

async function agrees(opened) {
  const graph = wholeGraph(opened);
  const bytes = await onnx.export(graph, graph.inputsAt(EXAMPLE), { dynamicAxes: graph.dynamicAxes });
  const longer = {
    ...CHECKED[0],
    batch_size: 2,
    sequence_length: Math.min(opened.model.base.maxLength ?? 40, 40),
    encoder_sequence_length: 13,
  };
  await assertAgrees(
    bytes,
    graph.eval(),
    [...CHECKED, longer].map((sizes) => [graph.inputsAt(sizes)]),
  );
}

test.each(readdirSync(FIXTURES).filter((name) => !name.startsWith("lora")))(
  "%s agrees with ONNX Runtime",
  async (name) => {
    await agrees(await openModel(FIXTURES + name, {}));
  },
);

test.each(["bfloat16", "int8"])("a model in %s, with an adapter that is not merged", async (weights) => {
  manualSeed(0);
  const model = lora.apply(await AutoModelForCausalLM.fromPretrained(`${FIXTURES}llama`, { weights }), {
    dropout: 0.5,
  });
  for (const weight of model.parameters()) if (weight.requiresGrad) nn.init.normal(weight, { std: 0.1 });
  await agrees({ model: model.train(), kind: "causal" });
});

test("a file that is loaded exports again, with its axes dynamic", async () => {
  const graph = wholeGraph(await openModel(`${FIXTURES}qwen2`, {}));
  const exported = (model) => onnx.export(model, graph.inputsAt(EXAMPLE), { dynamicAxes: graph.dynamicAxes });
  const again = await exported(await onnx.load(await exported(graph)));
  await assertAgrees(
    again,
    graph,
    CHECKED.map((sizes) => [graph.inputsAt(sizes)]),
  );
});

test.runIf(canTestOn("swiftshader"))("a model on a GPU exports, and runs afterwards", async () => {
  await useGpu("swiftshader", { limits: "default" });
  await agrees(await openModel(`${FIXTURES}bert-classes`, {}));
});

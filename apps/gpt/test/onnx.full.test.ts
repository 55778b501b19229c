import { assertAgrees } from "@kindling/conformance/onnx-runtime";
import { init, randint } from "kindling";
import { onnx } from "kindling/onnx";
import { test } from "vitest";
import { Gpt } from "../src/gpt.ts";

await init({ device: "cpu" });

test("the model exports to ONNX", async () => {
  const model = new Gpt(30, { layers: 2, width: 32, context: 64 });
  const bytes = await onnx.export(model, randint(30, [4, 4]), { dynamicAxes: { input: [0, 1] } });
  await assertAgrees(bytes, model.eval(), [[randint(30, [1, 1])], [randint(30, [3, 64])]]);
});

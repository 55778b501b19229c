import { assertAgrees } from "@kindling/conformance/onnx-runtime";
import { init, rand } from "kindling";
import { onnx } from "kindling/onnx";
import { test } from "vitest";
import { Network } from "../src/engine/classifier.ts";

await init({ device: "cpu" });

test("the model exports to ONNX", async () => {
  const model = new Network();
  const bytes = await onnx.export(model, rand([2, 1, 28, 28]), { dynamicAxes: { input: [0] } });
  await assertAgrees(bytes, model.eval(), [[rand([1, 1, 28, 28])], [rand([5, 1, 28, 28])]]);
});

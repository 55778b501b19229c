import { assertAgrees } from "@kindling/conformance/onnx-runtime";
import { init, rand } from "kindling";
import { onnx } from "kindling/onnx";
import { test } from "vitest";
import { TabularModel } from "../src/model.ts";

await init({ device: "cpu" });

test("the model exports to ONNX", async () => {
  const model = new TabularModel({
    features: ["a", "b"].map((column) => ({ column, mean: 0, deviation: 1, flagsMissing: true })),
    target: { column: "y", classes: ["p", "q", "r"] },
  }).net;
  const bytes = await onnx.export(model, rand([2, 4]), { dynamicAxes: { input: [0] } });
  await assertAgrees(bytes, model.eval(), [[rand([1, 4])], [rand([5, 4])]]);
});

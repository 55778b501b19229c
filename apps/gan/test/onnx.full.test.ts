import { assertAgrees } from "@kindling/conformance/onnx-runtime";
import { init, randn } from "kindling";
import { onnx } from "kindling/onnx";
import { test } from "vitest";
import { Gan, LATENT, SIDE } from "../src/gan.ts";

await init({ device: "cpu" });

test.each([
  ["generator", LATENT],
  ["discriminator", SIDE * SIDE],
])("the %s exports to ONNX", async (part, width) => {
  const model = new Gan()[part];
  const bytes = await onnx.export(model, randn([2, width]), { dynamicAxes: { input: [0] } });
  await assertAgrees(bytes, model.eval(), [[randn([1, width])], [randn([5, width])]]);
});

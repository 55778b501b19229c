import { canTestOn, testBackendOptions, useSoftwareAdapter } from "@kindling/adapters";
import { createCpuBackend } from "@kindling/backend-cpu";
import { createWebGpuBackend } from "@kindling/backend-webgpu";
import { compile, randn, useBackend } from "@kindling/tensor";
import { expect, test } from "vitest";
import { load } from "../../src/index.ts";
import { floats, ints, modelOf, node } from "./helpers.ts";

test.runIf(canTestOn("swiftshader"))("a loaded model moves to WebGPU, which is never asked for a shape", async () => {
  useSoftwareAdapter("swiftshader");
  useBackend(await createWebGpuBackend(testBackendOptions));
  useBackend(await createCpuBackend({ threads: 1 }));
  const nodes = [
    ...[
      node("Shape", "x", "shape"),
      node("Gather", "shape unit", "length"),
      node("Range", "zero length unit", "places"),
    ],
    ...[node("Add", "places unit", "ids"), node("Gather", "table ids", "a"), node("Mul", "x a", "b")],
    ...[node("Cast", "length", "count", { to: 1 }), node("Div", "b count", "c"), node("Reshape", "c shape", "y")],
  ];
  const model = await load(modelOf(nodes, [floats("table", [8, 4]), ints("zero", 0), ints("unit", 1)]));
  const step = compile((x) => {
    model.zeroGrad();
    model.forward({ x }).y.square().sum().backward();
    return model.parameters()[0].grad.clone();
  });
  const x = randn([2, 5, 4], { device: "cpu" });
  const expected = await step(x).data();
  await model.to("webgpu");
  const gradient = step(await x.to("webgpu"));
  expect(gradient.device).toBe("webgpu");
  expect([...(await gradient.data())]).toEqual([...expected].map((value) => expect.closeTo(value, 5)));
  expect(expected.some(Boolean)).toBe(true);
});

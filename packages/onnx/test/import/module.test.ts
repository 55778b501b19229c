import { createCpuBackend } from "@kindling/backend-cpu";
import { Module } from "@kindling/nn";
import { SGD } from "@kindling/optim";
import {
  batchNorm,
  buffer,
  compile,
  manualSeed,
  memoryUsage,
  mseLoss,
  noGrad,
  ones,
  parameter,
  randn,
  resetPeakMemory,
  tensor,
  useBackend,
  zeros,
} from "@kindling/tensor";
import { expect, test } from "vitest";
import { ATTRIBUTE_TYPES } from "../../src/format/schema.ts";
import { export as exportModel, load } from "../../src/index.ts";
import { distance, floats, inRuntime, ints, modelOf, node } from "./helpers.ts";

useBackend(await createCpuBackend());
manualSeed(0);

const keysOf = (entries: [string, unknown][]) => entries.map(([key]) => key).sort();
const network = modelOf(
  [
    node("Gemm", "x fc.weight fc.bias", "a", { transB: 1 }),
    node("Tanh", "a", "features"),
    node("MatMul", "features w", "c"),
    node("Add", "c b", "y"),
  ],
  [floats("fc.weight", [8, 2]), floats("fc.bias", [8]), floats("w", [8, 1]), floats("b", [1])],
  { inputs: { x: ["float32", "batch", 2] } },
);

test("a loaded model trains in a compiled step, and its state has the file's names", async () => {
  const model = await load(network);
  const optimizer = new SGD(model.parameters(), { lr: 0.1 });
  const x = randn([32, 2]);
  const step = compile(() => {
    optimizer.zeroGrad();
    const loss = mseLoss(model.forward({ x }).y, x.sum(1, { keepdim: true }).tanh());
    loss.backward();
    optimizer.step();
    return loss.detach();
  });
  const losses = Array.from({ length: 80 }, () => step().dataSync()[0]);
  expect(losses[79]).toBeLessThan(losses[0] / 10);
  expect(keysOf(model.namedParameters())).toEqual(["b", "fc.bias", "fc.weight", "w"]);
  const again = await load(network);
  again.loadStateDict(model.stateDict());
  expect(again.forward({ x }).y.dataSync()).toEqual(model.forward({ x }).y.dataSync());
});

test("a loaded model is cloned, and exported again at any size", async () => {
  const flattening = [node("Shape", "x", "rows", { end: 1 }), node("Concat", "rows rest", "shape", { axis: 0 })];
  const nodes = [...flattening, node("Mul", "x w", "a"), node("Reshape", "a shape", "y")];
  const model = await load(modelOf(nodes, [floats("w", [4]), ints("rest", [-1])]));
  const copy = model.clone();
  model.loadStateDict({ w: ones([4]) });
  const bytes = await exportModel(copy, { x: ones([2, 3, 4]) }, { dynamicAxes: { x: [0, 1] } });
  const inputs = { x: randn([5, 1, 4]) };
  const answers = await inRuntime(bytes, inputs);
  expect(distance(copy.forward(inputs), answers)).toBeLessThan(1e-6);
  expect(distance(model.forward(inputs), answers)).toBeGreaterThan(0.1);
  expect(keysOf((await load(bytes)).namedParameters())).toEqual(["w"]);
});

test("a size that is an input is read from it", async () => {
  const model = await load(modelOf([node("Reshape", "x s", "y")], [], { inputs: { x: "float32", s: "int64" } }));
  const shapeFor = compile((s) => model.forward({ x: ones([6]), s }).y.shape);
  expect([[2, 3], [6]].map((s) => shapeFor(tensor(s, { dtype: "int32" })))).toEqual([[2, 3], [6]]);
});

test("outputs cuts a model short", async () => {
  const model = await load(network, { outputs: ["features"] });
  expect(keysOf(model.namedParameters())).toEqual(["fc.bias", "fc.weight"]);
  expect(model.forward({ x: ones([3, 2]) }).features.shape).toEqual([3, 8]);
  await expect(load(network, { outputs: ["feature"] })).rejects.toThrow('needs "feature"');
});

test("inputs are checked against the file, and errors name the node", async () => {
  const model = await load(network);
  expect(() => model.forward(ones([3, 2]) as never)).toThrow('a tensor for each of ["x"]');
  expect(() => model.forward({ x: ones([3, 3]) })).toThrow("as float32 [batch, 2], not float32 [3, 3]");
  expect(() => model.forward({ x: ones([3, 2], { dtype: "int32" }) })).toThrow("not int32");
  expect(() => model.forward({ x: ones([3, 2]), w: ones([8, 1]) })).toThrow('"w" is part of the model');
  const loose = await load(modelOf([node("MatMul", "x w", "y")], [floats("w", [2, 2])]));
  expect(() => loose.forward({ x: ones([3]) })).toThrow("MatMul y");
});

test("numbers, masks, frequencies and what the host reads are not parameters", async () => {
  const bytes = modelOf(
    [
      node("Pow", "x two", "a"),
      node("Mul", "a scale", "b"),
      node("Add", "b mask", "c"),
      node("Cast", "positions", "d", { to: 1 }),
      node("Mul", "d frequencies", "e"),
      node("Cos", "e", "f"),
      node("Mul", "x gain", "g"),
      node("Sin", "g", "h"),
      node("Constant", "", "table", { value: { type: ATTRIBUTE_TYPES.t, t: floats("t", [3, 3]) } }),
      node("Sum", "c f h table", "i"),
      node("Resize", "i - scales", "y"),
    ],
    [
      ...[floats("two", [], [2]), floats("scale", [1]), floats("frequencies", [3]), floats("gain", [3])],
      ...[
        floats("mask", [3, 3], [0, -1e9, -1e9, 0, 0, -1e9, 0, 0, 0]),
        floats("scales", [2], [1, 2]),
        ints("positions", [0, 1, 2]),
      ],
    ],
  );
  const model = await load(bytes);
  expect([keysOf(model.namedParameters()), keysOf(model.namedBuffers())]).toEqual([["gain"], ["mask", "table"]]);
  const chosen = await load(bytes, { parameters: ["scale", "table"] });
  chosen
    .forward({ x: ones([3, 3]) })
    .y.sum()
    .backward();
  expect(keysOf(chosen.namedParameters().filter(([, { grad }]) => grad))).toEqual(["gain", "scale", "table"]);
  await expect(load(bytes, { parameters: ["scales"] })).rejects.toThrow('no float constant "scales"');
});

test("a table or a matrix whose results become angles is a parameter", async () => {
  const nodes = [
    node("Gather", "table ids", "a"),
    node("Sin", "a", "b"),
    node("Cast", "ids", "c", { to: 1 }),
    node("MatMul", "c matrix", "d"),
    node("Cos", "d", "e"),
    node("Sum", "x b e", "y"),
  ];
  const model = await load(modelOf(nodes, [floats("table", [3]), floats("matrix", [2, 2]), ints("ids", [0, 2])]));
  expect(keysOf(model.namedParameters())).toEqual(["matrix", "table"]);
});

test("an exported module trains what it did, and nothing else", async () => {
  class Scaled extends Module {
    mean = tensor([0.4, 0.5]);
    spread = buffer(tensor([2, 3]));
    gain = parameter(tensor(2));
    forward(x) {
      return x.sub(this.mean).div(this.spread).mul(this.gain);
    }
  }
  const model = await load(await exportModel(new Scaled(), ones([3, 2])));
  expect([keysOf(model.namedParameters()), keysOf(model.namedBuffers())]).toEqual([["gain"], ["constant", "spread"]]);
});

test("weights that an exporter wrote once, as they were equal, train apart", async () => {
  const nodes = [node("Identity", "v", "w"), node("Mul", "x v", "a"), node("Add", "a w", "y")];
  const model = await load(modelOf(nodes, [floats("v", [2], [1, 1])]));
  model
    .forward({ x: tensor([2, 3]) })
    .y.sum()
    .backward();
  new SGD(model.parameters(), { lr: 1 }).step();
  const { v, w } = model.stateDict();
  expect([await v.toArray(), await w.toArray()]).toEqual([
    [-1, -2],
    [0, 0],
  ]);
});

const statistics = [
  floats("w", [2], [2, 3]),
  floats("b", [2], [0, 1]),
  floats("mean", [2], [0, 0]),
  floats("var", [2], [1, 1]),
];

test("a model starts in eval mode, and train() turns on its batch norms and dropouts", async () => {
  const nodes = [node("BatchNormalization", "x w b mean var", "y"), node("Dropout", "x", "z")];
  const model = await load(modelOf(nodes, statistics, { outputs: ["y", "z"] }));
  const [x, mean, variance] = [randn([50, 2]).add(3), zeros([2]), ones([2])];
  for (const training of [false, true, false]) {
    if (training || model.training) model.train(training);
    const { y, z } = model.forward({ x });
    const expected = batchNorm(x, mean, variance, tensor([2, 3]), tensor([0, 1]), { training });
    expect(await y.sub(expected).abs().max().item()).toBeLessThan(1e-5);
    expect(await z.eq(0).any().item()).toBe(Number(training));
  }
  expect(keysOf(model.namedBuffers())).toEqual(["mean", "var"]);
  expect(await model.stateDict().mean.sub(x.mean(0).mul(0.1)).abs().max().item()).toBeLessThan(1e-6);
});

test("statistics that share an initialiser with a weight get their own", async () => {
  const model = await load(modelOf([node("BatchNormalization", "x w b b w", "y")], statistics));
  model.train().forward({ x: randn([8, 2]) });
  expect(await Promise.all(model.parameters().map((each) => each.toArray()))).toEqual([
    [2, 3],
    [0, 1],
  ]);
  expect(model.buffers()).toHaveLength(2);
});

test("a file that was saved in training mode starts in it, and keeps its frozen batch norm frozen", async () => {
  const nodes = [node("BatchNormalization", "x w b mean var", "a"), node("Dropout", "a - on", "y")];
  const model = await load(modelOf(nodes, [...statistics, { name: "on", dataType: 9, int32Data: [1] }]));
  const dropped = () =>
    model
      .forward({ x: ones([50, 2]) })
      .y.eq(0)
      .any()
      .item();
  expect([model.training, await dropped(), await model.stateDict().mean.toArray()]).toEqual([true, 1, [0, 0]]);
  model.eval();
  expect(await dropped()).toBe(0);
});

test("each value is freed after its last use, and nothing that was given is", async () => {
  const chain = Array.from({ length: 30 }, (_, i) => node(i % 3 ? "Tanh" : "Identity", i ? `v${i - 1}` : "x", `v${i}`));
  const model = await load(modelOf([...chain, node("Add", "v0 v29", "y")], [], { outputs: ["y", "v0"] }));
  const x = randn([2 ** 16]);
  resetPeakMemory();
  const before = memoryUsage();
  const { y, v0 } = noGrad(() => model.forward({ x }));
  expect(memoryUsage().peakBytes - before.peakBytes).toBeLessThan(5 * 4 * 2 ** 16);
  for (const each of [y, v0]) each.dispose();
  expect([memoryUsage().tensors, x.isDisposed]).toEqual([before.tensors, false]);
});

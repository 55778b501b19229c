// What ONNX's own node tests leave out: older opsets, shapes on the host, and unusual attributes.
import { readFileSync } from "node:fs";
import { createCpuBackend } from "@kindling/backend-cpu";
import { compile, manualSeed, randn, tensor, useBackend, zeros } from "@kindling/tensor";
import { expect, test } from "vitest";
import { ATTRIBUTE_TYPES, type Draft } from "../../src/format/schema.ts";
import { OPERATORS } from "../../src/import/operators/table.ts";
import { load } from "../../src/index.ts";
import { body, branch, distance, double, float, floats, inRuntime, ints, modelOf, node } from "./helpers.ts";

useBackend(await createCpuBackend());
manualSeed(0);

const [LOWEST, HIGHEST] = [-(2n ** 63n), 2n ** 63n - 1n];
const list = (...values: number[]) => ({ type: ATTRIBUTE_TYPES.floats, floats: values });
const one = (opType: string, attributes = {}, inputs = "x") => [node(opType, inputs, "y", attributes)];
const resize = (attributes: object) => one("Resize", attributes, "x - s");
const scales = (...values: number[]) => [floats("s", [4], [1, 1, ...values])];
const lengths = { ...ints("n", [4, 2, 1]), dataType: 6, int64Data: [], int32Data: [4, 2, 1] };
const recurrent = body("h t", "next shown", [
  node("MatMul", "h w", "a"),
  node("Add", "a t", "b"),
  node("Tanh", "b", "next"),
  node("Neg", "next", "shown"),
]);
const cells = (gates: number) => [
  floats("w", [2, 3 * gates, 5]),
  floats("r", [2, 3 * gates, 3]),
  floats("b", [2, 6 * gates]),
  floats("h", [2, 3, 3]),
  lengths,
];
const both = { hidden_size: 3, direction: "bidirectional" };
const joined = [node("Unsqueeze", "last z", "u"), node("Concat", "all u", "y", { axis: 0 })];
const IMAGE = [2, 4, 5, 6];

const CASES: [name: string, opset: number, shape: number[], Draft<"Node">[], Draft<"Tensor">[]?][] = [
  ["Softmax over trailing dimensions", 11, IMAGE, one("Softmax")],
  ["LogSoftmax over trailing dimensions", 12, IMAGE, one("LogSoftmax", { axis: -2 })],
  ["Hardmax over trailing dimensions", 11, IMAGE, one("Hardmax", { axis: 2 })],
  [
    "axes as attributes",
    11,
    IMAGE,
    [
      node("Unsqueeze", "x", "a", { axes: [-1, 0] }),
      node("ReduceSum", "a", "b", { axes: [2] }),
      node("Squeeze", "b", "y", { axes: [2] }),
    ],
  ],
  ["ReduceMean's axes as an attribute", 17, IMAGE, one("ReduceMean", { axes: [1, -1], keepdims: 0 })],
  ["Split's sizes as an attribute", 12, IMAGE, [node("Split", "x", "a y", { axis: 2, split: [2, 3] })]],
  [
    "Slice, Clip and Pad by attributes",
    9,
    IMAGE,
    [
      node("Slice", "x", "a", { starts: [1], ends: [-1], axes: [2] }),
      node("Clip", "a", "b", { max: 0.5 }),
      node("Pad", "b", "y", { pads: [0, 1, 0, 2, 0, 0, 1, 0], value: 1.5 }),
    ],
  ],
  [
    "GroupNormalization with a scale for each group",
    18,
    IMAGE,
    one("GroupNormalization", { num_groups: 2 }, "x w b"),
    [floats("w", [2]), floats("b", [2])],
  ],
  [
    "Slice to the extremes of int64",
    18,
    IMAGE,
    one("Slice", {}, "x s e a t"),
    [
      ints("s", [HIGHEST, LOWEST, -9]),
      ints("e", [LOWEST, HIGHEST, LOWEST]),
      ints("a", [3, 2, 1]),
      ints("t", [-2, 2, -1]),
    ],
  ],
  [
    "Conv with SAME_LOWER and groups",
    11,
    IMAGE,
    one("Conv", { auto_pad: "SAME_LOWER", strides: [2, 2], group: 2 }, "x w b"),
    [floats("w", [2, 2, 2, 3]), floats("b", [2])],
  ],
  [
    "ConvTranspose with uneven pads",
    11,
    IMAGE,
    one("ConvTranspose", { pads: [1, 0, 0, 2], strides: [2, 3], output_padding: [1, 0] }, "x w b"),
    [floats("w", [4, 2, 3, 3]), floats("b", [2])],
  ],
  [
    "ConvTranspose with SAME_LOWER",
    11,
    IMAGE,
    one("ConvTranspose", { auto_pad: "SAME_LOWER", strides: [2, 2] }, "x w"),
    [floats("w", [4, 2, 3, 3])],
  ],
  [
    "MaxPool with uneven pads, rounded up",
    12,
    IMAGE,
    one("MaxPool", { kernel_shape: [3, 2], pads: [0, 1, 1, 0], strides: [2, 2], ceil_mode: 1 }),
  ],
  [
    "AveragePool with uneven pads, rounded up",
    19,
    IMAGE,
    one("AveragePool", {
      kernel_shape: [3, 2],
      pads: [0, 1, 1, 0],
      strides: [2, 2],
      ceil_mode: 1,
      count_include_pad: 1,
    }),
  ],
  ["Resize to the nearest, by whole factors", 13, IMAGE, resize({}), scales(2, 3)],
  [
    "Resize to the nearest, rounded down",
    13,
    IMAGE,
    resize({ coordinate_transformation_mode: "asymmetric", nearest_mode: "floor" }),
    scales(1.7, 0.6),
  ],
  [
    "Resize to one row",
    13,
    IMAGE,
    resize({ mode: "linear", coordinate_transformation_mode: "pytorch_half_pixel" }),
    scales(0.25, 1.5),
  ],
  [
    "LSTM with lengths",
    14,
    [4, 3, 5],
    [node("LSTM", "x w r b n h h", "all - last", both), ...joined],
    [...cells(4), ints("z", [0])],
  ],
  [
    "LSTM with peepholes",
    14,
    [4, 3, 5],
    [node("LSTM", "x w r b n h h p", "all - last", both), ...joined],
    [...cells(4), ints("z", [0]), floats("p", [2, 9])],
  ],
  ...[0, 1].map((linear_before_reset) => [
    `GRU with linear_before_reset ${linear_before_reset}`,
    14,
    [4, 3, 5],
    [node("GRU", "x w r b n h", "all last", { ...both, linear_before_reset }), ...joined],
    [...cells(3), ints("z", [0])],
  ]),
  [
    "GRU over a sequence of no steps",
    14,
    [4, 3, 5],
    [node("GRU", "x w r b n h", "- y", both)],
    [...cells(3).slice(0, -1), { ...lengths, int32Data: [4, 0, 1] }],
  ],
  ["Celu with a negative alpha", 12, IMAGE, one("Celu", { alpha: -1.5 })],
  [
    "Asinh of the largest floats",
    12,
    [3],
    [node("Add", "x c", "a"), node("Asinh", "a", "y")],
    [floats("c", [3], [0, -3e38, 5e3])],
  ],
  [
    "Acosh of the largest floats",
    12,
    [3],
    [node("Add", "x c", "a"), node("Acosh", "a", "y")],
    [floats("c", [3], [9, 3e38, 5e3])],
  ],
  [
    "a size that float64's last bit decides",
    18,
    [3],
    [node("Range", "zero end step", "a"), node("Cast", "a", "b", { to: 1 }), node("Concat", "x b", "y", { axis: 0 })],
    [double("zero", 0), double("end", 0.3), double("step", 0.1)],
  ],
  [
    "a root of whole numbers on the host",
    18,
    [4, 9],
    [node("Shape", "x", "a"), node("Pow", "a half", "y")],
    [floats("half", [], [0.5])],
  ],
  [
    "GridSample by its first names",
    16,
    IMAGE,
    one("GridSample", { mode: "bicubic" }, "x g"),
    [floats("g", [2, 3, 2, 2])],
  ],
  ["DFT of real numbers along its first default axis", 17, [2, 5, 3, 1], one("DFT", { onesided: 1 })],
  ["inverse DFT along its later default axis", 20, [2, 5, 3, 2], one("DFT", { inverse: 1 }, "x n"), [ints("n", 4)]],
  [
    "Scan backward, with a weight from around it",
    18,
    [2, 4, 3],
    [
      node("Scan", "first x", "last y", {
        ...{ body: recurrent, num_scan_inputs: 1 },
        ...{ scan_input_axes: [1], scan_input_directions: [1], scan_output_axes: [-1], scan_output_directions: [1] },
      }),
    ],
    [floats("first", [2, 3]), floats("w", [3, 3])],
  ],
  [
    "Scaler, Normalizer",
    15,
    [4, 3],
    [
      node("ai.onnx.ml.Scaler", "x", "a", { offset: list(1, -2, -3), scale: list(2, 3, 4) }),
      node("ai.onnx.ml.Normalizer", "a", "y", { norm: "L1" }),
    ],
  ],
  ["Normalizer by the largest", 15, [4, 3], one("ai.onnx.ml.Normalizer", { norm: "MAX" })],
  [
    "arithmetic on shapes",
    18,
    IMAGE,
    [
      node("Shape", "x", "shape"),
      node("Reshape", "shape square", "pairs"),
      node("Transpose", "pairs", "turned"),
      node("Slice", "turned last lowest last last", "flipped"),
      node("Reshape", "flipped last", "sizes"),
      node("Size", "shape", "rank"),
      node("Range", "zero rank unit", "dims"),
      node("Gather", "sizes dims", "same"),
      node("Equal", "dims unit", "isSecond"),
      node("Where", "isSecond last same", "target"),
      node("Reshape", "x target", "a"),
      node("ReduceProd", "shape", "count"),
      node("Div", "count seven", "part"),
      node("Mod", "part last7", "rest"),
      node("Cast", "rest", "factor", { to: 1 }),
      node("Mul", "a factor", "y"),
    ],
    [
      ints("square", [2, -1]),
      ints("last", [-1]),
      ints("lowest", [LOWEST]),
      ints("zero", 0),
      ints("unit", 1),
      ints("seven", 7),
      ints("last7", -7),
    ],
  ],
  ...[1, 2].map((rows) => [
    `nested branches, for ${rows} rows`,
    18,
    [rows, 3],
    [
      node("Shape", "x", "rows", { end: 1 }),
      node("Equal", "rows unit", "isOne"),
      node("If", "isOne", "y", {
        then_branch: branch("t", [
          node("If", "isOne", "t", {
            then_branch: branch("u", [node("Squeeze", "x", "u")]),
            else_branch: branch("u", [node("Neg", "x", "u")]),
          }),
        ]),
        else_branch: branch("t", [node("Mul", "x w", "t")], [floats("w", [3])]),
      }),
    ],
    [ints("unit", 1)],
  ]),
];

test.each(CASES)("%s, in opset %i", async (_, opset, shape, nodes, constants) => {
  const [bytes, inputs] = [modelOf(nodes, constants, { opset }), { x: randn(shape) }];
  const [model, answers] = [await load(bytes), await inRuntime(bytes, inputs)];
  expect(distance(model.forward(inputs), answers)).toBeLessThan(1e-5);
  expect(distance(compile(() => model.forward(inputs))(), answers)).toBeLessThan(1e-5);
});

test("the manual lists the operators", () => {
  const page = readFileSync(`${import.meta.dirname}/../../../../docs/onnx.md`, "utf8");
  const rows = /### Operators[^#]*/.exec(page)?.[0].matchAll(/^\| [^|]+ \| (\w+(?:, \w+)+) \|$/gm) ?? [];
  const names = [...OPERATORS.keys(), "Constant"].map((name) => name.replace("ai.onnx.ml.", ""));
  expect([...rows].flatMap(([, row]) => row.split(", ")).sort()).toEqual(names.sort());
});

test("a weight that only a Scan's body reads trains", async () => {
  const nodes = [node("Scan", "first x", "y all", { body: recurrent, num_scan_inputs: 1 })];
  const model = await load(modelOf(nodes, [floats("first", [2], [0, 0]), floats("w", [2, 2], [0, 0, 0, 0])]));
  model
    .forward({
      x: tensor([
        [Math.atanh(0.5), 0],
        [0, 0],
      ]),
    })
    .y.sum()
    .backward();
  expect(await Object.fromEntries(model.namedParameters()).w.grad.flatten().toArray()).toEqual(
    [0.5, 0.5, 0, 0].map((each) => expect.closeTo(each, 5)),
  );
});

test.each([
  ["max", [0, 1, 0, 1], [0, 0]],
  ["min", [0, 0, 0, 0], [1, 1]],
  ["mul", [12, 6, 8, 1], [24, 5]],
])("the gradient of a scatter by %s counts each update once", async (reduction, ofUpdates, ofInput) => {
  const nodes = one("ScatterElements", { reduction }, "w i x");
  const model = await load(modelOf(nodes, [floats("w", [2], [1, 1]), ints("i", [0, 0, 0, 1])]));
  const x = tensor([2, 4, 3, 5], { requiresGrad: true });
  model.forward({ x }).y.sum().backward();
  expect([await x.grad.toArray(), await model.parameters()[0].grad.toArray()]).toEqual([ofUpdates, ofInput]);
});

test.each([
  [23, 2],
  [24, 1],
])("in opset %i, Attention's mask of one column gives %i", async (opset, expected) => {
  const constants = [floats("v", [1, 1, 2, 1], [1, 3]), floats("mask", [1, 1], [0])];
  const model = await load(modelOf(one("Attention", {}, "x v v mask"), constants, { opset }));
  expect(await model.forward({ x: zeros([1, 1, 1, 1]) }).y.item()).toBe(expected);
});

test("ZipMap leaves the probabilities a tensor", async () => {
  const model = await load(modelOf(one("ai.onnx.ml.ZipMap", { classlabels_int64s: [3, 7] })));
  expect(await model.forward({ x: tensor([[0.25, 0.75]]) }).y.toArray()).toEqual([[0.25, 0.75]]);
});

test.each([
  ["RandomNormalLike", { mean: float(5), scale: 0.5 }],
  ["RandomUniformLike", { low: 5 - Math.sqrt(0.75), high: 5 + Math.sqrt(0.75) }],
])("%s has its mean and spread", async (opType, attributes) => {
  const model = await load(modelOf(one(opType, attributes)));
  const { y } = model.forward({ x: zeros([10_000]) });
  expect([await y.mean().item(), await y.std().item()]).toEqual([expect.closeTo(5, 1), expect.closeTo(0.5, 1)]);
});

test.each([
  ["a product", one("Mul", {}, "x x"), []],
  ["a sum", one("ReduceSum"), []],
  ["a scattered product", one("ScatterElements", { reduction: "mul" }, "x i x"), [ints("i", [0, 1])]],
  ["a norm", [node("Concat", "x x x", "a", { axis: 0 }), node("ReduceL2", "a", "y")], []],
  ...["Neg", "Abs"].map((op) => [
    `${op} of the lowest`,
    [node("Min", "x c", "a"), node(op, "a", "y")],
    [ints("c", -(2 ** 31))],
  ]),
  ["a constant", one("Add", {}, "x c"), [ints("c", 2 ** 40)]],
  ["a large constant", one("Add", {}, "x c"), [ints("c", Array(9).fill(2 ** 31))]],
  ["a cast", [node("Cast", "x", "a", { to: 1 }), node("Add", "a a", "b"), node("Cast", "b", "y", { to: 7 })], []],
  ["a rounded extreme", [node("Mod", "c d", "e"), node("Add", "x e", "y")], [ints("c", [HIGHEST]), ints("d", [10])]],
])("%s beyond int32 is an error", async (_, nodes, constants) => {
  const x = tensor([2 ** 30, 2 ** 30], { dtype: "int32" });
  const run = async () => (await load(modelOf(nodes, constants, { inputs: { x: "int64" } }))).forward({ x }).y.data();
  await expect(run()).rejects.toThrow("does not fit int32");
});

// biome-ignore-all lint/performance/noDynamicNamespaceImportAccess: the tables go by name
import * as nn from "@kindling/nn";
import { arange, randn, rotaryEmbedding, type Tensor } from "@kindling/tensor";
import { expect, test } from "vitest";
import { agrees, allOf, opsIn } from "./support.ts";

// Each row has a layer's arguments, and how to call it on x of [batch, 4, length, width]. By default it is given x.
type Row = [args?: unknown[], call?: (layer, x: Tensor) => unknown];

const as = (convert) => (layer, x) => layer.forward(convert(x));
const line = as((x) => x.flatten(2));
const volume = as((x) => x.unsqueeze(2).repeat([1, 1, 3, 1, 1]));
const rowsOf = (x) => x.flatten(2).transpose(1, 2);
const rows = as(rowsOf);
const labelsOf = (x) => x.argmax(1);
const against = (truth, input = (x) => x): Row => [[], (layer, x) => layer.forward(input(x), truth(x))];
const padding = (x) =>
  rowsOf(x)
    .select(2, 0)
    .gt(1)
    .logicalAnd(arange(rowsOf(x).size(1)).gt(0));
const deep = { numLayers: 2, bidirectional: true, batchFirst: true, dropout: 0.5 };
const block = [4, 2, { dimFeedforward: 6, batchFirst: true }];
const recurrent = (layer, x) => [
  layer.forward(rowsOf(x)),
  layer.forward(rowsOf(x), null, { lengths: padding(x).logicalNot().sum(1) }),
];
const step = as((x) => x.mean([2, 3]));
const decode = (layer, x) =>
  layer.forward(x.mean(3).transpose(1, 2), rowsOf(x), { tgtIsCausal: true, memoryKeyPaddingMask: padding(x) });
const plain = (names: string) => Object.fromEntries(names.split(" ").map((name) => [name, []]));

const LAYERS: Record<string, Record<string, Row>> = {
  simple: {
    ...plain("ReLU ReLU6 Sigmoid Tanh SiLU Mish LogSigmoid Hardsigmoid Hardswish LeakyReLU ELU GELU Softplus Hardtanh"),
    ...plain("Dropout Dropout2d Identity Flatten"),
    GLU: [[{ dim: 1 }]],
    Softmax: [[{ dim: 1 }]],
    LogSoftmax: [[{ dim: -1 }]],
    PReLU: [[{ numParameters: 4 }]],
    Unflatten: [[1, [2, 2]]],
    Linear: [[4, 3], rows],
    Embedding: [[4, 3, { paddingIdx: 1 }], as(labelsOf)],
    EmbeddingBag: [[4, 3, { paddingIdx: 1 }], as((x) => labelsOf(x).flatten(1))],
    Sequential: [[new nn.Linear(4, 3), new nn.ReLU()], step],
  },
  windows: {
    Conv1d: [[4, 2, 3, { padding: 2, paddingMode: "circular" }], line],
    Conv2d: [[4, 2, 3, { padding: 1, stride: 2, groups: 2, paddingMode: "reflect" }]],
    ConvTranspose2d: [[4, 2, 3, { stride: 2, outputPadding: 1 }]],
    Conv3d: [[4, 2, 2, { padding: "same" }], volume],
    ConvTranspose3d: [[4, 2, 2, { stride: 2 }], volume],
    Unfold: [[2, { padding: 1, stride: 2, dilation: [1, 2] }]],
    MaxPool3d: [[2], volume],
    AvgPool3d: [[2, { ceilMode: true }], volume],
    AdaptiveAvgPool3d: [[2], volume],
    MaxPool1d: [[2], line],
    MaxPool2d: [[2, { ceilMode: true }]],
    AvgPool1d: [[3, { padding: 1 }], line],
    AvgPool2d: [[2]],
    AdaptiveAvgPool1d: [[3], line],
    AdaptiveAvgPool2d: [[[2, 3]]],
    Upsample: [[{ scaleFactor: 2, mode: "bilinear" }]],
  },
  norms: {
    BatchNorm1d: [[4], step],
    BatchNorm2d: [[4]],
    BatchNorm3d: [[4], volume],
    GroupNorm: [[2, 4]],
    LayerNorm: [[4], rows],
    RMSNorm: [[4], rows],
  },
  recurrent: {
    RNN: [[4, 3, { ...deep, nonlinearity: "relu" }], recurrent],
    LSTM: [[4, 3, deep], recurrent],
    GRU: [[4, 3, deep], recurrent],
    RNNCell: [[4, 3], step],
    LSTMCell: [[4, 3], step],
    GRUCell: [[4, 3], step],
  },
  transformers: {
    MultiheadAttention: [
      [4, 2, { batchFirst: true }],
      (layer, x) => layer.forward(rowsOf(x), rowsOf(x), rowsOf(x), { keyPaddingMask: padding(x), isCausal: true }),
    ],
    TransformerEncoderLayer: [block, rows],
    TransformerDecoderLayer: [block, decode],
    TransformerEncoder: [
      [() => new nn.TransformerEncoderLayer(...block), 2],
      (layer, x) => layer.forward(rowsOf(x), { mask: nn.generateSquareSubsequentMask(x.size(2) * x.size(3)) }),
    ],
    TransformerDecoder: [[() => new nn.TransformerDecoderLayer(...block), 1], decode],
    RotaryEmbedding: [[4], (layer, x) => rotaryEmbedding(rowsOf(x), ...layer.forward(arange(rowsOf(x).size(1))))],
  },
  losses: {
    ...Object.fromEntries(
      ["MSELoss", "L1Loss", "HuberLoss", "SmoothL1Loss"].map((name) => [name, against((x) => x.cos())]),
    ),
    BCELoss: against(
      (x) => x.cos().abs(),
      (x) => x.sigmoid(),
    ),
    BCEWithLogitsLoss: against((x) => x.cos().abs()),
    KLDivLoss: against((x) => x.softmax(1)),
    CrossEntropyLoss: against(labelsOf),
    NLLLoss: against(labelsOf),
    CTCLoss: [
      [{ zeroInfinity: true }],
      (layer, x) => {
        const [targets, frames] = [labelsOf(x).at(":", 0, [0, 2]).clamp(1), labelsOf(x).at(":", 0, 0).clamp(1, 2)];
        return layer.forward(x.mean(2).permute([2, 0, 1]).logSoftmax(2), targets, frames.add(x.size(3) - 2), frames);
      },
    ],
  },
};

test("every layer has a row", () => {
  const layers = Object.keys(nn).filter((name) => nn[name].prototype instanceof nn.Module);
  expect(Object.values(LAYERS).flatMap(Object.keys).sort()).toEqual(layers.sort());
});

test.each(Object.keys(LAYERS))("layers agree with ONNX Runtime at other sizes: %s", async (topic) => {
  const table = Object.entries(LAYERS[topic]);
  const layers = Object.fromEntries(table.map(([name, [args = []]]) => [name, new nn[name](...args)]));
  const calls = table.map(([name, [, call = (layer, x) => layer.forward(x)]]) => [name, (x) => call(layers[name], x)]);
  const model = allOf(Object.fromEntries(calls), { layers });
  // So that no weight or statistic is a 0 or a 1, behind which a mistake could hide.
  for (const each of [...model.parameters(), ...model.buffers()]) {
    if (each.dtype === "float32") each.assign(each.detach().add(randn(each.shape).mul(0.1)));
  }
  await agrees(model, (batch, ...sides) => [randn([batch, 4, ...sides])], { input: [0, 2, 3] }, [
    [2, 4, 4],
    [1, 2, 3],
    [3, 7, 5],
  ]);
});

test("a layer is ONNX's own node, and its weights keep their keys", async () => {
  const model = new nn.Sequential(
    new nn.Conv2d(1, 2, 3),
    new nn.BatchNorm2d(2),
    new nn.ReLU(),
    new nn.MaxPool2d(2),
    new nn.Flatten(),
    new nn.Linear(8, 3),
  );
  const graph = await agrees(model, () => [randn([2, 1, 6, 6])], {}, [[]]);
  expect(opsIn(graph)).toEqual(["Conv", "BatchNormalization", "Relu", "MaxPool", "Reshape", "Gemm"]);
  const keys = Object.keys(model.stateDict()).filter((key) => !key.endsWith("tracked"));
  expect(graph.initializer.map(({ name }) => name).sort()).toEqual(keys.sort());
});

test.each(["RNN", "LSTM", "GRU"])("%s is one node, for a sequence of any length without a batch", async (name) => {
  const graph = await agrees(new nn[name](2, 3, { bias: false }), (length) => [randn([length, 2])], { input: [0] }, [
    [3],
    [1],
    [50],
  ]);
  expect(opsIn(graph).filter((op) => op === name)).toHaveLength(1);
});

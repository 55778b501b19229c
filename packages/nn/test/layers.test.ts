import { compile, crossEntropy, memoryUsage, noGrad, ones, randn, tensor, zeros } from "@kindling/tensor";
import { describe, expect, test } from "vitest";
import * as nn from "../src/index.ts";
import { distance, values } from "./setup.ts";

// The layers' numbers are compared with PyTorch's in the conformance suite.

test.each([
  [() => new nn.Linear(3, 2.5), "Linear: outFeatures must be a whole number of 0 or more, not 2.5"],
  [() => new nn.Linear(3, 2, false), "Linear: options go in an object, { bias }, but got false"],
  [() => new nn.Linear(3, 2, { bias: "false" }), 'bias must be true or false, not "false"'],
  [() => new nn.Dropout(0.1), "go in an object, { p }"],
  [() => new nn.Dropout({ p: 10 }), "p must be between 0 and 1, not 10"],
  [() => new nn.ReLU({ inplace: true }), 'ReLU: unknown option "inplace"'],
  [() => new nn.Conv2d(3, 4, 3, { strides: 2 }), 'Conv2d: unknown option "strides". Did you mean "stride"?'],
  [() => new nn.Conv2d(3, 4, 3, { groups: 2 }), "inChannels (3) must be a multiple of groups (2)"],
  [() => new nn.Conv1d(3, 4, [3, 3]), "or a list of 1, each a whole number of 1 or more, not [3, 3]"],
  [() => new nn.Conv2d(3, 4, 3, { padding: "same", stride: 2 }), "needs a stride of 1"],
  [() => new nn.Embedding(3, 4, { paddingIdx: 3 }), "paddingIdx must be a whole number from -3 to 2, or null, not 3"],
  [() => new nn.Softmax(), "Softmax: give a dim"],
  [() => new nn.GELU({ approximate: "fast" }), 'GELU: approximate must be "none" | "tanh", not "fast"'],
  [() => new nn.MSELoss({ weight: ones([1]) }), 'MSELoss: unknown option "weight"'],
  [() => new nn.NLLLoss({ weight: [1, 2] }), "NLLLoss: weight must be Tensor | null, not [1, 2]"],
  [() => new nn.Unflatten(1, [2, 2], { names: ["a", "b"] }), 'unknown option "names"'],
  [() => nn.parameter(ones([1]), { requires_grad: false }), 'Did you mean "requiresGrad"?'],
  [() => new nn.MultiheadAttention(6, 4), "embedDim (6) must be a multiple of numHeads (4)"],
  [() => new nn.LSTM(3, 4, { nonlinearity: "relu" }), 'LSTM: unknown option "nonlinearity"'],
  [() => new nn.Sequential([new nn.ReLU()]), "Spread the list"],
  [() => new nn.Sequential(nn.ReLU), "layer 0 must be a module with a forward(), not a function"],
  [() => new nn.TransformerEncoder(new nn.TransformerEncoderLayer(2, 1), 2), "() => new TransformerEncoderLayer"],
  [() => new nn.BatchNorm2d(3).forward(ones([2, 3, 4])), "must have 4 dimensions"],
  [() => new nn.GRU(3, 4).forward(ones([5, 2, 4])), "expected [length, batch, 3], but the input is [5, 2, 4]"],
  [() => new nn.GRU(3, 4).forward(ones([5, 2, 3]), ones([1, 1, 4])), "shape [1, 2, 4], but got [1, 1, 4]"],
  [() => new nn.LSTM(3, 4).forward(ones([5, 2, 3]), ones([1, 2, 4])), "the state must be [h, c]"],
  [() => attend({ attnMask: ones([1, 3]) }), "attnMask must be [3, 3] or [4, 3, 3], not [1, 3]"],
  [() => attend({ keyPaddingMask: ones([2, 3], { dtype: "int32" }) }), "keyPaddingMask must be bool"],
])("a mistake is explained: %#", (mistake, message) => {
  expect(mistake).toThrow(message);
});

function attend(options, layer = new nn.MultiheadAttention(4, 2), x = randn([3, 2, 4])) {
  return layer.forward(x, x, x, options);
}

test("Sequential finds, replaces and appends layers", () => {
  const model = new nn.Sequential({ first: new nn.Linear(1, 2), last: new nn.Linear(2, 3) });
  model.set(-1, new nn.Linear(2, 5, { bias: false })).append(new nn.PReLU());
  expect(Object.keys(model.stateDict())).toEqual(["first.weight", "first.bias", "last.weight", "2.weight"]);
  expect([model.length, model.at(1), model.forward(ones([1])).shape]).toEqual([3, model.at("last"), [5]]);
  expect(() => model.at(3)).toThrow("there is no layer 3");
  expect(values(new nn.Sequential().forward(tensor([2])))).toEqual([2]);
});

test("dropout acts in training only, and Dropout2d on whole channels", () => {
  const x = ones([4, 8, 2, 2]);
  expect(new Set(values(new nn.Dropout({ p: 0.75 }).forward(x)))).toEqual(new Set([0, 4]));
  expect(new Set(values(new nn.Dropout2d().forward(x).sum({ dim: [2, 3] })))).toEqual(new Set([0, 8]));
  for (const layer of [new nn.Dropout(), new nn.Dropout2d()]) expect(distance(layer.eval().forward(x), x)).toBe(0);
});

test("recurrent and attention layers drop in training only", () => {
  const x = randn([3, 2, 4]);
  const [lstm, attention] = [
    new nn.LSTM(4, 4, { numLayers: 2, dropout: 0.5 }),
    new nn.MultiheadAttention(4, 2, { dropout: 0.5 }),
  ];
  const encoder = new nn.TransformerEncoderLayer(4, 2, { dimFeedforward: 8 });
  const runs = [
    () => lstm.forward(x)[0],
    () => attend({ needWeights: false }, attention, x)[0],
    () => encoder.forward(x),
  ];
  for (const run of runs) expect(distance(run(), run())).toBeGreaterThan(0);
  for (const layer of [lstm, attention, encoder]) layer.eval();
  for (const run of runs) expect(distance(run(), run())).toBe(0);
});

test("isCausal equals the causal mask on every path", () => {
  const [layer, x] = [new nn.MultiheadAttention(4, 2), randn([3, 2, 4])];
  const [expected] = attend({ attnMask: nn.generateSquareSubsequentMask(3) }, layer, x);
  const keyPaddingMask = zeros([2, 3], { dtype: "bool" });
  for (const options of [{}, { needWeights: false }, { needWeights: false, keyPaddingMask }]) {
    expect(distance(attend({ ...options, isCausal: true }, layer, x)[0], expected)).toBeLessThan(1e-6);
  }
});

describe("targets with nothing to attend to", () => {
  // The first sample is padded on the left, and the second is all padding.
  const blocked = () =>
    tensor([
      [true, false, false],
      [true, true, true],
    ]);
  const asFloats = (mask, low) => zeros(mask.shape).maskedFill(mask, low);
  const future = () => ones([3, 3], { dtype: "bool" }).triu({ diagonal: 1 });
  const perHead = () => blocked().reshape([2, 1, 1, 3]).logicalOr(future()).expand([2, 2, 3, 3]).reshape([4, 3, 3]);
  const LOWEST = -3.4028234663852886e38;
  const masks = {
    "bool padding and isCausal": () => ({ keyPaddingMask: blocked(), isCausal: true }),
    "two bool masks": () => ({ keyPaddingMask: blocked(), attnMask: future() }),
    "two masks of -Infinity": () => ({
      keyPaddingMask: asFloats(blocked(), -Infinity),
      attnMask: asFloats(future(), -Infinity),
    }),
    "two masks of the lowest float": () => ({
      keyPaddingMask: asFloats(blocked(), LOWEST),
      attnMask: asFloats(future(), LOWEST),
    }),
    "one mask for each head": () => ({ attnMask: perHead() }),
  };
  const outputAndGradients = (layer, run) => {
    layer.zeroGrad();
    const output = run();
    output.square().sum().backward();
    return [output, ...layer.parameters().map(({ grad }) => grad)];
  };
  const areFinite = (tensors) => tensors.flatMap(values).every(Number.isFinite);

  test.each(Object.entries(masks))("%s: weights or none, the results are the same and finite", (_, mask) => {
    const [layer, x] = [new nn.MultiheadAttention(4, 2), randn([3, 2, 4])];
    const [without, given] = [false, true].map((needWeights) =>
      outputAndGradients(layer, () => attend({ ...mask(), needWeights }, layer, x)[0]),
    );
    expect(areFinite([...given, attend(mask(), layer, x)[1]])).toBe(true);
    for (const [i, result] of given.entries()) expect(distance(result, without[i])).toBeLessThan(1e-5);
    layer.dropout = 0.1;
    for (const needWeights of [false, true]) {
      expect(areFinite(outputAndGradients(layer, () => attend({ ...mask(), needWeights }, layer)[0]))).toBe(true);
    }
  });

  test("their weights are 0", () => {
    const [, weights] = attend({ keyPaddingMask: blocked(), isCausal: true });
    expect(values(weights.sum({ dim: -1 })).map(Math.round)).toEqual([0, 1, 1, 0, 0, 0]);
  });

  test.each(Object.entries(masks))("%s: transformer layers stay finite", (_, mask) => {
    const { attnMask, keyPaddingMask, isCausal } = mask();
    for (const training of [true, false]) {
      const x = randn([3, 2, 4]);
      const encoder = new nn.TransformerEncoderLayer(4, 2, { dimFeedforward: 4 }).train(training);
      const decoder = new nn.TransformerDecoderLayer(4, 2, { dimFeedforward: 4 }).train(training);
      const encode = () => encoder.forward(x, { srcMask: attnMask, srcKeyPaddingMask: keyPaddingMask, isCausal });
      const own = { tgtMask: attnMask, tgtKeyPaddingMask: keyPaddingMask, tgtIsCausal: isCausal };
      const decode = () => decoder.forward(x, x, { ...own, memoryKeyPaddingMask: blocked() });
      expect(areFinite([...outputAndGradients(encoder, encode), ...outputAndGradients(decoder, decode)])).toBe(true);
    }
  });
});

test("transformer stacks run their layers in turn, under PyTorch's keys", () => {
  const options = { dimFeedforward: 4, dropout: 0 };
  const encoder = new nn.TransformerEncoder(() => new nn.TransformerEncoderLayer(4, 2, options), 2, {
    norm: new nn.LayerNorm(4),
  });
  const decoder = new nn.TransformerDecoder(() => new nn.TransformerDecoderLayer(4, 2, options), 2);
  const [x, mask] = [randn([3, 1, 4]), nn.generateSquareSubsequentMask(3)];
  const memory = encoder.norm.forward(
    encoder.layers[1].forward(encoder.layers[0].forward(x, { srcMask: mask }), { srcMask: mask }),
  );
  expect(distance(encoder.forward(x, { mask }), memory)).toBe(0);
  const masks = { tgtIsCausal: true };
  const decoded = decoder.layers[1].forward(decoder.layers[0].forward(x, memory, masks), memory, masks);
  expect(distance(decoder.forward(x, memory, masks), decoded)).toBe(0);
  expect(Object.keys(encoder.stateDict()).slice(-3)).toEqual(["layers.1.norm2.bias", "norm.weight", "norm.bias"]);
});

test("a loss's weights are buffers", () => {
  const [weight, logits, labels] = [tensor([1, 3]), randn([3, 2]), tensor([0, 1, 1], { dtype: "int32" })];
  const loss = new nn.CrossEntropyLoss({ weight });
  expect(values(loss.forward(logits, labels))).toEqual(values(crossEntropy(logits, labels, weight)));
  expect(Object.keys(new nn.BCEWithLogitsLoss({ weight, posWeight: weight }).stateDict())).toEqual([
    "weight",
    "pos_weight",
  ]);
});

test("a pretrained embedding keeps its table, frozen", () => {
  const layer = nn.Embedding.fromPretrained(tensor([[1], [2]]), { paddingIdx: 0 });
  expect([values(layer.weight), layer.weight.requiresGrad]).toEqual([[1, 2], false]);
});

test("an LSTM frees its temporaries outside any scope", () => {
  const [lstm, x] = [new nn.LSTM(8, 8, { numLayers: 2 }), randn([20, 4, 8])];
  const run = () => {
    for (const result of noGrad(() => lstm.forward(x)).flat()) result.dispose();
    return memoryUsage().usedBytes;
  };
  const warm = run();
  expect(run()).toBe(warm);
});

test("batch norm counts its batches inside a compiled step", () => {
  const norm = new nn.BatchNorm1d(1, { momentum: null });
  const step = compile(norm.forward);
  for (const mean of [1, 2, 6]) step(tensor([[mean - 1], [mean + 1]]));
  expect([norm.runningMean, norm.runningVar, norm.numBatchesTracked].flatMap(values)).toEqual([3, 2, 3]);
  norm.resetParameters();
  expect([norm.runningMean, norm.runningVar, norm.numBatchesTracked].flatMap(values)).toEqual([0, 1, 0]);
});

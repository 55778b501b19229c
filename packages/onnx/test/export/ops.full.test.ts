// biome-ignore-all lint/performance/noDynamicNamespaceImportAccess: the tables go by name
import * as k from "@kindling/tensor";
import { describe, expect, test } from "vitest";
import { agrees, allOf } from "./support.ts";

const each = (names: string, call) =>
  Object.fromEntries(names.split(" ").map((name) => [name, (...xs) => call(k[name], ...xs)]));
const ints = (x) => x.mul(4).to("int32");
const labels = (x, count) => ints(x).remainder(count);

// Each takes x and y of [batch, 4, length].
const SEQUENCES = {
  unary: {
    ...each(
      "abs atan ceil clone contiguous cos cosh detach erf exp expm1 floor neg round sign sin sinh square trunc",
      (op, x) => op(x),
    ),
    ...each("acos asin tan", (op, x) => op(x.tanh())),
    ...each("log log10 log1p log2 reciprocal rsqrt sqrt", (op, x) => op(x.abs())),
    ...each("isnan isinf isfinite nanToNum logicalNot", (op, x) => op(x.round().div(x.mul(0.6).round()))),
    small: (x) => [x.mul(1e-6).log1p().mul(1e6), x.mul(1e-6).expm1().mul(1e6)],
    ofInts: (x) => ["abs", "neg", "sign", "square", "floor", "relu", "exp"].map((op) => k[op](ints(x))),
    clamp: (x, y) => [
      x.clamp(-1, 0.5),
      x.clamp({ min: y }),
      ints(x).clamp({ max: 2 }),
      ints(x).clamp(0.5),
      x.clamp(1, -1),
    ],
    to: (x) => [
      ints(x),
      x.round().to("bool"),
      ints(x).mul(100).to("uint8"),
      x.gt(0).to("float32"),
      ints(x).to("bfloat16").to("float32"),
    ],
  },
  binary: {
    ...each("add sub mul div maximum minimum atan2 logaddexp floorDivide remainder fmod", (op, x, y) => [
      op(x, y),
      op(x, -0.7),
      op(ints(x), ints(y).abs().add(1).neg()),
      op(ints(x), 3),
    ]),
    ...each("eq ne lt le gt ge isclose", (op, x, y) => [
      op(x.round(), y.round()),
      op(ints(x), 1),
      op(ints(x), 0.5),
      op(x.gt(0), y.gt(0)),
    ]),
    ...each("logicalAnd logicalOr logicalXor", (op, x, y) => op(x.gt(0), ints(y))),
    alpha: (x, y) => [x.add(y, { alpha: 0.5 }), ints(x).sub(ints(y), { alpha: 3 }), x.gt(0).add(y.gt(0))],
    rounded: (x, y) =>
      ["floor", "trunc"].map((roundingMode) => [x.div(y, { roundingMode }), ints(x).div(3, { roundingMode })]),
    pow: (x, y) => [x.pow(3), x.abs().pow(y), k.pow(2, x), ints(x).pow(2)],
    lerp: (x, y) => x.lerp(y, 0.3),
    where: (x, y) => [k.where(x.gt(0), x, y), k.where(x.gt(0), 1, 0), k.where(x.gt(0), x.lt(1), y.lt(0))],
    maskedFill: (x, y) => [
      x.maskedFill(y.gt(0), -Infinity),
      ints(x).maskedFill(y.gt(0), 2.7),
      x.gt(0).maskedFill(y.gt(0), true),
    ],
  },
  activations: {
    ...each(
      "elu gelu hardsigmoid hardswish hardtanh leakyRelu logsigmoid mish relu relu6 sigmoid silu softplus tanh",
      (op, x) => op(x.mul(9)),
    ),
    ...each("softmax logSoftmax glu", (op, x) => op(x, 1)),
    options: (x) => [
      k.gelu(x, { approximate: "tanh" }),
      k.softplus(x, { beta: 2, threshold: 1 }),
      k.elu(x, { alpha: 2 }),
    ],
    dropout: (x) => k.dropout(x, { training: false }),
  },
  reductions: {
    ...each("sum mean amax amin var std", (op, x) => [op(x), op(x, [0, -1]), op(x, 2, { keepdim: true })]),
    ...each("max min argmax argmin", (op, x) => [op(x), op(x, -1), op(ints(x), 1, { keepdim: true })]),
    ...each("any all", (op, x) => [op(x.gt(0)), op(ints(x), 2)]),
    ...each("sort argsort", (op, x) => [op(x), op(ints(x), 1, { descending: true })]),
    prod: (x) => x.prod(1),
    counts: (x) => [x.gt(0).sum(2), ints(x).sum(), x.gt(0).cumsum(-1)],
    cumsum: (x) => x.cumsum(0),
    logsumexp: (x) => x.mul(50).logsumexp(2),
    vectorNorm: (x) => [0, 1, 2, 3, Infinity, -Infinity].map((ord) => k.vectorNorm(x.round(), ord, 2)),
    topk: (x) => [x.topk(2, 1), x.topk(Math.min(3, x.size(2)), { largest: false })],
  },
  shapes: {
    reshape: (x) => [x.reshape([-1, 2]), x.reshape([x.size(0) * 2, 2, x.size(2)]), x.reshape([x.numel()])],
    flatten: (x) => [x.flatten(), x.flatten(1), x.flatten(0, 1), x.sum().flatten()],
    unflatten: (x) => [x.unflatten(1, [2, -1]), x.flatten(1).unflatten(-1, [-1, 2])],
    squeeze: (x) => [x.unsqueeze(-1).unsqueeze(1).squeeze([1, 2, -1]), x.sum([0, 2], { keepdim: true }).squeeze()],
    permute: (x) => [x.permute([2, 0, -2]), x.transpose(0, -1), x.sum(0).t(), x.movedim(0, 2), x.flip([0, 2])],
    expand: (x) => [x.narrow(1, 0, 1).expand([2, -1, 3, -1]), x.sum().broadcastTo(x.shape), x.sum(0).expandAs(x)],
    repeat: (x) => [x.repeat([2, 1, x.size(0), 2]), x.repeatInterleave(2, 2), x.repeatInterleave(3)],
    uneven: (x) => x.repeatInterleave(k.tensor([2, 0, 1, 3], { dtype: "int32" }), { dim: 1, outputSize: 6 }),
    roll: (x) => [x.roll(3), x.roll([1, -2], [0, 2]), x.roll(x.size(2) >> 1, 2)],
    cat: (x, y) => [
      k.cat([x, ints(y)], -1),
      k.cat([k.zeros([0]), x.gt(0).to("float32")]),
      k.stack([x.gt(0), y.gt(0)], -1),
    ],
    split: (x) => [
      x.split(3, 1),
      x.split([1, x.size(2) - 1], 2),
      x.chunk(2, 1),
      k.cat([x, x], 2).chunk(2, 2),
      x.unbind(1),
    ],
    triangles: (x) => [x.tril(), x.gt(0).triu(1), x.tril(x.size(2) - 4)],
    diagonals: (x) => [
      x.diagonal(1, 1, 2),
      x.diagonal(-1, 2, 0),
      x.sum(0).diag(),
      x.sum([0, 1]).diag(-1),
      x.sum([0, 1]).diag(2),
    ],
    pad: (x) => [
      k.pad(x, [1, 2, 0, -1], { value: 3 }),
      k.pad(ints(x), [-1, 1]),
      k.pad(x, [0, (8 - (x.size(2) % 8)) % 8]),
    ],
    edges: (x) => ["reflect", "replicate", "circular"].map((mode) => k.pad(x, [0, 0, 2, -1], { mode })),
  },
  indexing: {
    at: (x) => [x.at(-1), x.at(":", [1, 3]), x.at("...", [null, null, 2], "newaxis"), x.at(0, ":", x.size(2) - 1)],
    backwards: (x) => [x.at("...", [-3, null, -1]), x.slice(2, 5, 0, -2), x.slice(2, 1), x.slice(2, 0, -1)],
    lookups: (x) => {
      const [rows, columns] = [k.arange(x.size(0)), labels(x.at(":", 0, 0), 4).sub(2)];
      const last = k.full([2, 1], -1, { dtype: "int32" });
      return [x.at(rows, columns), x.at(":", columns), x.at(rows, ":", last), x.unsqueeze(-1).at(":", columns, last)];
    },
    narrow: (x) => [x.narrow(2, -1, 1), x.narrow(2, x.size(2) >> 1, 1), x.select(2, -1), x.narrow(0, -x.size(0), 1)],
    gather: (x, y) => [x.gather(1, labels(y, 4).narrow(2, 0, 1)), x.indexSelect(2, labels(y.flatten(), x.size(2)))],
    takeAlongDim: (x, y) => [
      x.takeAlongDim(y.sum(0, { keepdim: true }).argmax(2, { keepdim: true }), 2),
      x.takeAlongDim(labels(y, 4)),
    ],
    embedding: (x, y) => k.embedding(labels(y, 4), x.sum(0)),
    embeddingBag(x, y) {
      const [ids, table] = [labels(y.flatten(), 4), x.sum(0)];
      const offsets = k.tensor([0, 1, 1, ids.numel()], { dtype: "int32" });
      return [
        ...["mean", "sum", "max"].map((mode) => k.embeddingBag(ids, table, offsets, null, { mode, paddingIdx: -1 })),
        k.embeddingBag(ids, table, offsets, y.flatten(), { mode: "sum", includeLastOffset: true }),
      ];
    },
    unfold: (x) => [x.unfold(1, 2, 1), k.pad(x, [2, 0]).unfold(-1, 3, 2)],
    oneHot: (x) => k.oneHot(labels(x, 3), 3),
    scatter: (x, y) => [
      x.scatter(1, labels(y, 4).narrow(1, 0, 3), y),
      x.scatter(2, labels(y, x.size(2)), 7),
      x.scatterAdd(1, labels(y, 4), y),
    ],
    indexAdd: (x, y) => x.indexAdd(2, labels(y.at(0, 0), x.size(2)), y, { alpha: 2 }),
    assign(x, y) {
      const copy = x.clone();
      return copy.assign(copy.sliceScatter(y.slice(2, 0, null, 2), 2, 0, null, 2));
    },
  },
  creation: {
    filled: (x) => [
      k.zeros(x.shape),
      k.ones([x.size(2)], { dtype: "int32" }),
      k.full([2], x.size(2)),
      k.full([x.size(0)], true),
    ],
    like: (x) => [k.zerosLike(x), k.onesLike(x.gt(0)), k.fullLike(ints(x), 2 ** 24 + 1)],
    arange: (x) => [
      k.arange(x.size(2)),
      k.arange(-1, { start: x.size(2), step: -2 }),
      k.arange(x.size(2), { step: 0.3 }),
    ],
    eye: (x) => [k.eye(x.size(2)), k.eye(2, { m: x.size(0) })],
    linspace: (x) => k.linspace(-1, 1, x.size(2)),
    uploads: (x) => [
      k.tensor(x.shape, { dtype: "int32" }),
      k.tensor(1 / Math.sqrt(x.size(2))),
      k.tensor([true, false]),
    ],
    random: (x) => [k.rand(x.shape), k.randn(x.shape), k.randLike(x), k.randnLike(x)].map((r) => r.abs().lt(100)),
  },
  products: {
    matmul: (x, y) => [
      x.matmul(y.transpose(1, 2)),
      x.matmul(y.at(0, 0)),
      x.bmm(y.transpose(1, 2)),
      ints(x).matmul(ints(y).at(0).t()),
    ],
    vectors: (x, y) => [x.flatten().dot(y.flatten()), x.at(0, 0).outer(y.at(":", 0, 0))],
    linear: (x, y) => [k.linear(x, y.at(0), y.at(0, ":", 0)), k.linear(x.at(0), y.at(0)), k.linear(x, y.at(0, 0))],
    addmm: (x, y) => x.at(0, ":", 0).addmm(x.at(0), y.at(0).t(), { alpha: 2, beta: 0.5 }),
    einsum: (x, y) => [k.einsum("b i t, b j t -> b i j", [x, y]), k.einsum("...T,...T", [x, y])],
  },
  norms: {
    layerNorm: (x, y) => [
      k.layerNorm(x, x.shape.slice(1)),
      k.layerNorm(x.transpose(1, 2), 4, y.at(0, ":", 0), y.at(0, ":", -1)),
    ],
    rmsNorm: (x) => k.rmsNorm(x, x.shape.slice(1)),
    groupNorm: (x, y) => [k.groupNorm(x, 1), k.groupNorm(x, 1, y.at(0, ":", 0), y.at(0, ":", -1))],
    batchNorm: (x, y) => [
      k.batchNorm(x, y.at(0, ":", 0), y.at(0, ":", -1).exp()),
      k.batchNorm(k.cat([x, y.add(9)]), null, null, { training: true }),
    ],
    unit: (x, y) => [k.normalize(x), k.normalize(x, { p: 3, dim: 2 }), k.cosineSimilarity(x, y)],
  },
  attention: {
    ...Object.fromEntries(
      [{}, { isCausal: true, scale: 2 }, { window: 2 }, { isCausal: true, window: 3, queryOffset: 4 }].map(
        (options, i) => [
          `attention${i}`,
          (x, y) => k.scaledDotProductAttention(...[x, y, y].map((z) => z.transpose(1, 2)), null, options),
        ],
      ),
    ),
    masks: (x, y) =>
      [y.gt(0), y.relu().log()].map((mask) =>
        k.scaledDotProductAttention(x, y, y, mask.at("...", [0, 1]).transpose(1, 2)),
      ),
    grouped: (x, y) => {
      const [query, key] = [x, y.narrow(1, 0, 2)].map((z) => k.stack([z, z.sin()], -1));
      return k.scaledDotProductAttention(query, key, key, null, {
        enableGqa: true,
        segmentIds: labels(y.at(":", 0), 2),
      });
    },
    rotary: (x, y) =>
      [false, true].flatMap((interleaved) =>
        [1, 2].map((pairs) => {
          const angles = y.narrow(1, 0, pairs).transpose(1, 2);
          return k.rotaryEmbedding(x.transpose(1, 2), angles.cos(), angles.sin(), { interleaved });
        }),
      ),
  },
  fourier: {
    ...Object.fromEntries(
      ["fft", "ifft", "rfft", "irfft"].map((kind) => [
        kind,
        (x, y) => {
          const z = kind === "rfft" ? x : k.stack([x, y], -1);
          const [one, two] = [k.fft[kind], k.fft[`${kind}2`]];
          return [
            one(z, null, 1),
            one(z, 5, { norm: "ortho" }),
            one(z, x.size(2) + 1),
            two(z, null, [-1, 1], { norm: "forward" }),
          ];
        },
      ]),
    ),
    keptLength: (x) => k.fft.rfft2(x, [3, -1]),
    windows: (x) => [
      k.fft.hannWindow(x.size(2)),
      k.fft.hammingWindow(x.size(2), { periodic: false }),
      k.fft.blackmanWindow(6),
    ],
    stft: (x) => k.fft.stft(x.flatten(1), 6, { winLength: 3, onesided: false, normalized: true }),
    mel: (x) =>
      k.fft
        .melSpectrogram(
          x
            .flatten(1)
            .repeat([1, 100])
            .mul(k.arange(400 * x.size(2)).sin()),
          { nMels: 20 },
        )
        .add(1)
        .log(),
  },
  losses: {
    ...each("mseLoss l1Loss huberLoss smoothL1Loss", (op, x, y) => op(x, y)),
    klDiv: (x, y) => k.klDiv(x, y.softmax(1), { reduction: "batchmean" }),
    binary: (x, y) => [
      k.binaryCrossEntropy(x.sigmoid(), y.sigmoid(), y),
      k.binaryCrossEntropyWithLogits(x, y.sigmoid(), y, x),
    ],
    ...each("crossEntropy nllLoss", (op, x, y) =>
      ["mean", "sum", "none"].map((reduction) =>
        op(x, labels(y.at(":", 0), 4), y.at(0, ":", 0).exp(), { reduction, ignoreIndex: 1 }),
      ),
    ),
    smoothed: (x, y) =>
      [labels(y.at(":", 0), 4), y.softmax(1)].map((truth) =>
        k.crossEntropy(x, truth, y.at(0, ":", 0).exp(), { labelSmoothing: 0.2 }),
      ),
    linearCrossEntropy: (x, y) => k.linearCrossEntropy(x, y.at(0), labels(y.at("...", 0), 4)),
  },
};

// Each takes x of [batch, 2, height, width], and a weight of [2, 2, 3, 2].
const pools = (op, x, options) =>
  [2, 3].flatMap((size) => [0, 1].map((padding) => op(x, size, { stride: 2, padding, ...options })));
const IMAGES = {
  convolutions: {
    conv2d: (x, w) => [
      k.conv2d(x, w, null, { padding: "same", dilation: [2, 1] }),
      k.conv2d(x.at(0), w.narrow(1, 0, 1), w.at(0, 0, 0), { groups: 2, stride: 2 }),
    ],
    conv1d: (x, w) => k.conv1d(x.flatten(2), w.flatten(2), null, { padding: 2 }),
    convTranspose2d: (x, w) =>
      k.convTranspose2d(x, w, null, { stride: 2, padding: 1, outputPadding: [1, 0], groups: 2 }),
  },
  pools: {
    maxPool: (x) => [false, true].map((ceilMode) => pools(k.maxPool2d, x, { ceilMode, returnIndices: true })),
    dilated: (x) => k.maxPool1d(x.flatten(2).at(0), 2, { stride: 3, dilation: 3, padding: 1, ceilMode: true }),
    avgPool: (x) =>
      [false, true].flatMap((ceilMode) =>
        [false, true].map((countIncludePad) => pools(k.avgPool2d, x, { ceilMode, countIncludePad })),
      ),
    whole: (x) => [k.avgPool2d(x, x.shape.slice(2)), k.maxPool1d(x.flatten(2), x.size(2) * x.size(3))],
    adaptive: (x) => [k.adaptiveAvgPool2d(x, 1), k.adaptiveAvgPool2d(x, [3, null]), k.adaptiveAvgPool1d(x.at(0, 0), 4)],
  },
  grids: {
    gridSample: (x) =>
      ["bilinear", "nearest", "bicubic"].flatMap((mode) =>
        ["zeros", "border", "reflection"].flatMap((paddingMode) =>
          [false, true].map((alignCorners) =>
            k.gridSample(x, x.permute([0, 2, 3, 1]), { mode, paddingMode, alignCorners }),
          ),
        ),
      ),
    volumes: (x, w) => {
      const volume = k.stack([x, x.cos()], 2).at([0, 1]);
      return k.gridSample(volume, k.affineGrid(w.reshape([2, 3, 4]).at([0, 1]), volume.shape));
    },
    affineGrid: (x, w) =>
      [false, true].map((alignCorners) => k.affineGrid(w.select(3, 0), [2, 1, x.size(0), x.size(3)], { alignCorners })),
  },
  ctc: {
    ctcLoss(x) {
      const logs = k
        .cat([x, x.cos()], 1)
        .at([0, 1], ":", [0, 3])
        .mean(3)
        .permute([2, 0, 1])
        .logSoftmax(2)
        .expand([3, 3, 4]);
      const [joined, padded] = [
        [1, 2, 3, 3],
        [
          [1, 2],
          [0, 0],
          [3, 3],
        ],
      ].map((ids) => k.tensor(ids, { dtype: "int32" }));
      return [
        k.ctcLoss(logs, joined, [3, 2, 2], [2, 0, 2], { reduction: "none" }),
        k.ctcLoss(logs, padded, [2, 0, 3], [2, 0, 2]),
        k.ctcLoss(logs.select(1, 0), joined.narrow(0, 0, 2), 3, 2, { blank: 3, reduction: "none" }),
      ];
    },
  },
  interpolate: Object.fromEntries(
    ["nearest", "nearest-exact", "area", "bilinear", "bicubic"].map((mode) => [
      mode,
      (x) =>
        [
          { scaleFactor: [2, 3] },
          { scaleFactor: [0.7, 1.1] },
          { size: [1, 7] },
          { size: [x.size(3), 2 * x.size(2)] },
        ].flatMap((to) =>
          (mode.startsWith("bi") ? [false, true] : [false]).map((alignCorners) =>
            k.interpolate(x, { ...to, mode, alignCorners }),
          ),
        ),
    ]),
  ),
};

describe("ops agree with ONNX Runtime at other sizes than the example's", () => {
  const axes = { 0: "batch", 2: "length" };
  test.each(Object.keys(SEQUENCES))("%s", async (topic) => {
    const inputsAt = (batch, length) => [k.randn([batch, 4, length]), k.randn([batch, 4, length])];
    await agrees(allOf(SEQUENCES[topic]), inputsAt, { input_0: axes, input_1: axes }, [
      [4, 4],
      [1, 1],
      [3, 9],
    ]);
  });

  test.each(Object.keys(IMAGES))("%s", async (topic) => {
    const inputsAt = (batch, ...sides) => [k.randn([batch, 2, ...sides]), k.randn([2, 2, 3, 2])];
    await agrees(allOf(IMAGES[topic]), inputsAt, { input_0: [0, 2, 3] }, [
      [1, 6, 6],
      [2, 3, 10],
      [1, 7, 5],
    ]);
  });

  test("whole numbers overflow as int32 do, which a loaded model refuses", async () => {
    const module = allOf({ hash: (x) => ints(x).mul(1_000_000_007).add(2_000_000_000).remainder(97) });
    const check = (loadsBack) =>
      agrees(module, (n) => [k.randn([n, 4, 9])], { input: [0] }, [[4], [1], [3]], loadsBack);
    await check(false);
    await expect(check(true)).rejects.toThrow("does not fit int32");
  });

  test("with fixed sizes, they use ONNX's own windows", async () => {
    const cases = {
      pool: (x) => k.adaptiveAvgPool2d(x, [2, 3]),
      line: (x) => k.interpolate(x.flatten(2), { size: 9, mode: "linear" }),
    };
    const { node } = await agrees(allOf(cases), () => [k.randn([1, 2, 4, 6])], {}, [[]]);
    expect(node.map(({ opType }) => opType)).toEqual(expect.arrayContaining(["AveragePool", "Resize"]));
  });
});

import type { DType, Shape } from "@kindling/tensor";
import { alternativesOf, type InputSet, type TensorSpec } from "./input-set.ts";
import type { OpEntry } from "./ops.ts";
import { DIMENSIONS, type Dimensions, type Size } from "./sizes.ts";

/** Rows of op names, separated by spaces, and the cases that each of those ops gets. */
type Table = Record<string, InputSet | InputSet[]>;

/** The cases for an op at one size, or none if they cannot be told from its signature. */
export function defaultInputs(op: OpEntry, size: Size, dtype: DType): InputSet[] {
  const dimensions = DIMENSIONS[size];
  const rows = [elementwise, creation, reductions, indexing, shapes, products, mathematics, layers, losses].flatMap(
    (table) => Object.entries(table(dimensions, dtype)),
  );
  const row = rows.find(([names]) => names.split(" ").includes(op.name));
  return row ? [row[1]].flat() : matricesFor(op, dimensions.matrix);
}

/** An op that needs nothing but tensors, as most do, gets a matrix for each. */
function matricesFor({ signature: { args, defaults } }: OpEntry, matrix: Shape): InputSet[] {
  const required = args.filter(({ optional }) => !optional);
  const onlyTensors = required.every(({ type }) => alternativesOf(type).some(({ kind }) => kind === "dispatched"));
  if (!onlyTensors || Object.values(defaults).includes(undefined)) return [];
  return [Object.fromEntries(required.map(({ name }) => [name, matrix]))];
}

const positive = (shape: Shape): TensorSpec => ({ shape, low: 0.5, high: 2 });
const probabilities = (shape: Shape): TensorSpec => ({ shape, low: 0.01, high: 0.99 });
const mask = (shape: Shape): TensorSpec => ({ shape, dtype: "bool" });
const indices = (shape: Shape, high: number): TensorSpec => ({ shape, dtype: "int32", high });
const transposed = (shape: Shape): TensorSpec => ({ shape, transposed: true });

function elementwise({ matrix }: Dimensions, dtype: DType): Table {
  const input = matrix;
  const [rows, columns] = matrix;
  return {
    "add mul": [matrix, [columns], [rows, 1]].map((other) => ({ input, other })),
    "sqrt rsqrt log log2 log10 log1p": { input: positive(matrix) },
    "asin acos": { input: { shape: matrix, low: -1, high: 1 } },
    pow: [positive(matrix), 2].map((exponent) => ({ input: positive(matrix), exponent })),
    hardtanh: { input, minVal: 0 },
    clamp: { input, min: 0, max: 1 },
    quantize: { input, format: "int4" },
    to: { input, target: dtype === "float32" ? "int32" : "float32" },
    where: { condition: mask(matrix), input, other: matrix },
    maskedFill: { input, mask: mask(matrix), value: 0 },
  };
}

function creation({ matrix }: Dimensions, dtype: DType): Table {
  const [rows, columns] = matrix;
  const count = rows * columns;
  return {
    "zeros ones rand randn": { size: matrix, dtype },
    full: { size: matrix, fillValue: 1, dtype },
    fullLike: { input: matrix, fillValue: 1 },
    eye: { n: rows, m: columns, dtype },
    arange: { end: count },
    linspace: { start: 0, end: 1, steps: count },
    randint: { high: 100, size: matrix },
    randperm: { n: Math.ceil(count / 8) },
    bernoulli: { input: probabilities(matrix) },
    multinomial: { input: probabilities(matrix), numSamples: 1 },
  };
}

function reductions({ matrix }: Dimensions): Table {
  const input = matrix;
  const alongEach = [0, 1].map((dim) => ({ input, dim }));
  return {
    "sum mean prod amax amin max min argmax argmin any all var std vectorNorm": [{ input }, ...alongEach],
    "softmax logSoftmax logsumexp cumsum cumprod": alongEach,
    topk: { input, k: 3 },
  };
}

function indexing({ matrix }: Dimensions): Table {
  const input = matrix;
  const [rows, columns] = matrix;
  const half = Math.ceil(columns / 2);
  const [rowIndices, columnIndices] = [indices([rows], rows), indices(matrix, columns)];
  return {
    index: { input, indices: [rowIndices] },
    indexSelect: { input, dim: 0, index: rowIndices },
    indexAdd: { input, dim: 0, index: rowIndices, source: matrix },
    embedding: { input: rowIndices, weight: matrix },
    embeddingBag: ["mean", "max"].map((mode) => ({ input: indices([rows, 4], rows), weight: matrix, mode })),
    unfold: { input, dim: 1, size: 3, step: 2 },
    gather: { input, dim: 1, index: columnIndices },
    takeAlongDim: { input, indices: columnIndices, dim: 1 },
    "scatter scatterAdd": { input, dim: 1, index: columnIndices, src: matrix },
    oneHot: { input: indices([rows], columns), numClasses: columns },
    bincount: { input: indices([rows * columns], columns) },
    nonzero: { input: mask(matrix) },
    maskedSelect: { input, mask: mask(matrix) },
    slice: { input, dim: 1, start: 1, end: columns, step: 2 },
    select: { input, dim: 1, index: 1 },
    narrow: { input, dim: 1, start: 1, length: half },
    sliceScatter: { input, src: [rows, half], dim: 1, end: half },
  };
}

function shapes({ matrix }: Dimensions): Table {
  const input = matrix;
  const [rows, columns] = matrix;
  return {
    "cat stack": [0, 1].map((dim) => ({ tensors: [matrix, matrix], dim })),
    pad: ["constant", "reflect"].map((mode) => ({ input, pad: [1, 2], mode })),
    repeat: { input, repeats: [1, 2] },
    repeatInterleave: { input, repeats: 2, dim: 1 },
    expand: { input: [rows, 1], sizes: matrix },
    broadcastTo: { input: [columns], shape: matrix },
    expandAs: { input: [columns], other: matrix },
    permute: { input, dims: [1, 0] },
    transpose: { input, dim0: 0, dim1: 1 },
    movedim: { input, source: 0, destination: 1 },
    flip: { input, dims: [1] },
    roll: { input, shifts: 1, dims: 1 },
    // These copy only what is not contiguous.
    reshape: { input: transposed(matrix), shape: [columns, rows] },
    "contiguous flatten": { input: transposed(matrix) },
    unflatten: { input: [rows * columns], dim: 0, sizes: matrix },
    squeeze: { input: [rows, 1, columns] },
    unsqueeze: { input, dim: 1 },
    split: { input, splitSizeOrSections: Math.ceil(rows / 3) },
    chunk: { input, chunks: 3 },
    unbind: { input: [3, rows, columns] },
  };
}

function products({ matrix, product: [rows, depth, columns], sequence }: Dimensions): Table {
  const left = [rows, depth];
  const right = [depth, columns];
  const vector = [matrix[0] * matrix[1]];
  const [batch, heads, length, features] = sequence;
  return {
    matmul: [right, transposed(right)].map((other) => ({ input: left, other })),
    bmm: { input: [batch * heads, length, features], other: [batch * heads, features, length] },
    addmm: { input: [rows, columns], mat1: left, mat2: right },
    linear: { input: left, weight: [columns, depth], bias: [columns] },
    dot: { input: vector, other: vector },
    outer: { input: [matrix[0]], other: [matrix[1]] },
    einsum: { equation: "bhqd,bhkd->bhqk", operands: [sequence, sequence] },
    scaledDotProductAttention: [false, true].map((isCausal) => ({
      query: sequence,
      key: sequence,
      value: sequence,
      isCausal,
    })),
    recurrence: {
      input: [length, batch, features],
      state: new Array(2).fill([batch, features]),
      weightIh: [4 * features, features],
      weightHh: { shape: [4 * features, features], low: -0.1, high: 0.1 },
      cell: "lstm",
    },
    rotaryEmbedding: { input: sequence, cos: [length, features >> 1], sin: [length, features >> 1] },
    linearCrossEntropy: { input: left, weight: [columns, depth], target: indices([rows], columns) },
  };
}

function mathematics({ matrix, product: [, n, sides] }: Dimensions, dtype: DType): Table {
  const [rows, columns] = matrix;
  const size = Math.min(n, 64);
  // Random numbers would not be positive definite.
  const rowOf = (i: number): number[] => Array.from({ length: size }, (_, j) => Math.min(i, j) + 1);
  const definite = { data: Array.from({ length: size }, (_, i) => rowOf(i)) };
  const signal = [rows * columns];
  const nFft = Math.min(512, 2 * Math.floor(signal[0] / 2));
  return {
    "fft.fft fft.ifft fft.irfft fft.fft2 fft.ifft2 fft.irfft2": { input: [rows, columns, 2] },
    "fft.stft fft.melSpectrogram": { input: signal, nFft },
    "fft.hannWindow fft.hammingWindow fft.blackmanWindow": { length: signal[0], dtype },
    "linalg.inv linalg.slogdet linalg.cholesky linalg.eigh": { input: definite },
    "linalg.solve": { input: definite, other: [size, sides] },
    "linalg.solveTriangular": { input: definite, other: [size, sides], upper: true },
    "linalg.qr": { input: [2 * size, size] },
    "linalg.svd": { input: [2 * size, size], fullMatrices: false },
  };
}

function layers({ matrix, image, filters }: Dimensions): Table {
  const [rows, columns] = matrix;
  const [batch, channels, height, width] = image;
  const signal = [batch, channels, height * width];
  const volume = [batch, channels, 4, Math.ceil(height / 2), Math.ceil(width / 2)];
  const perChannel = { weight: [channels], bias: [channels] };
  const conv = { input: image, weight: [filters, channels, 3, 3], bias: [filters], padding: 1 };
  const depthwise = { input: image, weight: [channels, 1, 3, 3], padding: 1, groups: channels };
  const statistics = { runningMean: [channels], runningVar: positive([channels]) };
  return {
    glu: { input: [rows, 2 * columns] },
    conv1d: { ...conv, input: signal, weight: [filters, channels, 3] },
    conv2d: [conv, { ...conv, stride: 2 }, depthwise],
    convTranspose2d: { ...conv, weight: [channels, filters, 3, 3], stride: 2 },
    conv3d: { ...conv, input: volume, weight: [filters, channels, 3, 3, 3] },
    convTranspose3d: { ...conv, input: volume, weight: [channels, filters, 3, 3, 3], stride: 2 },
    im2col: { input: image, kernelSize: 3, padding: 1 },
    "maxPool3d avgPool3d": { input: volume, kernelSize: 2 },
    adaptiveAvgPool3d: { input: volume, outputSize: 3 },
    gridSample: { input: image, grid: { shape: [batch, height, width, 2], low: -1, high: 1 } },
    affineGrid: { theta: [batch, 2, 3], size: image },
    "maxPool1d avgPool1d": { input: signal, kernelSize: 2 },
    "maxPool2d avgPool2d": [{ kernelSize: 2 }, { kernelSize: 3, stride: 2, padding: 1 }].map((window) => ({
      input: image,
      ...window,
    })),
    adaptiveAvgPool1d: { input: signal, outputSize: 7 },
    adaptiveAvgPool2d: [1, 3].map((outputSize) => ({ input: image, outputSize })),
    interpolate: ["nearest", "bilinear"].map((mode) => ({ input: image, scaleFactor: 2, mode })),
    batchNorm: [true, false].map((training) => ({ input: image, ...statistics, ...perChannel, training })),
    groupNorm: { input: image, numGroups: channels % 4 === 0 ? 4 : 1, ...perChannel },
    layerNorm: { input: matrix, normalizedShape: columns, weight: [columns], bias: [columns] },
    rmsNorm: { input: matrix, normalizedShape: columns, weight: [columns] },
  };
}

function losses({ matrix, sequence: [batch, , time, features] }: Dimensions): Table {
  const [rows, classes] = matrix;
  const longest = Math.ceil(time / 4);
  return {
    ctcLoss: {
      logProbs: { shape: [time, batch, features], low: -5, high: -1 },
      targets: { ...indices([batch, longest], features), low: 1 },
      inputLengths: new Array(batch).fill(time),
      targetLengths: new Array(batch).fill(longest),
    },
    "crossEntropy nllLoss": { input: matrix, target: indices([rows], classes) },
    binaryCrossEntropy: { input: probabilities(matrix), target: probabilities(matrix) },
    "binaryCrossEntropyWithLogits klDiv": { input: matrix, target: probabilities(matrix) },
  };
}

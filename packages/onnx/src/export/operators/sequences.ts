import { concat, dimsFrom, float, int, Operand, range, type Size, type Value } from "../graph/value.ts";
import { filled } from "./creation.ts";
import { assertNoDropout } from "./elementwise.ts";
import { reduce } from "./reductions.ts";
import type { Rows } from "./row.ts";
import { FAR, swapped } from "./shapes.ts";

interface AttentionOptions {
  readonly dropoutP: Size;
  readonly isCausal: boolean;
  readonly scale: Size | null;
  readonly enableGqa: boolean;
  readonly window: Size | null;
  readonly queryOffset: Size;
  readonly segmentIds: Operand | null;
}

interface RecurrenceOptions {
  readonly cell: keyof typeof CELLS;
  readonly reverse: boolean;
  readonly lengths: Value | null;
}

/** For each cell: ONNX's op, where each of its gates is among PyTorch's, and its attributes. */
const CELLS = {
  tanh: ["RNN", [0], { activations: ["Tanh"] }],
  relu: ["RNN", [0], { activations: ["Relu"] }],
  lstm: ["LSTM", [0, 3, 1, 2], {}],
  gru: ["GRU", [1, 0, 2], { linear_before_reset: 1 }],
} as const;

export const SEQUENCES: Rows = {
  scaledDotProductAttention(
    query: Operand,
    key: Operand,
    value: Operand,
    mask: Operand | null,
    options: AttentionOptions,
  ) {
    assertNoDropout(options.dropoutP);
    const [keys, values] = [key, value].map((x) => (options.enableGqa ? forEachHead(x, query.size(-3)) : x));
    const scale = options.scale ?? float(query.size(-1)).op("Sqrt").op("Reciprocal");
    const scores = query.op("MatMul", swapped(keys, -2, -1)).mul(scale);
    const attend = (biased: Value): Value => biased.op("Softmax", { axis: -1 }).op("MatMul", values);
    const bias = biasOf(query, key, mask, Math.max(query.ndim, key.ndim, value.ndim), options);
    if (!bias) return attend(scores);
    if (!mask && options.window === null) return attend(scores.add(bias));
    // A query that may attend to nothing gives zeros.
    const isLive = reduce("ReduceMax", bias, mask?.ndim === 0 ? [] : [-1], true)
      .op("Equal", -Infinity)
      .op("Not");
    return attend(scores.add(bias.where(isLive, 0))).mul(isLive);
  },

  rotaryEmbedding(x: Operand, cos: Operand, sin: Value, { interleaved }: { interleaved: boolean }) {
    const [pairs, turned] = [int(cos.size(-1)), int(cos.size(-1)).mul(2)];
    const [a, b] = [0, 1].map((half) =>
      interleaved ? x.slice(-1, half, turned, 2) : x.slice(-1, pairs.mul(half), pairs.mul(half + 1)),
    );
    const halves = [a.mul(cos).sub(b.mul(sin)), b.mul(cos).add(a.mul(sin))];
    const woven = concat(
      halves.map((half) => half.unsqueeze(-1)),
      -1,
    ).reshape(x.shape.with(-1, turned));
    const rest = turned.fixed === x.size(-1) ? [] : [x.slice(-1, turned, FAR)];
    return concat([...(interleaved ? [woven] : halves), ...rest], -1);
  },

  recurrence(
    x: Value,
    state: readonly Value[],
    weightIh: Value,
    weightHh: Operand,
    biasIh: Value | null,
    biasHh: Value | null,
    { cell, reverse, lengths }: RecurrenceOptions,
  ) {
    const [op, order, attributes] = CELLS[cell];
    const hidden = +weightHh.size(1);
    const reordered = (gates: Value): Value =>
      order.length === 1
        ? gates
        : concat(
            order.map((gate) => gates.slice(0, gate * hidden, (gate + 1) * hidden)),
            0,
          );
    const biases = [biasIh, biasHh].map((bias) => (bias ? reordered(bias) : filled([order.length * hidden], 0)));
    const weights = [reordered(weightIh), reordered(weightHh), concat(biases, 0)];
    const [output, ...last] = x.ops(
      op,
      1 + state.length,
      ...weights.map((each) => each.unsqueeze(0)),
      lengths?.cast("int32") ?? null,
      ...state.map((part) => part.unsqueeze(0)),
      { ...attributes, hidden_size: hidden, direction: reverse ? "reverse" : "forward" },
    );
    return [output.squeeze(1), ...last.map((part) => part.squeeze(0))];
  },
};

/** Repeats each key or value head for the query heads that share it. */
function forEachHead(x: Operand, heads: Size): Operand {
  if (x.size(-3) === heads) return x;
  return new Operand(x.gather(range(heads).mul(x.size(-3)).div(heads), -3), x.shape.with(-3, heads));
}

/** What is added to the scores. The layers of a model share it, as equal nodes are written once. */
function biasOf(
  query: Operand,
  key: Operand,
  mask: Value | null,
  rank: number,
  options: AttentionOptions,
): Value | null {
  const { isCausal, window, queryOffset, segmentIds: ids } = options;
  const ahead = range(key.size(-2)).sub(range(query.size(-2)).add(queryOffset).unsqueeze(1));
  const segments = ids?.unsqueeze(...dimsFrom(ids.ndim - 1, rank - 2));
  const conditions = [
    mask?.type === "bool" && mask,
    isCausal && ahead.op("LessOrEqual", 0),
    window !== null && ahead.op("Abs").op("Less", window),
    segments?.unsqueeze(-1).op("Equal", segments.unsqueeze(-2)),
  ].filter((condition) => condition) as Value[];
  const added = mask?.type === "float32" ? mask : null;
  if (conditions.length === 0) return added;
  return (added ?? float(0)).where(
    conditions.reduce((a, b) => a.op("And", b)),
    -Infinity,
  );
}

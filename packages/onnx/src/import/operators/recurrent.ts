import { cat, linear, recurrence, stack, type Tensor, where, zeros } from "@kindling/tensor";
import { show } from "@kindling/tensor/internal";
import type { Node } from "../node.ts";
import { type Operators, operator, range } from "./operator.ts";

/** One direction of a layer, with ONNX's order of gates. */
interface Direction {
  readonly x: Tensor;
  readonly state: Tensor[];
  readonly weights: readonly [input: Tensor, hidden: Tensor];
  readonly biases: readonly Tensor[];
  readonly peepholes?: Tensor;
  readonly lengths: Tensor | null;
  readonly reverse: boolean;
}

/** Gives every step's output, and then the last state. */
type Pass = (direction: Direction) => Tensor[];
type Inputs = [
  x: Tensor,
  w: Tensor,
  r: Tensor,
  b?: Tensor,
  lengths?: Tensor,
  h?: Tensor,
  c?: Tensor,
  peepholes?: Tensor,
];

/** `gates` says where each of PyTorch's gates is among ONNX's. */
function fused(cell: "tanh" | "relu" | "lstm" | "gru", gates: readonly number[]): Pass {
  const reorder = (all: Tensor): Tensor => {
    const parts = all.chunk(gates.length);
    return cat(gates.map((gate) => parts[gate]));
  };
  return ({ x, state, weights, biases, lengths, reverse }) => {
    const [weightIh, weightHh, biasIh, biasHh] = [...weights, ...biases].map(reorder);
    return recurrence(x, state, weightIh, weightHh, biasIh, biasHh, { cell, reverse, lengths });
  };
}

/** For the cells that PyTorch lacks. `cell` is given a step's input times its weights, with their bias. */
function stepwise(cell: (input: Tensor, state: Tensor[], direction: Direction) => Tensor[]): Pass {
  return (direction) => {
    const { x, weights, biases, lengths, reverse } = direction;
    const steps = [...linear(x, weights[0], biases[0]).unbind(0).entries()];
    const outputs: Tensor[] = [];
    let { state } = direction;
    for (const [time, input] of reverse ? steps.reverse() : steps) {
      const [next, isLive] = [cell(input, state, direction), lengths?.gt(time).unsqueeze(1)];
      outputs[time] = isLive ? where(isLive, next[0], 0) : next[0];
      state = isLive ? state.map((old, i) => where(isLive, next[i], old)) : next;
    }
    // As in ONNX Runtime, a sequence of no steps ends in zeros.
    return [stack(outputs), ...state.map((last) => (lengths ? where(lengths.gt(0).unsqueeze(1), last, 0) : last))];
  };
}

const gruResettingFirst = stepwise((input, [h], { weights, biases }) => {
  const [inputs, rows, offsets] = [input.chunk(3, 1), weights[1].chunk(3), biases[1]?.chunk(3)];
  const gate = (i: number, hidden: Tensor): Tensor => inputs[i].add(linear(hidden, rows[i], offsets?.[i]));
  return [gate(2, gate(1, h).sigmoid().mul(h)).tanh().lerp(h, gate(0, h).sigmoid())];
});

const lstmWithPeepholes = stepwise((input, [h, c], { weights, biases, peepholes }) => {
  const [gates, looks] = [input.add(linear(h, weights[1], biases[1])).chunk(4, 1), (peepholes as Tensor).chunk(3)];
  const gate = (i: number, cell: Tensor): Tensor => gates[i].add(looks[i].mul(cell)).sigmoid();
  const next = gate(2, c).mul(c).add(gate(0, c).mul(gates[3].tanh()));
  return [gate(1, next).mul(next.tanh()), next];
});

/** `passes` has what is implemented, by one direction's activations. The first is the default. */
function layer(
  node: Node,
  stateCount: number,
  passes: Readonly<Record<string, Pass>>,
): (...inputs: Inputs) => Tensor[] {
  const way = node.choice("direction", "forward", "reverse", "bidirectional");
  const [count, isBatchFirst, declared] = [
    way === "bidirectional" ? 2 : 1,
    node.flag("layout"),
    node.int("hidden_size", null),
  ];
  const usual = Object.keys(passes)[0].split(" ");
  const activations = node.texts("activations", [...usual, ...usual]);
  const chosen = range(0, count).map((i) => {
    const names = activations.slice(i * usual.length, (i + 1) * usual.length).join(" ");
    if (Object.hasOwn(passes, names)) return passes[names];
    throw new Error(`with the activations ${show(activations)}`);
  });
  const turned = (x: Tensor): Tensor => (isBatchFirst ? x.transpose(0, 1) : x);
  return (input, w, r, b, lengths, h, c, peepholes) => {
    const [x, hidden] = [turned(input), declared ?? r.size(-1)];
    const results = chosen.map((pass, i) => {
      const start = (given?: Tensor): Tensor =>
        given ? turned(given).select(0, i) : zeros([x.size(1), hidden], { device: x.device });
      return pass({
        x,
        state: [h, c].slice(0, stateCount).map(start),
        weights: [w.select(0, i), r.select(0, i)],
        biases: b?.select(0, i).chunk(2) ?? [],
        peepholes: peepholes?.select(0, i),
        lengths: lengths ?? null,
        reverse: way === "reverse" || i === 1,
      });
    });
    const [y, ...state] = results[0].map((_, part) =>
      stack(
        results.map((each) => each[part]),
        part === 0 ? 1 : 0,
      ),
    );
    return [isBatchFirst ? y.permute([2, 0, 1, 3]) : y, ...state.map(turned)];
  };
}

const SLOTS = ["tensor", "tensor", "tensor", "tensor?", "tensor?", "tensor?"] as const;

export const RECURRENT: Operators = {
  RNN: operator(SLOTS, (node) => layer(node, 1, { Tanh: fused("tanh", [0]), Relu: fused("relu", [0]) }), 2),
  GRU: operator(
    SLOTS,
    (node) => {
      const pass = node.flag("linear_before_reset") ? fused("gru", [1, 0, 2]) : gruResettingFirst;
      return layer(node, 1, { "Sigmoid Tanh": pass });
    },
    2,
  ),
  LSTM: operator(
    [...SLOTS, "tensor?", "tensor?"],
    (node) => {
      node.choice("input_forget", 0);
      return layer(node, 2, { "Sigmoid Tanh Tanh": node.inputs[7] ? lstmWithPeepholes : fused("lstm", [0, 2, 3, 1]) });
    },
    3,
  ),
};

import { checkpoint, compile, explain, grad, noGrad, randn, stack, type Tensor } from "@kindling/tensor";
import { describe, expect, test } from "vitest";
import * as nn from "../src/index.ts";
import { distance } from "./setup.ts";

const KINDS = [
  ["RNN", nn.RNN, nn.RNNCell, {}],
  ["RNN with relu", nn.RNN, nn.RNNCell, { nonlinearity: "relu" }],
  ["LSTM", nn.LSTM, nn.LSTMCell, {}],
  ["GRU", nn.GRU, nn.GRUCell, {}],
  ["GRU without biases", nn.GRU, nn.GRUCell, { bias: false }],
] as const;

describe.each(KINDS)("%s", (_, Layer, Cell, options) => {
  /** The same layer in both directions: whole, and as cells in a loop. Each gives its outputs and its last state. */
  function setUp(length: number) {
    const layer = new Layer(3, 5, { ...options, bidirectional: true, batchFirst: true });
    const x = randn([2, length, 3], { requiresGrad: true });
    const start = Array.from({ length: Layer === nn.LSTM ? 2 : 1 }, () => randn([2, 2, 5], { requiresGrad: true }));
    const asGiven = (state: Tensor[]) => (state.length === 1 ? state[0] : state);
    const cells = ["l0", "l0_reverse"].map((suffix) => {
      const cell = new Cell(3, 5, options);
      for (const [field, name] of Object.entries(Cell.stateNames)) {
        if (cell[field]) cell[field] = layer.weights[`${name}_${suffix}`];
      }
      return cell;
    });
    const whole = () => layer.forward(x, asGiven(start)).flat();
    const looped = () => {
      const results = cells.map((cell, reverse) => {
        const inOrder = (items: Tensor[]) => (reverse ? items.toReversed() : items);
        let state = start.map((part) => part.select(0, reverse));
        const outputs = inOrder(x.unbind(1)).map((input) => {
          state = [cell.forward(input, asGiven(state))].flat();
          return state[0];
        });
        return [stack(inOrder(outputs), 1), ...state];
      });
      return results[0].map((_, i) => {
        const both = results.map((result) => result[i]);
        return i === 0 ? stack(both, 2).flatten(2) : stack(both);
      });
    };
    return { whole, looped, inputs: [x, ...start, ...layer.parameters()] };
  }

  const lossOf = (results: Tensor[]) => results.map((each) => each.sin().mean()).reduce((a, b) => a.add(b));
  const expectClose = (actual: Tensor[], expected: Tensor[]) => {
    expect(actual.map(({ shape }) => shape)).toEqual(expected.map(({ shape }) => shape));
    for (const [i, each] of actual.entries()) expect(distance(each, expected[i])).toBeLessThan(1e-5);
  };

  test.each([1, 19])(
    "over %i steps it has its cell's values and gradients, eager, compiled and checkpointed",
    (length) => {
      const { whole, looped, inputs } = setUp(length);
      const withGradients = (run: () => Tensor[]) => {
        const results = run();
        return [...results, ...grad(lossOf(results), inputs)];
      };
      const expected = withGradients(looped);
      expectClose(withGradients(whole), expected);
      expectClose(compile(withGradients)(whole), expected);
      expectClose(
        withGradients(() => checkpoint(whole)),
        expected,
      );
    },
  );

  test("it has its cell's second derivatives", () => {
    const { whole, looped, inputs } = setUp(17);
    const second = (run: () => Tensor[]) => grad(lossOf(grad(lossOf(run()), inputs, { createGraph: true })), inputs);
    expectClose(second(whole), second(looped));
  });

  test("in bfloat16 it computes in float32, and rounds its results and gradients", () => {
    const [layer, x] = [new Layer(3, 5, options).to("bfloat16"), randn([6, 2, 3]).to("bfloat16")];
    const run = (input: Tensor) => {
      const results = layer.forward(input).flat();
      return [...results, ...grad(results[0].sum(), layer.parameters())];
    };
    const narrow = run(x);
    layer.to("float32");
    expect(new Set(narrow.map(({ dtype }) => dtype))).toEqual(new Set(["bfloat16"]));
    const rounded = run(x.to("float32")).map((each) => each.to("bfloat16"));
    for (const [i, each] of narrow.entries()) expect(distance(each, rounded[i])).toBe(0);
  });

  test("an empty batch has empty results and gradients of zero", () => {
    const layer = new Layer(3, 5, options);
    const [output] = layer.forward(randn([4, 0, 3]));
    expect(output.shape).toEqual([4, 0, 5]);
    for (const each of grad(output.sum(), layer.parameters())) expect(each.abs().sum().itemSync()).toBe(0);
  });
});

test("a further time step adds one product to each pass, and none for the weights", () => {
  const layer = new nn.LSTM(8, 16);
  const products = (length: number) => {
    const x = noGrad(() => randn([length, 4, 8]));
    const { plans } = explain(compile(() => grad(layer.forward(x)[0].sum(), layer.parameters())));
    return plans.flatMap(({ kernels }) => kernels).filter(({ kind }) => kind === "contract").length;
  };
  expect(products(9) - products(8)).toBe(2);
});

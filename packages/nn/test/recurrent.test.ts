import {
  checkpoint,
  compile,
  explain,
  grad,
  jacobian,
  noGrad,
  pad,
  randn,
  stack,
  type Tensor,
  tensor,
  vmap,
  where,
} from "@kindling/tensor";
import { describe, expect, test } from "vitest";
import * as nn from "../src/index.ts";
import { distance, values } from "./setup.ts";

const KINDS = [
  ["RNN", nn.RNN, nn.RNNCell, {}],
  ["RNN with relu", nn.RNN, nn.RNNCell, { nonlinearity: "relu" }],
  ["LSTM", nn.LSTM, nn.LSTMCell, {}],
  ["GRU", nn.GRU, nn.GRUCell, {}],
  ["GRU without biases", nn.GRU, nn.GRUCell, { bias: false }],
] as const;

describe.each(KINDS)("%s", (_, Layer, Cell, options) => {
  /** The same layer in both directions: whole, and as cells in a loop. Each gives its outputs and its last state. */
  function setUp(length: number, batch = 2) {
    const layer = new Layer(3, 5, { ...options, bidirectional: true, batchFirst: true });
    const x = randn([batch, length, 3], { requiresGrad: true });
    const start = Array.from({ length: Layer === nn.LSTM ? 2 : 1 }, () => randn([2, batch, 5], { requiresGrad: true }));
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

  test.each([
    [1, 2],
    [19, 2],
    [7, 1],
    [1, 16],
    [6, 17],
  ])(
    "over %i steps of %i rows it has its cell's values and gradients, eager, compiled and checkpointed",
    (length, batch) => {
      const { whole, looped, inputs } = setUp(length, batch);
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

  test("with lengths, each sequence has what it has alone, whatever its padding holds", () => {
    const layer = new Layer(3, 5, { ...options, bidirectional: true });
    const lengths = [2, 7, 1, 5, 7, 3];
    const x = randn([7, 6, 3], { requiresGrad: true });
    const isLive = tensor([0, 1, 2, 3, 4, 5, 6].map((time) => lengths.map((length) => [time < length])));
    const inputs = [x, ...layer.parameters()];
    const packed = () => {
      const [output, ...state] = layer.forward(where(isLive, x, Number.NaN), { lengths }).flat();
      expect(output.shape).toEqual([7, 6, 10]);
      return [output, ...state];
    };
    const alone = () => {
      const rows = lengths.map((length, row) => layer.forward(x.select(1, row).narrow(0, 0, length)).flat());
      const padded = rows.map(([output, ...state]) => [pad(output, [0, 0, 0, 7 - output.size(0)]), ...state]);
      return padded[0].map((_, i) =>
        stack(
          padded.map((row) => row[i]),
          1,
        ),
      );
    };
    const derivatives = (run: () => Tensor[]) => {
      const second = grad(lossOf(grad(lossOf(run()), inputs, { createGraph: true })), inputs);
      return [...run(), ...grad(lossOf(run()), inputs), ...second];
    };
    expectClose(derivatives(packed), derivatives(alone));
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

test.each(KINDS)("%s gives the same bits without gradients, for which it keeps less", (_, Layer, __, options) => {
  const layer = new Layer(3, 21, { ...options, bidirectional: true, numLayers: 2 });
  for (const lengths of [[2], [3, 1], [9, 4, 7]]) {
    const x = randn([lengths[0], lengths.length, 3]);
    const run = () => layer.forward(x, { lengths }).flat().map(values);
    expect(noGrad(run)).toEqual(run());
  }
});

test("the kernels are the same at every length", () => {
  const layer = new nn.LSTM(8, 16);
  const step = compile((x: Tensor) => grad(layer.forward(x)[0].sum(), layer.parameters()));
  const plans = [19, 23, 300].map((length) => {
    const x = noGrad(() => randn([length, 5, 8]));
    return explain(() => step(x)).plans[0];
  });
  const kinds = plans.map(({ kernels }) => kernels.map(({ kind }) => kind).filter((kind) => kind !== "reduce"));
  expect(kinds[0].filter((kind) => kind === "repeat")).toHaveLength(2);
  expect(kinds).toEqual([kinds[0], kinds[0], kinds[0]]);
});

test("a sequence that goes in several spans has the results and gradients of one that does not", () => {
  const layer = new nn.RNN(1, 2, { bidirectional: true });
  const x = randn([5, 2 ** 18 + 1, 1], { requiresGrad: true });
  const run = (input: Tensor) => {
    const results = layer.forward(input, { lengths: new Array(input.size(1)).fill(5).with(0, 3) });
    return [...results, ...grad(results[0].sin().sum(), [x])].map((each) => each.narrow(1, 0, 4));
  };
  const few = run(x.narrow(1, 0, 4));
  for (const [i, each] of run(x).entries()) expect(distance(each, few[i])).toBeLessThan(1e-5);
});

test("vmap gives each sample's gradients, and jacobian those of each output", () => {
  const [layer, x] = [new nn.LSTM(2, 3), randn([2, 3, 2])];
  const weight = layer.weights.weight_hh_l0;
  const ofSample = (sample: Tensor) => grad(layer.forward(sample)[0].sum(), [weight])[0];
  expect(distance(vmap(ofSample)(x), stack(x.unbind().map(ofSample)))).toBeLessThan(1e-6);

  const last = (sample: Tensor) => layer.forward(sample, { lengths: [2] })[1][0].flatten();
  const sample = randn([3, 2], { requiresGrad: true });
  const rows = [0, 1, 2].map((i) => grad(last(sample).select(0, i), [sample])[0]);
  for (const mode of ["reverse", "forward"])
    expect(distance(jacobian(last, { mode })(sample), stack(rows))).toBeLessThan(1e-6);
});

test("lengths are data, and are checked", () => {
  const [layer, x] = [new nn.GRU(2, 3), randn([4, 2, 2])];
  const run = compile((lengths: Tensor) => layer.forward(x, null, { lengths })[0].ne(0).sum([0, 2]));
  const counts = (...lengths: number[]) => values(run(tensor(lengths, { dtype: "int32" })));
  expect([counts(1, 4), counts(3, 2)]).toEqual([
    [3, 12],
    [9, 6],
  ]);
  for (const bad of [0, 5, -1]) expect(() => counts(2, bad)).toThrow(`from 1 to the input's 4 steps, not ${bad}`);
  expect(() => counts(1, 2, 3)).toThrow("lengths has shape [3], but must have [2]");
  expect(() => run(tensor([1.5, 2]))).toThrow("lengths must be int32");
  expect(() => layer.forward(x, { lengths: [1.5, 2] })).toThrow("lengths must be");
  expect(() => layer.forward(x, { length: [1, 2] })).toThrow("lengths");
});

import { readFileSync } from "node:fs";
import { openOnnx, runOnnx } from "@kindling/conformance/onnx-runtime";
import * as nn from "@kindling/nn";
import { arange, cat, full, ones, randn, stack, tensor, zeros } from "@kindling/tensor";
import { describe, expect, test } from "vitest";
import * as onnx from "../../src/index.ts";
import { agrees, allOf, moduleOf } from "./support.ts";

const dynamicAxes = { input: { 0: "batch", 1: "length" } };
const lengthOf = (x) => x.size(1);
const long = (x) => Array.from({ length: 600 }).reduce((y) => y.neg(), x);

describe("what follows from a size is right at every size", () => {
  test("arithmetic on sizes, from an example whose sizes are all alike", async () => {
    const numbers: ((b: number, n: number) => number)[] = [
      (b) => b,
      (_, n) => 4 * n - 3,
      (b, n) => b * n,
      (b, n) => b + 2 * n,
      (b, n) => b * n * n,
      (b, n) => (b * (n - 1)) | 0,
      (_, n) => Math.floor(n / 3),
      (_, n) => Math.ceil(n / 8) * 8 - n,
      (_, n) => n % 5,
      (_, n) => Math.min(n, 512),
      (_, n) => Math.max(n - 300, 0),
      (b, n) => Math.max(b, n),
      (_, n) => 1 / Math.sqrt(n),
      (b, n) => -2.5 / (b * n),
      (_, n) => n / 4,
      (_, n) => Math.sqrt(n + 1),
      (_, n) => Math.log(n),
      (_, n) => Math.log2(n + 1),
    ];
    const model = moduleOf((x) => numbers.map((number) => full([], number(...x.shape))));
    await agrees(model, (b, n) => [zeros([b, n, 4])], dynamicAxes, [
      [4, 4],
      [1, 1],
      [7, 301],
      [2, 777],
      [900, 5],
      [1, 123_457],
    ]);
  });

  test("positions, masks and slices, from an example of size 1", async () => {
    const table = nn.parameter(randn([40, 4]));
    const cases = {
      table: (x) => x.add(table.narrow(0, 0, lengthOf(x))),
      mask: (x) =>
        x
          .matmul(x.transpose(1, 2))
          .maskedFill(
            ones([lengthOf(x), lengthOf(x)])
              .triu(1)
              .to("bool"),
            -Infinity,
          )
          .softmax(2),
      heads: (x) => x.reshape([x.size(0) * lengthOf(x), 2, 2]),
      last: (x) => x.at(":", lengthOf(x) - 1),
      window: (x) => x.slice(1, Math.max(0, lengthOf(x) - 6)),
      positions: (x) => arange(lengthOf(x)).div(lengthOf(x)),
      token: (x) => cat([table.at([0, 1]).expand([x.size(0), 1, 4]), x], 1),
    };
    const { input, output } = await agrees(allOf(cases, { table }), (b, n) => [randn([b, n, 4])], dynamicAxes, [
      [1, 1],
      [4, 4],
      [3, 40],
    ]);
    const shapeOf = ({ type }) =>
      type.tensorType.shape.dim.map(({ dimParam, dimValue }) => dimParam || Number(dimValue));
    expect([input[0], output[1], output[6]].map(shapeOf)).toEqual([
      ["batch", "length", 4],
      ["batch", "length", "length"],
      ["batch", "token_1", 4],
    ]);
  });

  test("a model that takes only some sizes", async () => {
    const model = moduleOf((x) => x.reshape([x.size(0), lengthOf(x) / 48, 48]).sum(2));
    await agrees(model, (b, n) => [randn([b, n])], dynamicAxes, [
      [2, 96],
      [1, 48],
      [3, 48 * 13],
    ]);
  });

  test("quotients step at the right sizes, also in a model so long that few sizes are tried", async () => {
    const numbers: ((n: number) => number)[] = [
      (n) => Math.floor((n + 3) / 64),
      (n) => Math.floor((n - 400) / 160) + 1,
      (n) => Math.floor((n - 2) / 5),
      (n) => (80 - (n % 80)) % 80,
      (n) => Math.max(1, n >> 2),
      (n) => (n - Math.min(n, 8)) >> 1,
    ];
    const model = moduleOf((x) => [long(x), ...numbers.map((number) => full([], number(lengthOf(x))))]);
    const lengths = [5, 1, 60, 61, 79, 80, 81, 399, 400, 1199, 1200];
    await agrees(
      model,
      (n) => [randn([1, n])],
      { input: [1] },
      lengths.map((n) => [n]),
    );
  });

  test("axes that must be equal but have names of their own, from an example whose sizes are all alike", async () => {
    const model = moduleOf((x, y) => stack([x, y]).sum(2).div(lengthOf(x)).add(x.size(0)));
    await agrees(model, (b, n) => [randn([b, n]), randn([b, n])], { input_0: [0, 1], input_1: [0, 1] }, [
      [4, 4],
      [2, 7],
      [9, 1],
    ]);
  });

  test("axes that follow others, which in the example they broadcast to", async () => {
    const model = moduleOf((x, y) => y.expandAs(x).div(y.size(0) + 2 * lengthOf(y)));
    await agrees(model, (b, n) => [randn([b, n]), randn([b, n])], { input_0: [0, 1], input_1: [0, 1] }, [
      [1, 1],
      [2, 7],
    ]);
  });

  test("an axis that is the sum of two others, or a multiple of one", async () => {
    const joined = moduleOf((x, past, mask) => stack([cat([past, x]), mask]).add(past.size(0) + 1));
    const axes = { input_0: [0], input_1: [0], input_2: [0] };
    await agrees(joined, (n, past) => [randn([n]), randn([past]), randn([n + past])], axes, [
      [2, 4],
      [1, 9],
      [3, 1],
    ]);
    const paired = moduleOf((x, y) => stack([cat([x, x]), y]).add(Math.floor(x.size(0) / 11)));
    await agrees(paired, (n) => [randn([n]), randn([2 * n])], { input_0: [0], input_1: [0] }, [[3], [1], [10], [11]]);
  });

  test("a branch that changes no output", async () => {
    const model = moduleOf((x) => {
      if (lengthOf(x) > 5) x.sum();
      return x.relu();
    });
    await agrees(model, (b, n) => [randn([b, n])], dynamicAxes, [
      [2, 3],
      [1, 9],
    ]);
  });
});

describe("a size that is frozen is refused, with its place", () => {
  const source = readFileSync(new URL(import.meta.url), "utf8").split("\n");
  const [FAR, RARE] = [20_000, 333];
  const cache = new Map();
  const cached = (n) => cache.get(n) ?? cache.set(n, arange(n).keep()).get(n);
  const constant = randn([5]);

  test.each([
    ["a branch", (x) => (lengthOf(x) > 8 ? x.tanh() : x.relu()), "x.tanh()", "no branch or loop"],
    ["a branch at 1", (x) => (x.size(0) === 1 ? x.exp() : x), "x.exp()", "batch = 1"],
    ["a branch at a large size", (x) => (lengthOf(x) > FAR ? x.sin() : x), "x.sin()", "no branch"],
    ["a branch at one size", (x) => (lengthOf(x) === RARE ? x.cos() : x), "x.cos()", "length = 333"],
    ["a branch on two sizes", (x) => (x.size(0) > 50 && lengthOf(x) > 50 ? x.neg() : x), "x.neg()", "no branch"],
    ["a loop", (x) => Array.from({ length: lengthOf(x) }).reduce((y) => y.sigmoid(), x), "y.sigmoid()", "or loop"],
    ["time steps", (x) => x.unbind(1).reduce((sum, step) => sum.add(step)), "x.unbind", "gives 5 tensors"],
    ["a constant shape", (x) => x.reshape([2, 5]), "x.reshape([2, 5])", 'the axis "batch" is frozen'],
    ["a constant tensor", (x) => x.add(constant), "x.add(constant)", 'the axis "length" is frozen'],
    ["a squeeze", (x) => x.squeeze(), "x.squeeze()", "but float32 [5] with batch = 1"],
    [
      "values from the host",
      (x) => x.add(tensor(Array.from({ length: lengthOf(x) }, (_, i) => i))),
      "Array.from",
      "uploads",
    ],
    ["a cache", (x) => x.add(cached(lengthOf(x))), "cached(", "frozen"],
    ["a number in steps", (x) => x.mul(lengthOf(x) > FAR * 2 ? 2 : 3), "x.mul(", "no formula"],
    ["an unknown formula", (x) => x.div(Math.sin(lengthOf(x))), "x.div(", "no formula"],
    ["an attribute", (x) => x.sum(lengthOf(x) % 2 ? [0] : [1]), "x.sum(", "fixed number"],
  ])("%s", async (_, forward, code, problem) => {
    const error = await onnx.export(moduleOf(forward), randn([2, 5]), { dynamicAxes }).catch((error) => error);
    expect(error.message).toContain(problem);
    const lines = [...error.stack.matchAll(/sizes\.test\.ts:(\d+)/g)].map(([, line]) => source[line - 1]);
    expect(error.message).toMatch(/ at \S*sizes\.test\.ts:\d+:\d+/);
    expect(lines.join("\n")).toContain(code);
  });

  test("a branch at a size that the module's source or a field has", async () => {
    class Odd extends nn.Module {
      size = 29 * 149;
      forward(x) {
        return lengthOf(x) === (this.size || 7654) ? x.tan() : x;
      }
    }
    const exported = (model) => onnx.export(model, randn([2, 5]), { dynamicAxes });
    await expect(exported(new Odd())).rejects.toThrow("length = 4321");
    await expect(exported(Object.assign(new Odd(), { size: 0 }))).rejects.toThrow("length = 7654");
  });

  test("a branch just below the largest size that a model takes", async () => {
    const [table, limit] = [randn([3000]), 2900];
    const model = moduleOf((x) => (lengthOf(x) > limit ? x.relu() : x).add(table.narrow(0, 0, lengthOf(x))));
    await expect(onnx.export(model, randn([2, 5]), { dynamicAxes })).rejects.toThrow("no branch");
  });

  test("a branch that axes take only together", async () => {
    const model = moduleOf((x, y) => (x.size(0) === 3 && lengthOf(x) === 4 ? stack([y, x]) : stack([x, y])));
    const options = { dynamicAxes: { input_0: [0, 1], input_1: [0, 1] } };
    await expect(onnx.export(model, [randn([2, 4]), randn([2, 4])], options)).rejects.toThrow("input_0_0 = 3");
  });

  test("too many axes that change only together", async () => {
    const inputs = Array.from({ length: 11 }, () => randn([2]));
    const options = { dynamicAxes: Object.fromEntries(inputs.map((_, i) => [`input_${i}`, [0]])) };
    const model = moduleOf((...parts) => stack(parts));
    await expect(onnx.export(model, inputs, options)).rejects.toThrow("give those that have one size one name");
  });

  test("an output that only some sizes have", async () => {
    const model = moduleOf((x) => (lengthOf(x) > 8 ? [x, x] : [x]));
    for (const options of [{ dynamicAxes }, { dynamicAxes, outputNames: ["y"] }])
      await expect(onnx.export(model, randn([2, 5]), options)).rejects.toThrow(/frozen|must be 2 different names/);
  });

  test("past the end of a table, the file fails as the model does", async () => {
    const table = randn([6]);
    const model = moduleOf((x) => table.narrow(0, 0, lengthOf(x)));
    const session = await openOnnx(await onnx.export(model, randn([2, 5]), { dynamicAxes }));
    await expect(runOnnx(session, randn([2, 7]))).rejects.toThrow("cannot be reshaped");
  });

  test("the same models export with that axis fixed", async () => {
    const model = moduleOf((x) => x.unbind(1).reduce((sum, step) => sum.add(step).mul(Math.sin(lengthOf(x)))));
    await agrees(model, (b) => [randn([b, 5])], { input: [0] }, [[2], [1], [6]]);
  });
});

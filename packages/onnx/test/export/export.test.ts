import { mkdtempSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { assertAgrees, openOnnx, runOnnx } from "@kindling/conformance/onnx-runtime";
import * as nn from "@kindling/nn";
import * as k from "@kindling/tensor";
import { describe, expect, onTestFinished, test } from "vitest";
import * as onnx from "../../src/index.ts";
import { agrees, graphOf, moduleOf } from "./support.ts";

const batches = { input: [0] };
const x = () => k.randn([2, 4]);
const exported = (forward, fields?) => onnx.export(moduleOf(forward, fields), x());

describe("names", () => {
  const namesOf = async (...args) => {
    const { input, output } = graphOf(await onnx.export(...args));
    return [input, output].map((ports) => ports.map(({ name }) => name).join(" "));
  };
  const model = moduleOf((a, { mask }, factor) => ({ sum: a.add(mask).mul(factor), both: [a, a], none: null }));
  const example = () => [x(), { mask: x() }, 2];

  test("follow the keys, unless they are given", async () => {
    expect(await namesOf(new nn.ReLU(), x())).toEqual(["input", "output"]);
    expect(await namesOf(model, example())).toEqual(["input_0 mask", "sum both.0 both.1"]);
    expect(await namesOf(model, example(), { inputNames: ["a", "b"], outputNames: ["c", "d", "e"] })).toEqual([
      "a b",
      "c d e",
    ]);
  });

  test("one tensor given twice is two inputs", async () => {
    const [attention, same] = [new nn.MultiheadAttention(4, 2).eval(), x()];
    await assertAgrees(await onnx.export(attention, [same, same, same]), attention, [[x(), x(), x()]]);
  });

  test.each([
    [{ inputNames: ["a"] }, "inputNames must be 2 different names"],
    [{ outputNames: ["c", "c", "d"] }, "outputNames must be 3 different names"],
    [{ outputNames: ["mask", "c", "d"] }, 'both named "mask"'],
    [{ dynamicAxes: { masks: [0] } }, 'dynamicAxes has "masks", but the names are input_0, mask, sum'],
    [{ dynamicAxes: { mask: [2] } }, "a dimension in dynamicAxes.mask must be a whole number from -2 to 1"],
    [{ dynamicAxes: { mask: { 0: "n", 1: "n" } } }, 'the axis "n" has size 4 in mask, and also 2'],
    [{ opset: 11 }, "opset"],
  ])("%j is refused", (options, message) => expect(onnx.export(model, example(), options)).rejects.toThrow(message));
});

describe("the model", () => {
  test("is exported in eval mode, and left as it was", async () => {
    const model = new nn.Sequential(new nn.BatchNorm1d(4), new nn.Dropout(), new nn.Dropout().eval());
    const [input, random, before] = [x(), k.getRandomState(), await model.at(0).runningMean.data()];
    const held = k.memoryUsage().used;
    const bytes = await onnx.export(model, input, { dynamicAxes: batches });
    expect(k.memoryUsage().used).toBe(held);
    expect(model.modules().map(({ training }) => training)).toEqual([true, true, true, false]);
    expect([k.getRandomState(), await model.at(0).runningMean.data()]).toEqual([random, before]);
    await assertAgrees(bytes, model.eval(), [[x()]]);
  });

  test("has the weights of the moment of the call", async () => {
    const [model, copy] = [new nn.Linear(4, 2), new nn.Linear(4, 2)];
    copy.loadStateDict(model.stateDict());
    const pending = onnx.export(model, x());
    model.bias.assign(k.zeros([2]));
    await assertAgrees(await pending, copy, [[x()]]);
  });

  test("may fill a cache on its first call", async () => {
    const weight = nn.parameter(k.randn([4, 4]));
    let squared: k.Tensor;
    const model = moduleOf((input) => {
      squared ??= weight.matmul(weight).keep();
      return input.matmul(squared);
    });
    await agrees(model, (batch) => [k.randn([batch, 4])], batches, [[2], [5]]);
  });

  test("may keep a table in a field, and what it never reads", async () => {
    const model = moduleOf(function (input) {
      this.table ??= k.arange(4).sin().keep();
      this.last = input.relu().keep();
      return input.mul(this.table);
    });
    await agrees(model, (batch) => [k.randn([batch, 4])], batches, [[2], [5]]);
  });

  test.each([
    ["a running sum", () => k.zeros([]), (before, input) => before.add(input.sum())],
    ["the last input", () => null, (_, input) => input],
    ["a position", () => k.zeros([]), (before) => before.add(1)],
  ])("is refused if it remembers %s in a field", async (_, initial, next) => {
    function forward(input) {
      const before = this.kept ?? k.zerosLike(input);
      this.kept = next(before, input).keep();
      return input.sub(before);
    }
    await expect(exported(forward, { kept: initial() })).rejects.toThrow(/sub .*export\.test\.ts.* the call before/);
  });

  test("may use distributions", async () => {
    const { Normal, Bernoulli, klDivergence } = k.distributions;
    const model = moduleOf((input) => [
      klDivergence(new Normal(input, input.exp()), new Normal(0, 1)),
      new Bernoulli({ logits: input }).logProb(1),
    ]);
    await agrees(model, (batch) => [k.randn([batch, 4])], batches, [[2], [5]]);
  });

  test("may have ops of its own, made of others", async () => {
    const centre = k
      .defineOp("centre", { args: [k.t.tensor.arg("input")], returns: k.t.tensor, meta: { category: "custom" } })
      .implement((input) => input.sub(input.sum(0).div(input.size(0))));
    const reversed = k.differentiable({
      name: "reversed",
      forward: ([input]) => input,
      backward: (grad) => [grad.neg()],
    });
    const model = moduleOf((input) => k.checkpoint(() => centre(reversed([input]))));
    await agrees(model, (batch) => [k.randn([batch, 4])], batches, [[2], [5]]);
  });

  const softsign = k.definePointwise("softsign", { args: ["input"], value: (a) => a.div(a.abs().add(1)) });
  const state = nn.buffer(k.zeros([2, 4]));
  let calls = 0;
  const caught = (input) => {
    try {
      return input.mul(input.sum().itemSync());
    } catch {
      return input;
    }
  };

  test.each([
    [
      "an op without a mapping",
      (input) => softsign(input).relu(),
      /softsign \(in inner\) at \S*export\.test\.ts\S* has no mapping/,
    ],
    ["a value read on the host", caught, /reading a tensor's values \(in inner\) at \S*export\.test\.ts/],
    ["a change of state", (input) => state.assign(input), /assign \(in inner\) .* changes the model's state/],
    ["a counter", (input) => input.mul(++calls), /mul \(in inner\) .* differs between two calls/],
    ["dropout that ignores the mode", (input) => k.dropout(input), /dropout \(in inner\) .* eval mode/],
    ["a number as an output", () => 3, /must return tensors/],
  ])("is refused for %s", async (_, forward, message) => {
    const inner = moduleOf(forward);
    await expect(exported((input) => inner.forward(input), { inner })).rejects.toThrow(message);
    expect([inner.training, await state.sum().item()]).toEqual([true, 0]);
  });
});

describe("weights", () => {
  test("that are tied are written once", async () => {
    const model = new nn.Sequential(new nn.Embedding(5, 4), new nn.Linear(4, 5, { bias: false }));
    model.at(1).weight = model.at(0).weight;
    const graph = await agrees(model, (batch) => [k.randint(5, [batch, 3])], batches, [[2], [1]]);
    expect([graph.initializer.length, graph.input[0].type.tensorType.elemType]).toEqual([1, 7]);
  });

  test.each(["float16", "bfloat16"])("of %s stay in 2 bytes", async (dtype) => {
    const model = new nn.Sequential(new nn.Linear(4, 6), new nn.GLU()).to(dtype);
    const graph = await agrees(model, (batch) => [k.randn([batch, 4])], batches, [[2], [3]]);
    expect(graph.initializer[0].rawData).toHaveLength(2 * 24);
  });

  test("2-byte results are rounded as in Kindling", async () => {
    const model = moduleOf((input) => k.glu(input.to("bfloat16").mul(3)).to("float32"));
    await agrees(model, (batch) => [k.randn([batch, 4])], batches, [[2], [3]]);
  });

  test.each(["int8", "int4"])("in %s are written as the floats that they stand for", async (format) => {
    const model = new nn.Linear(64, 8);
    model.weight = nn.parameter(model.weight.quantize(format));
    await agrees(model, (batch) => [k.randn([batch, 64])], batches, [[2], [3]]);
    const [path] = await onnx.save(join(scratch(), "m.onnx"), model, k.randn([2, 64]), { externalData: true });
    await assertAgrees(path, model, [[k.randn([2, 64])]]);
  });
});

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "kindling-onnx-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

test("save writes one file, or the large weights beside it", async () => {
  const [folder, model] = [scratch(), new nn.Sequential(new nn.Linear(4, 300), new nn.Linear(300, 2))];
  const [whole, split] = ["whole.onnx", "split.onnx"].map((name) => join(folder, name));
  expect(await onnx.save(whole, model, x())).toEqual([whole]);
  expect(new Uint8Array(readFileSync(whole))).toEqual(await onnx.export(model, x()));
  expect(await onnx.save(split, model, x(), { externalData: true })).toEqual([split, `${split}_data`]);
  expect(statSync(split).size).toBeLessThan(1024);
  await assertAgrees(split, model, [[x()]]);
});

test("random draws are not merged", async () => {
  const session = await openOnnx(await exported((input) => k.randnLike(input).sub(k.randnLike(input))));
  const { output } = await runOnnx(session, x());
  expect(output.data).not.toContain(0);
});

import { referenceBackend } from "@kindling/kernel-suite";
import { compile, memoryUsage, ones, randn, scope, type Tensor, tensor, zeros } from "@kindling/tensor";
import { registerDevice, stateFields } from "@kindling/tensor/internal";
import { describe, expect, test } from "vitest";
import * as nn from "../src/index.ts";
import { values } from "./setup.ts";

class Counter {
  total = nn.buffer(zeros([]));
  [stateFields]() {
    return Object.entries(this);
  }
}

class Nested extends nn.Module {
  static override stateNames = { seenSoFar: "seen_so_far" };
  list = [new nn.Linear(2, 2, { bias: false })];
  seenSoFar = nn.buffer(zeros([]));
  byName = { inner: new Map([["a", new nn.Linear(2, 2, { bias: false })]]) };
  scale = nn.parameter(ones([2]));
  scratch = ones([2]);
  metric = new Counter();
  tied = this.list[0];
}

const mlp = () => new nn.Sequential(new nn.Linear(2, 3), new nn.ReLU(), new nn.Linear(3, 1));
const snapshot = (module: nn.Module) => Object.values(module.stateDict()).map(values);

describe("state", () => {
  test("is found in plain containers, and listed in PyTorch's order", () => {
    const module = new Nested();
    const names = ["list.0.weight", "byName.inner.a.weight"];
    expect(Object.keys(module.stateDict())).toEqual(["scale", "seen_so_far", ...names, "tied.weight"]);
    expect(module.namedParameters().map(([name]) => name)).toEqual(["scale", ...names]);
    expect(module.buffers()).toEqual([module.seenSoFar]);
    expect(module.namedModules().map(([name]) => name)).toEqual(["", "list.0", "byName.inner.a"]);
  });

  test("a subclass's renames add to those of its base", () => {
    class Mine extends nn.BatchNorm1d {
      static override stateNames = { myCount: "my_count" };
      myCount = nn.buffer(zeros([]));
    }
    expect(Object.keys(new Mine(2).stateDict()).slice(2)).toEqual([
      "running_mean",
      "running_var",
      "num_batches_tracked",
      "my_count",
    ]);
  });

  test("two tensors under one name are an error", () => {
    const module = Object.assign(new nn.Identity(), { a: { b: nn.buffer(ones([1])) }, "a.b": nn.buffer(ones([1])) });
    expect(() => module.stateDict()).toThrow('two tensors are named "a.b"');
  });

  test("a state dict is a snapshot", () => {
    const model = mlp();
    const [before, saved] = [snapshot(model), model.stateDict()];
    for (const parameter of model.parameters()) nn.init.zeros(parameter);
    expect(snapshot(model)).not.toEqual(before);
    model.loadStateDict(saved);
    expect(snapshot(model)).toEqual(before);
  });

  test("a load reports every problem, and changes nothing", () => {
    const model = mlp();
    const before = snapshot(model);
    const { "2.bias": _, ...other } = mlp().stateDict();
    expect(() => model.loadStateDict({ ...other, "2.weight": ones([3, 1]), extra: ones([1]) })).toThrow(
      /missing keys: 2.bias\n.*unexpected keys: extra\n.*2.weight is float32 \[3, 1\], but the module has float32 \[1, 3\]/,
    );
    const integers = { ...other, "2.bias": ones([1], { dtype: "int32" }) };
    expect(() => model.loadStateDict(integers, { strict: false })).toThrow("2.bias is int32 [1]");
    expect(snapshot(model)).toEqual(before);
    const result = model.loadStateDict(new Map(Object.entries({ ...other, extra: ones([1]) })), { strict: false });
    expect(result).toEqual({ missingKeys: ["2.bias"], unexpectedKeys: ["extra"] });
    expect(snapshot(model)[0]).toEqual(values(other["0.weight"]));
  });

  test.each(["0.weight", "1.weight"])("a tied weight loads from %s alone, but only where it is tied", (key) => {
    const [first, second] = [0, 1].map(() => new nn.Linear(1, 1, { bias: false }));
    const [model, stored] = [new nn.Sequential(first, second), { [key]: ones([1, 1]) }];
    expect(() => model.loadStateDict(stored)).toThrow("missing keys");
    second.weight = first.weight;
    expect(model.loadStateDict(stored).missingKeys).toEqual([]);
    expect(snapshot(model)).toEqual([[1], [1]]);
    expect(() => model.loadStateDict({})).toThrow("missing keys: 0.weight; 1.weight");
  });

  test("a load may swap the module's own tensors", () => {
    const norm = new nn.LayerNorm(1);
    norm.loadStateDict({ weight: norm.bias as Tensor, bias: norm.weight as Tensor });
    expect(snapshot(norm)).toEqual([[0], [1]]);
  });

  test("frozen parameters get no gradient, and tied ones get both", () => {
    const [first, second, frozen] = [0, 1, 2].map(() => new nn.Linear(1, 1, { bias: false }));
    second.weight = nn.init.constant(first.weight, 3);
    nn.init.ones(frozen.requiresGrad(false).weight);
    const model = new nn.Sequential(first, second, frozen);
    model.forward(ones([1])).backward();
    expect([values(first.weight.grad), frozen.weight.grad]).toEqual([[6], null]);
    model.zeroGrad();
    expect(first.weight.grad).toBeNull();
  });

  test("to() moves every tensor under the same handles", async () => {
    registerDevice("webgpu", async () => referenceBackend({ device: "webgpu" }));
    const module = new Nested();
    const { scale, scratch, metric } = module;
    const saved = module.stateDict();
    expect(await module.to("webgpu")).toBe(module);
    expect([scale, scratch, metric.total, module.tied.weight].map((t) => t.device)).toEqual(Array(4).fill("webgpu"));
    expect(() => module.loadStateDict(saved)).toThrow("scale is on cpu, but the module is on webgpu");
  });

  test("a module outlives the scope it was made in, and dispose() frees all of it", () => {
    const before = memoryUsage().usedBytes;
    const layers: nn.Module[] = [];
    scope(() => void layers.push(new nn.TransformerEncoderLayer(4, 2, { dimFeedforward: 4 }), new nn.BatchNorm2d(3)));
    expect(layers.flatMap((layer) => [...layer.parameters(), ...layer.buffers()]).filter((t) => t.isDisposed)).toEqual(
      [],
    );
    const held = memoryUsage().usedBytes;
    for (const layer of layers) layer.dispose();
    expect(held).toBeGreaterThan(before);
    expect(memoryUsage().usedBytes).toBe(before);
  });
});

describe("modes", () => {
  test("train() reaches every child through its own override, even with a cycle", () => {
    class AlwaysEval extends nn.Dropout {
      override train() {
        return super.train(false);
      }
    }
    const model = new nn.Sequential(new nn.Dropout(), new AlwaysEval());
    Object.assign(model.at(0), { parent: model });
    expect(
      model
        .eval()
        .modules()
        .map((m) => m.training),
    ).toEqual([false, false, false]);
    expect(
      model
        .train()
        .modules()
        .map((m) => m.training),
    ).toEqual([true, true, false]);
    expect(String(model)).toContain("(parent): Sequential(...)");
  });

  test("apply() visits children first", () => {
    const model = mlp();
    const seen: nn.Module[] = [];
    model.apply((module) => seen.push(module));
    expect(seen).toEqual([...model, model]);
  });
});

describe("forward", () => {
  class Doubled extends nn.ReLU {
    last: Tensor | null = null;
    override forward(x: Tensor) {
      this.last = super.forward(x);
      return this.last.mul(2);
    }
  }

  test.each([false, true])("hooks run once, in order, and can replace values (compiled: %s)", (compiled) => {
    const layer = new Doubled();
    const run = compiled ? compile(layer.forward) : layer.forward;
    const handles = [
      layer.registerForwardPreHook((_, [x]) => x.add(1)),
      layer.registerForwardHook((_, [x], output) => output.add(x)),
      layer.registerForwardHook((_, __, output) => output.neg()),
    ];
    expect(values(run(tensor([1])))).toEqual([-6]);
    for (const handle of handles) handle.remove();
    expect(values(run(tensor([1])))).toEqual([2]);
  });

  test("hooks work on a forward that is a field, and refuse a module without one", () => {
    class Arrow extends nn.Module {
      forward = (x: Tensor) => x.add(1);
    }
    const layer = new Arrow();
    for (const factor of [2, 5]) layer.registerForwardHook((_, __, output) => output.mul(factor));
    expect(values(layer.forward(tensor([1])))).toEqual([20]);
    expect(() => new Nested().registerForwardHook(() => {})).toThrow("Nested has no forward()");
  });

  test("what a hook returns by accident is an error", () => {
    const layer = new nn.ReLU();
    layer.registerForwardHook((_, __, output) => [].push(output));
    expect(() => layer.forward(ones([1]))).toThrow("a hook returned 1");
  });

  test("tensors that a forward or a hook stores stay valid", () => {
    const layer = new Doubled();
    new nn.Sequential(layer, new nn.Tanh()).forward(tensor([3]));
    expect(values(layer.last)).toEqual([3]);

    const encoder = new nn.TransformerEncoderLayer(4, 2, { dimFeedforward: 4 });
    const seen: Tensor[] = [];
    for (const module of encoder.modules()) module.registerForwardPreHook((_, [x]) => void seen.push(x));
    encoder.forward(randn([3, 1, 4]));
    expect(seen.map((t) => t.isDisposed)).toEqual(Array(10).fill(false));
  });

  test("an error names the layer's path from the outermost module, and its stack reaches the caller", () => {
    class Model extends nn.Module {
      net = new nn.Sequential(
        new nn.ReLU(),
        new nn.Sequential({ fc: new nn.Linear(3, 1), norm: new nn.BatchNorm1d(2) }),
      );
      forward(x: Tensor) {
        return this.net.forward(x);
      }
    }
    const model = new Model();
    expect(() => model.forward(ones([2, 5]))).toThrow(/^linear \(in net\.1\.fc\): .*\[2, 5\].*\[1, 3\]/);
    expect(() => model.net.forward(ones([2, 5]))).toThrow(/^linear \(in 1\.fc\)/);
    expect(() => nn.withRoot(model, () => model.net.forward(ones([2, 5])))).toThrow(/^linear \(in net\.1\.fc\)/);
    const usersLine = () => model.forward(ones([2, 3]));
    expect(usersLine).toThrow(/^BatchNorm1d \(in net\.1\.norm\): .*size 2.*\[2, 1\]/);
    expect(usersLine).toThrow(expect.objectContaining({ stack: expect.stringContaining("usersLine") }));
  });

  test("a fault that the device finds later still names the layer", async () => {
    const model = new nn.Sequential({ words: new nn.Embedding(3, 2) });
    const read = async () => compile(model.forward)(tensor([7], { dtype: "int32" })).data();
    await expect(read()).rejects.toThrow(/embedding \(in words\): .*7/);
  });
});

describe("printing", () => {
  test("toString shows the tree", () => {
    expect(String(new nn.Sequential(mlp(), new nn.MaxPool2d(2)))).toBe(`Sequential(
  (0): Sequential(
    (0): Linear(inFeatures=2, outFeatures=3)
    (1): ReLU()
    (2): Linear(inFeatures=3, outFeatures=1)
  )
  (1): MaxPool2d(stride=2, padding=0, dilation=1, ceilMode=false, kernelSize=2)
)`);
  });

  test("summary counts parameters and shows shapes, without changing the module", () => {
    const model = new nn.Sequential({ norm: new nn.BatchNorm1d(2).requiresGrad(false), body: mlp() });
    const before = snapshot(model);
    expect(model.summary({ maxDepth: 1, inputs: [randn([5, 2])] })).toBe(`Name  Type         Output  Parameters
-------------------------------------
norm  BatchNorm1d  [5, 2]           4
body  Sequential   [5, 1]          13
-------------------------------------
17 parameters, 13 trainable`);
    expect([snapshot(model), model.at("norm").training]).toEqual([before, true]);
    expect(model.summary()).toContain("body.2");
  });
});

describe("a failed step", () => {
  class Stateful extends nn.Module {
    total = nn.buffer(zeros([]));
    body = new nn.Sequential(new nn.Dropout());
    cache: Tensor[] | null = null;
    attempts = 0;

    forward(x: Tensor, fails: boolean) {
      this.attempts++;
      this.total = this.total.add(x);
      this.cache ??= [x.exp().keep()];
      Object.assign(this, { head: new nn.Linear(1, 1) });
      this.body.eval().set(0, new nn.ReLU()).append(new nn.Tanh());
      if (fails) throw new Error("on purpose");
    }
  }

  test("leaves tensors, layers and modes as they were, and the user's other fields alone", () => {
    const model = new Stateful();
    const [step, before] = [compile(model.forward), String(model.body)];
    expect(() => step(tensor(2), true)).toThrow("on purpose");
    expect([snapshot(model), model.cache, model.attempts, "head" in model]).toEqual([[[0]], null, 1, false]);
    expect([String(model.body), model.modules().map(({ training }) => training)]).toEqual([before, [true, true, true]]);
    step(tensor(0), false);
    expect([values(model.total), values(model.cache?.[0]), model.body.length]).toEqual([[0], [1], 2]);
  });
});

import { compile, ones, randn, scope, type Tensor, tensor, zeros } from "@kindling/tensor";
import { describe, expect, test } from "vitest";
import * as nn from "../src/index.ts";
import { values } from "./setup.ts";

// What a user writes takes effect or throws.

class Scaler extends nn.Module {
  mean = nn.buffer(zeros([2]));
  line = new nn.Linear(2, 1);
  stats = { low: nn.buffer(zeros([])), all: new Map([["high", nn.buffer(zeros([]))]]) };
  scales = [nn.parameter(ones([]))];

  forward(x: Tensor) {
    this.mean = this.mean.add(x);
    return x;
  }
}

const pair = () => new nn.Sequential({ first: new nn.Linear(1, 1), last: new nn.ReLU() });

describe("setting a field", () => {
  test.each([
    [pair, "1", () => new nn.Tanh(), "Call set(1, layer)"],
    [pair, "-1", () => new nn.Tanh(), "Call set(-1, layer)"],
    [pair, "last", () => new nn.Tanh(), 'Call set("last", layer)'],
    [pair, "extra", () => new nn.Tanh(), "Call append(layer)"],
    [pair, "requiresGrad", () => false, "Call requiresGrad(false)"],
    [() => new Scaler(), "requires_grad", () => false, "Call requiresGrad(false)"],
    [() => new Scaler(), "grad", () => null, "Call zeroGrad()"],
    [() => new Scaler(), "device", () => "webgpu", "module.to(device)"],
    [() => new Scaler(), "dtype", () => "int32", "Call to(dtype)"],
    [() => new Scaler(), "eval", () => true, "Call train() or eval()"],
    [() => new Scaler(), "training", () => "no", "training must be true or false"],
    [() => new nn.Linear(2, 3), "outFeatures", () => 10, "size of the weights"],
    [() => new nn.Embedding(2, 3), "numEmbeddings", () => 10, "size of the weights"],
    [() => new nn.LeakyReLU(), "negativeSlope", () => 0.2, "an option of the constructor"],
    [() => new nn.CrossEntropyLoss(), "reduction", () => "sum", "an option of the constructor"],
    [() => new nn.BatchNorm1d(1), "trackRunningStats", () => false, "an option of the constructor"],
    [() => new nn.BatchNorm1d(1), "running_mean", () => ones([1]), "is called runningMean"],
    [() => new nn.GRU(1, 1), "weight_ih_l0", () => nn.parameter(ones([3, 1])), "weights.weight_ih_l0"],
    [() => new nn.Linear(1, 1), "weight", () => ones([1, 1]), "Linear.weight is a parameter"],
    [() => new nn.Linear(1, 1, { bias: false }), "bias", () => ones([1]), "Linear.bias is a parameter"],
    [() => new nn.Conv1d(1, 1, 1, { bias: false }), "bias", () => ones([1]), "Conv1d.bias is a parameter"],
    [() => new nn.RMSNorm(1, { elementwiseAffine: false }), "weight", () => ones([1]), "is a parameter"],
    [() => new nn.GRU(1, 1).weights, "weight_ih_l0", () => ones([3, 1]), "weight_ih_l0 is a parameter"],
    [() => new Scaler(), "mean", () => 0, "Scaler.mean is a buffer, and 0 in its place"],
    [() => new Scaler(), "scales", () => [tensor(2)], "Scaler.scales.0 is a parameter"],
    [() => new Scaler(), "mean", () => nn.parameter(ones([2])).mul(2), "tensor.detach()"],
  ])("is refused, and changes nothing: %#", (make, key, value, message) => {
    const module = make();
    const before = module[key];
    expect(() => Reflect.set(module, key, value())).toThrow(message);
    expect(module[key]).toBe(before);
  });

  test("a layer cannot be deleted from a Sequential, or put in its private Map", () => {
    expect(() => delete pair()[0]).toThrow("no effect");
    expect(() => Object.assign(pair().layers, { 0: new nn.Tanh() })).toThrow(TypeError);
  });

  test("a class field cannot stand in for requiresGrad()", () => {
    class Frozen extends Scaler {
      override requiresGrad = false;
    }
    expect(() => new Frozen()).toThrow("Call requiresGrad(false)");
  });

  test("fields of a user's own may have any name", () => {
    class Mine extends nn.Sequential {
      shortcut = new nn.Linear(1, 1);
      grad = null;
      constructor() {
        super();
        Object.assign(this, { shape: [2], data: ones([1]), device: "cpu", grad: ones([1]), gate: new nn.Tanh() });
      }
    }
    expect(new Mine()).toMatchObject({ shape: [2], device: "cpu" });
  });

  test("a parameter may be replaced by another, or removed", () => {
    const layer = Object.assign(new nn.Linear(1, 1), { weight: nn.parameter(tensor([[3]])), bias: null });
    expect([Object.keys(layer.stateDict()), values(layer.forward(ones([1])))]).toEqual([["weight"], [3]]);
  });

  test("a size may follow the weights", () => {
    const layer = Object.assign(new nn.Linear(1, 1), { weight: nn.parameter(ones([4, 1])), outFeatures: 4 });
    expect(layer.outFeatures).toBe(4);
  });

  test("a buffer stays one, outlives a scope, and leaves the old handle alone", () => {
    const model = new Scaler();
    const first = model.mean;
    scope(() => void Object.assign(model, { mean: tensor([[1, 2]]).select(0, 0) }));
    for (let i = 0; i < 2; i++) compile(model.forward)(ones([2]));
    const saved = model.stateDict();
    expect([values(saved.mean), values(first)]).toEqual([
      [3, 4],
      [0, 0],
    ]);
    model.mean = ones([2]).detach();
    model.loadStateDict(saved);
    expect(values(model.mean)).toEqual([3, 4]);
  });

  test("a buffer that was null is saved once it is set", () => {
    expect(Object.keys(Object.assign(new nn.BCELoss(), { weight: ones([1]) }).stateDict())).toEqual(["weight"]);
  });

  test("inside a container, a buffer stays one, and a lost parameter is reported", () => {
    const model = new Scaler();
    model.stats.low = tensor(-1);
    model.stats.all.set("high", tensor(1));
    const saved = new nn.Sequential(model).stateDict();
    expect([saved["0.stats.low"], saved["0.stats.all.high"]].flatMap(values)).toEqual([-1, 1]);
    model.stats = { low: tensor(-2), all: new Map([["high", tensor(2)]]) };
    expect(model.buffers().flatMap(values)).toEqual([0, 0, -2, 2]);
    model.scales[0] = tensor(2);
    expect(() => model.parameters()).toThrow("Scaler.scales.0 is a parameter");
  });
});

describe("the arguments of forward", () => {
  const x = () => randn([2, 2, 2]);
  const block = (Layer) => () => new Layer(2, 1, { dimFeedforward: 2 });
  const ARGUMENTS = {
    Softmax: [{ dim: 0 }],
    LogSoftmax: [{ dim: 0 }],
    Unflatten: [0, [1, 2]],
    Sequential: [],
    TransformerEncoder: [block(nn.TransformerEncoderLayer), 1],
    TransformerDecoder: [block(nn.TransformerDecoderLayer), 1],
  };
  const layers = Object.entries(nn).filter(([, value]) => value.prototype instanceof nn.Module);
  const make = (name, Layer) => {
    for (const count of [0, 1, 2, 3]) {
      try {
        return new Layer(...(ARGUMENTS[name] ?? Array(count).fill(2)));
      } catch {}
    }
  };

  test.each(layers)("%s refuses one more than it takes", (name, Layer) => {
    const inputs = Array.from({ length: Layer.prototype.forward.length }, x);
    expect(() => make(name, Layer).forward(...inputs, { lengths: [1] })).toThrow("cannot use {lengths: [1]}");
  });

  test("undefined, null and what map adds are no arguments", () => {
    const layer = new nn.ReLU();
    expect(values(layer.forward(tensor([-1]), undefined, null))).toEqual([0]);
    expect([tensor([-1]), tensor([2])].map(layer.forward).flatMap(values)).toEqual([0, 2]);
  });

  test("a user's own forward takes what JavaScript gives it", () => {
    class Scaled extends nn.ReLU {
      override forward(input: Tensor, factor = 1) {
        return super.forward(input).mul(factor);
      }
    }
    expect(values(new Scaled().forward(tensor([2]), 3))).toEqual([6]);
    expect(values(new Scaler().forward(tensor([2]), "unused"))).toEqual([2]);
  });
});

describe("a module that eval() cannot reach", () => {
  class Probe extends nn.Module {
    forward() {
      return this.training;
    }
  }
  class Holder extends nn.Module {
    readonly #hidden;
    constructor(hidden) {
      super();
      this.#hidden = hidden;
    }
    forward(...inputs) {
      return this.#hidden.forward(...inputs);
    }
    predict() {
      return this.#hidden.forward();
    }
  }

  test("follows the module that runs it, back and forth", () => {
    const probe = new Probe();
    class Arrow extends nn.Module {
      forward = () => probe.forward();
    }
    for (const model of [new Holder(probe), new Holder(new Holder(new nn.Sequential(probe))), new Arrow()]) {
      expect([model.forward(), model.eval().forward(), model.train().forward()]).toEqual([true, false, true]);
    }
    expect(new Holder(probe).eval().predict()).toBe(false);
    expect(nn.withRoot(new Probe().eval(), () => probe.forward())).toBe(false);
    expect(probe.forward()).toBe(true);
  });

  test("follows generators, getters and methods that are fields", async () => {
    class Many extends nn.Module {
      readonly #probe = new Probe();
      arrow = () => this.#probe.forward();
      get got() {
        return this.#probe.forward();
      }
      *[Symbol.iterator]() {
        for (let i = 0; i < 2; i++) yield this.#probe.forward();
      }
      async *stream() {
        yield this.#probe.forward();
      }
    }
    const model = new Many();
    for (const mode of [true, false, true]) {
      model.train(mode);
      const { arrow } = model;
      expect([arrow(), model.got, ...model, (await model.stream().next()).value]).toEqual(Array(5).fill(mode));
    }
  });

  class Late extends nn.Module {
    visible = new Probe();
    readonly #hidden;
    constructor(hidden) {
      super();
      this.#hidden = hidden;
    }
    async predict(wait = Promise.resolve()) {
      await wait;
      return [this.visible.forward(), this.#hidden.forward()];
    }
    async *stream() {
      yield await this.#hidden;
      yield await Promise.resolve().then(() => this.#hidden.forward());
    }
  }

  test("after an await it is refused, unless it has been given a mode", async () => {
    for (const hidden of [new Probe(), new nn.Sequential(new Probe())]) {
      const model = new Late(hidden);
      expect(await model.predict()).toEqual([true, true]);
      await expect(model.eval().predict()).rejects.toThrow("an async method of Late");
      const stream = model.stream();
      await stream.next();
      await expect(stream.next()).rejects.toThrow("an async method of Late");
      hidden.eval();
      expect(await model.predict()).toEqual([false, false]);
    }
  });

  test("other models go on training while one awaits in eval mode", async () => {
    const [ran, told, later] = [new Probe(), new Probe().train(), new Probe()];
    ran.forward();
    const waiting = new Late(new Probe().eval()).eval().predict();
    expect([ran.forward(), told.forward(), later.training]).toEqual([true, true, true]);
    await waiting;
    expect(later.forward()).toBe(true);
  });

  test("drops nothing and learns no statistics", () => {
    const input = randn([4, 2, 2]);
    const [norm, attention] = [new nn.BatchNorm1d(2), new nn.MultiheadAttention(2, 1, { dropout: 0.9 })];
    const runs = [
      [new nn.Dropout(), input],
      [norm, input],
      [attention, input, input, input],
      [new nn.GRU(2, 2, { numLayers: 2, dropout: 0.9 }), input],
    ];
    for (const [layer, ...inputs] of runs) {
      const [hidden] = [new Holder(layer).eval().forward(...inputs)].flat();
      expect(values(hidden)).toEqual(values([layer.eval().forward(...inputs)].flat()[0]));
    }
    expect(values(norm.numBatchesTracked)).toEqual([0]);
  });

  test("one that two models share follows each", () => {
    const probe = new Probe().train();
    const [student, teacher] = [new Holder(probe), new Holder(probe).eval()];
    expect([teacher.forward(), student.forward()]).toEqual([false, true]);
  });

  test("a hidden teacher stays in eval mode", () => {
    expect(new Holder(new Probe().eval()).train().forward()).toBe(false);
  });

  test("one that is told to train afterwards does, and so does what it hides", () => {
    const [hidden, visible] = [new Probe(), new Holder(new Probe())];
    const [first, second] = [new Holder(hidden).eval(), new nn.Sequential(visible).eval()];
    hidden.train();
    visible.train();
    expect([first.forward(), second.forward()]).toEqual([true, true]);
  });

  test("a module that the model can reach keeps its own mode", () => {
    class Stubborn extends Probe {
      override train() {
        return this;
      }
    }
    expect(new nn.Sequential(new Stubborn()).eval().forward()).toBe(true);
    const adapter = new Probe();
    const model = Object.assign(new Holder(new Holder(adapter).eval()), { adapter });
    expect(model.forward()).toBe(true);
  });
});

test.each(["data", "requires_grad"])("setting a weight's %s, as in PyTorch, throws", (name) => {
  const { weight } = new nn.Linear(1, 1);
  expect(() => Object.assign(weight, { [name]: weight.detach() })).toThrow(`${name} would have no effect`);
});

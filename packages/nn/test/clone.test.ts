import { compile, distributions, gelu, getRandomState, randint, randn, type Tensor, tensor } from "@kindling/tensor";
import { describe, expect, test } from "vitest";
import * as nn from "../src/index.ts";
import { values } from "./setup.ts";

class Holder extends nn.Module {
  constructor(fields: object) {
    super();
    Object.assign(this, fields);
  }
}

describe("clone", () => {
  test("it keeps values, ties, cycles, modes and what is frozen, and then goes its own way", () => {
    class Net extends nn.Module {
      words = new nn.Embedding(3, 2);
      head = new nn.Linear(2, 3, { bias: false });
      parts = {
        list: [new nn.BatchNorm1d(2).eval()],
        owners: new Map([[this.head, this]]),
        seen: new Set([this.head]),
      };
      mask = tensor([1, 0, 1]);
      table = Float32Array.of(1);
      prior = new distributions.Normal(this.words.weight, 1);

      forward(ids: Tensor) {
        return this.head.forward(this.parts.list[0].forward(this.words.forward(ids))).mul(this.mask);
      }
    }
    const [net, ids] = [new Net(), randint(3, [4])];
    net.head.weight = net.words.weight;
    net.parts.list[0].requiresGrad(false);
    net.forward(ids).sum().backward();
    const [before, random] = [values(net.forward(ids)), getRandomState()];
    const copy = compile(() => net.clone())();

    expect([values(copy.forward(ids)), String(copy), getRandomState()]).toEqual([before, String(net), random]);
    expect(copy.namedParameters().map(([name, each]) => [name, each.requiresGrad, each.grad])).toEqual([
      ["words.weight", true, null],
      ["parts.list.0.weight", false, null],
      ["parts.list.0.bias", false, null],
    ]);
    expect(copy.parts.owners.get(copy.head)).toBe(copy);
    expect(copy.parts.seen.has(copy.head)).toBe(true);
    expect(() => Object.assign(copy.head, { bias: randn([3]) })).toThrow("is a parameter");
    nn.init.zeros(copy.words.weight);
    expect([...values(copy.head.weight), ...values(copy.prior.mean)]).toEqual(new Array(12).fill(0));
    copy.mask.assign(tensor([0, 0, 0]));
    copy.table[0] = 2;
    copy.dispose();
    expect([values(net.forward(ids)), net.table[0]]).toEqual([before, 1]);
  });

  test.each<[() => nn.Module, number[]]>([
    [() => new nn.Sequential(new nn.Conv1d(2, 2, 3, { padding: 1, paddingMode: "reflect" }), new nn.GELU()), [2, 2, 4]],
    [() => new nn.ConvTranspose3d(2, 1, 2).to("bfloat16"), [2, 1, 2, 2]],
    [() => new nn.LSTM(4, 2, { bidirectional: true }), [3, 2, 4]],
    [() => new nn.GRUCell(4, 2), [3, 4]],
    [() => new nn.RotaryEmbedding(4, { base: 7, scale: 2 }), [3]],
    [() => new nn.TransformerEncoder(() => new nn.TransformerEncoderLayer(4, 2, { dimFeedforward: 3 }), 2), [3, 2, 4]],
  ])("a built-in layer gives the same: %#", (make, shape) => {
    const [layer, input] = [make().eval(), randn(shape)];
    const run = (each: nn.Module) => [(each as nn.Linear).forward(input)].flat(2).map(values);
    const [copy, expected] = [layer.clone(), run(layer)];
    expect(Object.keys(copy.stateDict())).toEqual(Object.keys(layer.stateDict()));
    layer.dispose();
    expect(run(copy)).toEqual(expected);
  });

  test("ops, and functions and hooks that use only their arguments, are shared", () => {
    // As text, since the test runner renames imports.
    const callsOp = new Function("gelu", 'return (x) => gelu(x, { approximate: "tanh" }).mul(1e-3)')(gelu);
    const holder = new Holder({ gelu, callsOp, method: (x: Tensor) => x.relu().sum(-1), kind: nn.Linear });
    expect({ ...holder.clone() }).toEqual({ ...holder });
    const layer = new nn.Identity();
    const hook = layer.registerForwardHook((_layer, _inputs, output) => output.mul(2));
    const copy = layer.clone();
    hook.remove();
    expect(values(copy.forward(tensor([4])))).toEqual([8]);
  });

  test("what might still use the original is refused by its path", () => {
    class Secret extends nn.Linear {
      #gain = 2;
      gain = this.#gain;
    }
    class Arrow extends nn.Module {
      layer = new nn.ReLU();
      forward = (x: Tensor) => this.layer.forward(x);
    }
    const [outer, hooked] = [randn([1]), new nn.ReLU()];
    hooked.registerForwardPreHook((_layer, [x]) => x.add(outer));
    const refuses = (field: unknown, message: string) =>
      expect(() => new Holder({ field }).clone()).toThrow(`clone: ${message}`);
    refuses([new Secret(1, 1)], "Holder.field.0 has private members");
    refuses(new nn.KVCache(2), "Holder.field has private members");
    refuses(new WeakMap(), "Holder.field has private members");
    refuses(new Arrow(), "Holder.field.forward is a function that may use the original");
    refuses(hooked, "a hook or an adapter of Holder.field is a function");
    for (const closure of [
      (x: Tensor) => (x ? outer : x),
      (x = outer) => x,
      () => [...[outer]],
      outer.add.bind(outer),
    ]) {
      refuses(closure, "Holder.field is a function");
    }
  });
});

test("summary shows each output, and changes nothing, even of a model that counts its calls", () => {
  class Counting extends nn.Module {
    norm = new nn.BatchNorm1d(2);
    calls = nn.buffer(tensor(0));

    forward(x: Tensor, shift: number) {
      this.calls.assign(this.calls.add(1));
      return { noisy: this.norm.forward(x).add(randn([2]).add(shift)) };
    }
  }
  const [holder, x] = [new Holder({ inner: new Counting() }), randn([5, 2])];
  const model = Object.assign(holder, { forward: (input: Tensor) => Reflect.get(holder, "inner").forward(input, 1) });
  const state = () => [
    Object.values(model.stateDict()).map(values),
    getRandomState(),
    model.modules().map((each) => each.training),
  ];
  const before = state();
  expect(nn.summary(model, x)).toMatch(/inner +Counting +\[5, 2\] +4\ninner.norm +BatchNorm1d +\[5, 2\] +4\n/);
  expect(() => nn.summary(model, x.t())).toThrow("the second of size 2");
  expect(state()).toEqual(before);
  expect(nn.summary(model)).toBe(model.summary());
});

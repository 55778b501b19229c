import { describe, expect, test } from "vitest";
import * as k from "../src/index.ts";
import { nn, optim, type Tensor } from "../src/index.ts";

await k.init({ device: "cpu" });

const planOf = (fn: () => unknown, options = {}) => k.explain(k.compile(fn, options)).plans[0];
const count = (fn: () => unknown) => planOf(fn).kernels.length;

function trainer(model: nn.Module, loss: () => Tensor, optimizer = new optim.Adam(model.parameters())) {
  const step = () => {
    optimizer.zeroGrad();
    loss().backward();
    optimizer.step();
  };
  k.compile(step)();
  return step;
}

describe("simplification", () => {
  const x = k.randn([64, 64]);

  test("dead code goes, and equal ops run once", () => {
    const { kernels } = planOf(() => {
      x.cumsum(0);
      return x.matmul(x).add(x.matmul(x));
    });
    expect(kernels.map(({ kind }) => kind)).toEqual(["contract"]);
  });

  test("views are folded into indexing", () => {
    expect(count(() => x.exp().transpose(0, 1).narrow(0, 3, 8).flip([1]).add(1))).toBe(1);
  });

  test("equal numbers are not merged, as they may differ next time", async () => {
    const f = k.compile((a: number, b: number) =>
      k
        .ones([1])
        .mul(a)
        .add(k.ones([1]).mul(b)),
    );
    expect([await f(2, 2).item(), await f(2, 5).item()]).toEqual([4, 7]);
  });
});

describe("fusion", () => {
  const [x, gradient] = [k.randn([96, 64], { requiresGrad: true }), k.randn([96, 64])];
  const labels = k.randint(64, [96]);
  const handWritten = (input: Tensor) => {
    const centred = input.sub(input.mean({ dim: -1, keepdim: true }));
    return centred.div(centred.square().mean({ dim: -1, keepdim: true }).add(1e-5).sqrt());
  };
  const norm = new nn.LayerNorm(64);

  test("a chain with several outputs is one kernel", () => {
    const f = () => {
      const shared = gradient.mul(2).tanh();
      return [shared, shared.add(1), shared.sigmoid()];
    };
    expect(count(f)).toBe(1);
  });

  test.each<[string, (input: Tensor) => Tensor]>([
    ["softmax", (input) => input.softmax({ dim: -1 })],
    ["LayerNorm", (input) => norm.forward(input)],
    ["a norm written by hand", handWritten],
    ["cross-entropy", (input) => nn.crossEntropy(input, labels)],
  ])("%s and its gradient take one or two kernels each", (_, f) => {
    expect(count(() => k.noGrad(() => f(x)))).toBeLessThanOrEqual(2);
    x.grad = null;
    norm.zeroGrad();
    const y = k.compile(f)(x);
    const seed = y.ndim === 0 ? k.tensor(1) : gradient;
    expect(count(() => y.backward({ gradient: seed }))).toBeLessThanOrEqual(2);
  });

  test("bias, activation and residual are a contraction's epilogue", () => {
    const layer = new nn.Linear(64, 64);
    const { kernels } = planOf(() => k.noGrad(() => layer.forward(x).relu().add(x)));
    expect(kernels.map(({ kind }) => kind)).toEqual(["contract"]);
  });

  test("a weight gradient over a small batch of large images is summed in many parts", async () => {
    const weight = k.ones([8, 4, 3, 3], { requiresGrad: true });
    const { kernels } = planOf(() =>
      k
        .conv2d(k.ones([2, 4, 130, 130]), weight)
        .sum()
        .backward(),
    );
    expect(kernels.map(({ size }) => size)).toContain("288 over 16");
    expect(new Set(await weight.grad.data())).toEqual(new Set([2 * 128 * 128]));
  });

  test("Adam updates 40 parameters in a few kernels, in place", () => {
    const parameters = Array.from({ length: 40 }, (_, i) => k.scope(() => nn.parameter(k.randn([i + 2, 3]))));
    for (const parameter of parameters) parameter.grad = k.onesLike(parameter);
    const optimizer = new optim.Adam(parameters);
    k.compile(() => optimizer.step())();
    const { kernels, outputBytes } = planOf(() => optimizer.step());
    expect(kernels.length).toBeLessThanOrEqual(3);
    expect(outputBytes).toBe(0);
  });
});

describe("memory", () => {
  const block = () =>
    new nn.Sequential(new nn.Conv2d(16, 16, 3, { padding: 1, bias: false }), new nn.BatchNorm2d(16), new nn.ReLU());
  const activation = 4 * 16 * 16 * 32 * 32;

  function residualNet(run = (f: (x: Tensor) => Tensor, x: Tensor) => f(x)) {
    const blocks = Array.from({ length: 4 }, () => new nn.Sequential(block(), block(), block()));
    const images = k.randn([16, 16, 32, 32]);
    const forward = () => blocks.reduce((x, body) => run((input) => body.forward(input).add(input), x), images);
    return trainer(new nn.Sequential(...blocks), () => forward().square().mean());
  }

  function transformer() {
    const layer = () => new nn.TransformerEncoderLayer(32, 4, { dimFeedforward: 96 });
    const [model, tokens] = [new nn.Sequential(layer(), layer()), k.randn([24, 5, 32])];
    return trainer(model, () => model.forward(tokens).square().mean());
  }

  test.each([
    ["a residual network", residualNet],
    ["a transformer", transformer],
  ])("the arena of %s is within a tenth of the live peak, and the default schedule is the leanest", (_, make) => {
    const step = make();
    const plans = ["minMemory", "sequential", "breadthFirst"].map((schedule) => planOf(step, { schedule }));
    for (const { arenaBytes, peakLiveBytes } of plans) expect(arenaBytes).toBeLessThanOrEqual(1.1 * peakLiveBytes);
    expect(plans[0].peakLiveBytes).toBe(Math.min(...plans.map(({ peakLiveBytes }) => peakLiveBytes)));
  });

  test("cheap values are recomputed, and a checkpoint keeps fewer still", () => {
    const [plain, checkpointed] = [planOf(residualNet()), planOf(residualNet(k.checkpoint))];
    // Keeping the result of each convolution and of each ReLU would take 24.
    expect(plain.peakLiveBytes / activation).toBeLessThan(21);
    expect(checkpointed.peakLiveBytes).toBeLessThan(0.7 * plain.peakLiveBytes);
  });

  test("an activation that only a gate's gradient needs is not kept", () => {
    const [layers, shape] = [8, [512, 512]];
    const [x, gate, up] = [k.randn(shape, { requiresGrad: true }), k.randn(shape), k.randn(shape)];
    const step = () => {
      let h = x;
      for (let i = 0; i < layers; i++) h = k.silu(k.linear(h, gate)).mul(k.linear(h, up));
      h.sum().backward();
    };
    // Both products of each layer are kept, and no third tensor.
    expect(planOf(step).peakLiveBytes / (4 * x.numel())).toBeLessThan(2.5 * layers);
  });

  test("attention over a long context never stores the scores", () => {
    const [q, key, value] = [0, 1, 2].map(() => k.randn([1, 1, 4096, 8], { requiresGrad: true }));
    const attend = () => k.scaledDotProductAttention(q, key, value, null, { isCausal: true }).sum().backward();
    expect(planOf(attend).arenaBytes).toBeLessThan((4 * 4096 * 4096) / 2);
  });

  test("inputs of ever-changing length leave nothing on the device", () => {
    const run = (from: number) => {
      for (let n = from; n < from + 1500; n++) k.scope(() => void k.ones([n]).mul(2).sum());
      return k.memoryUsage().usedBytes;
    };
    const warm = run(1000);
    expect(run(2500)).toBeLessThanOrEqual(warm);
  });
});

test("100,000 chained ops overflow no stack, forward or backward", async () => {
  const x = k.tensor([0, 1], { requiresGrad: true });
  const y = k.compile(() => {
    let sum = x;
    for (let i = 0; i < 100_000; i++) sum = sum.add(1);
    sum.sum().backward();
    return sum.detach();
  })();
  expect(await y.toArray()).toEqual([100_000, 100_001]);
  expect(await x.grad.toArray()).toEqual([1, 1]);
});

describe("inspection", () => {
  class Net extends nn.Module {
    'odd "name"' = new nn.Linear(8, 8);
    forward(x: Tensor) {
      return this['odd "name"'].forward(x).relu().cumsum(1);
    }
  }
  const [net, x] = [new Net(), k.randn([4, 8])];
  const predict = k.compile(() => k.noGrad(() => net.forward(x)));

  test("explain gives the kernels as text, JSON and DOT", () => {
    const explanation = k.explain(predict);
    const [{ kernels }] = JSON.parse(JSON.stringify(explanation)).plans;
    expect(kernels).toMatchObject([
      { kind: "contract", reads: [], liveBytes: 128, sources: [{ op: "linear" }, { op: "relu" }] },
      { kind: "scan", reads: [0], sources: [{ op: "cumsum" }] },
    ]);
    expect(String(explanation)).toMatch(/0 +contract .*linear.*odd "name".*relu.*\n1 +scan/);
    expect(explanation.toDot()).toMatch(/odd \\"name\\".*p0k0 -> p0k1/s);
  });

  test("profile gives each kernel's time, op and layer, as a table and a trace", async () => {
    const result = await k.profile(() => [predict(), predict()]);
    expect(result.kernels.map(({ calls }) => calls)).toEqual([2, 2]);
    expect(result.milliseconds).toBeGreaterThan(0);
    expect(String(result)).toMatch(/contract .*linear.*odd "name"/);
    const { traceEvents } = JSON.parse(result.toChromeTrace());
    expect(traceEvents.map(({ cat }) => cat)).toEqual(["contract", "scan", "contract", "scan"]);
  });
});

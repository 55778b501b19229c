import { describe, expect, test, vi } from "vitest";
import * as k from "../../src/index.ts";
import { nn, optim, type Tensor } from "../../src/index.ts";

type Wrap = <Args extends unknown[], R>(fn: (...args: Args) => R) => (...args: Args) => R;

const eager: Wrap =
  (fn) =>
  (...args) =>
    k.scope(() => fn(...args));
const compiled: Wrap = (fn) => k.compile(fn);

const numbers = async (tensors: Tensor[]) =>
  (await Promise.all(tensors.map((tensor) => tensor.data()))).flatMap((data) => Array.from(data));

/** Runs a program eagerly and compiled, from one seed. */
async function expectSame(program: (wrap: Wrap) => Promise<number[]>, other: Wrap = compiled) {
  k.manualSeed(7);
  const expected = await program(eager);
  k.manualSeed(7);
  const actual = await program(other);
  expect(actual).toHaveLength(expected.length);
  expect(expected.length).toBeGreaterThan(0);
  const worst = Math.max(...expected.map((value, i) => Math.abs(actual[i] - value) / (1e-5 + 1e-4 * Math.abs(value))));
  expect(worst).toBeLessThanOrEqual(1);
}

function classifier() {
  const model = new nn.Sequential(
    new nn.Linear(6, 16, { bias: false }),
    new nn.BatchNorm1d(16),
    new nn.Tanh(),
    new nn.Dropout({ p: 0.25 }),
    new nn.Linear(16, 3),
  );
  const optimizer = new optim.Adam(model.parameters(), { lr: 0.01 });
  const train = (x: Tensor, y: Tensor, forward = (input: Tensor) => model.forward(input)) => {
    optimizer.zeroGrad();
    const loss = nn.crossEntropy(forward(x), y);
    loss.backward();
    optimizer.step();
    return loss;
  };
  const batch = (size: number) => [k.randn([size, 6]), k.randint(3, [size])] as const;
  const state = () => numbers(Object.values(model.stateDict()));
  return { model, optimizer, train, batch, state };
}

export function describeCompiledSteps() {
  describe("compile never changes a result", () => {
    test("30 steps of Adam with a schedule and dropout", () =>
      expectSame(async (wrap) => {
        const { optimizer, train, batch, state } = classifier();
        const scheduler = new optim.CosineAnnealingLR(optimizer, { tMax: 30 });
        const step = wrap(train);
        const losses = [];
        for (let i = 0; i < 30; i++) {
          losses.push(step(...batch(8)));
          scheduler.step();
        }
        return [...(await numbers(losses)), ...(await state())];
      }));

    test("a JavaScript branch or number that changes between calls", async () => {
      const f = k.compile((x: Tensor, n: number) => (n % 2 === 0 ? x.mul(n) : x.add(n)).add(x.mul(2)));
      const results = [0, 1, 2, 3, 4].map((n) => f(k.tensor([10]), n));
      expect(await numbers(results)).toEqual([20, 31, 40, 33, 60]);
    });

    test("a short last batch", () =>
      expectSame(async (wrap) => {
        const { train, batch, state } = classifier();
        const step = wrap(train);
        for (const size of [8, 8, 8, 3, 8, 8, 3]) step(...batch(size));
        return state();
      }));

    test("training alternating with evaluation", () =>
      expectSame(async (wrap) => {
        const { model, train, batch } = classifier();
        const [step, predict] = [wrap(train), wrap((x: Tensor) => k.noGrad(() => model.forward(x)))];
        const predictions = [];
        for (let i = 0; i < 4; i++) {
          model.train();
          step(...batch(8));
          model.eval();
          predictions.push(predict(batch(8)[0]));
        }
        return numbers(predictions);
      }));

    test("an unrolled RNN", () =>
      expectSame(async (wrap) => {
        const [input, recurrent] = [new nn.Linear(3, 5), new nn.Linear(5, 5)];
        const optimizer = new optim.SGD([...input.parameters(), ...recurrent.parameters()], { lr: 0.1 });
        const step = wrap((sequence: Tensor) => {
          let h = k.zeros([2, 5]);
          for (let t = 0; t < 12; t++) h = input.forward(sequence.select(0, t)).add(recurrent.forward(h)).tanh();
          optimizer.zeroGrad();
          h.square().mean().backward();
          optimizer.step();
          return h.detach();
        });
        return numbers([0, 1, 2].map(() => step(k.randn([12, 2, 3]))));
      }));

    test("a read in the middle of a compiled function", async () => {
      const counter = k.tensor([1]);
      const reads: Promise<number>[] = [];
      const bump = k.compile(() => {
        reads.push(counter.item());
        counter.assign(counter.mul(2));
        reads.push(counter.add(0.5).item());
        counter.assign(counter.add(1));
      });
      bump();
      bump();
      expect(await Promise.all([...reads, counter.item()])).toEqual([1, 2.5, 3, 6.5, 7]);
    });

    test("nested compile", async () => {
      const inner = k.compile((x: Tensor) => x.mul(2).add(1));
      const outer = k.compile((x: Tensor) => inner(inner(x)).sum());
      expect(await outer(k.tensor([1, 2])).item()).toBe(18);
      expect(await inner(k.tensor([1, 2])).toArray()).toEqual([3, 5]);
      const x = k.tensor([1, 2]);
      expect(k.explain(() => outer(x)).plans.map(({ kernels }) => kernels.length)).toEqual([1]);
    });

    test("an exception in the middle of a step changes and leaks nothing, and the next step works", async () => {
      const { model, train, batch } = classifier();
      const [x, y] = batch(8);
      const calls = k.tensor(0);
      const step = k.compile((fail: boolean) => {
        calls.assign(calls.add(1));
        train(x, y, (input) => {
          const logits = model.forward(input);
          if (fail) throw new Error("on purpose");
          return logits;
        });
      });
      step(false);
      step(false);
      const before = k.memoryUsage().usedBytes;
      for (let i = 0; i < 5; i++) expect(() => step(true)).toThrow("on purpose");
      step(false);
      expect(await calls.item()).toBe(3);
      // Earlier tests' garbage may have been collected meanwhile.
      expect(k.memoryUsage().usedBytes).toBeLessThanOrEqual(before);
      expect((await numbers(model.parameters())).every(Number.isFinite)).toBe(true);
    });

    test.each([
      ["eager", eager],
      ["compiled", compiled],
    ])("checkpoint repeats dropout and does not repeat batch norm's update, %s", (_, mode) =>
      expectSame(
        async (wrap) => {
          const { model, train, batch, state } = classifier();
          const forward = (x: Tensor) => (wrap === eager ? model.forward(x) : k.checkpoint(() => model.forward(x)));
          const step = wrap((x: Tensor, y: Tensor) => train(x, y, forward));
          for (let i = 0; i < 4; i++) step(...batch(8));
          return state();
        },
        (fn) => mode(fn),
      ),
    );

    test("an exponential fused with its row's maximum is the eager one, special values too", async () => {
      const rows = [0, -1e-9, -0.3, -20, -87.3, -87.4, -104, -3e38, -Infinity, Number.NaN].map((x) => [0, x]);
      const x = k.tensor([...rows, [Infinity, 1], [-Infinity, -Infinity]]);
      const terms = () => x.sub(x.amax(1, { keepdim: true })).exp();
      expect(await k.compile(terms)().toArray()).toEqual(await terms().toArray());
    });

    test("a range check is kept though its result is not", async () => {
      const f = k.compile((labels: Tensor) => void nn.crossEntropy(k.zeros([1, 10]), labels));
      await expect(async () => {
        f(k.tensor([12], { dtype: "int32" }));
        await k.synchronize();
      }).rejects.toThrow(/12/);
    });

    test("plans that keep missing the cache are reported once, with the reason", () => {
      const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
      const negated = k.compile((x: Tensor, times: number) =>
        Array.from({ length: times }).reduce<Tensor>((y) => y.neg(), x),
      );
      for (let length = 1001; length < 1061; length++) k.scope(() => void negated(k.ones([length]), 1));
      expect(warn).not.toHaveBeenCalled();
      for (let times = 2; times < 60; times++) k.scope(() => void negated(k.ones([1001]), times));
      expect(warn.mock.calls).toEqual([[expect.stringMatching(/it recorded 25 ops instead of 24/)]]);
      warn.mockRestore();
    });
  });
}

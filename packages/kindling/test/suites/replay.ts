import { describe, expect, test } from "vitest";
import * as k from "../../src/index.ts";
import { nn, optim, type Tensor } from "../../src/index.ts";

type Wrap = typeof k.compile;
const valuesOf = (tensors: Tensor[]) => Promise.all(tensors.map((tensor) => tensor.toArray()));

function training(wrap: Wrap) {
  k.manualSeed(3);
  const block = new nn.Sequential(new nn.Linear(4, 6), new nn.BatchNorm1d(6), new nn.Dropout({ p: 0.3 }));
  const model = new nn.Sequential(block, new nn.Linear(6, 3));
  const optimizer = new optim.Adam(model.parameters(), { lr: 0.01 });
  const [xs, ys] = [k.randn([64, 4]), k.randint(3, [64])];
  const scale = k.tensor(1);
  const job = {
    model,
    optimizer,
    scale,
    calls: 0,
    step: wrap(({ x, y }: { x: Tensor; y: Tensor }) => {
      job.calls++;
      optimizer.zeroGrad();
      const logits = model.forward(x.add(k.tensor([1, 0, 2, 0]))).mul(scale);
      const loss = nn.crossEntropy(logits, y);
      loss.backward();
      optimizer.step();
      return { loss, rest: [logits, "text"] as const };
    }),
    batch: (i: number, size = 8) => ({ x: xs.narrow(0, i % 50, size), y: ys.narrow(0, i % 50, size) }),
    state: () => valuesOf([...Object.values(model.stateDict()), ...model.parameters().flatMap((p) => p.grad ?? [])]),
  };
  return job;
}
type Job = ReturnType<typeof training>;

export function describeReplay() {
  describe("replay", () => {
    const CHANGES: Record<string, (job: Job) => unknown> = {
      nothing: () => {},
      "the learning rate": ({ optimizer }) => Object.assign(optimizer.paramGroups[0], { lr: 0.1 }),
      "the mode": ({ model }) => model.eval(),
      "a frozen weight": ({ model }) => Object.assign(model.parameters()[0], { requiresGrad: false }),
      "a step of some weights alone": ({ model, optimizer }) => {
        model.parameters()[0].grad = null;
        optimizer.step();
      },
      "a hook": ({ model }) => model.registerForwardHook((_, __, output) => (output as Tensor).mul(2)),
      "a tensor that the step only reads": ({ scale }) => scale.assign(k.tensor(3)),
      "two weights that now share their storage": ({ model }) => model.parameters()[2].assign(model.parameters()[1]),
      "cleared gradients": ({ optimizer }) => optimizer.zeroGrad(),
      "a snapshot that is loaded later": ({ model, optimizer }) => {
        model.loadStateDict(model.stateDict());
        optimizer.loadStateDict(optimizer.stateDict());
      },
      "a short batch": (job) => job.step(job.batch(1, 5)),
      "a step that fails": async (job) => {
        const bad = { ...job.batch(0), y: k.full([8], 7, { dtype: "int32" }) };
        await expect(async () => job.step(bad).loss.item()).rejects.toThrow(/crossEntropy.* 7 /);
      },
    };

    test.each(Object.keys(CHANGES))("has compile's bits, and sees a change of %s at once", async (change) => {
      const run = async (wrap: Wrap) => {
        const job = training(wrap);
        const results = [];
        for (let i = 0; i < 28; i++) {
          if (i === 12) await CHANGES[change](job);
          const { loss, rest } = job.step(job.batch(i));
          results.push(await valuesOf([loss, rest[0]]), rest[1]);
        }
        return { calls: job.calls, outcome: [results, await job.state(), k.getRandomState()] };
      };
      const [compiled, replayed] = [await run(k.compile), await run(k.replay)];
      expect(replayed.outcome).toEqual(compiled.outcome);
      expect(replayed.calls).toBeLessThan(compiled.calls / 2);
    });

    test("has compile's bits when an argument picks one of several heads", async () => {
      const run = (wrap: Wrap) => {
        k.manualSeed(1);
        const [trunk, ...heads] = Array.from({ length: 5 }, () => new nn.Linear(4, 4));
        const parameters = [trunk, ...heads].flatMap((layer) => layer.parameters());
        const optimizer = new optim.Adam(parameters, { lr: 0.1 });
        const step = wrap((x: Tensor, head: number) => {
          optimizer.zeroGrad();
          heads[head].forward(trunk.forward(x)).square().mean().backward();
          optimizer.step();
        });
        for (let i = 0; i < 40; i++) step(k.randn([2, 4]), i % 20 < 16 ? 0 : i % 4);
        return valuesOf(parameters);
      };
      expect(await run(k.replay)).toEqual(await run(k.compile));
    });

    test.each<[string, (w: Tensor, wrap: Wrap) => (call: number) => unknown]>([
      [
        "an update inside a compiled step",
        (w, wrap) => {
          const optimizer = new optim.SGD([w], { lr: 0.1 });
          const update = wrap(() => {
            optimizer.step();
            optimizer.zeroGrad();
          });
          return k.compile(() => {
            w.square().sum().backward();
            update();
          });
        },
      ],
      [
        "a temporary that is kept, assigned and freed",
        (w, wrap) => {
          const step = wrap(() => {
            const half = w.detach().div(2).keep();
            half.assign(half.add(1));
            w.assign(half);
            half.dispose();
          });
          return () => step();
        },
      ],
      [
        "a scheduler's step when an argument asks for it",
        (w, wrap) => {
          const optimizer = new optim.SGD([w], { lr: 0.1 });
          const scheduler = new optim.ExponentialLR(optimizer, { gamma: 0.5 });
          const step = wrap((isLast: boolean) => {
            optimizer.zeroGrad();
            w.square().sum().backward();
            optimizer.step();
            if (isLast) scheduler.step();
          });
          return (call) => step(call % 5 === 4);
        },
      ],
    ])("has compile's bits for %s", async (_, make) => {
      const [compiled, replayed] = [k.compile, k.replay].map((wrap: Wrap) => {
        const w = nn.parameter(k.tensor([1, 3]));
        const step = make(w, wrap);
        for (let call = 0; call < 20; call++) step(call);
        return w.toArray();
      });
      expect(await replayed).toEqual(await compiled);
    });

    test("sees at once that a module's field was deleted", async () => {
      const layer: nn.Module & { factor?: number } = Object.assign(new nn.Identity(), { factor: 2 });
      const [step, x] = [k.replay((x: Tensor) => x.mul(layer.factor ?? 3)), k.tensor(1)];
      for (let i = 0; i < 8; i++) step(x);
      delete layer.factor;
      expect(await step(x).item()).toBe(3);
    });

    test("has compile's bits with loss scaling, through overflows and a loaded scale", async () => {
      const run = async (wrap: Wrap) => {
        const w = nn.parameter(k.tensor([1, 2]));
        const [optimizer, scaler] = [new optim.Adam([w]), new optim.GradScaler({ growthInterval: 3 })];
        const first = scaler.stateDict();
        let calls = 0;
        const step = wrap((x: Tensor) => {
          calls++;
          optimizer.zeroGrad();
          scaler.scale(w.mul(x).square().sum()).backward();
          scaler.step(optimizer);
          scaler.update();
        });
        const seen = [];
        for (let i = 0; i < 40; i++) {
          if (i === 25) scaler.loadStateDict(first);
          step(k.tensor([1, i % 7 === 6 ? 1e30 : i]));
          seen.push(await scaler.getScale(), await w.toArray());
        }
        return { calls, seen };
      };
      const [compiled, replayed] = [await run(k.compile), await run(k.replay)];
      expect(replayed.seen).toEqual(compiled.seen);
      expect(replayed.calls).toBeLessThan(compiled.calls / 2);
    });

    test("refuses a step of loss scaling that leaves its update outside", () => {
      const w = nn.parameter(k.tensor([1]));
      const [optimizer, scaler] = [new optim.SGD([w], { lr: 0.1 }), new optim.GradScaler()];
      const step = k.replay(() => {
        optimizer.zeroGrad();
        scaler.scale(w.sum()).backward();
        scaler.step(optimizer);
      });
      expect(() => {
        for (let i = 0; i < 5; i++) {
          step();
          scaler.update();
        }
      }).toThrow(/reads or keeps/);
    });

    test.each([4, 64])("follows a cache's position, for heads of %i features", async (features) => {
      const xs = k.randn([1, 2, 24, features]).split(1, 2);
      const [compiled, replayed] = [k.compile, k.replay].map((wrap: Wrap) => {
        const cache = new nn.KVCache(24);
        const step = wrap((x: Tensor) => cache.attend(x, x, x, null, { window: 9 }).add(cache.positions(1)));
        return valuesOf(xs.map((x) => step(x)));
      });
      expect(await replayed).toEqual(await compiled);
    });

    test("gradients accumulate, and memory stays flat", async () => {
      const w = nn.parameter(k.tensor([1, 2]));
      const step = k.replay((x: Tensor) => w.mul(x).add(k.tensor(1)).sum().backward());
      const x = k.tensor([3, 4]);
      const used = [];
      for (let i = 0; i < 200; i++) {
        step(x);
        if (i % 100 === 50) used.push(await k.synchronize().then(() => k.memoryUsage().usedBytes));
      }
      expect(await w.grad?.toArray()).toEqual([600, 800]);
      expect(used[1]).toBeLessThanOrEqual(used[0]);
    });

    test.each<[string, (x: Tensor, call: number) => unknown, RegExp]>([
      ["a number", (x, call) => x.mul(call < 5 ? 1 : 2), /what it gave to mul/],
      ["a branch", (x, call) => (call < 5 ? x.exp() : x.log()), /what it gave to log/],
      ["an upload", (x, call) => x.add(k.tensor([call < 5 ? 1 : 2])), /what it gave to add/],
      ["a slice", (x, call) => k.zeros([12]).sliceScatter(x, 0, call < 5 ? 4 : 8, call < 5 ? 5 : 9), /to sliceScatter/],
      ["a result", (x, call) => [x.exp(), call < 5], /what it returned/],
    ])("throws when %s varies", (_, fn, message) => {
      let call = 0;
      const step = k.replay((x: Tensor) => fn(x, call));
      const x = k.tensor([1]);
      expect(() => {
        for (; call < 120; call++) step(x);
      }).toThrow(message);
    });

    test("refuses what it could not repeat, and changes nothing then", async () => {
      const w = nn.parameter(k.tensor([1]));
      const scheduler = new optim.StepLR(new optim.SGD([w], { lr: 1 }), { stepSize: 1 });
      const kept: unknown[] = [];
      const thrice = (fn: () => unknown) => {
        const step = k.replay(fn);
        return () => [step(), step(), step()];
      };
      expect(thrice(() => scheduler.step())).toThrow(/changes state on the host/);
      expect(scheduler.getLastLr()[0]).toBeCloseTo(0.01);
      expect(thrice(() => void kept.push(w.detach().exp().keep()))).toThrow(/reads or keeps/);
      expect(thrice(() => void kept.push(w.detach().exp().item()))).toThrow(/reads or keeps/);
      expect(thrice(() => w.exp())).toThrow(/requires a gradient.*noGrad/);
      expect(() => k.replay((x: Tensor) => x.exp())(w)).toThrow(/an argument requires a gradient/);
      await Promise.all(kept);
    });
  });

  test("a plain tensor that is frozen is no longer trained", async () => {
    const [frozen, other] = [0, 1].map(() => k.tensor([0], { requiresGrad: true }));
    const optimizer = new optim.SGD([frozen, other], { lr: 1 });
    const step = k.replay(() => {
      optimizer.zeroGrad();
      frozen.add(other).sum().backward();
      optimizer.step();
    });
    for (let i = 0; i < 42; i++) {
      frozen.requiresGrad = i < 40;
      step();
    }
    expect(await valuesOf([frozen, other])).toEqual([[-40], [-42]]);
  });
}

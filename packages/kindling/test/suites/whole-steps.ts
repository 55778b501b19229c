import { requireFinite, Transaction, walkState } from "@kindling/tensor/internal";
import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import * as k from "../../src/index.ts";
import { metrics, nn, optim, type Tensor } from "../../src/index.ts";
import { failingBackend } from "./failing-backend.ts";

const ints = (values: number[]) => k.tensor(values, { dtype: "int32" });

const OPTIMIZERS = {
  adam: (parameters: Tensor[]) => new optim.AdamW(parameters, { lr: 0.1, amsgrad: true }),
  momentum: (parameters: Tensor[]) => new optim.SGD(parameters, { lr: 0.1, momentum: 0.9 }),
  plain: (parameters: Tensor[]) => new optim.SGD(parameters, { lr: 0.1 }),
};
const MODES = ["compiled", "eager", "two plans"] as const;
const KINDS = ["allocation", "kernel", "index", "not finite", "throw"] as const;
type Kind = (typeof KINDS)[number];

interface Recipe {
  optimizer: keyof typeof OPTIMIZERS;
  mode: (typeof MODES)[number];
  /** Whether gradients add up over steps, or are cleared first or last. */
  zeroGrad: "never" | "first" | "last";
  scaled: boolean;
  goodSteps: number;
}

/** A step with every kind of state, and a probe between all its parts at which it can be made to fail. */
function training({ optimizer: kind, mode, zeroGrad, scaled }: Recipe) {
  k.manualSeed(3);
  const layers = [new nn.Embedding(5, 4), new nn.BatchNorm1d(4), new nn.Dropout({ p: 0.25 }), new nn.Linear(4, 3)];
  const model = new nn.Sequential(...layers);
  const optimizer = OPTIMIZERS[kind](model.parameters());
  const scheduler = new optim.ExponentialLR(optimizer, { gamma: 0.5 });
  const scaler = new optim.GradScaler({ enabled: scaled, growthInterval: 2 });
  const accuracy = new metrics.MulticlassAccuracy({ numClasses: 3 });
  const [x, y, good, bad] = [ints([0, 1, 4, 2]), ints([0, 2, 1, 1]), ints([0]), ints([9])];
  let mask: Tensor | undefined;
  let failure: { kind: Kind; at: number; fails: boolean } | undefined;
  let probes = 0;

  const probe = (value: Tensor) => {
    if (probes++ !== failure?.at) return value;
    const { kind, fails } = failure;
    if (kind === "throw" && fails) throw new Error("on purpose");
    const finite = value
      .detach()
      .sum()
      .mul(0)
      .add(kind === "not finite" && fails ? Infinity : 0);
    if (kind === "not finite") requireFinite(finite, () => new Error("not finite"));
    if (kind === "index") y.indexSelect(0, finite.to("int32").add(fails ? bad : good));
    return value;
  };
  const probeBothWays = k.differentiable({
    name: "probe",
    forward: ([value]) => probe(value),
    backward: (grad) => [probe(grad)],
  });
  const gradients = () => {
    if (zeroGrad === "first") optimizer.zeroGrad();
    mask ??= k.compile(() => k.ones([4, 3]).tril().keep())();
    const logits = layers.reduce((value, layer) => probeBothWays([layer.forward(value)]), x).mul(mask);
    accuracy.update(logits, y);
    scaler.scale(probeBothWays([nn.crossEntropy(logits, y)])).backward();
  };
  const update = () => {
    scaler.step(optimizer);
    probe(model.parameters()[0]);
    scaler.update();
    scheduler.step();
    if (zeroGrad === "last") optimizer.zeroGrad();
    probe(model.parameters()[1]);
  };
  const [whole, first, second] = [() => [gradients(), update()], gradients, update].map((fn) => k.compile(fn));

  return {
    async step(planned?: typeof failure) {
      [failure, probes] = [planned, 0];
      if (mode === "compiled") whole();
      else {
        const transaction = new Transaction(k.defaultDevice());
        transaction.run(mode === "eager" ? () => k.scope(() => [gradients(), update()]) : first);
        transaction.commit(mode === "eager" ? undefined : second);
      }
      await k.synchronize();
    },
    async state() {
      const grads = model.parameters().map(({ grad }) => grad);
      const all = { model, grads, accuracy, optimizer: optimizer.stateDict(), scaler: scaler.stateDict() };
      const tensors = walkState(all).filter(({ value }) => value instanceof k.Tensor);
      const values = await Promise.all(tensors.map(async ({ path, value }) => [path, [...(await value.data())]]));
      return { ...Object.fromEntries(values), random: k.getRandomState(), scheduler: scheduler.stateDict() };
    },
  };
}

export function describeWholeSteps(start: () => Promise<k.Backend>, { recipes }: { recipes: number }) {
  describe("a step happens whole or not at all", () => {
    let device: ReturnType<typeof failingBackend>;
    beforeAll(async () => {
      device = failingBackend(await start());
      k.useBackend(device.backend);
    });

    /** Fails the same step at each place in turn, until there is no place left and the step succeeds. */
    async function failEverywhere(recipe: Recipe, kind: Kind) {
      const isProbe = kind !== "allocation" && kind !== "kernel";
      const run = training(recipe);
      for (let i = 0; i < recipe.goodSteps; i++) await run.step();
      const before = await run.state();
      let at = 0;
      for (; ; at++) {
        if (!isProbe) device.arm({ [kind]: at });
        const error = await run.step(isProbe ? { kind, at, fails: true } : undefined).catch((error) => error);
        device.arm();
        if (!error) break;
        expect(at, "a step that no longer succeeds").toBeLessThan(1000);
        expect(error.message).toMatch(
          /no room|broken kernel|compiling .* failed|9 is out of range|not finite|on purpose/,
        );
        expect(await run.state(), `${kind} ${at}`).toEqual(before);
      }
      expect(at).toBeGreaterThan(isProbe ? 11 : 0);
      await run.step();
      const retried = await run.state();
      const clean = training(recipe);
      for (let i = 0; i < recipe.goodSteps + 2; i++) await clean.step();
      expect(retried).toEqual(await clean.state());
    }

    test.each(MODES.flatMap((mode) => KINDS.map((kind) => [mode, kind] as const)))(
      "%s, failing at every %s",
      (mode, kind) => {
        const recipe = fc.record({
          mode: fc.constant(mode),
          optimizer: fc.constantFrom(...Object.keys(OPTIMIZERS)),
          zeroGrad: fc.constantFrom("never", "first", "last"),
          scaled: fc.boolean(),
          goodSteps: fc.constantFrom(0, 1, 2),
        });
        const seed = 5 * MODES.indexOf(mode) + KINDS.indexOf(kind);
        const property = fc.asyncProperty(recipe, (each) => failEverywhere(each, kind));
        return fc.assert(property, { seed, numRuns: recipes, endOnFailure: true });
      },
    );

    function classifier() {
      k.manualSeed(1);
      const model = new nn.Sequential(
        new nn.Linear(4, 64),
        new nn.BatchNorm1d(64),
        new nn.Dropout(),
        new nn.Linear(64, 3),
      );
      const optimizer = new optim.Adam(model.parameters());
      const x = k.randn([2, 4]);
      const trainingStep = (y: Tensor) => {
        optimizer.zeroGrad();
        const loss = nn.crossEntropy(model.forward(x), y);
        loss.backward();
        optimizer.step();
        return loss;
      };
      const weights = () => Promise.all(model.parameters().map((parameter) => parameter.toArray()));
      return { trainingStep, weights, good: ints([0, 1]), bad: ints([0, 3]) };
    }

    test.each([0, 1])(
      "steps that are queued behind failed step %i fail with it, compiled or not",
      async (goodSteps) => {
        for (const wrap of [k.compile, (fn) => fn]) {
          const clean = classifier();
          for (let i = 0; i < goodSteps; i++) wrap(clean.trainingStep)(clean.good);
          const { trainingStep, weights, good, bad } = classifier();
          const step = wrap(trainingStep);
          for (let i = 0; i < goodSteps; i++) step(good);
          const losses = [];
          const error = await (async () => {
            for (const labels of [bad, good, good]) losses.push(step(labels));
            await k.synchronize();
          })().catch((error) => error);
          expect(error.message).toMatch(/^crossEntropy: .*3 /);
          expect(error.stack).toContain("trainingStep");
          for (const loss of losses) await expect(loss.item()).rejects.toThrow("its step failed: crossEntropy");
          expect(await weights()).toEqual(await clean.weights());
        }
      },
    );

    test("a scheduler that steps after a compiled step does not pass one that failed", async () => {
      const weight = nn.parameter(k.ones([1, 3]));
      const optimizer = new optim.SGD([weight], { lr: 1 });
      const scheduler = new optim.ExponentialLR(optimizer, { gamma: 0.5 });
      const step = k.compile((y: Tensor) => optimizer.step(() => nn.crossEntropy(weight, y).backward()));
      await expect(async () => {
        for (const label of [0, 3, 1]) {
          step(ints([label]));
          scheduler.step();
        }
        await k.synchronize();
      }).rejects.toThrow("crossEntropy");
      expect([scheduler.lastEpoch, optimizer.paramGroups[0].lr]).toEqual([1, 0.5]);
    });

    test.each(["alone", "in a transaction"])(
      "a failed step takes back freezing and group settings: %s",
      async (how) => {
        const [weight, extra] = [nn.parameter(k.ones([1, 3])), nn.parameter(k.ones([1]))];
        const optimizer = new optim.SGD([weight], { lr: 1 });
        const scheduler = new optim.ExponentialLR(optimizer, { gamma: 0.5 });
        const step = k.compile(() => {
          weight.requiresGrad = false;
          optimizer.paramGroups[0].momentum = 0.9;
          optimizer.addParamGroup({ params: [extra] });
          scheduler.step();
          return nn.crossEntropy(weight, ints([3]));
        });
        const run = how === "alone" ? step : () => new Transaction(weight.device).commit(step);
        await expect(async () => run().item()).rejects.toThrow("crossEntropy");
        expect(weight.requiresGrad).toBe(true);
        expect(optimizer.paramGroups.map(({ lr, momentum }) => [lr, momentum])).toEqual([[1, 0]]);
      },
    );

    test("an eager loop with a loss scale goes on after an error that comes between unscale and step", async () => {
      const weight = nn.parameter(k.zeros([1, 2]));
      const [optimizer, scaler] = [new optim.SGD([weight], { lr: 1 }), new optim.GradScaler()];
      const iteration = async (label: number) => {
        optimizer.zeroGrad();
        scaler.scale(nn.crossEntropy(weight, ints([label]))).backward();
        scaler.unscale(optimizer);
        await optim.clipGradNorm([weight], 10).item();
        scaler.step(optimizer);
        scaler.update();
      };
      await expect(iteration(2)).rejects.toThrow("crossEntropy");
      await iteration(0);
      expect(await weight.toArray()).toEqual([[expect.closeTo(0.5, 5), expect.closeTo(-0.5, 5)]]);
    });

    test("a model that is built before the error is thrown keeps its weights", async () => {
      const { trainingStep, bad } = classifier();
      let layer: nn.Linear | undefined;
      await expect(async () => {
        try {
          k.compile(trainingStep)(bad);
        } finally {
          k.manualSeed(2);
          layer = new nn.Linear(2, 2);
        }
        await k.synchronize();
      }).rejects.toThrow("crossEntropy");
      k.manualSeed(2);
      expect(await layer.weight.toArray()).toEqual(await new nn.Linear(2, 2).weight.toArray());
    });

    test("a warm step takes no memory for what it may have to undo", async () => {
      const { trainingStep, good } = classifier();
      const step = k.compile((y: Tensor) => void trainingStep(y));
      const allocated = async () => {
        device.arm({ allocation: 1 }); // The arena.
        step(good);
        device.arm();
        await k.synchronize();
      };
      step(good);
      await expect(allocated()).resolves.toBeUndefined();
    });

    test("an eager backward pass that runs out of memory adds to no gradient", async () => {
      const [a, b] = [nn.parameter(k.tensor([1, 2])), nn.parameter(k.tensor([3, 4]))];
      const loss = () => a.square().mul(b).sum();
      loss().backward();
      for (let allocation = 0; ; allocation++) {
        const value = loss();
        device.arm({ allocation });
        const failed = await (async () => value.backward())().then(
          () => false,
          () => true,
        );
        device.arm();
        expect(await k.cat([a.grad, b.grad]).toArray()).toEqual(failed ? [6, 16, 1, 4] : [12, 32, 2, 8]);
        if (!failed) break;
      }
    });
  });
}

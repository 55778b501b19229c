import { beforeAll, expect, test } from "vitest";
import * as k from "../src/index.ts";
import { nn, optim, type Tensor } from "../src/index.ts";

beforeAll(() => k.init({ device: "cpu", threads: 1 }));

const [WORDS, WIDTH, STEPS] = [11, 8, 40];

/** What may differ between steps. The first of each is the usual one. */
const CHOICES = {
  batch: [4, 3],
  length: [5, 2],
  offset: [0, 1, 4],
  padded: [false, true],
  scale: [1, 0.5],
  smoothing: [0, 0.1],
  dropout: [0, 0.25],
  training: [true, false],
  frozen: ["", "embedding", "hidden", "norm"],
  tied: [false, true],
  uses: [1, 2, 0],
  hooked: [false, true],
  custom: [false, true],
  around: ["plainly", "noGrad", "checkpoint", "bfloat16", "detectAnomaly"],
  backward: ["once", "twice", "penalty", "twoLosses", "never"],
  clears: [true, false],
  clips: [false, true],
  steps: [true, false],
  weightDecay: [0, 0.1],
  maximize: [false, true],
  fails: ["", "label", "throw"],
} as const;
type Settings = { -readonly [Name in keyof typeof CHOICES]: (typeof CHOICES)[Name][number] };

/**
 * Trains a small model while one thing after another changes, mostly for a step or two. It gives what each step
 * returned or threw, and the state after it.
 */
function train(seed: number, name: string, wrap: typeof k.compile) {
  let random = seed * 7919 + 1;
  const pick = <T>(items: readonly T[]): T => {
    random = (random * 48271) % 0x7fffffff;
    return items[(random >> 8) % items.length];
  };
  const names = Object.keys(CHOICES) as (keyof Settings)[];
  const usual = Object.fromEntries(names.map((name) => [name, CHOICES[name][0]])) as Settings;
  let now = usual;

  const scaled = k.differentiable<[Tensor]>({
    name: "scaled",
    forward: ([x]) => x.mul(now.scale + 1),
    backward: (grad) => [grad.mul(now.scale + 1)],
  });
  class Model extends nn.Module {
    embedding = new nn.Embedding(WORDS, WIDTH);
    recurrent = new (pick([nn.GRU, nn.LSTM, nn.RNN]))(WIDTH, WIDTH, { batchFirst: true });
    hidden = new nn.Linear(WIDTH, WIDTH);
    batchNorm = new nn.BatchNorm1d(WIDTH);
    norm = new nn.LayerNorm(WIDTH);
    head = new nn.Linear(WIDTH, WORDS);

    forward(ids: Tensor, lengths: Tensor | null): Tensor {
      const embedded = this.embedding.forward(ids);
      let [x] = lengths ? this.recurrent.forward(embedded, { lengths }) : this.recurrent.forward(embedded);
      for (let i = 0; i < now.uses; i++) x = x.add(this.hidden.forward(x).tanh().mul(now.scale));
      x = this.batchNorm.forward(x.add(embedded).reshape([-1, WIDTH]));
      x = k.dropout(this.norm.forward(now.custom ? scaled([x]) : x), { p: now.dropout });
      return k.linear(x, now.tied ? this.embedding.weight : this.head.weight, this.head.bias);
    }
  }

  k.manualSeed(seed);
  const model = new Model();
  model.hidden.registerForwardHook((_module, _inputs, output) => (now.hooked ? output.neg() : undefined));
  const parameters = [...model.parameters()];
  const groups = [{ params: parameters.slice(0, 4) }, { params: parameters.slice(4) }];
  const optimizer = new optim[name](groups, name === "SGD" ? { momentum: 0.9 } : { eps: 1e-2 });
  const state = () =>
    [...parameters, ...model.buffers(), ...parameters.map(({ grad }) => grad)].map((tensor) => tensor?.dataSync());
  const around = {
    plainly: (fn) => fn(),
    noGrad: k.noGrad,
    checkpoint: k.checkpoint,
    bfloat16: (fn) => k.withPrecision("mixed-bfloat16", fn),
    detectAnomaly: k.detectAnomaly,
  };

  const step = wrap((ids: Tensor, labels: Tensor, lengths: Tensor | null): Tensor => {
    if (now.clears) optimizer.zeroGrad();
    const logits = around[now.around](() => model.forward(ids, lengths));
    const loss = k.crossEntropy(logits, labels, { labelSmoothing: now.smoothing });
    if (loss.requiresGrad && now.backward !== "never") {
      if (now.backward === "twice") loss.backward({ retainGraph: true });
      if (now.backward === "twoLosses") logits.square().mean().backward({ retainGraph: true });
      if (now.backward !== "penalty") loss.backward();
      else {
        const [slope] = k.grad(loss, [model.recurrent.weights.weight_hh_l0], { createGraph: true });
        loss.add(slope.square().sum()).backward();
      }
    }
    if (now.clips) optim.clipGradNorm(parameters, 0.1);
    if (now.steps) optimizer.step();
    if (now.fails === "throw") throw new Error("the step gave up");
    return loss.detach();
  });

  return Array.from({ length: STEPS }, (_, call) =>
    k.scope(() => {
      // A change is mostly undone soon, so that what was remembered before it meets it, and then serves again.
      const changed = pick(names);
      const choice = { [changed]: pick(CHOICES[changed].slice(1)) };
      if (call > 3) now = pick([now, now, usual, { ...usual, ...choice }, { ...now, ...choice }]);
      if (call % 16 === 15) Object.assign(usual, now, { fails: "" });

      model.train(now.training);
      for (const layer of ["embedding", "hidden", "norm"]) {
        for (const parameter of model[layer].parameters()) parameter.requiresGrad = layer !== now.frozen;
      }
      for (const group of optimizer.paramGroups) group.lr = pick([0.01, 0.003, 0]);
      Object.assign(optimizer.paramGroups[1], { weightDecay: now.weightDecay, maximize: now.maximize });
      const ids = k.randint(WORDS, [now.batch, 9]).narrow(1, now.offset, now.length);
      const labels = k.randint(WORDS, [now.batch * now.length]).add(now.fails === "label" ? WORDS : 0);
      const lengths = now.padded ? k.randint(now.length, [now.batch]).add(1) : null;
      const before = state();
      try {
        return { now, loss: step(ids, labels, lengths).itemSync(), state: state() };
      } catch (error) {
        expect(now.fails, String(error)).not.toBe("");
        expect(state()).toEqual(before);
        return { now, error: String(error) };
      }
    }),
  );
}

/** A function that is compiled anew for each call remembers nothing. */
const forgetful: typeof k.compile =
  (fn) =>
  (...args) =>
    k.compile(fn)(...args);

test.each([
  [1, "AdamW"],
  [3, "RMSprop"],
  [7, "SGD"],
])("what a compiled step remembers changes no bit of run %i, with %s", (seed, name) => {
  expect(train(seed, name, k.compile)).toEqual(train(seed, name, forgetful));
});

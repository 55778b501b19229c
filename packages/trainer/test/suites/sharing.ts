import { setTimeout } from "node:timers/promises";
import * as nn from "@kindling/nn";
import { SGD } from "@kindling/optim";
import { manualSeed, randn, type Tensor } from "@kindling/tensor";
import { expect, test } from "vitest";
import { type Stage, TrainingModule } from "../../src/index.ts";
import { quiet, weightsOf } from "../support/models.ts";

class Normed extends TrainingModule {
  net: nn.Sequential;

  constructor(net?: nn.Sequential) {
    super();
    if (!net) manualSeed(0);
    this.net = net ?? new nn.Sequential(new nn.BatchNorm1d(4), new nn.Dropout({ p: 0.5 }), new nn.Linear(4, 1));
  }

  forward(x: Tensor) {
    return this.net.forward(x).sum();
  }

  trainingStep(x: Tensor) {
    this.log("loss", this.forward(x));
    return this.forward(x);
  }

  validationStep(x: Tensor) {
    this.log("val", this.forward(x));
  }

  testStep(x: Tensor) {
    this.log("test", this.forward(x));
  }

  configureOptimizers() {
    return new SGD(this.parameters(), { lr: 0.01 });
  }
}

const x = randn([8, 4]).add(5).keep();

/** What a new trainer's call gives, over batches that take their time. */
async function call(stage: Stage, model: Normed, count: number) {
  async function* batches() {
    for (let i = 0; i < count; i++) yield await setTimeout(1, x);
  }
  const result = await quiet()[stage as "predict"](model, batches);
  if (stage === "fit") return weightsOf(model);
  return stage === "predict" ? Promise.all(result.map((each) => each.item())) : result;
}

const STAGES: Stage[] = ["fit", "validate", "test", "predict"];
const PAIRS = STAGES.flatMap((first) => STAGES.map((second) => [first, second]));

test.each(PAIRS)(
  "%s and %s at once on one model, or on its layers: the second is right or refused",
  async (first, second) => {
    const alone = [await call(first, new Normed(), 2), await call(second, new Normed(), 5)];
    for (const isSameModule of [true, false]) {
      const model = new Normed();
      const other = isSameModule ? model : new Normed(model.net);
      const results = await Promise.all([call(first, model, 2), call(second, other, 5).catch(String)]);
      const mayShare = isSameModule ? first === "predict" && second === "predict" : first !== "fit" && second !== "fit";
      const refusal = expect.stringContaining(`${second}: another Trainer is running ${first} on this model`);
      expect(results).toEqual([alone[0], mayShare ? alone[1] : refusal]);
      expect([...model.modules(), other].every(({ training }) => training)).toBe(true);
      if (first !== "fit") expect(await weightsOf(model)).toEqual(await weightsOf(new Normed()));
    }
  },
);

test.each(["predict", "test"] as const)(
  "a hook may start %s with another trainer, and fit waits for it",
  async (stage) => {
    const [model, results] = [new Normed(), [] as Promise<unknown>[]];
    const callbacks = [{ onTrainBatchEnd: () => void results.push(call(stage, model, 3)) }];
    const trainer = quiet({ callbacks });
    await trainer.fit(model, [x, x]);
    const plain = new Normed();
    await quiet().fit(plain, [x, x]);
    expect([model.trainer === trainer, await weightsOf(model)]).toEqual([true, await weightsOf(plain)]);
    expect(await results[1]).toEqual(await call(stage, plain, 3));
  },
);

test("each of two predictions sees its own trainer", async () => {
  const model = Object.assign(new Normed(), { predictStep: () => model.trainer });
  const trainers = [quiet(), quiet()];
  const seen = await Promise.all(trainers.map((trainer) => trainer.predict(model, [x, x])));
  expect(seen.map((each, index) => each.map((one) => one === trainers[index]))).toEqual(Array(2).fill([true, true]));
});

test("two fits may share a frozen layer that stays in eval mode", async () => {
  const teacher = new nn.BatchNorm1d(4).requiresGrad(false).eval();
  const models = [0, 1].map(() => new Normed(new nn.Sequential(teacher, new nn.Linear(4, 1))));
  const before = await Promise.all(models.map(weightsOf));
  const after = await Promise.all(models.map((model) => call("fit", model, 2)));
  for (const index of [0, 1]) expect(after[index]).not.toEqual(before[index]);
});

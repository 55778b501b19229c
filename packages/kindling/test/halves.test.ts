// Floats of 2 bytes in the packages around the tensor.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import * as k from "../src/index.ts";
import { data, metrics, nn, optim, type Tensor } from "../src/index.ts";

await k.init({ device: "cpu" });

class Model extends k.TrainingModule {
  frozen = new nn.Linear(32, 32);
  head = new nn.Linear(32, 1).to("bfloat16");

  constructor() {
    super();
    this.frozen.weight = nn.parameter(this.frozen.weight.quantize("int4"));
  }

  trainingStep(x: Tensor) {
    const loss = this.head.forward(this.frozen.forward(x).to("bfloat16")).sub(1).square().mean();
    this.log("loss", loss);
    return loss;
  }

  configureOptimizers() {
    return new optim.AdamW(this.parameters(), { lr: 1e-4 });
  }
}

test("a run with weights of 2 bytes and of 4 bits resumes exactly", async () => {
  const folder = mkdtempSync(join(tmpdir(), "kindling-halves-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const batches = Array.from({ length: 3 }, () => k.randn([4, 32]));
  const fit = async (seed: number, maxEpochs: number, ckptPath?: string) => {
    k.manualSeed(seed);
    const model = new Model();
    const quiet = { enableProgressBar: false, enableModelSummary: false, enableCheckpointing: false, logger: false };
    const trainer = new k.Trainer({ ...quiet, maxEpochs, gradientClipVal: 1 });
    await trainer.fit(model, batches, undefined, { ckptPath });
    await trainer.saveCheckpoint(join(folder, `${maxEpochs}.ckpt`));
    const state = Object.values(model.stateDict());
    return Promise.all(state.map(async (each) => [each.dtype, each.quantization, await each.data()]));
  };
  const [half, whole] = [await fit(1, 3), await fit(1, 6)];
  expect(whole).not.toEqual(half);
  expect(await fit(2, 6, join(folder, "3.ckpt"))).toEqual(whole);
});

test("metrics take them as scores, and loaders keep their fractions", async () => {
  const scores = k.tensor([0.75, 0.25, 0.625], { dtype: "float16" });
  const accuracy = new metrics.BinaryAccuracy();
  accuracy.update(scores, k.tensor([1, 0, 0], { dtype: "int32" }));
  expect(await accuracy.compute()).toBeCloseTo(2 / 3);
  for await (const batch of new data.DataLoader(
    data.map([0, 1], () => scores),
    { batchSize: 2 },
  )) {
    expect([batch.dtype, ...(await batch.data())]).toEqual(["float16", 0.75, 0.25, 0.625, 0.75, 0.25, 0.625]);
  }
});

test("gradients flow through ops that wait for data, and to the second order", async () => {
  const x = k.tensor([1, -2, 3], { dtype: "bfloat16", requiresGrad: true });
  const [first] = k.grad((await x.maskedSelect(x.gt(0))).pow(3).sum(), [x], { createGraph: true });
  first.sum().backward();
  expect([first.dtype, ...(await first.data()), ...(await x.grad.data())]).toEqual(["bfloat16", 3, 0, 27, 6, 0, 18]);
});

test("loss scaling refuses gradients that it would turn to zero", () => {
  const weight = nn.parameter(k.ones([2], { dtype: "float16" }));
  const scaler = new optim.GradScaler({ initScale: 4 });
  scaler.scale(weight.sum()).backward();
  expect(() => scaler.step(new optim.SGD([weight], { lr: 1 }))).toThrow("float16 gradients would vanish");
});

test("layers are initialised in them, and carry their state in them", async () => {
  const lstm = new nn.LSTM(3, 4).to("bfloat16");
  lstm.resetParameters();
  const table = nn.Embedding.fromPretrained(k.randn([5, 3], { dtype: "bfloat16" }));
  const x = table.forward(k.randint(5, [6, 2]));
  const [, state] = lstm.forward(x);
  const [y] = lstm.forward(x, state);
  const [exact] = lstm.to("float32").forward(x.to("float32"), state);
  expect([x.dtype, state[1].dtype, y.dtype, exact.dtype]).toEqual(["bfloat16", "bfloat16", "bfloat16", "float32"]);
  expect(await k.allclose(y, exact, { atol: 2 ** -7 })).toBe(true);
});

import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { MaxMetric, MeanMetric, MetricCollection, MinMetric } from "@kindling/metrics";
import { type Tensor, zeros } from "@kindling/tensor";
import { expect, onTestFinished, test, vi } from "vitest";
import { CsvLogger, type LogOptions, MemoryLogger, TensorBoardLogger } from "../../src/index.ts";
import { batchesOf, quiet, repeated, Slope } from "../support/models.ts";
import { captured, scratch } from "../support/scratch.ts";

const uneven = () => batchesOf([1, 1, 1], [5]);

async function validated(validationStep: (this: Slope, x: Tensor) => void, fields = {}, batches: unknown[] = uneven()) {
  const [values] = await quiet().validate(Object.assign(new Slope({ validationStep }), fields), batches as Tensor[]);
  return values;
}

test.each<[LogOptions, number]>([
  [{}, 2],
  [{ batchSize: 1 }, 3],
  [{ reduceFx: "sum" }, 6],
  [{ reduceFx: "min" }, 1],
  [{ reduceFx: "max" }, 5],
])("an epoch's value with %j is %d, for tensors and numbers alike", async (options, expected) => {
  const values = await validated(function (x) {
    this.logDict({ tensor: x.mean(), int: x.mean().to("int32"), number: x.numel() === 3 ? 1 : 5 }, options);
  });
  expect(values).toEqual({ tensor: expected, int: expected, number: expected });
});

test("log keeps the value that a tensor had, and callbacks see it at the end of its batch", async () => {
  const seen: object[] = [];
  const logger = new MemoryLogger();
  const model = new Slope({
    trainingStep(x: Tensor) {
      this.log("w", this.w, { onEpoch: true });
      this.log("hidden", 7, { logger: false });
      return this.w.mul(x.mean());
    },
    onTrainBatchEnd() {
      seen.push(this.trainer.callbackMetrics);
    },
    onTrainEpochEnd() {
      this.logDict({ late: 4, step: 100 });
    },
  });
  await quiet({ logger, logEveryNSteps: 2 }).fit(model, repeated(3));
  expect(seen).toEqual([1, 0, -1].map((w) => ({ w, w_step: w, hidden: 7 })));
  expect(logger.rows).toEqual([
    { step: 1, metrics: { epoch: 0, w_step: 0 } },
    { step: 100, metrics: { epoch: 0, w_epoch: 0, late: 4 } },
  ]);
});

test("a logged metric is computed and reset for each epoch, and forward gives its step values", async () => {
  const [mean, updated] = [new MeanMetric(), new MaxMetric()];
  const logger = new MemoryLogger();
  const model = new Slope({
    trainingStep(x: Tensor) {
      const shifted = x.add(10 * this.trainer.currentEpoch);
      mean.forward(shifted);
      updated.update(shifted);
      this.log("mean", mean, { onEpoch: true });
      this.log("max", updated);
      return this.w.square();
    },
  });
  await quiet({ logger, logEveryNSteps: 1, maxEpochs: 2 }).fit(
    Object.assign(model, { kept: [mean, updated] }),
    uneven(),
  );
  const valuesOf = (name: string) => logger.history(name).map(({ value }) => value);
  expect(["mean_step", "mean_epoch", "max"].map(valuesOf)).toEqual([
    [1, 5, 11, 15],
    [2, 12],
    [5, 15],
  ]);
});

test("logDict takes a collection", async () => {
  const scores = new MetricCollection({ low: new MinMetric(), high: new MaxMetric() }, { prefix: "val_" });
  const values = await validated(
    function (x) {
      scores.update(x);
      this.logDict(scores);
    },
    { scores },
  );
  expect(values).toEqual({ val_low: 1, val_high: 5 });
});

test("one metric cannot be logged under the names of two loaders", async () => {
  const mean = new MeanMetric();
  const model = new Slope({
    validationStep(x: Tensor) {
      mean.update(x);
      this.log("mean", mean);
    },
  });
  await expect(quiet().validate(Object.assign(model, { mean }), [uneven, uneven])).rejects.toThrow("the same metric");
});

test.each<[string, (model: Slope, x: Tensor) => void]>([
  ["not a tensor of shape [3]", (model, x) => model.log("x", x)],
  ['not "1"', (model) => model.log("x", "1" as never)],
  ["in a field of the module", (model) => model.log("x", new MeanMetric())],
  ['unknown option "on_step"', (model) => model.log("x", 1, { on_step: true } as never)],
  ["with other options", (model, x) => model.log("x", 1, { reduceFx: x.numel() === 3 ? "sum" : "max" })],
])("a mistake in log is an error: %s", async (message, log) => {
  const validating = validated(function (x) {
    log(this, x);
  });
  await expect(validating).rejects.toThrow(message);
});

test.each([
  ["onFitStart", {}, "nothing can be logged from onFitStart"],
  ["onValidationEnd", {}, "nothing can be logged from onValidationEnd"],
  ["onTrainEpochEnd", { onStep: true }, "onStep must be false"],
])("log from %s with %j is an error", async (hook, options, message) => {
  const model: Slope = new Slope({ [hook]: () => model.log("x", 1, options) });
  await expect(quiet().fit(model, repeated(1), repeated(1))).rejects.toThrow(message);
});

test("a batch size that cannot be told is an error, and a doubtful one a warning", async () => {
  function step(this: Slope) {
    this.log("x", 1);
  }
  await expect(validated(step, {}, ["text"])).rejects.toThrow("pass { batchSize }");
  const warnings = captured("warnings");
  await validated(step, {}, [{ x: zeros([2]), y: zeros([3]) }]);
  expect(warnings).toEqual([expect.stringContaining("differ in length")]);
});

test("CSV gains columns as they appear, keeps numbers, and lets no name become a formula", async () => {
  const [dir, logger] = [scratch(), new CsvLogger({ flushLogsEveryNSteps: 1 })];
  await logger.start(dir, null);
  await logger.logMetrics({ b: -1 }, 0);
  await logger.logMetrics({ "=SUM(A1)": 1, "+1": 2, " @x": 3, 'a,"b"': 4, "c;=d": 5, "e\n=f": 6 }, 1);
  appendFileSync(logger.path, "9,9");
  const again = new CsvLogger({ dir });
  await again.start("unused", null);
  await again.logMetrics({ "=SUM(A1)": 7, z: 0.5 }, 2);
  await again.save();
  expect(readFileSync(logger.path, "utf8").split("\n")).toEqual([
    `' @x,'+1,'=SUM(A1),"a,""b""",b,c;'=d,e\\u000a=f,step,z`,
    ",,,,-1,,,0,",
    "3,2,1,4,,5,6,1,",
    ",,7,,,,,2,0.5",
    "",
  ]);
});

test("each fit gets a new folder, with its metrics and hparams", async () => {
  const root = scratch();
  for (let run = 0; run < 2; run++) {
    const model = Object.assign(new Slope(), { hparams: { run } });
    await quiet({ logger: true, defaultRootDir: root }).fit(model, repeated(2), batchesOf(3));
  }
  expect(readdirSync(root)).toEqual(["version_0", "version_1"]);
  expect(readFileSync(join(root, "version_1/metrics.csv"), "utf8")).toBe("epoch,step,val\n0,1,3\n");
  expect(JSON.parse(readFileSync(join(root, "version_1/hparams.json"), "utf8"))).toEqual({ run: 1 });
});

test("an event file has the bytes that TensorBoard 2.20 reads as a restart and a scalar at step 300", async () => {
  const clock = vi.spyOn(Date, "now").mockReturnValue(1_700_000_000_000);
  onTestFinished(() => clock.mockRestore());
  const [dir, logger] = [scratch(), new TensorBoardLogger()];
  await logger.start(dir, 300);
  await logger.logMetrics({ loss: 0.5 }, 300);
  await logger.save();
  expect(readFileSync(join(dir, "events.out.tfevents.1700000000.kindling.1700000000000"), "hex")).toBe(
    "1a00000000000000129bd82d0900000040fc54d94110001a0d627261696e2e4576656e743a32e6773e1a" +
      "100000000000000095fbfe180900000040fc54d94110ac023a02080195410618" +
      "1b000000000000001a0d9e130900000040fc54d94110ac022a0d0a0b0a046c6f7373150000003fa1f07b99",
  );
});

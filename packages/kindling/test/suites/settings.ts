import { expect, test } from "vitest";
import * as k from "../../src/index.ts";

const sgd = () => new k.optim.SGD([k.nn.parameter(k.ones([1]))], { lr: 0.5 });

/** What plain JavaScript lets a user write takes effect or throws. */
export function describeSettings() {
  test.each<[string, () => object, string, unknown]>([
    ["an optimizer", sgd, "lr", 0.1],
    ["an optimizer", sgd, "momentum", 0.9],
    ["a scheduler", () => new k.optim.StepLR(sgd(), { stepSize: 2 }), "gamma", 0.5],
    ["a scheduler", () => new k.optim.CosineAnnealingLR(sgd(), { tMax: 2 }), "tMax", 9],
    ["a scheduler", () => new k.optim.OneCycleLR(sgd(), { maxLr: 1, totalSteps: 9 }), "maxLr", 2],
    ["a scheduler", () => new k.optim.ReduceLROnPlateau(sgd()), "patience", 1],
    ["a scaler", () => new k.optim.GradScaler(), "enabled", false],
    ["a trainer", () => new k.Trainer({ maxEpochs: 1 }), "maxEpochs", 2],
    ["a trainer", () => new k.Trainer({ maxEpochs: 1 }), "maxTime", { hours: 1 }],
    ["a callback", () => new k.EarlyStopping("loss"), "patience", 9],
    ["a callback", () => new k.ModelCheckpoint(), "saveTopK", -1],
    ["a callback", () => new k.WeightAveraging(), "decay", 0.5],
    ["a logger", () => new k.CsvLogger(), "flushLogsEveryNSteps", 1],
    ["a loader", () => new k.data.DataLoader([1]), "shuffle", true],
    ["a loader", () => new k.data.DataLoader([1]), "dataset", [2]],
    ["a sampler", () => new k.data.WeightedRandomSampler([1]), "weights", [2]],
    ["a metric", () => new k.metrics.BinaryAccuracy(), "threshold", 0.9],
    ["a metric", () => new k.metrics.MeanSquaredError(), "squared", false],
    ["a wrapper", () => new k.metrics.BootStrapper(new k.metrics.MeanMetric()), "numBootstraps", 3],
  ])("an option cannot be changed on %s: %#", (_, make, name, value) => {
    const made = make();
    const before = made[name];
    expect(() => Object.assign(made, { [name]: value })).toThrow(`changing ${name} in this way would have no effect`);
    expect(Object.assign(made, { [name]: before, note: 1 })).toMatchObject({ [name]: before, note: 1 });
  });

  test("an optimizer shows its present rate, and its groups refuse PyTorch's spellings", () => {
    const optimizer = sgd();
    const [group] = optimizer.paramGroups;
    Object.assign(group, { lr: 0.25, mine: 1 });
    expect(optimizer.lr).toBe(0.25);
    expect(() => Object.assign(group, { weight_decay: 1 })).toThrow("called weightDecay");
    expect(() => Object.assign(group, { learningRate: 1 })).toThrow("called lr");
    expect(() => Object.assign(new k.Trainer().settings, { maxEpochs: 2 })).toThrow(TypeError);
  });

  test("lists that nothing would read again cannot be changed", () => {
    expect(() => new k.Trainer().callbacks.push({})).toThrow(TypeError);
    expect(() => new k.optim.ExponentialLR(sgd(), { gamma: 1 }).baseLrs.fill(1)).toThrow(TypeError);
  });

  test("a hook that is spelled as in Lightning is refused", async () => {
    class Model extends k.TrainingModule {
      predictStep() {}
      shared_step() {}
    }
    class Ported extends Model {
      validation_step() {}
    }
    const predict = (model: Model, callbacks: object[]) =>
      new k.Trainer({ enableProgressBar: false, callbacks }).predict(model, [1]);
    await expect(predict(new Ported(), [])).rejects.toThrow("Name it validationStep");
    await expect(predict(new Model(), [{ on_train_end() {} }])).rejects.toThrow("Name it onTrainEnd");
    expect(await predict(new Model(), [])).toHaveLength(1);
  });

  test("an integer product does not wrap when something is added to it", async () => {
    const [large, one] = [k.full([1, 1], 2 ** 30, { dtype: "int32" }), k.ones([1, 1], { dtype: "int32" })];
    for (const wraps of [
      () => k.linear(large, one, large.flatten()),
      () => k.addmm(large, large, one),
      () => k.addmm(one, large, one, { alpha: 4 }),
      () => k.addmm(large, one, one, { beta: 4 }),
    ]) {
      expect(wraps).toThrow("does not fit int32");
    }
    expect(await k.addmm(large, large, one, { alpha: 3, beta: -2 }).item()).toBe(2 ** 30);
  });

  test("a subclass may keep an option in a field of its own", () => {
    class Declared extends k.EarlyStopping {
      patience = 7;
    }
    class Assigned extends k.EarlyStopping {
      constructor(patience: number) {
        super("loss", { patience });
        this.patience = patience;
      }
    }
    class Labelled extends k.metrics.BinaryAccuracy {
      threshold = 0.25;
    }
    expect(new Labelled().clone().threshold).toBe(0.25);
    expect([new Declared("loss").patience, new Assigned(2).patience, new Assigned(4).patience]).toEqual([7, 2, 4]);
  });

  test("a tensor's elements, shape and dtype cannot be set", async () => {
    const x = k.ones([2, 2]);
    for (const index of [0, -1, 123456, [0, 1], ":", x.gt(0)]) {
      expect(() => Reflect.set(x, index, 5)).toThrow("elements by index would have no effect");
    }
    for (const change of [{ shape: [4] }, { dtype: "int32" }, { device: "cpu" }]) {
      expect(() => Object.assign(x, change)).toThrow(TypeError);
    }
    x.shape.pop();
    x.shape[0] = 9;
    expect(x.shape).toEqual([2, 2]);
    expect([Object.assign(x, { name: "mine" }).name, await x.sum().item()]).toEqual(["mine", 4]);
  });
}

import { describe, expect, test } from "vitest";
import * as k from "../../src/index.ts";

const { nn, serve } = k;
const quiet = {
  logger: false,
  enableCheckpointing: false,
  enableProgressBar: false,
  enableModelSummary: false,
} as const;

class Tagger extends k.TrainingModule {
  net = new nn.Sequential(new nn.EmbeddingBag(5, 4), new nn.BatchNorm1d(4), new nn.Dropout(), new nn.Linear(4, 2));

  forward(ids: k.Tensor) {
    return this.net.forward(ids);
  }

  override trainingStep([ids, labels]: k.Tensor[]) {
    return k.crossEntropy(this.forward(ids), labels);
  }

  override configureOptimizers() {
    return new k.optim.Adam(this.parameters(), { lr: 0.1 });
  }
}

const ids = (rows: number[][]) => k.tensor(rows, { dtype: "int32" });
const byHand = (model: Tagger, rows: number[][]) => model.clone().eval().forward(ids(rows)).toArray(2);
const near = (rows: number[][]) => rows.map((row) => row.map((value) => expect.closeTo(value, 5)));
const ROWS = [0, 1, 2].map((row) => [row, 4 - row]);

export function describeServing() {
  describe("serve", () => {
    test("it answers as in eval mode, and leaves modes, state and memory as they were", async () => {
      const model = new Tagger();
      model.net.at(1).eval();
      const [expected, predict] = [await byHand(model, ROWS), serve(model, { dtype: "int32" })];
      const given = ids(ROWS);
      await k.synchronize();
      const { usedBytes } = k.memoryUsage();
      const forms = [ROWS, ROWS.map((row) => Int32Array.from(row)), { data: ROWS.flat(), shape: [3, 2] }, given];
      for (const form of forms) expect(await predict(form)).toEqual(near(expected));
      expect(k.memoryUsage().usedBytes).toBeLessThanOrEqual(usedBytes);
      expect(model.modules().map(({ training }) => training)).toEqual([true, true, true, false, true, true]);
      expect(await given.toArray()).toEqual(ROWS);
    });

    test("objects, text and numbers pass through, and an output may be an input or a weight", async () => {
      const layer = new nn.Linear(1, 1);
      const forward = (inputs: { a: k.Tensor; b: k.Tensor }, texts: string[], gain: number) => ({
        kinds: [inputs.a.dtype, inputs.b.dtype, ...texts, k.isGradEnabled()],
        pair: [inputs.a.mul(gain), inputs.b],
        bias: layer.bias,
      });
      const [predict, b] = [serve(layer, { forward, dtype: { a: "int32" } }), k.tensor([0.5])];
      const answer = await predict({ a: [1, 2], b }, ["x"], 3);
      expect(answer).toEqual({
        kinds: ["int32", "float32", "x", false],
        pair: [[3, 6], [0.5]],
        bias: await layer.bias?.toArray(),
      });
      expect(b.isDisposed).toBe(false);
      await expect(serve(layer, { forward: () => new Map([["b", b]]) })()).rejects.toThrow(
        "in arrays and plain objects",
      );
    });

    test("a module's own train() is told, and told again afterwards", async () => {
      class Noisy extends nn.Module {
        noise = 1;
        forward = (x: k.Tensor) => x.add(this.noise);

        override train(mode = true) {
          this.noise = Number(mode);
          return super.train(mode);
        }
      }
      const noisy = new Noisy();
      expect([await serve(new nn.Sequential(noisy))([5]), noisy.noise]).toEqual([[5], 1]);
    });

    test("of overlapping requests, only the bad ones fail", async () => {
      const model = new Tagger();
      const predict = serve(model, { dtype: "int32" });
      const requests = [ROWS, [[0, 9]], ROWS.slice(1), [[1, 2], [3]], [[7, 0]], ROWS];
      const answers = await Promise.all(requests.map((rows) => predict(rows).catch(({ message }) => message)));
      const expected = near(await byHand(model, ROWS));
      const errors = ["index 9 is out of range", "values[1] is an array of length 1", "index 7 is out of range"];
      const [nine, ragged, seven] = errors.map((text) => expect.stringContaining(text));
      expect(answers).toEqual([expected, nine, expected.slice(1), ragged, seven, expected]);
    });

    const batches = (label = 1) =>
      Array.from({ length: 6 }, (_, i) => [ids(ROWS), k.tensor([0, 1, i === 3 ? label : 0], { dtype: "int32" })]);

    test("training beside it ends with the same bits, though requests fail and draw random numbers", async () => {
      const train = async (serves: boolean) => {
        k.manualSeed(5);
        const model = new Tagger();
        const predict = serve(model, { dtype: "int32", forward: (x: k.Tensor) => [model.forward(x), k.rand([])] });
        const answers: Promise<unknown>[] = [];
        const ask = () =>
          void answers.push(
            predict([[9, 9]]).catch(() => -1),
            predict(ROWS).then(([, drawn]) => drawn),
          );
        const callbacks = serves ? [Object.assign(new (class extends k.Callback {})(), { onTrainBatchEnd: ask })] : [];
        await new k.Trainer({ ...quiet, maxEpochs: 1, callbacks }).fit(model, batches());
        const weights = await Promise.all(Object.values(model.stateDict()).map((each) => each.toArray()));
        return { weights, distinct: new Set(await Promise.all(answers)).size };
      };
      const [alone, beside] = [await train(false), await train(true)];
      expect(beside).toEqual({ weights: alone.weights, distinct: 7 });
    });

    test("a training step that fails ends the run, and no request", async () => {
      const model = new Tagger();
      const predict = serve(model, { dtype: "int32" });
      const answers: Promise<number[][]>[] = [];
      const asking = Object.assign(new (class extends k.Callback {})(), {
        onTrainBatchEnd: () => void answers.push(predict(ROWS)),
      });
      const fit = new k.Trainer({ ...quiet, maxEpochs: 1, callbacks: [asking] }).fit(model, batches(8));
      await expect(fit).rejects.toThrow(/\b8\b/);
      expect((await Promise.all(answers)).at(-1)).toEqual(near(await byHand(model, ROWS)));
    });

    test("warmUp runs every smaller batch, of tensors and of text", async () => {
      const model = new nn.Linear(2, 1);
      const sizes = new Set<string>();
      const forward = ({ x }: { x: k.Tensor }, texts: string[]) => {
        sizes.add(`${x.size(0)} ${texts.length}`);
        return model.forward(x);
      };
      const predict = serve(model, { forward });
      await predict.warmUp({ x: k.tensor(ROWS) }, ["a", "b", "c"]);
      expect([...sizes]).toEqual(["3 3", "2 2", "1 1"]);
      await expect(predict.warmUp({ x: [] }, [])).rejects.toThrow("an example of the largest batch");
    });

    test("what cannot be served is named", () => {
      expect(() => serve({} as never)).toThrow("serve: the model must be a module");
      expect(() => serve(new Tagger(), { dtype: "int64" as never })).toThrow("dtype must be a dtype");
      expect(() => serve(new (class extends nn.Module {})() as never)).toThrow("has no forward()");
    });
  });
}

import { join } from "node:path";
import { loadSafetensors } from "@kindling/io";
import { BatchNorm1d, Linear, type Module, ReLU, Sequential } from "@kindling/nn";
import { Adam } from "@kindling/optim";
import { manualSeed, parameter, randn, randnLike } from "@kindling/tensor";
import { EarlyStopping, loadCheckpoint, Trainer, TrainingModule, WeightAveraging } from "@kindling/trainer";
import { expect, test, vi } from "vitest";
import { AutoModelForCausalLM, AutoModelForSequenceClassification, lora } from "../../../src/index.ts";
import { changed, fixture, open, readJson, scratch } from "../fixtures.ts";
import { expectClose, expectOutputs } from "./answers.ts";

const trained = (model: Module) =>
  model.namedParameters().flatMap(([key, { requiresGrad }]) => (requiresGrad ? key : []));

/** In place of training. */
export function disturb<M extends Module>(model: M) {
  for (const each of model.parameters()) if (each.requiresGrad) each.assign(randnLike(each).mul(0.3).detach());
  return model;
}

function ownModel(seed = 1) {
  manualSeed(seed);
  return new Sequential({
    first: new Linear(3, 4),
    norm: new BatchNorm1d(4),
    relu: new ReLU(),
    last: new Linear(4, 2),
  });
}

export function testAdapters() {
  test.each(["roberta-classes", "gpt2-classes", "llama", "t5", "vit-classes"])(
    "a clone of %s stands alone",
    async (name) => {
      const { model, ...expected } = await open(name);
      const copy = model.clone();
      expect([copy.config, Object.keys(copy.stateDict())]).toEqual([model.config, Object.keys(model.stateDict())]);
      model.dispose();
      await expectOutputs(lora.apply(copy, { r: 2 }), expected);
      expect(() => copy.clone()).toThrow("a hook or an adapter of");
    },
  );

  test("an adapter gets its base in the format that it was trained on, unless another is asked for", async () => {
    const [{ model }, folder] = [await open("llama", { weights: "bfloat16" }), scratch()];
    await disturb(lora.apply(model, { r: 2 })).savePretrained(folder);
    const dtypesOf = (each: Module) => each.parameters().map(({ dtype }) => dtype);
    expect(dtypesOf(model)).toContain("bfloat16");
    expect(dtypesOf(await AutoModelForCausalLM.fromPretrained(folder))).toEqual(dtypesOf(model));
    expect(dtypesOf(await AutoModelForCausalLM.fromPretrained(folder, { weights: "float32" }))).not.toContain(
      "bfloat16",
    );
  });

  test("an adapter's classifier is replaced for another number of labels, and the rest is kept", async () => {
    const [{ model }, folder, onNewHead] = [await open("roberta-classes"), scratch(), vi.fn()];
    await disturb(lora.apply(model, { r: 2 })).savePretrained(folder);
    const wider = await AutoModelForSequenceClassification.fromPretrained(folder, { numLabels: 7, onNewHead });
    const replaced = ["classifier.out_proj.weight", "classifier.out_proj.bias"];
    expect([onNewHead.mock.calls, trained(wider)]).toEqual([[[replaced]], trained(model)]);
    const [before, after] = [model.stateDict(), wider.stateDict()];
    for (const key of trained(model)) {
      if (replaced.includes(key)) expect(after[key].shape[0]).toBe(7);
      else expect(await after[key].data()).toEqual(await before[key].data());
    }
  });

  test("an adapter starts out changing nothing, and only it and a classifier train", async () => {
    const { model, ...expected } = await open("roberta-classes");
    await expectOutputs(
      lora.apply(model, { r: 2, dropout: 0.5, targetModules: ["value", "intermediate.dense"] }),
      expected,
    );
    const layers = ["attention.self.value", "intermediate.dense"].map((name) => `roberta.encoder.layer.0.${name}`);
    expect(trained(model)).toEqual([
      ...layers.flatMap((path) => [`${path}.lora_A.weight`, `${path}.lora_B.weight`]),
      ...["dense.weight", "dense.bias", "out_proj.weight", "out_proj.bias"].map((key) => `classifier.${key}`),
    ]);
  });

  test.each([
    ["gpt2", { targetModules: "all-linear", useRslora: true }],
    ["llama", { targetModules: ["lm_head", "v_proj"] }],
    ["llama", { modulesToSave: ["embed_tokens"] }],
    ["t5", {}],
    ["bert-masked", { targetModules: /layer\.1.*dense/ }],
  ] as const)("%s with %j gives the same when it is saved, and when it is merged", async (name, options) => {
    const { model, auto, inputs, outputs } = await open(name);
    const keys = Object.keys(model.stateDict());
    const { logits, loss } = disturb(lora.apply(model, options)).forward(inputs);
    expect(logits.sub(outputs.logits).abs().amax().itemSync()).toBeGreaterThan(0.01);
    const [adapter, whole] = [scratch(), scratch()];
    await model.savePretrained(adapter);
    await lora.merge(model).savePretrained(whole);
    expect(Object.keys(model.stateDict())).toEqual(keys);
    for (const each of [model, await auto.fromPretrained(adapter), await auto.fromPretrained(whole)]) {
      await expectOutputs(each, { inputs, outputs: { logits, loss } });
    }
    await expect(model.savePretrained(adapter)).rejects.toThrow("it holds an adapter");
    await expect(lora.apply(model).savePretrained(whole)).rejects.toThrow("it holds a whole model");
  });

  test("an adapter keeps a new head, its labels, and weights that changed before it was applied", async () => {
    const { inputs } = await open("bert-masked");
    const options = { id2label: { 0: "x", 1: "y", 2: "z" }, onNewHead: () => {} };
    const model = await AutoModelForSequenceClassification.fromPretrained(fixture("bert-masked"), options);
    for (const [key, each] of model.namedParameters())
      if (key.includes("1.attention.self.query")) each.assign(randnLike(each));
    const folder = scratch();
    await disturb(lora.apply(model)).savePretrained(folder);
    expect(readJson(folder, "adapter_config.json")).toMatchObject({
      task_type: "SEQ_CLS",
      target_modules: ["query", "value"],
      modules_to_save: ["bert.pooler", "classifier"],
    });
    const again = await AutoModelForSequenceClassification.fromPretrained(folder, {
      onNewHead: () => expect.unreachable(),
    });
    expect(again.config.id2label).toEqual({ 0: "x", 1: "y", 2: "z" });
    await expectClose(
      again.forward({ inputIds: inputs.inputIds }).logits,
      model.forward({ inputIds: inputs.inputIds }).logits,
    );
  });

  test.each([
    ["llama-3", "bfloat16"],
    ["gpt2", "float16"],
    ["t5", "int8"],
    ["bert-classes", "int4"],
    ["qwen3", "int4"],
  ])("%s over a base in %s trains and generates as in float32 with the same rounded weights", async (name, weights) => {
    const [{ model, auto, inputs }, folder] = [await open(name, { weights }), scratch()];
    const stored = model.parameters().map(({ dtype, quantization }) => quantization ?? dtype);
    expect(stored.filter((format) => format === weights).length).toBeGreaterThan(3);
    await model.savePretrained(folder);
    const models = [model, await auto.fromPretrained(folder)];
    const [ours, wide] = models.map((each) => {
      manualSeed(2);
      const { loss } = disturb(lora.apply(each, { modulesToSave: name === "qwen3" ? ["embed_tokens"] : [] })).forward(
        inputs,
      );
      loss.backward();
      return [loss, ...each.parameters().flatMap(({ grad }) => grad ?? [])];
    });
    expect(ours.length).toBe(wide.length);
    for (const [i, value] of ours.entries()) await expectClose(value, wide[i]);
    expect(await model.generate?.(inputs, { maxNewTokens: 3 })).toEqual(
      await models[1].generate?.(inputs, { maxNewTokens: 3 }),
    );
    await expectClose(lora.merge(model).forward(inputs).loss, wide[0]);
  });

  test("a module of one's own takes an adapter, which is saved with the statistics that moved", async () => {
    const [model, x, folder] = [disturb(lora.apply(ownModel())), randn([5, 3]), scratch()];
    model.forward(x);
    await lora.save(model, folder);
    const again = await lora.load(ownModel(), folder);
    await expectClose(again.eval().forward(x), model.eval().forward(x));
    await lora.save(again, folder);
    expect(Object.keys((await loadSafetensors(join(folder, "adapter_model.safetensors"))).tensors)).toHaveLength(4 + 3);
    expect(trained(lora.apply(new Linear(2, 2)))).toEqual(["lora_A.weight", "lora_B.weight"]);
  });

  test("what would adapt nothing, or something else, is refused", async () => {
    const { model } = await open("llama");
    expect(() => lora.apply(model, { targetModules: ["q_proj", "qproj"] })).toThrow(/matches "qproj".* q_proj, k_proj/);
    expect(() => lora.apply(model, { targetModules: [] })).toThrow("an empty list");
    expect(() => lora.apply(model, { modulesToSave: ["head"] })).toThrow('modulesToSave has "head"');
    await expect(lora.load(model, fixture("lora-gpt2"))).rejects.toThrow(
      "has no place for: base_model.model.transformer",
    );
    const other = await AutoModelForCausalLM.fromPretrained(fixture("llama-3"));
    await expect(lora.load(other, fixture("lora-llama"))).rejects.toThrow("q_proj takes 8 features to 16");
    for (const [key, value] of Object.entries({ use_dora: true, init_lora_weights: "pissa", peft_type: "IA3" })) {
      const folder = await changed("lora-llama", { "adapter_config.json": { [key]: value } });
      await expect(lora.load(model, folder)).rejects.toThrow(`${key} must be`);
    }
    const partial = await changed("lora-llama", {}, (all) =>
      Object.fromEntries(Object.entries(all).filter(([key]) => !key.includes("1.self_attn"))),
    );
    await expect(lora.load(model, partial)).rejects.toThrow("missing: model.layers.1.self_attn.q_proj.lora_A");
    expect(trained(model)).toHaveLength(model.parameters().length);
    expect(() => lora.apply(lora.apply(model))).toThrow("has an adapter already");
  });

  test("a checkpoint leaves out the base, resumes exactly, and refuses another base", async () => {
    class Tuner extends TrainingModule {
      net: Sequential;
      constructor(seed: number) {
        super();
        this.net = ownModel(seed);
        const [first, last] = [this.net.at<Linear>("first"), this.net.at<Linear>("last")];
        [first.weight, last.weight] = [parameter(first.weight.to("bfloat16")), parameter(last.weight.quantize("int8"))];
        lora.apply(this.net, { r: 1 });
      }
      override trainingStep(x) {
        const loss = this.net.forward(x).sub(1).square().mean();
        this.log("loss", loss);
        return loss;
      }
      override configureOptimizers() {
        return new Adam(this.parameters(), { lr: 0.1 });
      }
    }
    const [batches, path] = [[randn([4, 3]), randn([4, 3])], join(scratch(), "run.ckpt")];
    const fit = async (module: Tuner, maxEpochs: number, ckptPath?: string) => {
      const callbacks = [
        new EarlyStopping("loss", { restoreBestWeights: true, checkOnTrainEpochEnd: true }),
        new WeightAveraging(),
      ];
      const trainer = new Trainer({
        maxEpochs,
        callbacks,
        logger: false,
        enableCheckpointing: false,
        enableProgressBar: false,
        enableModelSummary: false,
      });
      await trainer.fit(module, batches, undefined, { ckptPath });
      if (maxEpochs === 1) await trainer.saveCheckpoint(path);
      return module.stateDict();
    };
    await fit(new Tuner(1), 1);
    const stored = Object.keys((await loadSafetensors(path)).tensors);
    expect(stored.filter((name) => name.includes("first.lora_A")).length).toBeGreaterThan(3);
    expect(stored.filter((name) => /(first|last)\.(weight|bias)/.test(name))).toEqual([]);
    const [straight, resumed] = [await fit(new Tuner(1), 3), await fit(new Tuner(1), 3, path)];
    for (const key in straight) expect(resumed[key].dataSync(), key).toEqual(straight[key].dataSync());
    await expect(fit(new Tuner(2), 3, path)).rejects.toThrow("another base: net.first.weight differs");
    const { stateDict } = await loadCheckpoint(path);
    expect(new Tuner(2).loadStateDict(stateDict).missingKeys).toEqual([]);
  });
}

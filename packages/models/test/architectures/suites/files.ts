import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { loadSafetensors, saveSafetensors, storage } from "@kindling/io";
import { Dropout, Embedding, Linear, Module } from "@kindling/nn";
import { cat, memoryUsage, ones, resetPeakMemory, tensor, zeros } from "@kindling/tensor";
import { expect, test, vi } from "vitest";
import {
  AutoModel,
  AutoModelForCausalLM,
  AutoModelForMaskedLM,
  AutoModelForSeq2SeqLM,
  AutoModelForSequenceClassification,
  registerArchitecture,
} from "../../../src/index.ts";
import { changed, FIXTURES, fixture, open, readJson, scratch } from "../fixtures.ts";
import { expectClose, expectOutputs } from "./answers.ts";

const renamed = (rename: (key: string) => string | null) => (all) =>
  Object.fromEntries(
    Object.entries(all).flatMap(([key, value]) => (rename(key) ? [[rename(key), value]] : [])),
  ) as never;
const without = (pattern: RegExp) => renamed((key) => (pattern.test(key) ? null : key));
const ids = (rows: number[][]) => tensor(rows, { dtype: "int32" });
const quietly = { onNewHead: () => {} };

export function testFiles() {
  test.each(FIXTURES)("%s gives the same once it is saved and loaded", async (name) => {
    const { model, auto, about, ...expected } = await open(name);
    const folder = scratch();
    await model.savePretrained(folder);
    await expectOutputs((await auto.fromPretrained(folder)).train(about.training), expected);
  });

  test("old files load: no prefix, gamma and beta, masks and index tensors, the other tied key, shards", async () => {
    const old = (key: string) =>
      key
        .replace("bert.embeddings.word_embeddings", "cls.predictions.decoder")
        .replace(/^bert\./, "")
        .replace("LayerNorm.weight", "LayerNorm.gamma")
        .replace("LayerNorm.bias", "LayerNorm.beta");
    const bert = await changed("bert-masked", {}, (all) => ({
      ...renamed(old)(all),
      "embeddings.position_ids": ids([[0]]),
    }));
    await expectOutputs(await AutoModelForMaskedLM.fromPretrained(bert), await open("bert-masked"));

    const gpt2 = await changed("gpt2", {}, (all) => ({ ...all, "transformer.h.0.attn.bias": ones([1, 1, 2, 2]) }));
    const path = join(gpt2, "model.safetensors");
    await saveSafetensors(path, (await loadSafetensors(path)).tensors, { maxShardBytes: 2000 });
    expect(readdirSync(gpt2)).toContain("model.safetensors.index.json");
    await expectOutputs(await AutoModelForCausalLM.fromPretrained(gpt2), await open("gpt2"));
  });

  test("tied weights that differ in the file stay apart, and are saved so", async () => {
    const head = (value) =>
      changed("llama", {}, (all) => ({ ...all, "lm_head.weight": value(all["model.embed_tokens.weight"]) }));
    const same = await AutoModelForCausalLM.fromPretrained(await head((tokens) => tokens));
    const apart = await AutoModelForCausalLM.fromPretrained(await head((tokens) => tokens.mul(2)));
    expect(apart.parameters().length).toBe(same.parameters().length + 1);
    const { inputs, outputs } = await open("llama");
    await expectClose(apart.forward(inputs).logits, outputs.logits.mul(2));
    const folder = scratch();
    await apart.savePretrained(folder);
    expect(readJson(folder, "config.json")).toMatchObject({ tie_word_embeddings: false, dtype: "float32" });
  });

  test("rotary settings are read in the older form, and written in both", async () => {
    const { rope_theta, rope_type: type, ...rest } = readJson(fixture("llama-3"), "config.json").rope_parameters;
    const older = { rope_parameters: undefined, rope_theta, rope_scaling: { type, ...rest } };
    const model = await AutoModelForCausalLM.fromPretrained(await changed("llama-3", { "config.json": older }));
    await expectOutputs(model, await open("llama-3"));
    expect(model.config).toMatchObject({ rope_theta, rope_scaling: rest, rope_parameters: { rope_theta, ...rest } });
  });

  test("whole numbers that Python wants as floats are written so, but not a label's index", async () => {
    const { model } = await open("bert-classes", { id2label: ["a", "factor", "c"], config: { initializer_range: 1 } });
    const folder = scratch();
    await model.savePretrained(folder);
    expect(readFileSync(join(folder, "config.json"), "utf8")).toMatch(/"initializer_range": 1\.0,.*"factor":1,/s);
  });

  test("an older T5 config says with tie_word_embeddings that the output is not scaled", async () => {
    const older = {
      scale_decoder_outputs: undefined,
      dense_act_fn: undefined,
      is_gated_act: undefined,
      tie_word_embeddings: false,
    };
    const folder = await changed("t5-gated", { "config.json": older });
    await expectOutputs(await AutoModelForSeq2SeqLM.fromPretrained(folder), await open("t5-gated"));
  });

  test("an older sentence-transformers folder pools by its flags, and a plain model by the option", async () => {
    const { inputs, outputs } = await open("bert");
    const mask = inputs.attentionMask.unsqueeze(2);
    const mean = outputs.lastHiddenState.mul(mask).sum(1).div(mask.sum(1));
    const folder = scratch();
    await (await AutoModel.fromPretrained(fixture("bert"), { pooling: "mean" })).savePretrained(folder);
    expect(readJson(folder, "1_Pooling/config.json")).toMatchObject({ pooling_mode_mean_tokens: true });
    await expectClose(
      (await AutoModel.fromPretrained(folder, { pooling: "max" })).forward(inputs).sentenceEmbedding,
      mean,
    );
    expect((await AutoModel.fromPretrained(fixture("sentences"))).maxSeqLength).toBe(9);
  });

  test("a new head is reported, and nothing else is new", async () => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    const model = await AutoModelForSequenceClassification.fromPretrained(fixture("bert"), {
      id2label: ["a", "b", "c"],
    });
    expect(warn.mock.calls).toEqual([[expect.stringContaining("has no classifier.weight, classifier.bias.")]]);
    warn.mockRestore();
    expect(model.config).toMatchObject({ id2label: { 2: "c" }, architectures: ["BertForSequenceClassification"] });
    expect(model.training).toBe(false);

    const onNewHead = vi.fn();
    await AutoModelForSequenceClassification.fromPretrained(fixture("distilbert-classes"), { numLabels: 3, onNewHead });
    const resized = await AutoModelForSequenceClassification.fromPretrained(fixture("distilbert-classes"), {
      numLabels: 5,
      onNewHead,
    });
    expect(onNewHead.mock.calls).toEqual([[["classifier.weight", "classifier.bias"]]]);
    expect(resized.config.problem_type).toBeUndefined();
    expect(
      (await AutoModel.fromPretrained(fixture("bert-masked"))).forward({ inputIds: ids([[1]]) }),
    ).not.toHaveProperty("poolerOutput");
  });

  test.each([
    ["bert-classes", {}, without(/query\.bias/), "missing: bert.encoder.layer.0.attention.self.query.bias"],
    ["bert-classes", {}, without(/^classifier/), "missing: classifier.weight; classifier.bias"],
    ["llama-3", {}, without(/^lm_head/), "missing: lm_head.weight"],
    [
      "bert-classes",
      { id2label: { 0: "a" } },
      undefined,
      "classifier.weight is float32 [3, 8], where the model has float32 [1, 8]",
    ],
    ["llama", { num_hidden_layers: 1 }, undefined, "not in the model: model.layers.1."],
    ["llama-3", { mlp_bias: false }, undefined, "not in the model: model.layers.0.mlp.down_proj.bias"],
    ["bert", { position_embedding_type: "relative_key" }, undefined, 'position_embedding_type must be "absolute"'],
    ["bert", { num_hidden_layers: 1e9 }, undefined, "num_hidden_layers must be"],
    ["bert", { is_decoder: true }, undefined, "is_decoder must be false"],
    ["bert", { hidden_act: "xielu" }, undefined, "hidden_act must be"],
    ["bert", { num_attention_heads: 3 }, undefined, "not a multiple of the number of heads"],
    ["gpt2", { add_cross_attention: true }, undefined, "add_cross_attention must be false"],
    ["gpt2", { quantization_config: { bits: 4 } }, undefined, "quantization_config must be null"],
    ["llama", { rope_scaling: { type: "dynamic", factor: 2 } }, undefined, "rope_type must be"],
    ["llama", { partial_rotary_factor: 0.5 }, undefined, "partial_rotary_factor must be"],
    ["llama", { model_type: "mamba" }, undefined, 'model_type is "mamba"'],
  ])("%s is refused: %j %#", async (name, config, weights, message) => {
    const { auto } = await open(name);
    await expect(auto.fromPretrained(await changed(name, { "config.json": config }, weights))).rejects.toThrow(message);
  });

  test("a class that the architecture lacks, and an unknown sentence module, are refused", async () => {
    await expect(AutoModelForCausalLM.fromPretrained(fixture("vit"))).rejects.toThrow(
      "only AutoModel, AutoModelForImage",
    );
    const folder = await changed("sentences", {});
    await storage.write(
      join(folder, "modules.json"),
      Buffer.from('[{"type":"a.Transformer","path":""},{"type":"a.CNN"}]'),
    );
    await expect(AutoModel.fromPretrained(folder)).rejects.toThrow("has Transformer, CNN");
  });

  test("a model takes no memory but that of its weights, and none if its files do not fit", async () => {
    const large = { vocab_size: 2 ** 17 };
    const folder = await changed("llama", { "config.json": large }, (all) => ({
      ...all,
      "model.embed_tokens.weight": zeros([2 ** 17, 8]),
    }));
    for (const [source, most] of [
      [folder, 1.1 * 2 ** 22],
      [await changed("llama", { "config.json": large }), 2 ** 16],
    ] as const) {
      const { usedBytes } = memoryUsage();
      resetPeakMemory();
      await AutoModelForCausalLM.fromPretrained(source).catch((error) => expect(source, error).not.toBe(folder));
      expect(memoryUsage().peakBytes - usedBytes).toBeLessThan(most);
    }
  });

  test("inputs that would be misread are refused", async () => {
    const { model, inputs } = await open("bert-classes");
    const { inputIds } = inputs;
    expect(() => model.forward(inputIds)).toThrow("such as { inputIds");
    expect(() => model.forward({ inputIds, attention_mask: inputIds })).toThrow("attention_mask");
    expect(() => model.forward({ inputIds, attentionMask: ids([[1]]) })).toThrow("mask has shape [1, 1]");
    expect(() => model.forward({ inputIds, labels: tensor([0, 1, 2]) })).toThrow("must be int32 classes");
    expect(() => model.forward({ inputIds: cat([inputIds, inputIds], 1) })).toThrow(
      "14 tokens, but the model takes at most 12",
    );
  });

  test("dropout acts in training, at the config's rates", async () => {
    const { model, inputs, outputs } = await open("gpt2");
    expect(model.train().forward(inputs).logits.sub(outputs.logits).abs().amax().itemSync()).toBeGreaterThan(0.01);
    const none = await open("gpt2", { config: { resid_pdrop: 0, embd_pdrop: 0, attn_pdrop: 0 } });
    await expectOutputs(none.model.train(), none);
    for (const layer of model.modules()) if (layer instanceof Dropout) layer.p = 0;
    await expectOutputs(model, none);
  });

  test("the loss is that of the logits, also where a hook has changed them", async () => {
    const { model, inputs } = await open("llama");
    model.head.at(-1).registerForwardHook((_layer, _inputs, logits) => logits.mul(0));
    expect(await model.forward(inputs).loss.item()).toBeCloseTo(Math.log(19), 5);
  });

  test("a decoder without a padding token classifies by the mask", async () => {
    const { model, ...expected } = await open("gpt2-classes", { config: { pad_token_id: null } });
    await expectOutputs(model, expected);
  });

  test.each(["gpt2", "qwen2"])("packed rows give %s the loss of the texts apart", async (name) => {
    const { model } = await open(name);
    const lossOf = (row: number[]) =>
      model.forward({ inputIds: ids([row]), labels: ids([row]) }).loss.mul(row.length - 1);
    const inputIds = ids([[4, 5, 6, 7, 8, 9, 3]]);
    const packed = {
      inputIds,
      labels: inputIds,
      segmentIds: ids([[0, 0, 0, 1, 1, 1, 1]]),
      positionIds: ids([[0, 1, 2, 0, 1, 2, 3]]),
    };
    await expectClose(
      model.forward(packed).loss,
      lossOf([4, 5, 6])
        .add(lossOf([7, 8, 9, 3]))
        .div(5),
    );
  });

  test("an architecture of one's own loads, gets a head, and is saved", async () => {
    class Bag extends Module {
      words: Embedding;
      constructor(config) {
        super();
        this.words = new Embedding(config.vocab_size, 2);
      }
      forward({ inputIds }) {
        return this.words.forward(inputIds).mean(1);
      }
    }
    const heads = {
      SequenceClassification: (_config, _base, labels) => ({ layers: { score: new Linear(2, labels) } }),
    };
    registerArchitecture("bag", { name: "Bag", prefix: "bag", backbone: (config) => new Bag(config), heads });
    const [folder, saved] = [scratch(), scratch()];
    await storage.write(join(folder, "config.json"), Buffer.from('{ "model_type": "bag", "vocab_size": 2 }'));
    await saveSafetensors(join(folder, "model.safetensors"), {
      "words.weight": tensor([
        [1, 2],
        [3, 6],
      ]),
    });
    await (await AutoModelForSequenceClassification.fromPretrained(folder, quietly)).savePretrained(saved);
    const { lastHiddenState } = (await AutoModel.fromPretrained(saved)).forward({ inputIds: ids([[0, 1]]) });
    expect(await lastHiddenState.toArray()).toEqual([[2, 4]]);
    expect(Object.keys((await loadSafetensors(join(saved, "model.safetensors"))).tensors)).toContain(
      "bag.words.weight",
    );
  });
}

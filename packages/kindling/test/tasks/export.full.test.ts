import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { openOnnx, runOnnx } from "@kindling/conformance/onnx-runtime";
import { describe, expect, test, vi } from "vitest";
import { init, io, ones, tensor, zeros } from "../../src/index.ts";
import { AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer } from "../../src/models.ts";
import { embed, exportOnnx, exportTransformersJs, predict } from "../../src/tasks/index.ts";
import { csvOf, fileOf, PAIRS, ROWS, scratch, tinyImageModel, tinyModel, tune } from "./tiny.ts";

await init({ device: "cpu", threads: 1 });

const TEXTS = ["fig pear plum", "cat"];
const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), "utf8"));
const ids = (rows: number[][]) => tensor(rows, { dtype: "int32" });
const open = (...path: string[]) => openOnnx(new Uint8Array(readFileSync(join(...path))));

async function answer(path: string, folder: string) {
  const { inputIds, attentionMask } = (await AutoTokenizer.fromPretrained(folder)).encodeBatch(TEXTS);
  const session = await open(path);
  return runOnnx(session, [inputIds, attentionMask, inputIds.mul(0)].slice(0, session.inputNames.length));
}

test.each([false, true])("a classifier gives predict's answers, with lora: %s", async (lora) => {
  const { out } = await tune(tinyModel("bert-masked"), fileOf("rows.csv", csvOf(ROWS)), {
    lora,
    epochs: 2,
    maxLength: 8,
  });
  const [path, folder] = [join(scratch(), "new", "m.onnx"), join(scratch(), "js")];
  expect(await exportOnnx(out, path)).toEqual({ files: [path], difference: expect.closeTo(0, 4) });
  await exportTransformersJs(out, folder);
  expect(readdirSync(folder).sort()).toEqual(["config.json", "onnx", "tokenizer.json", "tokenizer_config.json"]);
  expect(readJson(folder, "tokenizer_config.json").model_max_length).toBe(8);
  expect(readFileSync(path).equals(readFileSync(join(folder, "onnx/model.onnx")))).toBe(true);
  expect(readFileSync(path).includes("lora_A")).toBe(false);

  const { data, dims } = (await answer(path, folder)).logits;
  const [scores, labels] = tensor(data, { shape: dims }).softmax(1).max(1);
  const { id2label } = readJson(folder, "config.json");
  const expected = await predict(out, TEXTS, { quiet: true });
  expect((await labels.toArray()).map((label) => id2label[label])).toEqual(expected.map(({ label }) => label));
  expect(await scores.toArray()).toEqual(expected.map(({ score }) => expect.closeTo(score, 4)));
});

test("an embedding model gives embed's vectors", async () => {
  const pairs = fileOf(
    "pairs.jsonl",
    ROWS.map(({ text }) => ({ a: text, b: text.split(" ")[0] })),
  );
  const { out } = await tune(tinyModel("sentences"), pairs, { task: "embed", text: ["a", "b"], lora: true, epochs: 1 });
  const [path] = (await exportOnnx(out, join(scratch(), "m.onnx"))).files;
  const expected = (await embed(out, TEXTS, { quiet: true })).flatMap((vector) => [...vector]);
  expect([...(await answer(path, out)).sentence_embedding.data]).toEqual(expected.map((x) => expect.closeTo(x, 4)));
});

test("a model for images comes with its processor", async () => {
  const folder = scratch();
  await exportTransformersJs(tinyImageModel(), folder);
  expect(readdirSync(folder).sort()).toEqual(["config.json", "onnx", "preprocessor_config.json"]);
  expect(readJson(folder, "preprocessor_config.json").size).toEqual({ shortest_edge: 16 });
});

describe("step by step from an empty cache, a model that writes gives the logits of one whole pass", () => {
  const TOKENS = [5, 3, 9, 4, 7];

  async function lastLogits(session, inputsOf: (tokens: number[], past: number) => unknown[]) {
    const past = session.inputMetadata.filter(({ name }) => name.startsWith("past"));
    let [cache, logits] = [past.map(({ shape }) => zeros([1, shape[1], 0, shape[3]])), []];
    for (const [from, to] of [
      [0, 3],
      [3, 4],
      [4, 5],
    ]) {
      const outputs = await runOnnx(session, [inputsOf(TOKENS.slice(from, to), from), cache]);
      cache = past
        .map(({ name }) => outputs[name.replace("past_key_values", "present")])
        .map(({ data, dims }) => tensor(data, { shape: dims }));
      logits = [...outputs.logits.data];
    }
    return logits;
  }
  const closeTo = async ({ logits }) => (await logits.at(0, -1).toArray()).map((x) => expect.closeTo(x, 4));

  test.each(["gpt2", "qwen2"])("%s", async (name) => {
    const { out } = await tune(tinyModel(name), fileOf("pairs.jsonl", PAIRS), { lora: true, epochs: 1 });
    const folder = scratch();
    await exportTransformersJs(out, folder);
    const found = await lastLogits(await open(folder, "onnx/model.onnx"), (tokens, past) => [
      ids([tokens]),
      ones([1, past + tokens.length], { dtype: "int32" }),
      ids([tokens.map((_, i) => past + i)]),
    ]);
    expect(found).toEqual(
      await closeTo((await AutoModelForCausalLM.fromPretrained(out)).forward({ inputIds: ids([TOKENS]) })),
    );
  });

  test("t5", async () => {
    const [source, folder, inputIds, attentionMask] = [
      tinyModel("t5"),
      scratch(),
      ids([[4, 8, 6, 0]]),
      ids([[1, 1, 1, 0]]),
    ];
    await exportTransformersJs(source, folder);
    const { data, dims } = (await runOnnx(await open(folder, "onnx/encoder_model.onnx"), [inputIds, attentionMask]))
      .last_hidden_state;
    const decoder = await open(folder, "onnx/decoder_model_merged.onnx");
    const found = await lastLogits(decoder, (tokens) => [ids([tokens]), tensor(data, { shape: dims }), attentionMask]);
    const model = await AutoModelForSeq2SeqLM.fromPretrained(source);
    expect(found).toEqual(await closeTo(model.forward({ inputIds, attentionMask, decoderInputIds: ids([TOKENS]) })));
  });
});

describe("nothing is written", () => {
  test("over what is there", async () => {
    const [model, path] = [tinyModel("bert-classes"), fileOf("m.onnx", "mine")];
    await expect(exportOnnx(model, path)).rejects.toThrow(`${path} exists`);
    await expect(exportTransformersJs(model, model)).rejects.toThrow("is not empty");
    await expect(exportTransformersJs(model, path)).rejects.toThrow("is a file");
    expect(readFileSync(path, "utf8")).toBe("mine");
  });

  test("without a model, or with a head that it lacks", async () => {
    const folder = scratch();
    await expect(exportOnnx(folder, join(folder, "m.onnx"))).rejects.toThrow("is no folder with a model");
    const headless = tinyModel("bert", { architectures: ["BertForQuestionAnswering"] });
    await expect(exportOnnx(headless, join(folder, "m.onnx"))).rejects.toThrow("whose head Kindling does not have");
    expect(readdirSync(folder)).toEqual([]);
  });

  test("if the file differs from the original", async () => {
    const [folder, { write }] = [scratch(), io.storage];
    const spy = vi.spyOn(io.storage, "write").mockImplementation((path, bytes) => {
      const at = Buffer.from(bytes).lastIndexOf("classifier.weight") + 32;
      return write.call(io.storage, path, bytes.fill(0x3f, at, at + 8));
    });
    const refused = exportOnnx(tinyModel("bert-classes"), join(folder, "m.onnx")).finally(() => spy.mockRestore());
    await expect(refused).rejects.toThrow("logits differs from the original's");
    expect(readdirSync(folder)).toEqual([]);
  });
});

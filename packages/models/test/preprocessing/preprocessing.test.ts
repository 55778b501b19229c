import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createCpuBackend } from "@kindling/backend-cpu";
import { useBackend } from "@kindling/tensor";
import { describe, expect, test } from "vitest";
import { AutoImageProcessor, AutoTokenizer } from "../../src/index.ts";
import { CASES, folderOf } from "./cases.ts";

useBackend(await createCpuBackend());

const { texts } = CASES;

describe.each(CASES.tokenizers)("$class $name", ({ name, files, ids, decoded, batches, chats }) => {
  test("gives Python's ids, batches, chats and text, also once it is saved", async () => {
    const [original, saved] = [await AutoTokenizer.fromPretrained(name ?? folderOf(files)), folderOf()];
    await original.savePretrained(saved);
    const wrong = texts.filter((text, i) => `${original.encode(text)}` !== `${ids[i]}`);
    expect(wrong.map(escape)).toEqual([]);
    const tokenizer = await AutoTokenizer.fromPretrained(saved);
    expect(decoded.map((_, i) => tokenizer.encode(texts[i]))).toEqual(ids.slice(0, decoded.length));
    expect(decoded.map((_, i) => tokenizer.decode(ids[i], { skipSpecialTokens: true }))).toEqual(decoded);
    for (const { maxLength, paddingSide, input_ids, attention_mask, token_type_ids } of batches) {
      const batch = tokenizer.encodeBatch(texts.slice(0, 6), {
        pairs: texts.slice(0, 6).reverse(),
        maxLength,
        paddingSide,
      });
      expect([await batch.inputIds.toArray(), await batch.attentionMask.toArray()]).toEqual([
        input_ids,
        attention_mask,
      ]);
      // transformers gives DistilBERT types that it does not take.
      expect(await batch.tokenTypeIds?.toArray()).toEqual(name?.includes("distilbert-") ? undefined : token_type_ids);
    }
    for (const { messages, input_ids, assistant_masks = expect.anything() } of chats) {
      expect(tokenizer.encodeChat(messages)).toEqual({ inputIds: input_ids, assistantMask: assistant_masks });
    }
  }, 120_000);
});

test.each(CASES.images)(
  "image processor %# gives Pillow's pixels, also once it is saved",
  async ({ name, files, cases }) => {
    const saved = folderOf();
    await (await AutoImageProcessor.fromPretrained(name ?? folderOf(files))).savePretrained(saved);
    const processor = await AutoImageProcessor.fromPretrained(saved);
    for (const { file, shape, pixels } of cases) {
      const { pixelValues } = await processor.processBatch([Buffer.from(file, "base64")]);
      const expected = new Float32Array(new Uint8Array(Buffer.from(pixels, "base64")).buffer);
      expect(pixelValues.shape).toEqual([1, ...shape]);
      // Far less than one level, which is 1/255 or more.
      expect(pixelValues.dataSync().findIndex((value, i) => !(Math.abs(value - expected[i]) < 1e-5))).toBe(-1);
    }
  },
);

describe.skipIf(process.env.PREPROCESSING_CASES)("beyond the recorded cases", () => {
  const [bert, gpt2] = CASES.tokenizers;

  test("older folders, with only a vocabulary, give the same ids", async () => {
    const [words, bytes] = [bert, gpt2].map(({ files }) => files["tokenizer.json"].model);
    const older = [
      {
        "vocab.txt": `${Object.keys(words.vocab)
          .sort((a, b) => words.vocab[a] - words.vocab[b])
          .join("\r\n")}\r\n`,
        "config.json": { model_type: "distilbert" },
      },
      {
        "vocab.json": bytes.vocab,
        "merges.txt": `#version: 0.2\n${bytes.merges.map((pair) => pair.join(" ")).join("\n")}\n`,
        "config.json": { model_type: "gpt2" },
      },
    ];
    for (const [i, files] of older.entries()) {
      const tokenizer = await AutoTokenizer.fromPretrained(folderOf(files));
      expect(texts.slice(0, 11).map((text) => tokenizer.encode(text))).toEqual(CASES.tokenizers[i].ids.slice(0, 11));
    }
  });

  test("without generation tags, the mask is each answer and its end, even if the last turn is written differently", async () => {
    const template =
      "{% for m in messages %}{{ m.role }}:\n{{ 'so\n' if loop.last }}{{ m.content | trim }}{{ eos_token }}\n{% endfor %}";
    const tokenizer = await AutoTokenizer.fromPretrained(folderOf({ ...gpt2.files, "chat_template.jinja": template }));
    const messages = ["world", "world ", "new", "é"].map((content, i) => ({
      role: i % 2 ? "assistant" : "user",
      content,
    }));
    const { inputIds, assistantMask } = tokenizer.encodeChat(messages);
    expect(tokenizer.decode(inputIds.filter((_, i) => assistantMask[i]))).toBe("world<|endoftext|>é<|endoftext|>");
  });

  test("what cannot be done is refused by name", async () => {
    const tokenizer = await AutoTokenizer.fromPretrained(folderOf(bert.files));
    expect(() => tokenizer.encode("a", { maxLength: 1 })).toThrow("the special tokens alone are 2");
    expect(() => tokenizer.encodeBatch(["a"], { pairs: [] })).toThrow("a list of 0");
    expect(() => tokenizer.applyChatTemplate([])).toThrow("no chat template");
    await expect(AutoTokenizer.fromPretrained(folderOf())).rejects.toThrow("has no tokenizer.json");
    const other = folderOf({ "preprocessor_config.json": { image_processor_type: "DetrImageProcessor" } });
    await expect(AutoImageProcessor.fromPretrained(other)).rejects.toThrow("the class DetrImageProcessor");
  });
});

describe("chat templates", () => {
  const { files } = CASES.tokenizers.find(({ name }) => !name);
  const messages = [{ role: "user", content: "\n\n  x😀a😀x \n" }];

  // The answers are Python's.
  test.each([
    ["{{ text.lstrip('\\n') }}", "  x😀a😀x \n"],
    ["{{ text.rstrip('\\n') }}", "\n\n  x😀a😀x "],
    ["{{ text.strip().strip('😀x') }}", "a"],
    ["{{ {'key': text.strip(none).strip('xa😀')}.key }}|{{ text.strip('') == text and 1 }}", "|1"],
    ["{% if true %}\r\na\r\n{% endif %}\r\nb\r\n", "a\nb"],
  ])("%j", async (template, expected) => {
    const tokenizer = await AutoTokenizer.fromPretrained(folderOf(files));
    tokenizer.chatTemplate = `{% set text = messages[0].content %}${template}`;
    expect(tokenizer.applyChatTemplate(messages)).toBe(expected);
  });

  test("the one for tools is taken when there are any, also once it is saved", async () => {
    const [folder, saved] = [folderOf({ ...files, "chat_template.jinja": "usual" }), folderOf()];
    mkdirSync(`${folder}/additional_chat_templates`);
    writeFileSync(`${folder}/additional_chat_templates/tool_use.jinja`, "{{ tools[0] }}");
    const textsFrom = async (path: string) => {
      const tokenizer = await AutoTokenizer.fromPretrained(path);
      return [{}, { variables: { tools: ["find"] } }].map((options) => tokenizer.applyChatTemplate(messages, options));
    };
    const tokenizer = await AutoTokenizer.fromPretrained(folder);
    await tokenizer.savePretrained(saved);
    for (const path of [folder, saved]) expect(await textsFrom(path)).toEqual(["usual", "find"]);
    expect(readFileSync(`${saved}/chat_template.jinja`, "utf8")).toBe("usual");
    await Object.assign(tokenizer, { chatTemplate: "own" }).savePretrained(folder);
    expect(await textsFrom(folder)).toEqual(["own", "own"]);
  });
});

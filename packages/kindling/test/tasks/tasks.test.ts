import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test, vi } from "vitest";
import { init, io, Trainer } from "../../src/index.ts";
import { AutoConfig, AutoTokenizer } from "../../src/models.ts";
import { holdOut } from "../../src/tasks/data/hold-out.ts";
import { predict } from "../../src/tasks/index.ts";
import { chooseRecipe } from "../../src/tasks/recipes/choose.ts";
import { fitInMemory } from "../../src/tasks/training/plan.ts";
import { Run } from "../../src/tasks/training/train.ts";
import { CHATS, csvOf, fileOf, PAIRS, ROWS, scratch, tinyModel, tune } from "./tiny.ts";

await init({ device: "cpu", threads: 1 });

async function recipeOf(name: string, data: string, options = {}) {
  const [model, notes] = [tinyModel(name), [] as string[]];
  const job = {
    model,
    data,
    out: "",
    seed: 0,
    quiet: true,
    hub: {},
    config: await AutoConfig.fromPretrained(model),
    note: (text) => notes.push(text),
    ...options,
  };
  return { ...(await chooseRecipe(job)), job, notes };
}

const weightsIn = (out: string) => readFileSync(join(out, "model.safetensors"));

describe("generating", () => {
  test("of plain text, every token but the first is learnt once", async () => {
    const { train, validation, cut } = await recipeOf(
      "gpt2",
      fileOf("book.txt", ROWS.map(({ text }) => text).join("\r\n")),
    );
    expect([[...train, ...validation].reduce((sum, { weight }) => sum + weight, 0), cut]).toEqual([80, 0]);
  });

  test("an example that is too long keeps its answer", async () => {
    const rows = PAIRS.map(({ prompt, completion }) => ({ prompt: "hen ".repeat(30) + prompt, completion }));
    const { train, cut } = await recipeOf("gpt2", fileOf("rows.jsonl", rows));
    expect([cut, new Set(train.map(({ size, weight }) => `${size} ${weight}`))]).toEqual([40, new Set(["20 2"])]);
  });

  test("a CSV file's completions follow their prompts after a space, which its cells cannot hold", async () => {
    const textsOf = async (data: string) => {
      const encode = vi.spyOn(Object.getPrototypeOf(await AutoTokenizer.fromPretrained(tinyModel("gpt2"))), "encode");
      await recipeOf("gpt2", data);
      const texts = encode.mock.calls.map(([text]) => text);
      encode.mockRestore();
      return texts;
    };
    const rows = PAIRS.map(({ prompt, completion }) => ({
      prompt: prompt.trim(),
      completion: ` ${completion.trim()}`,
    }));
    const spaced = await textsOf(fileOf("rows.jsonl", rows));
    expect(spaced).toContain(rows[0].completion);
    expect(await textsOf(fileOf("rows.csv", csvOf(rows)))).toEqual(spaced);
  });

  test("a chat's tools and calls reach the template, and one that leaves calls out is refused", async () => {
    const chats = ROWS.map(({ text }) => ({
      messages: [
        { role: "user", content: text },
        { role: "assistant", content: null, tool_calls: [{ name: "cat" }] },
      ],
      tools: ["hen", "cow"],
    }));
    const [data, model] = [fileOf("chats.jsonl", chats), tinyModel("gpt2")];
    await expect(recipeOf("gpt2", data)).rejects.toThrow("have tool_calls, which the chat template");
    const template =
      "{{ tools | join(' ') }} {% for m in messages %}{{ m.tool_calls[0].name if m.tool_calls else m.content }} {% endfor %}";
    writeFileSync(join(model, "chat_template.jinja"), template);
    const { train } = await recipeOf("gpt2", data, { model });
    expect(new Set(train.map(({ size, weight }) => `${size} ${weight}`))).toEqual(new Set(["5 1"]));
  });

  test("words in a column tools, and prose with a tab, are what they seem", async () => {
    const withTools = (tools: unknown) =>
      fileOf(
        "chats.jsonl",
        CHATS.map((chat) => ({ ...chat, tools })),
      );
    expect((await recipeOf("gpt2", withTools("none"))).task).toBe("generate");
    await expect(recipeOf("gpt2", withTools({ name: "hen" }))).rejects.toThrow("the tools must be a list");
    const prose = `Question\tWhat is it?\nAnswer\t${ROWS.map(({ text }) => text).join("\n")}`;
    expect((await recipeOf("gpt2", fileOf("prose.txt", prose))).task).toBe("generate");
  });

  test("completions that T5 cannot write are told of", async () => {
    const rows = PAIRS.map((pair, i) => (i < 3 ? { ...pair, completion: "{}" } : pair));
    expect((await recipeOf("t5", fileOf("rows.jsonl", rows))).notes).toEqual([expect.stringMatching(/^3 completions/)]);
  });

  test("accumulated batches of uneven tokens train as one batch does", async () => {
    const data = fileOf(
      "rows.jsonl",
      ROWS.slice(0, 27).map(({ text }, i) => ({ prompt: text, completion: "cow fox ".repeat(1 + (i % 7)) })),
    );
    const trained = [];
    for (const accumulation of [1, 4]) {
      const recipe = await recipeOf("llama", data);
      await new Run(recipe, recipe.job, { epochs: 1, batchSize: 8, lr: 0.01 }, accumulation).train([]);
      trained.push([...recipe.model.parameters()[0].dataSync()]);
    }
    expect(trained[1]).toEqual(trained[0].map((value) => expect.closeTo(value, 4)));
  });
});

describe("data", () => {
  const examplesOf = async (data: string, options = {}) => {
    const { train, validation, notes } = await recipeOf("bert", data, options);
    return { examples: [...train, ...validation].map(({ key, label }) => [key, label]), notes };
  };

  test("every format, and a table as people save it, give the same examples", async () => {
    const { examples } = await examplesOf(fileOf("rows.csv", csvOf(ROWS)));
    const parquet = fileURLToPath(new URL("./rows.parquet", import.meta.url));
    const tabbed = fileOf("rows.txt", csvOf(ROWS).replaceAll(",", "\t"));
    for (const data of [parquet, tabbed, fileOf("rows.jsonl", ROWS), fileOf("rows.json", JSON.stringify(ROWS))]) {
      expect(await examplesOf(data)).toEqual({ examples, notes: [] });
    }
    const lines = ROWS.map(({ text, label }, i) => `${i}; ${text} ;${i === 1 ? "Ａnimal." : label}`);
    const messy = `\ufeffOur texts\r\n\r\nID;Text;Label\r\n${[...lines, "40;hen;", "41;;fruit"].join("\r\n")}\r\n;;\r\n`;
    const notes = [
      'The label "Ａnimal." is taken as "animal".',
      "Left out 2 of 42 rows, which lack a text or a label (row 44, 45).",
    ];
    expect(await examplesOf(fileOf("rows.csv", messy))).toEqual({ examples, notes });
  });

  test.each([[["1", "10", "1,000", "10,000"]], [["102", "10²"]], [["NA", "EMEA", "APAC", "LatAm"]]])(
    "the labels %j stay apart",
    async (labels) => {
      const rows = ROWS.map(({ text }, i) => ({ text, label: labels[i % labels.length] }));
      const { reading, notes } = await recipeOf("bert", fileOf("rows.jsonl", rows));
      expect([new Set(reading.labels), notes]).toEqual([new Set(labels), []]);
    },
  );

  test("copies stay on one side of the split, and every class in training", () => {
    const rows = [...ROWS, ...ROWS, { text: "alone", label: "rare" }].map(({ text, label }) => ({ key: text, label }));
    const { train, validation } = holdOut(rows, 1, () => {});
    expect([
      validation.length,
      validation.filter(({ key }) => key === "alone" || train.some((row) => row.key === key)),
    ]).toEqual([18, []]);
  });

  test.each<[string, object[], object, string?]>([
    ['it has no column "team"', ROWS, { label: "team" }],
    ["say with the text option", ROWS.map(({ text, label }) => ({ a: text, b: text, label })), {}],
    ["has only one label", ROWS.map(({ text }) => ({ text, label: "x" })), {}],
    ["40 different labels in 40 rows", ROWS.map(({ text }, label) => ({ text, label })), {}],
    ["is not one label", ROWS.map(({ text }) => ({ text, label: [1, 2] })), {}],
    ["has 3 examples", ROWS.slice(0, 3), {}],
    ["the model takes at most 12", ROWS, { maxLength: 16 }],
    ["its pairs are rated", ROWS.map(({ text }) => ({ sentence1: text, sentence2: text, score: 0 })), {}],
    ["row 41: the messages must be a list", [...CHATS, { messages: "hello" }], {}, "gpt2"],
    ["the data needs the columns prompt and completion", CHATS, {}, "t5"],
    ["is a model for images", ROWS, {}, "vit"],
  ])("refused before anything is written: %s", async (message, rows, options, name = "bert") => {
    const out = join(scratch(), "out");
    await expect(tune(tinyModel(name), fileOf("rows.jsonl", rows), { ...options, out })).rejects.toThrow(message);
    expect(existsSync(out)).toBe(false);
  });
});

describe("a run", () => {
  test("never overwrites, and a model without a head predicts nothing", async () => {
    const [model, data] = [tinyModel("bert"), fileOf("rows.jsonl", ROWS)];
    await expect(tune(model, data, { out: model })).rejects.toThrow("already holds a model");
    await expect(tune(model, data, { out: join(data, "..") })).rejects.toThrow("is not empty: it holds rows.jsonl");
    await expect(predict(model, data)).rejects.toThrow("is no classifier");
  });

  test("that is stopped goes on to the same weights, but only with the same settings", async () => {
    const [model, data, out] = [tinyModel("bert"), fileOf("rows.jsonl", ROWS), scratch()];
    const whole = await tune(model, data, { epochs: 3 });
    const [stop, { write }] = [new AbortController(), io.storage];
    const spy = vi.spyOn(io.storage, "write").mockImplementation((path, contents) => {
      if (path.endsWith(".ckpt")) setTimeout(() => stop.abort());
      return write(path, contents);
    });
    await expect(tune(model, data, { epochs: 3, out, signal: stop.signal })).rejects.toThrow(/abort/);
    spy.mockRestore();
    await expect(tune(model, fileOf("rows.jsonl", ROWS.slice(1)), { epochs: 4, out })).rejects.toThrow(
      "with another epochs, data",
    );
    const validate = vi.spyOn(Trainer.prototype, "validate");
    const { report } = await tune(model, data, { epochs: 3, out });
    expect([report, weightsIn(out).equals(weightsIn(whole.out)), validate.mock.calls.length]).toEqual([
      { ...whole.report, estimatedBytes: expect.any(Number) },
      true,
      0,
    ]);
    validate.mockRestore();
    const expected = await predict(
      whole.out,
      ROWS.map(({ text }) => text),
    );
    expect(await predict(out, data)).toEqual(expected.map((each, i) => ({ ...each, row: i + 1 })));
  });

  test("predicts by row, nothing for an empty text, and from no column that it was not trained on", async () => {
    const { out } = await tune(tinyModel("bert"), fileOf("rows.jsonl", ROWS), { epochs: 1 });
    const [cat, fig] = await predict(out, ["cat", "fig"]);
    const read = (name: string, text: string) => predict(out, fileOf(name, text), { quiet: true });
    const expected = [
      { ...cat, row: 2 },
      { label: "", score: 0, row: 3 },
      { ...fig, row: 5 },
    ];
    const table = "id,text\n1,cat\n2,\n,\n4,fig\n";
    expect(await read("rows.csv", table)).toEqual(expected);
    expect(await read("rows.txt", table.replaceAll(",", "\t"))).toEqual(expected);
    for (const text of ["id,customer\n1,hen\n2,cow\n", "cat cat\nfig fig\n"]) {
      await expect(read("rows.csv", text)).rejects.toThrow('it has no column "text"');
    }
  });

  test("saves the length of an embedding model's texts for sentence-transformers", async () => {
    const options = { task: "embed", epochs: 1, maxLength: 9 } as const;
    const { out } = await tune(tinyModel("sentences"), fileOf("rows.jsonl", ROWS), options);
    expect(JSON.parse(readFileSync(join(out, "sentence_bert_config.json"), "utf8")).max_seq_length).toBe(9);
  });

  test("is cut into batches that fit in memory, or refused", async () => {
    const recipe = await recipeOf("gpt2", fileOf("rows.jsonl", CHATS));
    const { accumulation, estimatedBytes } = await fitInMemory(recipe, 8);
    expect(accumulation).toBe(1);
    expect((await fitInMemory(recipe, 8, estimatedBytes)).accumulation).toBeGreaterThan(1);
    await expect(fitInMemory(recipe, 8, 1000)).rejects.toThrow(/needs about .* of memory/);
  });
});

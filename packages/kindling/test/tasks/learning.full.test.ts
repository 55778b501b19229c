import { existsSync, mkdirSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { init } from "../../src/index.ts";
import { embed, generate, predict } from "../../src/tasks/index.ts";
import { CHATS, csvOf, fileOf, PAIRS, ROWS, scratch, tinyImageModel, tinyModel, tune } from "./tiny.ts";

await init({ device: "cpu", threads: 1 });

describe("classifying", () => {
  test.each([
    ["llama", false],
    ["llama", true],
  ])("%s learns texts, with lora %s, and predicts them in order", async (name, lora) => {
    const rows = [...ROWS, { text: "cat ".repeat(30), label: "animal" }].map(({ text, label }) => ({
      kind: label,
      body: text,
    }));
    const data = fileOf("rows.csv", csvOf(rows));
    const { out, report } = await tune(tinyModel(name), data, {
      label: "kind",
      lora,
      weights: lora ? "bfloat16" : undefined,
      maxLength: 8,
    });
    expect(report).toMatchObject({
      task: "classify",
      after: 1,
      truncated: 1,
      examples: { train: 32, validation: 9 },
      text: ["body"],
    });
    expect(report.before).toBeLessThan(1);
    expect(readdirSync(out)).toEqual(
      expect.arrayContaining([lora ? "adapter_config.json" : "config.json", "tokenizer.json"]),
    );
    expect(readdirSync(out)).not.toContain("kindling-training");
    const predictions = await predict(out, data, { quiet: true });
    expect(predictions.map(({ label }) => label)).toEqual(rows.map(({ kind }) => kind));
    expect(await predict(out, fileOf("lines.txt", "fig fig\r\n\r\ncat cat"))).toEqual(
      predictions
        .slice(0, 2)
        .map(({ label, score }, i) => ({ label, score: expect.closeTo(score, 5), row: 1 + 2 * i })),
    );
    // An adapter can be trained on, and becomes a whole model.
    if (lora)
      expect(existsSync(join((await tune(out, data, { label: "kind", epochs: 1 })).out, "model.safetensors"))).toBe(
        true,
      );
  });

  test("a folder of images is checked, learnt and predicted", async () => {
    const data = scratch();
    for (const [name, colour] of [
      ["blue", (n) => `0,${n},250`],
      ["red", (n) => `250,${n},0`],
    ] as const) {
      mkdirSync(join(data, name));
      for (let i = 0; i < 8; i++) {
        const picture = `<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"><rect width="20" height="20" fill="rgb(${colour(9 * i)})"/></svg>`;
        writeFileSync(join(data, name, `${i}.svg`), picture);
      }
    }
    const model = tinyImageModel();
    const { out, report } = await tune(model, data, { epochs: 20, batchSize: 6 });
    expect(report).toMatchObject({ after: 1, labels: ["blue", "red"] });
    expect((await predict(out, data)).filter(({ label, path }) => path?.startsWith(label)).length).toBe(16);
    writeFileSync(join(data, "red/9.png"), "no picture");
    await expect(tune(model, data)).rejects.toThrow(/9\.png: cannot decode it/);
    renameSync(join(data, "red"), join(data, "train"));
    renameSync(join(data, "blue"), join(data, "test"));
    await expect(tune(model, data)).rejects.toThrow("which are no classes");
  });
});

test("embeddings are learnt from labels and from pairs", async () => {
  const { out, report } = await tune(tinyModel("llama"), fileOf("rows.jsonl", ROWS), { task: "embed" });
  expect([report.before < 1, report.after, existsSync(join(out, "modules.json"))]).toEqual([true, 1, true]);
  const [fig, plum, cat] = await embed(out, ["fig pear", "plum kiwi", "cat dog"]);
  const distance = (a: Float32Array, b: Float32Array) => Math.hypot(...a.map((value, i) => value - b[i]));
  expect(distance(fig, plum)).toBeLessThan(distance(fig, cat) / 2);
  const triplets = ROWS.map(({ text, label }, i) => ({ anchor: text, positive: label, negative: ROWS[i ^ 1].label }));
  expect((await tune(tinyModel("llama"), fileOf("rows.jsonl", triplets))).report).toMatchObject({
    task: "embed",
    after: 1,
  });
});

describe("generating", () => {
  test.each([
    ["gpt2", CHATS],
    ["llama", PAIRS],
    ["t5", PAIRS],
  ])("%s learns answers, and where they end", async (name, rows) => {
    const { out, report } = await tune(tinyModel(name), fileOf("rows.jsonl", rows), { epochs: 15, lr: 0.03 });
    expect([report.task, report.after < report.before / 3]).toEqual(["generate", true]);
    const onText = vi.fn();
    expect(
      [await generate(out, "cat dog", { onText }), await generate(out, "fig pear")].map((text) => text.trim()),
    ).toEqual(["animal", "fruit"]);
    expect(onText.mock.calls.join("").trim()).toBe("animal");
  });

  test("keeps the best epoch and not the last", async () => {
    // Labels that follow from nothing can only be learnt by heart.
    const data = fileOf(
      "rows.jsonl",
      ROWS.map(({ text }, i) => ({ prompt: text, completion: ROWS[(i * i * 7 + (i >> 2)) % 40].text })),
    );
    const { out, report } = await tune(tinyModel("llama"), data, { epochs: 20, lr: 0.03 });
    expect(report.bestEpoch).toBeLessThan(20);
    expect((await tune(out, data, { epochs: 1 })).report.before).toBe(report.after);
  });
});

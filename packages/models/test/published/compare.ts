// Compares published checkpoints with transformers, PEFT and sentence-transformers, in the Python that PYTHON names:
//   pnpm compare-models [PART_OF_A_NAME...]
// It downloads them. The names "fixtures/…" stand for the tiny models, of which Python only loads what Kindling saves.
// RECORDINGS names a folder in which to keep Python's answers for the next run.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createCpuBackend } from "@kindling/backend-cpu";
import { saveSafetensors } from "@kindling/io";
import { AdamW } from "@kindling/optim";
import { compile, noGrad, randnLike, type Tensor, useBackend } from "@kindling/tensor";
import { AutoTokenizer, lora } from "../../src/index.ts";
import { distance, readExpected } from "../architectures/expected.ts";

const texts = ["Translate English to German: the old lighthouse keeper told us a story about", "Naïve café, 12% off!"];
/** With `lora`, those modules are adapted; else all is trained. */
const PUBLISHED = [
  { name: "sentence-transformers/all-MiniLM-L6-v2", model: "AutoModel" },
  { name: "cross-encoder/ms-marco-MiniLM-L6-v2", model: "AutoModelForSequenceClassification" },
  { name: "google-bert/bert-base-uncased", model: "AutoModelForMaskedLM", lora: ["query", "value"] },
  { name: "dslim/bert-base-NER", model: "AutoModelForTokenClassification", lora: ["query", "value"] },
  { name: "distilbert/distilbert-base-uncased-finetuned-sst-2-english", model: "AutoModelForSequenceClassification" },
  { name: "FacebookAI/roberta-base", model: "AutoModelForMaskedLM", lora: ["query", "value"] },
  { name: "FacebookAI/xlm-roberta-base", model: "AutoModelForMaskedLM", lora: ["query", "value"] },
  { name: "distilbert/distilgpt2", model: "AutoModelForCausalLM" },
  { name: "HuggingFaceTB/SmolLM2-135M-Instruct", model: "AutoModelForCausalLM", lora: ["q_proj", "v_proj"] },
  { name: "google-t5/t5-small", model: "AutoModelForSeq2SeqLM" },
  { name: "google/flan-t5-small", model: "AutoModelForSeq2SeqLM", lora: ["q", "v"] },
  { name: "google/vit-base-patch16-224", model: "AutoModelForImageClassification", lora: ["q_proj", "v_proj"] },
  { name: "microsoft/resnet-50", model: "AutoModelForImageClassification" },
].map((each) => ({ ...each, texts, lr: each.lora ? 2e-4 : 5e-6 }));

const here = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const readJson = (...path: string[]) => JSON.parse(readFileSync(join(...path), "utf8"));
const tiny = readdirSync(here("../architectures/fixtures")).filter((name) => !name.startsWith("lora"));
const filters = process.argv.slice(2);
const scratch = process.env.RECORDINGS ?? mkdtempSync(join(tmpdir(), "kindling-compare-"));
const cases = [...PUBLISHED, ...tiny.map((name) => ({ name: here(`../architectures/fixtures/${name}`), model: "" }))]
  .map((each, i) => ({
    ...each,
    title: each.name.split(/[/\\]/).slice(-2).join("/"),
    folder: join(scratch, String(i)),
  }))
  .filter(({ title }) => filters.length === 0 || filters.some((part) => title.includes(part)));
if (cases.length === 0) throw new Error(`no model's name has ${filters.join(" or ")}`);

function report(title: string, what: string, value: number, limit: number) {
  if (!(value <= limit)) process.exitCode = 1;
  console.log(`${value <= limit ? "ok  " : "FAIL"} ${title}: ${what} ${Number(value.toPrecision(2))}`);
}

function python(command: string, chosen: typeof cases) {
  if (chosen.length === 0) return;
  writeFileSync(join(scratch, "cases.json"), JSON.stringify(chosen));
  const args = ["-B", here("reference.py"), command, join(scratch, "cases.json")];
  execFileSync(process.env.PYTHON || "python3", args, { stdio: "inherit" });
}

const differing = (a: unknown, b: unknown) => Number(JSON.stringify(a) !== JSON.stringify(b));

async function comparePublished({ name, title, folder, ...settings }) {
  const { error } = readJson(folder, "record.json");
  if (error) return report(title, `Python fails: ${error}`, Number.NaN, 0);
  const { auto, inputs, outputs, tokens, loss } = await readExpected(join(folder, "expected.safetensors"));
  const model = await auto.fromPretrained(name);
  if (inputs.inputIds) {
    const [{ inputIds }, theirs] = [
      (await AutoTokenizer.fromPretrained(name)).encodeBatch(texts, { paddingSide: "right" }),
      inputs.inputIds,
    ];
    const masked = (ids: Tensor) => ids.mul(inputs.attentionMask).toArray();
    report(title, "token ids differ:", differing(await masked(inputIds), await masked(theirs)), 0);
  }
  const ours = compile(() => noGrad(() => model.forward(inputs)))();
  for (const key in outputs) report(title, `${key} differ by`, await distance(ours[key], outputs[key], false), 1e-3);
  if (tokens.greedy) {
    const made = await model.generate(
      { inputIds: inputs.inputIds.slice(0, 0, 1) },
      { maxNewTokens: 50, eosTokenId: [] },
    );
    report(title, "50 greedy tokens differ:", differing(made, await tokens.greedy.toArray()), 0);
  }

  if (settings.lora) await lora.load(model, join(folder, "start"));
  const optimizer = new AdamW(model.parameters(), { lr: settings.lr });
  const step = compile(() => {
    optimizer.zeroGrad();
    const output = model.forward(inputs);
    const value = output.loss ?? output.sentenceEmbedding.prod(0).sum().sub(1).square();
    value.backward();
    optimizer.step();
    return value;
  });
  const expected = await loss.data();
  let most = 0;
  for (const each of expected) most = Math.max(most, Math.abs((await step().item()) - each));
  const course = `${expected[0].toPrecision(4)} to ${expected[19].toPrecision(4)}`;
  report(
    title,
    `20 ${settings.lora ? "LoRA" : "full"} steps (${course}) differ, as a share of the first loss, by`,
    most / expected[0],
    1e-3,
  );
  await save(model, inputs, folder, Boolean(settings.lora));
}

async function adaptTiny(each) {
  const { auto, about, inputs } = await readExpected(join(each.name, "expected.safetensors"));
  each.model = about.model;
  const model = await auto.fromPretrained(each.name);
  const adapts = model.config.model_type !== "resnet";
  if (adapts) lora.apply(model, { r: 2, targetModules: "all-linear", useRslora: true });
  for (const weight of model.parameters()) if (weight.requiresGrad) weight.assign(randnLike(weight).mul(0.3));
  await save(model, inputs, each.folder, adapts);
}

async function save(model, inputs: Record<string, Tensor>, folder: string, hasAdapter: boolean) {
  const snake = (tensors: object) =>
    Object.fromEntries(
      Object.entries(tensors).map(([key, value]) => [key.replace(/[A-Z]/g, "_$&").toLowerCase(), value]),
    );
  await saveSafetensors(join(folder, "inputs.safetensors"), snake(inputs));
  await saveSafetensors(
    join(folder, "outputs.safetensors"),
    snake(compile(() => noGrad(() => model.forward(inputs)))()),
  );
  if (hasAdapter) await model.savePretrained(join(folder, "adapter"));
  await (hasAdapter ? lora.merge(model) : model).savePretrained(join(folder, "whole"));
  model.dispose();
}

try {
  for (const { folder } of cases) mkdirSync(folder, { recursive: true });
  python(
    "record",
    cases.filter(({ model, folder }) => model && !existsSync(join(folder, "expected.safetensors"))),
  );
  for (const each of cases) {
    // A heap for each, as the optimizer's state is left to the garbage collector.
    useBackend(await createCpuBackend({ threads: 1 }));
    await (each.model ? comparePublished(each) : adaptTiny(each));
  }
  python("reload", cases);
  for (const { title, folder } of cases) {
    const { error, ...differences } = readJson(folder, "reload.json");
    if (error) report(title, `Python cannot load it: ${error}`, Number.NaN, 0);
    for (const kind in differences)
      report(title, `Python loads the ${kind === "whole" ? "model" : kind}, and differs by`, differences[kind], 1e-3);
  }
} finally {
  if (!process.env.RECORDINGS) rmSync(scratch, { recursive: true });
}

// Scores the default command beside the same recipe in Python, and beside training from random weights.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { data, init, manualSeed } from "../../src/index.ts";
import { AutoConfig } from "../../src/models.ts";
import { finetune, predict } from "../../src/tasks/index.ts";
import { chooseRecipe } from "../../src/tasks/recipes/choose.ts";
import { imageKeys } from "../../src/tasks/recipes/classify.ts";
import { trainingBatches } from "../../src/tasks/training/batches.ts";
import { planRun } from "../../src/tasks/training/plan.ts";

const [set, source, count = set === "spam" ? "400" : "1200"] = process.argv.slice(2);
if (!/^(spam|fashion)$/.test(set) || !source)
  throw new Error("usage: pnpm compare-finetune spam|fashion FOLDER [EXAMPLES]");
const work = mkdtempSync(join(tmpdir(), "kindling-compare-"));
const python = (...args: string[]) =>
  execFileSync(
    process.env.PYTHON ?? "python3",
    [fileURLToPath(new URL("./recipe.py", import.meta.url)), work, ...args],
    {
      encoding: "utf8",
      stdio: ["ignore", "pipe", "inherit"],
    },
  );

/** Hands Python the command's split, batches and new head. It tokenizes, resizes and trains by itself. */
async function writePlan(model: string, path: string) {
  const job = {
    model,
    data: path,
    out: "",
    seed: 0,
    hub: {},
    note: () => {},
    config: await AutoConfig.fromPretrained(model),
  };
  manualSeed(job.seed);
  const recipe = await chooseRecipe(job);
  const plan = planRun(recipe, job);
  for (const part of [recipe.model, recipe.preprocessor]) await part.savePretrained(join(work, "start"));
  recipe.model.dispose();
  const [keys, paths] = set === "fashion" ? [await imageKeys(job), (await data.loadImageFolder(path)).paths] : [[], []];
  const itemOf = ({ key, label }) => [keys.length > 0 ? join(path, paths[keys.indexOf(key)]) : key, label];
  const numbered = recipe.train.map((example, index) => ({ ...example, sample: () => BigInt(index) }));
  const [loader, epochs] = [trainingBatches(numbered, plan.batchSize, plan.batchSize, job.seed), []];
  while (epochs.push([]) <= plan.epochs) {
    for await (const { fields } of loader)
      epochs.at(-1).push((await fields.toArray()).map((i) => itemOf(recipe.train[i])));
  }
  const steps = { lr: plan.lr, maxLength: recipe.reading.maxLength, epochs: epochs.slice(0, -1) };
  writeFileSync(join(work, "plan.json"), JSON.stringify({ ...steps, validation: recipe.validation.map(itemOf) }));
}

try {
  await init();
  python(set, source, count);
  const [path, test] = [
    join(work, set === "spam" ? "train.csv" : "train"),
    JSON.parse(readFileSync(join(work, "test.json"), "utf8")),
  ];
  await writePlan(join(work, "pretrained"), path);
  const scores: Record<string, number> = {};
  for (const [name, model] of [
    ["Kindling", "pretrained"],
    ["Kindling, from nothing", "random"],
  ]) {
    const out = join(work, `${model}-tuned`);
    await finetune({ model: join(work, model), data: path, out });
    const predictions = await predict(
      out,
      test.map(([input]) => input),
    );
    scores[name] = predictions.filter(({ label }, i) => label === test[i][1]).length / test.length;
  }
  [scores["Python, the same recipe"], scores["Python, with Kindling's result"]] = JSON.parse(python("train"));
  console.log(`Accuracy on ${test.length} other examples`);
  for (const [name, score] of Object.entries(scores)) console.log(`${(100 * score).toFixed(1).padStart(6)}%  ${name}`);
} finally {
  rmSync(work, { recursive: true });
}

import { Columns, startsWithHeader } from "../data/columns.ts";
import { formatOf, readTable, readText } from "../data/files.ts";
import { classifyImages, classifyTexts } from "./classify.ts";
import { embedTexts, pairColumns } from "./embed.ts";
import { generateTexts } from "./generate.ts";
import { hasAnswers, lessonsIn } from "./lessons.ts";
import { isForImages, type Job, type Recipe } from "./recipe.ts";

/** Reads and checks the data, and only then loads the model. */
export async function chooseRecipe(job: Job): Promise<Recipe> {
  const { data, model, text, label } = job;
  const format = await formatOf(data);
  if (isForImages(job.config) !== (format === "folder")) {
    const needed =
      format === "folder" ? "texts, so the data must be a file" : "images, so the data must be a folder of them";
    throw new Error(`${model} is a model for ${needed}`);
  }
  if (format === "folder") {
    if ((job.task ?? "classify") === "classify") return classifyImages(job);
    throw new Error(`the task for images is classify, not ${job.task}`);
  }
  if (format === "text" && !text && !label && (job.task ?? "generate") === "generate") {
    const texts = await readText(data, job.csv);
    if (texts.length === 0) throw new Error(`${data}: it is empty`);
    if (!startsWithHeader(texts)) return generateTexts({ texts, isOneDocument: true }, job);
  }
  const columns = new Columns(await readTable(data, format, job.csv), data, job.note);
  const task = job.task ?? taskOf(columns, job);
  if (task === "generate") return generateTexts(lessonsIn(columns, job, format === "csv" || format === "text"), job);
  return (task === "embed" ? embedTexts : classifyTexts)(columns, job);
}

function taskOf(columns: Columns, job: Job): Recipe["task"] {
  if (job.label) return "classify";
  // To an encoder, a question and its answer are texts that belong together.
  if (!job.text && !/bert/.test(`${job.config.model_type}`) && hasAnswers(columns)) return "generate";
  if (columns.named("anchor") && columns.named("positive") && pairColumns(columns, job)) return "embed";
  if (columns.named("label")) return "classify";
  if (columns.others([]).length === 1) return "generate";
  throw new Error(`${job.data}: name the column with the classes by the label option, or give the task option`);
}

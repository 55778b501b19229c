import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { IMAGE_NAME, walkFolder } from "@kindling/data/internal";
import {
  AutoConfig,
  AutoImageProcessor,
  AutoModel,
  AutoModelForImageClassification,
  AutoModelForSequenceClassification,
  AutoTokenizer,
  type PreTrainedModel,
} from "@kindling/models";
import type { Tensor } from "@kindling/tensor";
import { check, checkOptions, is } from "@kindling/tensor/internal";
import { formatOf } from "./data/files.ts";
import { type Rows, runOver } from "./data/run-over.ts";
import { readTexts } from "./data/texts.ts";
import { Tokens } from "./data/tokens.ts";
import { type Context, READ_OPTIONS, type ReadOptions, start, TASK_OPTIONS, type TaskOptions } from "./options.ts";
import { isForImages, REPORT_FILE, type Reading } from "./recipes/recipe.ts";

/** The options of `predict` and `embed`. The column is by default the one that the model was trained on. */
export interface PredictOptions extends TaskOptions, ReadOptions {}

/** A classifier's answer. */
export interface Prediction {
  /** Empty for an empty text, whose score is 0. */
  readonly label: string;
  /** The label's probability. */
  readonly score: number;
  /** Of a text in a file, its row as a spreadsheet numbers it, or its line. */
  readonly row?: number;
  /** Of an image, where it is inside the folder. */
  readonly path?: string;
}

interface Inputs extends Rows {
  /** Where each is in the file or the folder. */
  readonly places?: readonly Pick<Prediction, "row" | "path">[];
  isEmpty?(row: number): boolean;
}

const OPTIONS = { ...TASK_OPTIONS, ...READ_OPTIONS };
const DATA = is.either(is.text, is.listOf(is.string));
/** For a model that does not say how long its texts were. */
const USUAL_LENGTH = 512;

/** Classifies each row of a table, line of a text file, image in a folder, or text in a list, in order. */
export async function predict(
  model: string,
  data: string | readonly string[],
  options: PredictOptions = {},
): Promise<Prediction[]> {
  const given = checkOptions("predict", options, OPTIONS);
  check("predict", "the data", data, DATA);
  const context = await start(given);
  const forImages = isForImages(await AutoConfig.fromPretrained(model, context.hub));
  const onNewHead = (): never => {
    throw new Error(`${model} is no classifier. Fine-tune it with labels first, or use embed or generate.`);
  };
  const type = forImages ? AutoModelForImageClassification : AutoModelForSequenceClassification;
  const classifier = await type.fromPretrained(model, { ...context.hub, weights: given.weights, onNewHead });
  try {
    const { id2label, problem_type } = classifier.config;
    const rows = await (forImages
      ? imageRows(model, data, context)
      : textRows(model, classifier, data, given, context));
    const outputs = await runOver(rows, given, (inputs) => {
      const { logits } = classifier.forward(inputs);
      if (problem_type === "regression") return logits;
      return problem_type === "multi_label_classification" || logits.size(1) === 1
        ? logits.sigmoid()
        : logits.softmax(1);
    });
    return outputs.map((scores, row) => {
      const best = scores.reduce((most, score, index) => (score > scores[most] ? index : most), 0);
      const label = String(Object(id2label)[best] ?? `LABEL_${best}`);
      const answer = rows.isEmpty?.(row)
        ? { label: "", score: 0 }
        : { label, score: Number(scores[best].toPrecision(7)) };
      return { ...answer, ...rows.places?.[row] };
    });
  } finally {
    classifier.dispose();
  }
}

/** The embedding of each row of a table, line of a text file, or text in a list, in order. */
export async function embed(
  model: string,
  data: string | readonly string[],
  options: PredictOptions = {},
): Promise<Float32Array[]> {
  const given = checkOptions("embed", options, OPTIONS);
  check("embed", "the data", data, DATA);
  const context = await start(given);
  const embedder = await AutoModel.fromPretrained(model, { ...context.hub, weights: given.weights, pooling: "mean" });
  try {
    const rows = await textRows(model, embedder, data, given, context);
    return await runOver(rows, given, (inputs) => embedder.forward(inputs).sentenceEmbedding as Tensor);
  } finally {
    embedder.dispose();
  }
}

async function textRows(
  name: string,
  model: PreTrainedModel,
  data: string | readonly string[],
  options: ReadOptions,
  { hub, say }: Context,
): Promise<Inputs> {
  const trained: Reading = JSON.parse(await readFile(join(name, REPORT_FILE), "utf8").catch(() => "{}"));
  const { texts, rowNumbers } =
    typeof data === "string"
      ? await readTexts(data, options, trained.text ?? [], say)
      : { texts: data, rowNumbers: undefined };
  const gap = rowNumbers?.find((row, i) => rowNumbers[i + 1] > row + 1);
  if (gap) say(`Blank rows, as after row ${gap}, get no result.`);
  const usual = model instanceof AutoModel ? Math.min(USUAL_LENGTH, model.maxSeqLength) : USUAL_LENGTH;
  const tokens = new Tokens(
    await AutoTokenizer.fromPretrained(name, hub),
    model.base.maxLength,
    trained.maxLength,
    usual,
  );
  const ids = texts.map((text) => tokens.encode(text.trim().normalize()));
  if (tokens.cut > 0) say(`${tokens.cut} texts were cut to ${tokens.maxLength} tokens.`);
  return {
    sizes: ids.map(({ length }) => length),
    sample: (row: number) => tokens.inputs(ids[row]),
    places: rowNumbers?.map((row) => ({ row })),
    isEmpty: (row: number) => texts[row].trim() === "",
  };
}

async function imageRows(name: string, data: string | readonly string[], { hub }: Context): Promise<Inputs> {
  const processor = await AutoImageProcessor.fromPretrained(name, hub);
  const isFolder = typeof data === "string" && (await formatOf(data)) === "folder";
  const found = isFolder
    ? (await walkFolder(data)).files
    : [data].flat().map((source) => ({ parts: [source], source }));
  const files = found.filter(({ parts }) => !isFolder || IMAGE_NAME.test(parts[parts.length - 1]));
  if (isFolder && files.length === 0) throw new Error(`${data}: found no images`);
  const sample = async (row: number): Promise<object> => ({ pixelValues: await processor.process(files[row].source) });
  return { sizes: files.map(() => 1), sample, places: files.map(({ parts }) => ({ path: parts.join("/") })) };
}

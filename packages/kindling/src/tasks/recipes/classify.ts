import { type Image, loadImageFolder } from "@kindling/data";
import {
  AutoImageProcessor,
  AutoModelForImageClassification,
  AutoModelForSequenceClassification,
  AutoTokenizer,
  type ClassifierOptions,
  type InputsWithLabels,
} from "@kindling/models";
import type { Tensor } from "@kindling/tensor";
import type { Columns } from "../data/columns.ts";
import { holdOut } from "../data/hold-out.ts";
import { Tokens } from "../data/tokens.ts";
import type { Example, Job, Recipe } from "./recipe.ts";

export const USUAL_LENGTH = 256;
/** As the model's own processor decodes a file. */
const DECODING = { depth: 8, transparency: "ignore" } as const;
const THUMBNAIL = 32;
const DECODED_AT_ONCE = 16;

/** A text and its label. */
export interface Labelled {
  readonly key: string;
  readonly label: string;
}

/** The rows that have both, and the columns that the texts are from. */
export function labelledTexts(
  columns: Columns,
  job: Pick<Job, "data" | "text" | "label">,
): { rows: Labelled[]; text: string[] } {
  const known = job.label ? columns.table.column(job.label) : job.text ? undefined : columns.named("label");
  const text = columns.choose("text", job.text, known ? [known] : []);
  const [label] = columns.choose("label", job.label, text);
  if (text.includes(label))
    throw new Error(`${job.data}: the column ${JSON.stringify(label)} cannot be both text and label`);
  const [texts, labels] = [columns.texts(text), columns.labels(label)];
  const rows = columns
    .filled("a text or a label", texts, labels)
    .map((row) => ({ key: texts[row], label: labels[row] }));
  const classes = new Set(rows.map((row) => row.label)).size;
  if (classes < 2 || (classes > rows.length / 2 && classes > 10)) {
    const found = classes < 2 ? "only one label" : `${classes} different labels in ${rows.length} rows`;
    throw new Error(
      `${job.data}: the column ${JSON.stringify(label)} has ${found}. Is it the column with the classes?`,
    );
  }
  return { rows, text };
}

export async function classifyTexts(columns: Columns, job: Job): Promise<Recipe> {
  const { rows, text } = labelledTexts(columns, job);
  const split = holdOut(rows, job.seed, job.note);
  const tokenizer = await AutoTokenizer.fromPretrained(job.model, job.hub);
  const options = classifierOptions(job, [...new Set(rows.map(({ label }) => label))], {
    pad_token_id: job.config.pad_token_id ?? tokenizer.padTokenId,
  });
  const model = await AutoModelForSequenceClassification.fromPretrained(job.model, options);
  const tokens = new Tokens(tokenizer, model.base.maxLength, job.maxLength, USUAL_LENGTH);
  const example = ({ key, label }: Labelled): Example => {
    const [ids, labels] = [tokens.encode(key), BigInt(options.id2label.indexOf(label))];
    return { key, label, size: ids.length, weight: 1, sample: () => ({ ...tokens.inputs(ids), labels }) };
  };
  const [train, validation] = [split.train.map(example), split.validation.map(example)];
  const reading = { text, maxLength: tokens.maxLength, labels: options.id2label };
  return { ...classifying(model), preprocessor: tokenizer, train, validation, lr: 5e-5, cut: tokens.cut, reading };
}

export async function classifyImages(job: Job): Promise<Recipe> {
  const folder = await loadImageFolder(job.data, DECODING);
  const { classes, labels, skipped } = folder;
  if (
    classes.some((name) => /^train(ing)?$/i.test(name)) &&
    classes.every((name) => /^(train|test|val|dev|eval)/i.test(name))
  ) {
    throw new Error(
      `${job.data}: its sub-folders are ${classes.join(", ")}, which are no classes. Give the one to train on.`,
    );
  }
  if (classes.length < 2)
    throw new Error(`${job.data}: it has one sub-folder. Put each of two or more classes in its own.`);
  if (skipped.length > 0)
    job.note(`Left out ${skipped.length} files that are no images in a class, such as ${skipped[0]}.`);
  const keys = await imageKeys(job);
  const processor = await AutoImageProcessor.fromPretrained(job.model, job.hub);
  const options = classifierOptions(job, classes);
  const imageAt = async (index: number): Promise<Image> => (await folder.get(index))[0];
  const examples = keys.map((key, index): Example => {
    const label = classes[labels[index]];
    const sample = async (): Promise<object> => ({
      pixelValues: await processor.process(await imageAt(index)),
      labels: BigInt(options.id2label.indexOf(label)),
    });
    return { key, label, size: 1, weight: 1, sample };
  });
  const split = holdOut(examples, job.seed, job.note);
  const model = await AutoModelForImageClassification.fromPretrained(job.model, options);
  const lr = job.config.model_type === "resnet" ? 3e-4 : 5e-5;
  return {
    ...classifying(model),
    ...split,
    preprocessor: processor,
    lr,
    cut: 0,
    reading: { labels: options.id2label },
  };
}

/** Decoding every image now finds a damaged file before any training, and copies under other names. */
export async function imageKeys({ data, signal }: Pick<Job, "data" | "signal">): Promise<string[]> {
  const small = await loadImageFolder(data, { ...DECODING, size: THUMBNAIL });
  const keys: string[] = [];
  while (keys.length < small.length) {
    signal?.throwIfAborted();
    const length = Math.min(DECODED_AT_ONCE, small.length - keys.length);
    const images = await Promise.all(Array.from({ length }, (_, i) => small.get(keys.length + i)));
    for (const [{ pixels }] of images) {
      const hash = await crypto.subtle.digest("SHA-256", pixels.slice());
      keys.push(String.fromCharCode(...new Uint8Array(hash)));
    }
  }
  return keys;
}

/** A model that knows these very labels keeps their order, and so what its head has learnt. */
function classifierOptions(
  job: Job,
  labels: readonly string[],
  config = {},
): ClassifierOptions & { id2label: string[] } {
  const known = Object.values<string>(Object(job.config.id2label));
  const isSame = known.length === labels.length && labels.every((label) => known.includes(label));
  const id2label = isSame ? known : labels.toSorted((a, b) => a.localeCompare(b, "en", { numeric: true }));
  return {
    ...job.hub,
    weights: job.weights,
    id2label,
    config: { ...config, problem_type: "single_label_classification" },
    onNewHead: () => {},
  };
}

function classifying(model: AutoModelForSequenceClassification): Pick<Recipe, "task" | "model" | "batchSize" | "run"> {
  return {
    task: "classify",
    model,
    batchSize: 16,
    run(batch: InputsWithLabels & { labels: Tensor }) {
      const { loss, logits } = model.forward(batch);
      return { loss, accuracy: logits.argmax(1).eq(batch.labels).to("float32").mean() };
    },
  };
}

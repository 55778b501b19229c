import { AutoModel, AutoTokenizer, type ModelInputs } from "@kindling/models";
import { arange, cat, crossEntropy, normalize, type Tensor } from "@kindling/tensor";
import type { Columns } from "../data/columns.ts";
import { holdOut, type Split } from "../data/hold-out.ts";
import { Tokens } from "../data/tokens.ts";
import { type Labelled, labelledTexts, USUAL_LENGTH } from "./classify.ts";
import type { Example, Job, Outcome, Recipe } from "./recipe.ts";

/** Cosine similarities times this are logits, as in sentence-transformers. */
const SCALE = 20;
const EXCLUDED = -1e4;

/** An anchor, a text that belongs with it, and perhaps one that does not. */
interface Pair {
  readonly key: string;
  readonly texts: readonly string[];
  /** The same for pairs whose second texts would do for each other's anchors. */
  readonly kind: string;
}

interface Batch {
  readonly texts: readonly ModelInputs[];
  /** `[pairs, texts]`: a number for each text. */
  readonly identities: Tensor;
  readonly kind: Tensor;
}

/** Each anchor must pick its own second text from all those of the batch. */
export async function embedTexts(columns: Columns, job: Job): Promise<Recipe> {
  const paired = pairColumns(columns, job);
  const { split, text } = paired ? givenPairs(columns, paired, job) : pairsByLabel(columns, job);
  const tokenizer = await AutoTokenizer.fromPretrained(job.model, job.hub);
  const model = await AutoModel.fromPretrained(job.model, { ...job.hub, weights: job.weights, pooling: "mean" });
  const tokens = new Tokens(tokenizer, model.base.maxLength, job.maxLength, Math.min(USUAL_LENGTH, model.maxSeqLength));
  model.maxSeqLength = tokens.maxLength;
  const [encoded, numbers] = [new Map<string, Int32Array>(), new Map<string, bigint>()];
  const numberOf = (name: string): bigint =>
    numbers.get(name) ?? BigInt(numbers.set(name, BigInt(numbers.size)).size - 1);
  const example = ({ texts, kind }: Pair): Example => {
    for (const each of texts) if (!encoded.has(each)) encoded.set(each, tokens.encode(each));
    const ids = texts.map((each) => encoded.get(each) as Int32Array);
    const marks = { identities: texts.map(numberOf), kind: numberOf(kind) };
    const size = ids.reduce((sum, { length }) => sum + length, 0);
    return {
      key: texts.join("\0"),
      size,
      weight: 1,
      sample: () => ({ texts: ids.map((each) => tokens.inputs(each)), ...marks }),
    };
  };
  const [train, validation] = [split.train.map(example), split.validation.map(example)];
  const reading = { text, maxLength: tokens.maxLength };
  const run = (batch: Batch): Outcome => rank(model, batch);
  return {
    task: "embed",
    model,
    preprocessor: tokenizer,
    train,
    validation,
    batchSize: 32,
    lr: 2e-5,
    cut: tokens.cut,
    reading,
    run,
  };
}

/** The columns of a pair or a triplet, if the data has them. */
export function pairColumns(columns: Columns, { text, label }: Job): string[] | null {
  if (label) return null;
  if (text) return [text].flat().length > 1 ? columns.choose("text", text) : null;
  const usual = [columns.named("anchor"), columns.named("positive")];
  if (usual[0] && usual[1]) return [...usual, columns.named("negative")].flatMap((column) => column ?? []);
  return columns.named("label") || columns.others([]).length !== 2 ? null : columns.others([]);
}

function givenPairs(columns: Columns, names: string[], job: Job): { split: Split<Pair>; text?: string[] } {
  const rating = job.text ? undefined : (columns.named("score") ?? columns.named("label"));
  if (rating) {
    throw new Error(
      `${job.data}: its pairs are rated in ${JSON.stringify(rating)}, but every pair is learnt as a match. ` +
        "Keep the rows that match, and name their two columns with the text option. To classify the pairs, add the label option.",
    );
  }
  const cells = names.map((name) => columns.texts([name]));
  const pairs = columns.filled("one of their texts", ...cells).map((row): Pair => {
    const texts = cells.map((column) => column[row]);
    return { key: texts[0], texts, kind: texts[1] };
  });
  return { split: holdOut(pairs, job.seed, job.note) };
}

/** Each text is paired with the next of its label. A held-out text that is alone with its label gets one from training. */
function pairsByLabel(columns: Columns, job: Job): { split: Split<Pair>; text: string[] } {
  const { rows, text } = labelledTexts(columns, job);
  const { train, validation } = holdOut(rows, job.seed, job.note);
  const spare = new Map(train.map(({ key, label }) => [label, key]));
  const pairUp = (part: readonly Labelled[]): Pair[] => {
    const byLabel = new Map<string, Set<string>>();
    for (const { key, label } of part) byLabel.set(label, (byLabel.get(label) ?? new Set<string>()).add(key));
    return [...byLabel].flatMap(([kind, keys]) => {
      const partners = keys.size > 1 ? [...keys] : [spare.get(kind) as string];
      return [...keys].map((key, i) => ({ key, kind, texts: [key, partners[(i + 1) % partners.length]] }));
    });
  };
  return { split: { train: pairUp(train), validation: pairUp(validation) }, text };
}

function rank(model: AutoModel, { texts, identities, kind }: Batch): Outcome {
  const [anchors, ...candidates] = texts.map((inputs) => normalize(model.forward(inputs).sentenceEmbedding as Tensor));
  const [own, places] = [arange(anchors.size(0)), arange(anchors.size(0) * candidates.length)];
  const equal = (rows: Tensor, columns: Tensor): Tensor => rows.unsqueeze(1).eq(columns.unsqueeze(0));
  const [anchor, positive] = [identities.select(1, 0), identities.select(1, 1)];
  const offered = identities.slice(1, 1).transpose(0, 1).flatten();
  const asSeconds = (values: Tensor): Tensor => cat([values, ...candidates.slice(1).map(() => values.mul(0).sub(1))]);
  // Another pair's text that is as right as the anchor's own is no wrong answer.
  const isRight = equal(kind, asSeconds(kind))
    .logicalOr(equal(anchor, asSeconds(anchor)))
    .logicalOr(equal(positive, offered))
    .logicalOr(equal(anchor, offered));
  const scores = anchors.matmul(cat(candidates).transpose(0, 1)).mul(SCALE);
  const logits = scores.maskedFill(isRight.logicalAnd(equal(own, places).logicalNot()), EXCLUDED);
  return { loss: crossEntropy(logits, own), accuracy: logits.argmax(1).eq(own).to("float32").mean() };
}

import type { UnaryModule } from "@kindling/nn";
import { normalize } from "@kindling/tensor";
import { is, isPlainObject, type Type } from "@kindling/tensor/internal";
import { Activation, type ActivationName } from "../blocks/activations.ts";
import { only, readConfig, size } from "../config/read.ts";
import { type ModelFiles, openWeights } from "../hub/files.ts";
import { Dense, SentenceEmbedder, TEXT_SETTINGS_FILE } from "./embedder.ts";
import { POOLINGS, type Pooling } from "./pooling.ts";

export const MODULES_FILE = "modules.json";

const TOKENIZER_FILES = [
  "tokenizer.json",
  "tokenizer_config.json",
  "special_tokens_map.json",
  "vocab.txt",
  "chat_template.jinja",
];
const NAMES = Object.keys(POOLINGS) as Pooling[];
export const poolingName: Type<Pooling> = is.oneOf(...NAMES);

const ON_THE_EMBEDDING = {
  module_input_name: only("sentence_embedding"),
  module_output_name: only("sentence_embedding", null),
};

const ACTIVATIONS: Readonly<Record<string, ActivationName>> = {
  Identity: "linear",
  Tanh: "tanh",
  ReLU: "relu",
  GELU: "gelu",
  SiLU: "silu",
  Sigmoid: "sigmoid",
};

/** Classes are matched by name, as their paths have moved. */
const classOf = (path: unknown): string => String(path).replace(/.*\./, "");

/** Reads JSON files, and keeps their text to be saved again. */
class Texts extends Map<string, string> {
  async json(files: ModelFiles, file: string): Promise<Record<string, unknown>> {
    await this.take(files, file);
    return (await files.json(file)) ?? {};
  }

  async take(files: ModelFiles, file: string): Promise<void> {
    const text = await files.text(file);
    if (text !== null) this.set(file, text);
  }
}

/** The embedder of a sentence-transformers folder; else one that only pools, if `fallback` says how; else null. */
export async function loadEmbedder(
  files: ModelFiles,
  fallback: Pooling | undefined,
  width: unknown,
): Promise<SentenceEmbedder | null> {
  const listed = await files.json<unknown>(MODULES_FILE);
  const [, pooling, ...rest] = listed === null ? [] : checkModules(listed);
  if (!pooling && !fallback) return null;
  const texts = new Texts();
  for (const file of [MODULES_FILE, ...TOKENIZER_FILES]) await texts.take(files, file);
  const maxLength = await readTextSettings(files, texts);
  if (!pooling) return poolingOnly(fallback as Pooling, width, maxLength, texts);

  const file = `${pooling.path}/config.json`;
  const given = await texts.json(files, file);
  if (!texts.has(file)) throw files.missing(file);
  const older = NAMES.filter((name) => given[POOLINGS[name].key]);
  const { pooling_mode } = readConfig(file, given, {
    pooling_mode: is.either(poolingName, is.listOf(poolingName)).default(older.length > 0 ? older : "mean"),
    include_prompt: only(true),
  });
  const layers: UnaryModule[] = [];
  for (const { type, path } of rest) {
    const config = readConfig(`${path}/config.json`, await texts.json(files, `${path}/config.json`), ON_THE_EMBEDDING);
    layers.push(type === "Dense" ? await loadDense(files, path, config) : new Activation((x) => normalize(x)));
  }
  return new SentenceEmbedder([pooling_mode].flat(), layers, maxLength, texts);
}

function checkModules(listed: unknown): { type: string; path: string }[] {
  if (!Array.isArray(listed) || !listed.every(isPlainObject)) throw new Error(`${MODULES_FILE} is no list of modules`);
  const modules = listed.map(({ type, path }) => ({ type: classOf(type), path: String(path ?? "") }));
  const order = modules.map(({ type }) => type).join(", ");
  if (/^Transformer(, Pooling(, Dense|, Normalize)*)?$/.test(order) && modules[0].path === "") return modules;
  throw new Error(
    `${MODULES_FILE} has ${order}. Kindling implements a Transformer in the folder itself, then Pooling, and then ` +
      "any of Dense and Normalize.",
  );
}

/** Gives the length to which texts are cut. The model sees only ids, so it refuses what would change a text. */
async function readTextSettings(files: ModelFiles, texts: Texts): Promise<number> {
  const [general, own] = ["config_sentence_transformers.json", TEXT_SETTINGS_FILE];
  readConfig(general, await texts.json(files, general), { default_prompt_name: only(null), truncate_dim: only(null) });
  const tokenizer = (await files.json("tokenizer_config.json")) ?? {};
  const { max_seq_length } = readConfig(own, await texts.json(files, own), {
    max_seq_length: is.nullable(size).default(null),
    do_lower_case: tokenizer.do_lower_case ? is.optional(is.boolean) : only(false),
  });
  return max_seq_length ?? Number(tokenizer.model_max_length ?? Infinity);
}

async function loadDense(files: ModelFiles, path: string, config: Record<string, unknown>): Promise<Dense> {
  const given = { ...config, activation_function: classOf(config.activation_function ?? "Tanh") };
  const { activation_function, bias } = readConfig(`${path}/config.json`, given, {
    activation_function: only(...Object.keys(ACTIVATIONS)),
    bias: is.boolean.default(true),
    use_residual: only(false),
  });
  const file = await openWeights(files, `${path}/model`);
  try {
    const values = [await file.load("linear.weight"), ...(bias ? [await file.load("linear.bias")] : [])];
    const dense = new Dense(path, values[0], values[1], ACTIVATIONS[activation_function]);
    for (const value of values) value.dispose();
    return dense;
  } finally {
    await file.close();
  }
}

/** In the older form of the files, which every version reads. */
function poolingOnly(pooling: Pooling, width: unknown, maxLength: number, texts: Texts): SentenceEmbedder {
  const modules = [
    { idx: 0, name: "0", path: "", type: "sentence_transformers.models.Transformer" },
    { idx: 1, name: "1", path: "1_Pooling", type: "sentence_transformers.models.Pooling" },
  ];
  const modes = Object.fromEntries(NAMES.map((name) => [POOLINGS[name].key, name === pooling]));
  texts.set(MODULES_FILE, JSON.stringify(modules, null, 2));
  texts.set("1_Pooling/config.json", JSON.stringify({ word_embedding_dimension: width, ...modes }, null, 2));
  return new SentenceEmbedder([pooling], [], maxLength, texts);
}

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import {
  AutoConfig,
  AutoModel,
  AutoModelForCausalLM,
  AutoModelForImageClassification,
  AutoModelForMaskedLM,
  AutoModelForSeq2SeqLM,
  AutoModelForSequenceClassification,
  AutoModelForTokenClassification,
  type HubOptions,
  type ModelInputs,
  type PreTrainedModel,
  type PretrainedOptions,
} from "@kindling/models";
import { isForImages } from "../recipes/recipe.ts";

export type Model = PreTrainedModel & { forward(inputs: ModelInputs): object };

/** A saved model, with the head that it was saved with. */
export interface Opened {
  readonly model: Model;
  readonly kind: "text" | "images" | "causal" | "seq2seq";
  /** Whether `forward` needs the tokens of a decoder too. */
  readonly hasDecoder: boolean;
  readonly hasAdapter: boolean;
}

interface Loader {
  fromPretrained(folder: string, options: PretrainedOptions): Promise<Model>;
}

/** By PEFT's name for the task, or else by the end of transformers' name for the class. */
const HEADS: readonly (readonly [name: RegExp, type: Loader])[] = [
  [/^SEQ_CLS$|SequenceClassification$/, AutoModelForSequenceClassification],
  [/^TOKEN_CLS$|TokenClassification$/, AutoModelForTokenClassification],
  [/ImageClassification$/, AutoModelForImageClassification],
  [/MaskedLM$/, AutoModelForMaskedLM],
  [/^CAUSAL_LM$|CausalLM$|LMHeadModel$/, AutoModelForCausalLM],
  [/^SEQ_2_SEQ_LM$|ConditionalGeneration$/, AutoModelForSeq2SeqLM],
  [/^FEATURE_EXTRACTION$|Model$/, AutoModel],
];

export async function openModel(folder: string, hub: HubOptions): Promise<Opened> {
  const has = (file: string): boolean => existsSync(join(folder, file));
  const hasAdapter = has("adapter_config.json");
  if (!hasAdapter && !has("config.json")) throw new Error(`${folder} is no folder with a model: it has no config.json`);
  const config = await AutoConfig.fromPretrained(folder, hub);
  const [forImages, embeds] = [isForImages(config), has("modules.json")];
  const className = String([config.architectures].flat()[0] ?? "Model");
  // PEFT has no name for classifying images.
  const adapted = hasAdapter
    ? ((await readJson(folder, "adapter_config.json")).task_type ?? (forImages ? "ImageClassification" : null))
    : null;
  const task = embeds ? "Model" : String(adapted ?? className);
  const [, type] = HEADS.find(([name]) => name.test(task)) ?? [];
  if (!type) throw new Error(`${folder} holds a ${task}, whose head Kindling does not have`);
  const onNewHead = (keys: string[]): never => {
    throw new Error(`${folder} has no ${keys.join(", ")}, so the exported model would answer at random`);
  };
  const model = await type.fromPretrained(folder, { ...hub, onNewHead });
  const hasDecoder = model.base.encode !== undefined && !embeds && !className.endsWith("EncoderModel");
  const writes = type === AutoModelForCausalLM ? "causal" : type === AutoModelForSeq2SeqLM ? "seq2seq" : "text";
  return { model, kind: forImages ? "images" : writes, hasDecoder, hasAdapter };
}

/** Empty if there is no such file. */
export async function readJson(folder: string, file: string): Promise<Record<string, unknown>> {
  const path = join(folder, file);
  return existsSync(path) ? JSON.parse(await readFile(path, "utf8")) : {};
}

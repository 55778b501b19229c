import { check, checkOptions, is, isPlainObject, show } from "@kindling/tensor/internal";
import type { ModelConfig } from "../config/read.ts";
import type { Architecture, Backbone } from "./architecture.ts";
import { bert, roberta, xlmRoberta } from "./bert.ts";
import { distilbert } from "./distilbert.ts";
import { gpt2 } from "./gpt2.ts";
import { llama, qwen2, qwen3 } from "./llama.ts";
import { resnet } from "./resnet.ts";
import { t5 } from "./t5.ts";
import { vit } from "./vit.ts";

/** By `model_type`. The loader gives each the config and the backbone that it made itself. */
const architectures = new Map(
  Object.entries<unknown>({
    bert,
    distilbert,
    roberta,
    "xlm-roberta": xlmRoberta,
    gpt2,
    llama,
    qwen2,
    qwen3,
    t5,
    vit,
    resnet,
  }),
);

const builtIn = new Set(architectures.values());

export function isBuiltIn(architecture: Architecture): boolean {
  return builtIn.has(architecture);
}

/** Makes the `AutoModel` classes load the models whose `config.json` has this `model_type`. */
export function registerArchitecture<Config extends ModelConfig, Base extends Backbone>(
  modelType: string,
  architecture: Architecture<Config, Base>,
): void {
  check("registerArchitecture", "the model type", modelType, is.text);
  checkOptions("registerArchitecture", architecture, {
    name: is.text,
    prefix: is.string,
    configure: is.optional(is.func),
    backbone: is.func,
    heads: is.optional(is.that("an object of functions", isPlainObject)),
    loraTargets: is.optional(is.listOf(is.text)),
    rename: is.optional(is.func),
    adapterPath: is.optional(is.func),
  });
  if (architectures.has(modelType)) throw new Error(`registerArchitecture: "${modelType}" is registered already`);
  architectures.set(modelType, architecture);
}

export function architectureOf({ model_type }: ModelConfig): Architecture {
  const architecture = architectures.get(model_type);
  if (architecture) return architecture as Architecture;
  throw new Error(
    `config.json: model_type is ${show(model_type)}, and Kindling has only ${[...architectures.keys()].join(", ")}. ` +
      "registerArchitecture adds another.",
  );
}

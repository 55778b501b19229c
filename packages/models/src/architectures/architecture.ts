import type { Module, UnaryModule } from "@kindling/nn";
import type { Tensor } from "@kindling/tensor";
import type { ModelInputs } from "../blocks/inputs.ts";
import type { ModelConfig } from "../config/read.ts";

/** A model without a head: from inputs to the last hidden state. */
export interface Backbone extends Module {
  forward(inputs: ModelInputs): Tensor;
  /** The most tokens that it takes, if there is a limit. */
  readonly maxLength?: number;
  /** An encoder and decoder also runs its encoder alone, for `generate`. */
  encode?(inputs: ModelInputs): Tensor;
}

/** What turns the last hidden state into logits. */
export interface Head {
  /** The one token that it reads: the first, or the last that is not padding. By default it reads all. */
  readonly token?: "first" | "last";
  /** Its layers in the order that they run, under their keys in the files. */
  readonly layers: Readonly<Record<string, UnaryModule>>;
  /** Further keys that the files have for its tensors. */
  readonly aliases?: Readonly<Record<string, Tensor>>;
  /** The name of transformers' class, if it is not the architecture's name, "For" and the task. */
  readonly className?: string;
}

/** The end of the name of an `AutoModelFor…` class. */
export type Task =
  "SequenceClassification" | "TokenClassification" | "MaskedLM" | "CausalLM" | "Seq2SeqLM" | "ImageClassification";

/** How to build the models of one `model_type`. Layers are built without values, which the files then give. */
export interface Architecture<Config extends ModelConfig = ModelConfig, Base extends Backbone = Backbone> {
  /** How the names of transformers' classes begin: "Bert". */
  readonly name: string;
  /** What the backbone's keys begin with in a model that has a head: "bert". */
  readonly prefix: string;
  /** Checks `config.json` and fills in its defaults. It must refuse a key that it cannot honour. */
  configure?(config: ModelConfig): Config;
  backbone(config: Config): Base;
  /** `pooler` gives `AutoModel` its `poolerOutput`, if the files have its weights. */
  readonly heads?: { readonly [Name in Task | "pooler"]?: (config: Config, base: Base, labels: number) => Head };
  /** The default `targetModules` of `lora.apply`. */
  readonly loraTargets?: readonly string[];
  /** The model's name for a key that a file spells in another way, or null for one that holds no weight. */
  rename?(key: string): string | null;
  /** How PEFT spells a path or a key, if transformers' modules are not named as in its files. */
  readonly adapterPath?: (path: string) => string;
}

import { Module, Sequential, type UnaryModule } from "@kindling/nn";
import { cat, linear, ones, parameter, type Tensor } from "@kindling/tensor";
import { Activation, type ActivationName } from "../blocks/activations.ts";
import { saveJson, saveText } from "../hub/files.ts";
import { saveWeights } from "../weights/save.ts";
import { POOLINGS, type Pooling } from "./pooling.ts";

export const TEXT_SETTINGS_FILE = "sentence_bert_config.json";

/** sentence-transformers' linear layer, which has a folder of its own. It is no `Linear`, and so gets no adapter. */
export class Dense extends Module {
  static override readonly stateNames = { weight: "linear.weight", bias: "linear.bias" };

  readonly folder: string;
  weight: Tensor;
  bias: Tensor | null;
  activation: Activation;

  constructor(folder: string, weight: Tensor, bias: Tensor | undefined, activation: ActivationName) {
    super();
    this.folder = folder;
    this.weight = parameter(weight);
    this.bias = bias ? parameter(bias) : null;
    this.activation = new Activation(activation);
  }

  forward(input: Tensor): Tensor {
    return this.activation.forward(linear(input, this.weight, this.bias));
  }
}

/** What follows the transformer in a sentence-transformers model. */
export class SentenceEmbedder extends Module {
  layers: Sequential;
  readonly poolings: readonly Pooling[];
  maxLength: number;
  /** The settings and the tokenizer by file name, without which sentence-transformers loads no folder. */
  private readonly texts: ReadonlyMap<string, string>;

  constructor(
    poolings: readonly Pooling[],
    layers: UnaryModule[],
    maxLength: number,
    texts: ReadonlyMap<string, string>,
  ) {
    super();
    this.layers = new Sequential(...layers);
    this.poolings = poolings;
    this.maxLength = maxLength;
    this.texts = texts;
  }

  forward(hidden: Tensor, attentionMask?: Tensor): Tensor {
    const mask = (
      attentionMask?.ne(0).to("float32") ?? ones(hidden.shape.slice(0, 2), { device: hidden.device })
    ).unsqueeze(2);
    return this.layers.forward(
      cat(
        this.poolings.map((name) => POOLINGS[name].pool(hidden, mask)),
        1,
      ),
    );
  }

  async save(folder: string): Promise<void> {
    for (const layer of this.layers) {
      if (layer instanceof Dense)
        await saveWeights(`${folder}/${layer.folder}/model.safetensors`, layer.namedParameters());
    }
    const texts = new Map(this.texts);
    if (Number.isSafeInteger(this.maxLength)) {
      const settings = { ...JSON.parse(texts.get(TEXT_SETTINGS_FILE) ?? "{}"), max_seq_length: this.maxLength };
      await saveJson(`${folder}/${TEXT_SETTINGS_FILE}`, settings);
      texts.delete(TEXT_SETTINGS_FILE);
    }
    for (const [file, text] of texts) await saveText(`${folder}/${file}`, text);
  }
}

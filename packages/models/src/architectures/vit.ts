import { Conv2d, Dropout, LayerNorm, Linear, Module } from "@kindling/nn";
import { cat, parameter, type Tensor, zeros } from "@kindling/tensor";
import { is } from "@kindling/tensor/internal";
import { Activation, activationName } from "../blocks/activations.ts";
import { checkImages, type ModelInputs } from "../blocks/inputs.ts";
import { type TransformerLayer, throughLayers, transformerLayers } from "../blocks/transformer-layer.ts";
import { type ConfigOf, depth, readConfig, size } from "../config/read.ts";
import type { Architecture } from "./architecture.ts";

const sides = is.either(size, is.listOf(size, 2));

const RULES = {
  hidden_size: size.default(768),
  num_hidden_layers: depth.default(12),
  num_attention_heads: size.default(12),
  head_dim: is.optional(size),
  intermediate_size: size.default(3072),
  hidden_act: activationName.default("gelu"),
  hidden_dropout_prob: is.fraction.default(0),
  attention_probs_dropout_prob: is.fraction.default(0),
  layer_norm_eps: is.nonNegative.default(1e-12),
  image_size: sides.default(224),
  patch_size: sides.default(16),
  num_channels: size.default(3),
  qkv_bias: is.boolean.default(true),
  pooler_output_size: is.nullable(size).default(null),
  pooler_act: activationName.default("tanh"),
};

type Config = ConfigOf<typeof RULES>;

const pair = (side: number | readonly number[]): readonly number[] => (typeof side === "number" ? [side, side] : side);

class ViT extends Module {
  static override readonly stateNames = {
    classToken: "embeddings.cls_token",
    positions: "embeddings.position_embeddings",
    patches: "embeddings.patch_embeddings.projection",
    layers: "encoder.layer",
    norm: "layernorm",
  };

  classToken: Tensor;
  positions: Tensor;
  patches: Conv2d;
  dropout: Dropout;
  layers: TransformerLayer[];
  norm: LayerNorm;
  readonly imageSize: readonly number[];

  constructor(config: Config) {
    super();
    const { hidden_size: width, num_attention_heads: heads, hidden_dropout_prob: outputDropout } = config;
    const [image, patch] = [pair(config.image_size), pair(config.patch_size)];
    const count = Math.floor(image[0] / patch[0]) * Math.floor(image[1] / patch[1]);
    const norm = (): LayerNorm => new LayerNorm(width, { eps: config.layer_norm_eps });
    this.classToken = parameter(zeros([1, 1, width]));
    this.positions = parameter(zeros([1, count + 1, width]));
    this.patches = new Conv2d(config.num_channels, width, patch, { stride: patch });
    this.dropout = new Dropout({ p: outputDropout });
    this.layers = transformerLayers(config.num_hidden_layers, () => ({
      names: { attentionNorm: "layernorm_before", feedForward: "", feedForwardNorm: "layernorm_after" },
      norm,
      normFirst: true,
      attention: {
        names: { query: "attention.query", key: "attention.key", value: "attention.value", output: "output.dense" },
        width,
        heads,
        headSize: config.head_dim ?? Math.floor(width / heads),
        bias: config.qkv_bias,
        outputBias: true,
        dropout: config.attention_probs_dropout_prob,
        outputDropout,
      },
      feedForward: {
        names: { up: "intermediate.dense", down: "output.dense" },
        width,
        innerWidth: config.intermediate_size,
        activation: config.hidden_act,
        outputDropout,
      },
    }));
    this.norm = norm();
    this.imageSize = image;
  }

  forward(inputs: ModelInputs): Tensor {
    const pixels = checkImages(inputs, this.patches.inChannels, this.imageSize);
    const patches = this.patches.forward(pixels).flatten(2).transpose(1, 2);
    const embedded = cat([this.classToken.expand([pixels.size(0), 1, -1]), patches], 1).add(this.positions);
    return this.norm.forward(throughLayers(this.layers, this.dropout.forward(embedded), {}));
  }
}

/** The names in published files, and those that transformers has in memory, and so PEFT in its files. */
const RENAMED: readonly (readonly [published: string, inMemory: string])[] = [
  ["attention.attention.query", "attention.q_proj"],
  ["attention.attention.key", "attention.k_proj"],
  ["attention.attention.value", "attention.v_proj"],
  ["attention.output.dense", "attention.o_proj"],
  ["intermediate.dense", "mlp.fc1"],
  ["output.dense", "mlp.fc2"],
  ["encoder.layer", "layers"],
];

export const vit: Architecture<Config, ViT> = {
  name: "ViT",
  prefix: "vit",
  configure: (config) => readConfig("config.json", config, RULES),
  backbone: (config) => new ViT(config),
  heads: {
    pooler: ({ hidden_size, pooler_output_size, pooler_act }) => ({
      token: "first",
      layers: {
        "pooler.dense": new Linear(hidden_size, pooler_output_size ?? hidden_size),
        activation: new Activation(pooler_act),
      },
    }),
    ImageClassification: ({ hidden_size }, _, labels) => ({
      token: "first",
      layers: { classifier: new Linear(hidden_size, labels) },
    }),
  },
  loraTargets: ["query", "value"],
  rename: (key) =>
    key.endsWith(".mask_token") ? null : RENAMED.reduce((name, [to, from]) => name.replace(from, to), key),
  adapterPath: (path) => RENAMED.reduce((name, [from, to]) => name.replace(from, to), path),
};

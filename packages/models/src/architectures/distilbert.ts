import { Dropout, Embedding, LayerNorm, Linear, Module } from "@kindling/nn";
import type { Tensor } from "@kindling/tensor";
import { is } from "@kindling/tensor/internal";
import { Activation, activationName } from "../blocks/activations.ts";
import {
  assertFits,
  checkInputs,
  ENCODER_INPUTS,
  type ModelInputs,
  paddingMask,
  positionsOf,
} from "../blocks/inputs.ts";
import { OutputLayer } from "../blocks/output-layer.ts";
import { type TransformerLayer, throughLayers, transformerLayers } from "../blocks/transformer-layer.ts";
import { type ConfigOf, depth, headSizeOf, readConfig, size, tokenId } from "../config/read.ts";
import type { Architecture } from "./architecture.ts";
import { renameOldKeys } from "./bert.ts";

const RULES = {
  vocab_size: size.default(30522),
  max_position_embeddings: size.default(512),
  n_layers: depth.default(6),
  n_heads: size.default(12),
  dim: size.default(768),
  hidden_dim: size.default(3072),
  activation: activationName.default("gelu"),
  dropout: is.fraction.default(0.1),
  attention_dropout: is.fraction.default(0.1),
  seq_classif_dropout: is.fraction.default(0.2),
  pad_token_id: tokenId.default(0),
  tie_word_embeddings: is.boolean.default(true),
};
const ALIASES = { dim: "hidden_size", n_heads: "num_attention_heads", n_layers: "num_hidden_layers" };

type Config = ConfigOf<typeof RULES>;

const norm = ({ dim }: Config): LayerNorm => new LayerNorm(dim, { eps: 1e-12 });

class DistilBert extends Module {
  static override readonly stateNames = {
    tokens: "embeddings.word_embeddings",
    positions: "embeddings.position_embeddings",
    norm: "embeddings.LayerNorm",
    layers: "transformer.layer",
  };

  tokens: Embedding;
  positions: Embedding;
  norm: LayerNorm;
  dropout: Dropout;
  layers: TransformerLayer[];
  readonly maxLength: number;

  constructor(config: Config) {
    super();
    const { dim: width, n_heads: heads } = config;
    this.tokens = new Embedding(config.vocab_size, width, { paddingIdx: config.pad_token_id });
    this.positions = new Embedding(config.max_position_embeddings, width);
    this.norm = norm(config);
    this.dropout = new Dropout({ p: config.dropout });
    this.layers = transformerLayers(config.n_layers, () => ({
      names: { attentionNorm: "sa_layer_norm", feedForward: "ffn", feedForwardNorm: "output_layer_norm" },
      norm: () => norm(config),
      normFirst: false,
      attention: {
        names: { query: "q_lin", key: "k_lin", value: "v_lin", output: "out_lin" },
        width,
        heads,
        headSize: headSizeOf(width, heads),
        dropout: config.attention_dropout,
      },
      feedForward: {
        names: { up: "lin1", down: "lin2" },
        width,
        innerWidth: config.hidden_dim,
        activation: config.activation,
        outputDropout: config.dropout,
      },
    }));
    this.maxLength = config.max_position_embeddings;
  }

  forward(inputs: ModelInputs): Tensor {
    const { inputIds, attentionMask, positionIds } = checkInputs(inputs, ENCODER_INPUTS);
    assertFits(inputIds, this.maxLength);
    const embedded = this.tokens.forward(inputIds).add(this.positions.forward(positionIds ?? positionsOf(inputIds)));
    const mask = paddingMask(attentionMask, inputIds);
    return throughLayers(this.layers, this.dropout.forward(this.norm.forward(embedded)), { mask });
  }
}

export const distilbert: Architecture<Config, DistilBert> = {
  name: "DistilBert",
  prefix: "distilbert",
  configure: (config) => readConfig("config.json", config, RULES, ALIASES),
  backbone: (config) => new DistilBert(config),
  heads: {
    SequenceClassification: ({ dim, seq_classif_dropout: p }, _, labels) => ({
      token: "first",
      layers: {
        pre_classifier: new Linear(dim, dim),
        relu: new Activation("relu"),
        dropout: new Dropout({ p }),
        classifier: new Linear(dim, labels),
      },
    }),
    TokenClassification: ({ dim, dropout: p }, _, labels) => ({
      layers: { dropout: new Dropout({ p }), classifier: new Linear(dim, labels) },
    }),
    MaskedLM: (config, base) => ({
      layers: {
        vocab_transform: new Linear(config.dim, config.dim),
        activation: new Activation(config.activation),
        vocab_layer_norm: norm(config),
        vocab_projector: new OutputLayer(base.tokens, { tied: config.tie_word_embeddings, bias: true }),
      },
    }),
  },
  loraTargets: ["q_lin", "v_lin"],
  rename: renameOldKeys,
};

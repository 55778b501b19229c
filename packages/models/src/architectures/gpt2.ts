import { Dropout, Embedding, LayerNorm, Linear, Module } from "@kindling/nn";
import type { Tensor } from "@kindling/tensor";
import { is } from "@kindling/tensor/internal";
import { activationName } from "../blocks/activations.ts";
import {
  assertFits,
  checkInputs,
  DECODER_INPUTS,
  type ModelInputs,
  paddingMask,
  positionsOf,
} from "../blocks/inputs.ts";
import { OutputLayer } from "../blocks/output-layer.ts";
import { type TransformerLayer, throughLayers, transformerLayers } from "../blocks/transformer-layer.ts";
import { type ConfigOf, depth, headSizeOf, only, readConfig, size, tokenId } from "../config/read.ts";
import type { Architecture } from "./architecture.ts";

const RULES = {
  vocab_size: size.default(50257),
  n_positions: size.default(1024),
  n_embd: size.default(768),
  n_layer: depth.default(12),
  n_head: size.default(12),
  n_inner: is.nullable(size).default(null),
  activation_function: activationName.default("gelu_new"),
  resid_pdrop: is.fraction.default(0.1),
  embd_pdrop: is.fraction.default(0.1),
  attn_pdrop: is.fraction.default(0.1),
  classifier_dropout: is.optional(is.nullable(is.fraction)),
  hidden_dropout: is.optional(is.nullable(is.fraction)),
  layer_norm_epsilon: is.nonNegative.default(1e-5),
  scale_attn_weights: is.boolean.default(true),
  scale_attn_by_inverse_layer_idx: is.boolean.default(false),
  pad_token_id: tokenId.default(null),
  eos_token_id: is.anything.default(50256),
  tie_word_embeddings: is.boolean.default(true),
  is_causal: only(true),
};
const ALIASES = {
  n_embd: "hidden_size",
  n_positions: "max_position_embeddings",
  n_head: "num_attention_heads",
  n_layer: "num_hidden_layers",
};

type Config = ConfigOf<typeof RULES>;

class GPT2 extends Module {
  static override readonly stateNames = { tokens: "wte", positions: "wpe", layers: "h", norm: "ln_f" };

  tokens: Embedding;
  positions: Embedding;
  dropout: Dropout;
  layers: TransformerLayer[];
  norm: LayerNorm;
  readonly maxLength: number;

  constructor(config: Config) {
    super();
    const { n_embd: width, n_head: heads, resid_pdrop: outputDropout } = config;
    const headSize = headSizeOf(width, heads);
    const scale = config.scale_attn_weights ? headSize ** -0.5 : 1;
    const norm = (): LayerNorm => new LayerNorm(width, { eps: config.layer_norm_epsilon });
    this.tokens = new Embedding(config.vocab_size, width);
    this.positions = new Embedding(config.n_positions, width);
    this.dropout = new Dropout({ p: config.embd_pdrop });
    this.layers = transformerLayers(config.n_layer, (index) => ({
      names: { attention: "attn", attentionNorm: "ln_1", feedForward: "mlp", feedForwardNorm: "ln_2" },
      norm,
      normFirst: true,
      attention: {
        names: { queryKeyValue: "c_attn", output: "c_proj" },
        width,
        heads,
        headSize,
        fused: true,
        isCausal: true,
        scale: config.scale_attn_by_inverse_layer_idx ? scale / (index + 1) : scale,
        dropout: config.attn_pdrop,
        outputDropout,
      },
      feedForward: {
        names: { up: "c_fc", down: "c_proj" },
        width,
        innerWidth: config.n_inner ?? 4 * width,
        activation: config.activation_function,
        transposed: true,
        outputDropout,
      },
    }));
    this.norm = norm();
    this.maxLength = config.n_positions;
  }

  forward(inputs: ModelInputs): Tensor {
    const { inputIds, attentionMask, tokenTypeIds, positionIds, ...shared } = checkInputs(inputs, DECODER_INPUTS);
    if (!positionIds) assertFits(inputIds, this.maxLength);
    let embedded = this.tokens.forward(inputIds).add(this.positions.forward(positionIds ?? positionsOf(inputIds)));
    if (tokenTypeIds) embedded = embedded.add(this.tokens.forward(tokenTypeIds));
    const mask = paddingMask(attentionMask, inputIds, shared.cache);
    return this.norm.forward(throughLayers(this.layers, this.dropout.forward(embedded), { mask, ...shared }));
  }
}

export const gpt2: Architecture<Config, GPT2> = {
  name: "GPT2",
  prefix: "transformer",
  configure: (config) => readConfig("config.json", config, RULES, ALIASES),
  backbone: (config) => new GPT2(config),
  heads: {
    CausalLM: (config, base) => ({
      layers: { lm_head: new OutputLayer(base.tokens, { tied: config.tie_word_embeddings, bias: false }) },
      className: "GPT2LMHeadModel",
    }),
    SequenceClassification: ({ n_embd }, _, labels) => ({
      token: "last",
      layers: { score: new Linear(n_embd, labels, { bias: false }) },
    }),
    TokenClassification: (config, _, labels) => ({
      layers: {
        dropout: new Dropout({ p: config.classifier_dropout ?? config.hidden_dropout ?? 0.1 }),
        classifier: new Linear(config.n_embd, labels),
      },
    }),
  },
  loraTargets: ["c_attn"],
  // Old files hold the causal mask.
  rename: (key) => (/\.attn\.(masked_)?bias$/.test(key) ? null : key),
};

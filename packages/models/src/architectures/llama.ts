// Llama, and Qwen2 and Qwen3, which differ from it in their attention.
import { Dropout, Embedding, Linear, Module, RMSNorm, type RotaryEmbedding } from "@kindling/nn";
import type { Tensor } from "@kindling/tensor";
import { is } from "@kindling/tensor/internal";
import { activationName } from "../blocks/activations.ts";
import type { AttentionSettings } from "../blocks/attention.ts";
import { checkInputs, DECODER_INPUTS, type ModelInputs, paddingMask, positionsOf } from "../blocks/inputs.ts";
import { OutputLayer } from "../blocks/output-layer.ts";
import { type TransformerLayer, throughLayers, transformerLayers } from "../blocks/transformer-layer.ts";
import { type ConfigOf, depth, only, readConfig, size, tokenId } from "../config/read.ts";
import type { Architecture } from "./architecture.ts";
import { rotaryOf, withBothRopeForms } from "./rope.ts";

const RULES = {
  vocab_size: size.default(32000),
  hidden_size: size.default(4096),
  intermediate_size: size.default(11008),
  num_hidden_layers: depth.default(32),
  num_attention_heads: size.default(32),
  num_key_value_heads: is.nullable(size).default(null),
  head_dim: is.optional(is.nullable(is.whole(2, 2 ** 16))),
  hidden_act: activationName.default("silu"),
  max_position_embeddings: size.default(2048),
  rms_norm_eps: is.nonNegative.default(1e-6),
  attention_bias: is.optional(is.boolean),
  mlp_bias: is.optional(is.boolean),
  attention_dropout: is.nullable(is.fraction).default(0),
  classifier_dropout: is.optional(is.nullable(is.fraction)),
  hidden_dropout: is.optional(is.nullable(is.fraction)),
  token_classification_bias: is.optional(is.boolean),
  pad_token_id: tokenId.default(null),
  eos_token_id: is.anything.default(2),
  tie_word_embeddings: is.boolean.default(false),
  is_causal: only(true),
};

const QWEN_RULES = {
  ...RULES,
  vocab_size: size.default(151936),
  intermediate_size: size.default(22016),
  num_key_value_heads: is.nullable(size).default(32),
  max_position_embeddings: size.default(32768),
  eos_token_id: is.anything.default(null),
  use_sliding_window: is.boolean.default(false),
  sliding_window: is.nullable(size).default(4096),
  max_window_layers: is.whole(0).default(28),
  layer_types: is.nullable(is.listOf(is.oneOf("full_attention", "sliding_attention"))).default(null),
};

type Config = ConfigOf<typeof RULES>;
type QwenConfig = ConfigOf<typeof QWEN_RULES>;

class Llama extends Module {
  static override readonly stateNames = { tokens: "embed_tokens" };

  tokens: Embedding;
  rotary: RotaryEmbedding;
  layers: TransformerLayer[];
  norm: RMSNorm;

  constructor(config: Config, attention: (layer: number) => Partial<AttentionSettings>) {
    super();
    const { hidden_size: width, num_attention_heads: heads } = config;
    const headSize = config.head_dim ?? Math.floor(width / heads);
    const norm = (): RMSNorm => new RMSNorm(width, { eps: config.rms_norm_eps });
    this.tokens = new Embedding(config.vocab_size, width, { paddingIdx: config.pad_token_id });
    this.rotary = rotaryOf(config, headSize);
    this.layers = transformerLayers(config.num_hidden_layers, (index) => ({
      names: {
        attention: "self_attn",
        attentionNorm: "input_layernorm",
        feedForward: "mlp",
        feedForwardNorm: "post_attention_layernorm",
      },
      norm,
      normFirst: true,
      attention: {
        names: {
          query: "q_proj",
          key: "k_proj",
          value: "v_proj",
          output: "o_proj",
          queryNorm: "q_norm",
          keyNorm: "k_norm",
        },
        width,
        heads,
        headSize,
        keyHeads: config.num_key_value_heads ?? heads,
        bias: config.attention_bias ?? false,
        isCausal: true,
        dropout: config.attention_dropout ?? 0,
        ...attention(index),
      },
      feedForward: {
        names: { gate: "gate_proj", up: "up_proj", down: "down_proj" },
        width,
        innerWidth: config.intermediate_size,
        activation: config.hidden_act,
        gated: true,
        bias: config.mlp_bias ?? false,
      },
    }));
    this.norm = norm();
  }

  forward(inputs: ModelInputs): Tensor {
    const { inputIds, attentionMask, positionIds, segmentIds, cache } = checkInputs(inputs, DECODER_INPUTS);
    const rotation = this.rotary.forward(positionIds ?? positionsOf(inputIds));
    const shared = { mask: paddingMask(attentionMask, inputIds, cache), rotation, segmentIds, cache };
    return this.norm.forward(throughLayers(this.layers, this.tokens.forward(inputIds).to("float32"), shared));
  }
}

export const llama: Architecture<Config, Llama> = {
  name: "Llama",
  prefix: "model",
  configure: (config) => withBothRopeForms(readConfig("config.json", config, RULES)),
  backbone: (config) => new Llama(config, () => ({})),
  heads: {
    CausalLM: (config, base) => ({
      layers: { lm_head: new OutputLayer(base.tokens, { tied: config.tie_word_embeddings, bias: false }) },
    }),
    SequenceClassification: ({ hidden_size }, _, labels) => ({
      token: "last",
      layers: { score: new Linear(hidden_size, labels, { bias: false }) },
    }),
    TokenClassification: (config, _, labels) => ({
      layers: {
        dropout: new Dropout({ p: config.classifier_dropout ?? config.hidden_dropout ?? 0.1 }),
        score: new Linear(config.hidden_size, labels, { bias: config.token_classification_bias }),
      },
    }),
  },
  loraTargets: ["q_proj", "v_proj"],
  rename: (key) => (key.endsWith("rotary_emb.inv_freq") ? null : key),
};

function windowOf(config: QwenConfig, layer: number): number | null {
  const slides = config.layer_types
    ? config.layer_types[layer] === "sliding_attention"
    : layer >= config.max_window_layers;
  return config.use_sliding_window && slides ? config.sliding_window : null;
}

export const qwen2: Architecture<QwenConfig, Llama> = {
  ...llama,
  name: "Qwen2",
  configure: (config) => withBothRopeForms(readConfig("config.json", config, QWEN_RULES)),
  backbone: (config) =>
    new Llama(config, (layer) => ({ bias: true, outputBias: false, window: windowOf(config, layer) })),
};

export const qwen3: Architecture<QwenConfig, Llama> = {
  ...llama,
  name: "Qwen3",
  configure: (config) => withBothRopeForms(readConfig("config.json", { head_dim: 128, ...config }, QWEN_RULES)),
  backbone: (config) =>
    new Llama(config, (layer) => ({ headNormEps: config.rms_norm_eps, window: windowOf(config, layer) })),
};

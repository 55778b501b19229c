import { Dropout, Embedding, Module, RMSNorm } from "@kindling/nn";
import { arange, embedding, type Tensor, tensor } from "@kindling/tensor";
import { check, is } from "@kindling/tensor/internal";
import { Activation, type ActivationName, activationName } from "../blocks/activations.ts";
import type { AttentionInputs } from "../blocks/attention.ts";
import {
  anyTensor,
  checkInputs,
  ids,
  type ModelInputs,
  optionalCache,
  optionalIds,
  optionalMask,
  paddingMask,
  positionsOf,
} from "../blocks/inputs.ts";
import { OutputLayer } from "../blocks/output-layer.ts";
import { type TransformerLayer, throughLayers, transformerLayers } from "../blocks/transformer-layer.ts";
import { type ConfigOf, depth, type ModelConfig, readConfig, size, tokenId } from "../config/read.ts";
import type { Architecture } from "./architecture.ts";

const RULES = {
  vocab_size: size.default(32128),
  d_model: size.default(512),
  d_kv: size.default(64),
  d_ff: size.default(2048),
  num_layers: depth.default(6),
  num_decoder_layers: is.nullable(depth).default(null),
  num_heads: size.default(8),
  relative_attention_num_buckets: is.whole(4).default(32),
  relative_attention_max_distance: is.whole(1, 2 ** 20).default(128),
  dropout_rate: is.fraction.default(0.1),
  layer_norm_epsilon: is.nonNegative.default(1e-6),
  dense_act_fn: activationName,
  is_gated_act: is.boolean,
  scale_decoder_outputs: is.boolean,
  pad_token_id: tokenId.default(0),
  eos_token_id: is.anything.default(1),
};
const ALIASES = {
  d_model: "hidden_size",
  num_heads: "num_attention_heads",
  num_layers: "num_hidden_layers",
  d_kv: "head_dim",
};

type Config = ConfigOf<typeof RULES>;

function configure(config: ModelConfig): Config {
  const form = check("config.json", "feed_forward_proj", String(config.feed_forward_proj ?? "relu"), feedForwardForm);
  const derived = {
    dense_act_fn: form === "gated-gelu" ? "gelu_new" : (form.replace(/^gated-/, "") as ActivationName),
    is_gated_act: form.startsWith("gated-"),
    // Before it had a key of its own, this one said so too.
    scale_decoder_outputs: config.tie_word_embeddings !== false,
  };
  return readConfig("config.json", { ...derived, ...config }, RULES, ALIASES);
}

const feedForwardForm = is.that(`${activationName.name}, perhaps after "gated-"`, (form) =>
  activationName.accepts(String(form).replace(/^gated-/, "")),
);

/** The bucket of each distance from a query to a key, from `-limit` to `limit`. Far distances share theirs. */
function bucketsByDistance(count: number, limit: number, isCausal: boolean): Int32Array {
  const perSide = isCausal ? count : count >> 1;
  const exact = perSide >> 1;
  const round = Math.fround;
  return Int32Array.from({ length: 2 * limit + 1 }, (_, index) => {
    const ahead = index > limit;
    if (ahead && isCausal) return 0;
    const distance = Math.abs(index - limit);
    // In float32, as some distances fall on the edge of a bucket.
    const share = round(round(Math.log(round(distance / exact))) / round(Math.log(limit / exact)));
    const bucket = distance < exact ? distance : exact + Math.trunc(round(share * (perSide - exact)));
    return Math.min(bucket, perSide - 1) + (ahead ? perSide : 0);
  });
}

/** The encoder or the decoder. */
class Stack extends Module {
  static override readonly stateNames = {
    tokens: "embed_tokens",
    positionBias: "block.0.layer.0.SelfAttention.relative_attention_bias",
    layers: "block",
    norm: "final_layer_norm",
  };

  tokens: Embedding;
  positionBias: Embedding;
  layers: TransformerLayer[];
  norm: RMSNorm;
  dropout: Dropout;
  private readonly buckets: Int32Array;

  constructor(config: Config, shared: Embedding, isCausal: boolean) {
    super();
    const { d_model: width, num_heads: heads, dropout_rate: dropout, is_gated_act: gated } = config;
    const { relative_attention_num_buckets: buckets, relative_attention_max_distance: limit } = config;
    const norm = (): RMSNorm => new RMSNorm(width, { eps: config.layer_norm_epsilon });
    const names = { query: "q", key: "k", value: "v", output: "o" };
    const attention = {
      names,
      width,
      heads,
      headSize: config.d_kv,
      bias: false,
      scale: 1,
      dropout,
      outputDropout: dropout,
    };
    const last = isCausal ? "layer.2" : "layer.1";
    this.tokens = new Embedding(config.vocab_size, width);
    this.tokens.weight = shared.weight;
    this.positionBias = new Embedding(buckets, heads);
    this.layers = transformerLayers((isCausal && config.num_decoder_layers) || config.num_layers, () => ({
      names: {
        attention: "layer.0.SelfAttention",
        attentionNorm: "layer.0.layer_norm",
        crossAttention: "layer.1.EncDecAttention",
        crossAttentionNorm: "layer.1.layer_norm",
        feedForward: `${last}.DenseReluDense`,
        feedForwardNorm: `${last}.layer_norm`,
      },
      norm,
      normFirst: true,
      attention: { ...attention, isCausal },
      crossAttention: isCausal ? attention : undefined,
      feedForward: {
        names: { gate: "wi_0", up: gated ? "wi_1" : "wi", down: "wo" },
        width,
        innerWidth: config.d_ff,
        activation: config.dense_act_fn,
        gated,
        bias: false,
        innerDropout: dropout,
        outputDropout: dropout,
      },
    }));
    this.norm = norm();
    this.dropout = new Dropout({ p: dropout });
    this.buckets = bucketsByDistance(buckets, limit, isCausal);
  }

  forward(tokens: Tensor, { attentionMask, positionIds, cache }: ModelInputs, cross?: AttentionInputs): Tensor {
    const bias = this.bias(positionIds ?? positionsOf(tokens), cache?.maxLength ?? tokens.size(1));
    const padding = paddingMask(attentionMask, tokens, cache);
    const mask = padding ? bias.add(padding.to("float32").log()) : bias;
    const hidden = throughLayers(
      this.layers,
      this.dropout.forward(this.tokens.forward(tokens).to("float32")),
      { mask, cache },
      cross,
    );
    return this.dropout.forward(this.norm.forward(hidden));
  }

  /** What is added to the scores, as `[batch, heads, queries, keys]`. */
  private bias(positions: Tensor, keys: number): Tensor {
    const { device } = positions;
    const limit = this.buckets.length >> 1;
    const byDistance = this.positionBias.forward(tensor(this.buckets, { device }));
    const distances = arange(keys, { device }).sub(positions.unsqueeze(2));
    return embedding(distances.clamp(-limit, limit).add(limit), byDistance).permute([0, 3, 1, 2]);
  }
}

const INPUTS = { inputIds: ids, attentionMask: optionalMask };
const DECODER_INPUTS = {
  ...INPUTS,
  decoderInputIds: ids,
  decoderAttentionMask: optionalMask,
  positionIds: optionalIds,
  encoderOutput: is.optional(anyTensor),
  cache: optionalCache,
};

class T5 extends Module {
  shared: Embedding;
  encoder: Stack;
  decoder: Stack | null;

  constructor(config: Config) {
    super();
    const isEncoder = [config.architectures].flat().includes("T5EncoderModel");
    this.shared = new Embedding(config.vocab_size, config.d_model);
    this.encoder = new Stack(config, this.shared, false);
    this.decoder = isEncoder ? null : new Stack(config, this.shared, true);
  }

  encode(inputs: ModelInputs): Tensor {
    const { inputIds, attentionMask } = checkInputs(inputs, INPUTS);
    return this.encoder.forward(inputIds, { attentionMask });
  }

  forward(inputs: ModelInputs): Tensor {
    if (!this.decoder) return this.encode(inputs);
    const { inputIds, attentionMask, positionIds, cache, ...given } = checkInputs(inputs, DECODER_INPUTS);
    const memory = given.encoderOutput ?? this.encode({ inputIds, attentionMask });
    const own = { attentionMask: given.decoderAttentionMask, positionIds, cache };
    return this.decoder.forward(given.decoderInputIds, own, {
      memory,
      mask: paddingMask(attentionMask, inputIds),
      cache,
    });
  }
}

export const t5: Architecture<Config, T5> = {
  name: "T5",
  prefix: "",
  configure,
  backbone: (config) => new T5(config),
  heads: {
    pooler: (_, base) => ({ layers: {}, className: base.decoder ? "T5Model" : "T5EncoderModel" }),
    Seq2SeqLM(config, base) {
      if (!base.decoder) throw new Error("it is a T5EncoderModel, which has no decoder");
      const scale = config.scale_decoder_outputs ? config.d_model ** -0.5 : 1;
      // The loader keeps the two apart where the files have both, and they differ.
      const lm_head = new OutputLayer(base.shared, { tied: true, bias: false });
      return {
        layers: { scale: new Activation((x) => x.mul(scale)), lm_head },
        className: "T5ForConditionalGeneration",
      };
    },
  },
  loraTargets: ["q", "v"],
  // Old files hold a table that was never used.
  rename: (key) => (key.includes("EncDecAttention.relative_attention_bias") ? null : key),
};

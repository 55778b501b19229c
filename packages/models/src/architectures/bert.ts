// BERT, and RoBERTa and XLM-RoBERTa, which differ from it in their positions and their heads.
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
import { type ConfigOf, depth, headSizeOf, only, readConfig, size, tokenId } from "../config/read.ts";
import type { Architecture, Head } from "./architecture.ts";

const RULES = {
  vocab_size: size.default(30522),
  hidden_size: size.default(768),
  num_hidden_layers: depth.default(12),
  num_attention_heads: size.default(12),
  intermediate_size: size.default(3072),
  hidden_act: activationName.default("gelu"),
  hidden_dropout_prob: is.fraction.default(0.1),
  attention_probs_dropout_prob: is.fraction.default(0.1),
  classifier_dropout: is.nullable(is.fraction).default(null),
  max_position_embeddings: size.default(512),
  type_vocab_size: size.default(2),
  layer_norm_eps: is.nonNegative.default(1e-12),
  pad_token_id: tokenId.default(0),
  tie_word_embeddings: is.boolean.default(true),
  position_embedding_type: only("absolute"),
  is_decoder: only(false),
};

type Config = ConfigOf<typeof RULES>;

class Bert extends Module {
  static override readonly stateNames = {
    tokens: "embeddings.word_embeddings",
    positions: "embeddings.position_embeddings",
    tokenTypes: "embeddings.token_type_embeddings",
    norm: "embeddings.LayerNorm",
    layers: "encoder.layer",
  };

  tokens: Embedding;
  positions: Embedding;
  tokenTypes: Embedding;
  norm: LayerNorm;
  dropout: Dropout;
  layers: TransformerLayer[];
  readonly maxLength: number;

  /** RoBERTa gives padding the position `paddingPosition`, and counts the other tokens from there. */
  constructor(config: Config, paddingPosition: number | null) {
    super();
    const { hidden_size: width, num_attention_heads: heads, hidden_dropout_prob: outputDropout } = config;
    const norm = (): LayerNorm => new LayerNorm(width, { eps: config.layer_norm_eps });
    this.tokens = new Embedding(config.vocab_size, width, { paddingIdx: config.pad_token_id });
    this.positions = new Embedding(config.max_position_embeddings, width, { paddingIdx: paddingPosition });
    this.tokenTypes = new Embedding(config.type_vocab_size, width);
    this.norm = norm();
    this.dropout = new Dropout({ p: outputDropout });
    this.layers = transformerLayers(config.num_hidden_layers, () => ({
      names: { attentionNorm: "attention.output.LayerNorm", feedForward: "", feedForwardNorm: "output.LayerNorm" },
      norm,
      normFirst: false,
      attention: {
        names: { query: "self.query", key: "self.key", value: "self.value", output: "output.dense" },
        width,
        heads,
        headSize: headSizeOf(width, heads),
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
    this.maxLength = config.max_position_embeddings - (paddingPosition ?? -1) - 1;
  }

  forward(inputs: ModelInputs): Tensor {
    const { inputIds, attentionMask, tokenTypeIds, positionIds } = checkInputs(inputs, ENCODER_INPUTS);
    assertFits(inputIds, this.maxLength);
    const embedded = this.tokens
      .forward(inputIds)
      .add(this.tokenTypes.forward(tokenTypeIds ?? inputIds.narrow(1, 0, 1).mul(0)))
      .add(this.positions.forward(positionIds ?? this.positionsOf(inputIds)));
    const mask = paddingMask(attentionMask, inputIds);
    return throughLayers(this.layers, this.dropout.forward(this.norm.forward(embedded)), { mask });
  }

  private positionsOf(inputIds: Tensor): Tensor {
    const padding = this.positions.paddingIdx;
    if (padding === null) return positionsOf(inputIds);
    const isToken = inputIds.ne(padding);
    return isToken.cumsum(1).mul(isToken).add(padding);
  }
}

/** Old files call a norm's weight and bias gamma and beta, and hold index tensors. */
export function renameOldKeys(key: string): string | null {
  if (/embeddings\.(position|token_type)_ids$/.test(key)) return null;
  return key.replace(/LayerNorm\.gamma$/, "LayerNorm.weight").replace(/LayerNorm\.beta$/, "LayerNorm.bias");
}

function pooler({ hidden_size }: Config, prefix = ""): Head {
  const layers = { [`${prefix}pooler.dense`]: new Linear(hidden_size, hidden_size), tanh: new Activation("tanh") };
  return { token: "first", layers };
}

function headDropout(config: Config): Dropout {
  return new Dropout({ p: config.classifier_dropout ?? config.hidden_dropout_prob });
}

function classifier(config: Config, _: Bert, labels: number): Head {
  return { layers: { dropout: headDropout(config), classifier: new Linear(config.hidden_size, labels) } };
}

function maskedLM(config: Config, base: Bert, head: string, dense: string, norm: string): Head {
  const decoder = new OutputLayer(base.tokens, { tied: config.tie_word_embeddings, bias: true });
  return {
    layers: {
      [`${head}.${dense}`]: new Linear(config.hidden_size, config.hidden_size),
      activation: new Activation(config.hidden_act),
      [`${head}.${norm}`]: new LayerNorm(config.hidden_size, { eps: config.layer_norm_eps }),
      [`${head}.decoder`]: decoder,
    },
    aliases: { [`${head}.bias`]: decoder.bias as Tensor },
  };
}

export const bert: Architecture<Config, Bert> = {
  name: "Bert",
  prefix: "bert",
  configure: (config) => readConfig("config.json", config, RULES),
  backbone: (config) => new Bert(config, null),
  heads: {
    pooler: (config) => pooler(config),
    SequenceClassification: (config, base, labels) => ({
      token: "first",
      layers: { ...pooler(config, "bert.").layers, ...classifier(config, base, labels).layers },
    }),
    TokenClassification: classifier,
    MaskedLM: (config, base) => maskedLM(config, base, "cls.predictions", "transform.dense", "transform.LayerNorm"),
  },
  loraTargets: ["query", "value"],
  rename: renameOldKeys,
};

function robertaLike(name: string, vocabulary: number): Architecture<Config, Bert> {
  const rules = { ...RULES, vocab_size: size.default(vocabulary), pad_token_id: is.whole(0).default(1) };
  return {
    ...bert,
    name,
    prefix: "roberta",
    configure: (config) => readConfig("config.json", config, rules),
    backbone: (config) => new Bert(config, config.pad_token_id),
    heads: {
      ...bert.heads,
      SequenceClassification: (config, _, labels) => ({
        token: "first",
        layers: {
          inputDropout: headDropout(config),
          "classifier.dense": new Linear(config.hidden_size, config.hidden_size),
          tanh: new Activation("tanh"),
          dropout: headDropout(config),
          "classifier.out_proj": new Linear(config.hidden_size, labels),
        },
      }),
      MaskedLM: (config, base) => maskedLM({ ...config, hidden_act: "gelu" }, base, "lm_head", "dense", "layer_norm"),
    },
  };
}

export const roberta = robertaLike("Roberta", 50265);
export const xlmRoberta = robertaLike("XLMRoberta", 30522);

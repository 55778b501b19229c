import { checkOptions, is } from "@kindling/tensor/internal";
import { only, readConfig } from "../config/read.ts";

/** The options of `generate`. What is left out comes from the model's `generationConfig`, or else is as stated. */
export interface GenerateOptions {
  /** 20 by default. */
  readonly maxNewTokens?: number;
  /** Whether to draw tokens, and not take the likeliest. Giving `temperature`, `topK` or `topP` turns it on. */
  readonly doSample?: boolean;
  /** Divides the logits; 1 by default. 0 takes the likeliest token. */
  readonly temperature?: number;
  /** Draws among this many of the likeliest tokens; 50 by default, and 0 for all. */
  readonly topK?: number;
  /** Draws among the fewest tokens that together have this probability; 1 by default. */
  readonly topP?: number;
  /** Above 1, makes the tokens that a row already has less likely. */
  readonly repetitionPenalty?: number;
  /** The tokens that end a row. With `[]` none does. */
  readonly eosTokenId?: number | readonly number[];
  /** Once it aborts, `generate` rejects with its reason. */
  readonly signal?: AbortSignal;
  /** Gets each token as it is chosen. If it returns a promise, the next token waits for that. */
  readonly onToken?: (token: number, row: number) => unknown;
}

export interface Sampling {
  /** 0 for the likeliest token. */
  readonly temperature: number;
  readonly topK: number;
  readonly topP: number;
  readonly repetitionPenalty: number;
}

export interface GenerationSettings extends Sampling, Pick<GenerateOptions, "signal" | "onToken"> {
  readonly maxNewTokens: number;
  readonly stopTokens: readonly number[];
}

const tokens = is.either(is.integer, is.listOf(is.integer));

const OPTIONS = {
  maxNewTokens: is.optional(is.whole(0)),
  doSample: is.optional(is.boolean),
  temperature: is.optional(is.nonNegative),
  topK: is.optional(is.whole(0)),
  topP: is.optional(is.fraction),
  repetitionPenalty: is.optional(is.positive),
  eosTokenId: is.optional(tokens),
  signal: is.optional(is.having<AbortSignal>("an AbortSignal", "throwIfAborted")),
  onToken: is.optional(is.func),
};

const RULES = {
  max_new_tokens: OPTIONS.maxNewTokens,
  max_length: OPTIONS.maxNewTokens,
  do_sample: is.boolean.default(false),
  temperature: is.nonNegative.default(1),
  top_k: is.whole(0).default(50),
  top_p: is.fraction.default(1),
  repetition_penalty: is.positive.default(1),
  eos_token_id: tokens.default([]),
  decoder_start_token_id: is.optional(is.integer),
  num_beams: only(1),
  num_return_sequences: only(1),
  min_length: only(0),
  min_new_tokens: only(0),
  min_p: only(0),
  typical_p: only(1),
  epsilon_cutoff: only(0),
  eta_cutoff: only(0),
  penalty_alpha: only(0),
  guidance_scale: only(1),
  encoder_repetition_penalty: only(1),
  no_repeat_ngram_size: only(0),
  encoder_no_repeat_ngram_size: only(0),
  ...Object.fromEntries(
    [
      "top_h",
      "bad_words_ids",
      "force_words_ids",
      "forced_bos_token_id",
      "forced_eos_token_id",
      "suppress_tokens",
      "begin_suppress_tokens",
      "sequence_bias",
      "stop_strings",
      "exponential_decay_length_penalty",
      "dola_layers",
      "watermarking_config",
    ].map((key) => [key, only(null, [])]),
  ),
};

/** Before there was a `generation_config.json`, its keys were in `config.json`. */
export function generationKeysOf(config: Readonly<Record<string, unknown>>): Record<string, unknown> {
  const keys = [...Object.keys(RULES), "bos_token_id", "pad_token_id"];
  return Object.fromEntries(keys.flatMap((key) => (config[key] == null ? [] : [[key, config[key]]])));
}

export function generationSettings(
  stored: Readonly<Record<string, unknown>>,
  options: GenerateOptions | undefined,
  promptLength: number,
): GenerationSettings {
  const given = checkOptions("generate", options, OPTIONS);
  const set = Object.fromEntries(Object.entries(stored).filter(([, value]) => value !== null));
  const config = readConfig("generate: in model.generationConfig, which you may change", set, RULES);
  const samples = given.doSample ?? ((given.temperature ?? given.topK ?? given.topP) !== undefined || config.do_sample);
  const room = config.max_length === undefined ? 20 : config.max_length - promptLength;
  const maxNewTokens = given.maxNewTokens ?? config.max_new_tokens ?? room;
  if (maxNewTokens < 0) throw new RangeError("generate: the prompt is past the model's max_length. Give maxNewTokens.");
  return {
    maxNewTokens,
    temperature: samples ? (given.temperature ?? config.temperature) : 0,
    topK: given.topK ?? config.top_k,
    topP: given.topP ?? config.top_p,
    repetitionPenalty: given.repetitionPenalty ?? config.repetition_penalty,
    stopTokens: [given.eosTokenId ?? config.eos_token_id].flat(),
    signal: given.signal,
    onToken: given.onToken,
  };
}

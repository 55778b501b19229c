// transformers takes only the vocabulary from tokenizer.json for these families, and builds the rest from the config.

/** A step of a pipeline, as tokenizer.json describes it. */
export interface Step {
  readonly type: string;
  readonly [setting: string]: unknown;
}

export interface AddedToken {
  readonly id: number;
  readonly content: string;
  readonly special: boolean;
  readonly normalized: boolean;
  readonly single_word: boolean;
  readonly lstrip: boolean;
  readonly rstrip: boolean;
}

/** The contents of tokenizer.json. */
export interface Pipeline {
  readonly added_tokens: readonly AddedToken[];
  readonly normalizer: Step | null;
  readonly pre_tokenizer: Step | null;
  readonly model: Step;
  readonly post_processor: Step | null;
  readonly decoder: Step | null;
}

/** The contents of tokenizer_config.json. */
export type TokenizerConfig = Readonly<Record<string, unknown>>;

interface Family {
  /** The special tokens, where the config names none. */
  readonly tokens: Readonly<Record<string, string>>;
  /** Around one text `$A`, and around the pair `$A` and `$B`. `:1` marks the second type. */
  readonly templates?: readonly [single: string, pair: string];
  steps(config: TokenizerConfig, file: Pipeline): Omit<Pipeline, "added_tokens" | "post_processor">;
}

const END_OF_TEXT = "<|endoftext|>";
const QWEN_WORDS = String.raw`(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`;
const ROBERTA = {
  tokens: { bos: "<s>", eos: "</s>", cls: "<s>", sep: "</s>", unk: "<unk>", pad: "<pad>", mask: "<mask>" },
  templates: ["cls $A sep", "cls $A sep sep $B sep"],
} as const;

/** By `tokenizer_class`. Any other class uses its tokenizer.json as it is. */
export const FAMILIES: Readonly<Record<string, Family>> = {
  BertTokenizer: {
    tokens: { unk: "[UNK]", sep: "[SEP]", pad: "[PAD]", cls: "[CLS]", mask: "[MASK]" },
    templates: ["cls $A sep", "cls $A sep $B:1 sep:1"],
    steps: (config: TokenizerConfig, { model: { vocab } }: Pipeline) => ({
      normalizer: {
        type: "BertNormalizer",
        clean_text: true,
        handle_chinese_chars: config.tokenize_chinese_chars ?? true,
        strip_accents: config.strip_accents ?? null,
        lowercase: config.do_lower_case ?? true,
      },
      pre_tokenizer: { type: "BertPreTokenizer" },
      model: {
        type: "WordPiece",
        unk_token: config.unk_token,
        continuing_subword_prefix: "##",
        max_input_chars_per_word: 100,
        vocab,
      },
      decoder: { type: "WordPiece", prefix: "##", cleanup: true },
    }),
  },
  GPT2Tokenizer: { tokens: { unk: END_OF_TEXT, bos: END_OF_TEXT, eos: END_OF_TEXT }, steps: byteLevel },
  RobertaTokenizer: { ...ROBERTA, steps: byteLevel },
  XLMRobertaTokenizer: { ...ROBERTA, steps: sentencePiece },
  T5Tokenizer: {
    tokens: { eos: "</s>", unk: "<unk>", pad: "<pad>" },
    templates: ["$A eos", "$A eos $B eos"],
    steps: sentencePiece,
  },
  Qwen2Tokenizer: {
    tokens: { unk: END_OF_TEXT, eos: END_OF_TEXT, pad: END_OF_TEXT },
    steps(config: TokenizerConfig, file: Pipeline) {
      const steps = byteLevel(config, file);
      const words = { type: "Split", pattern: { Regex: QWEN_WORDS }, behavior: "Isolated", invert: false };
      const pretokenizers = [words, { ...(steps.pre_tokenizer as Step), use_regex: false }];
      return { ...steps, normalizer: { type: "NFC" }, pre_tokenizer: { type: "Sequence", pretokenizers } };
    },
  },
  LlamaTokenizer: {
    tokens: { unk: "<unk>", bos: "<s>", eos: "</s>" },
    steps(config: TokenizerConfig, file: Pipeline) {
      // Some models name this class though they work on bytes.
      if (JSON.stringify(file.pre_tokenizer).includes('"ByteLevel"')) return file;
      const prefixed = config.add_prefix_space ?? true;
      const decoders = [
        { type: "Replace", pattern: { String: "▁" }, content: " " },
        { type: "ByteFallback" },
        { type: "Fuse" },
        { type: "Strip", content: " ", start: Number(prefixed), stop: 0 },
      ];
      return {
        normalizer: null,
        pre_tokenizer: { ...metaspace(prefixed ? (config.legacy ? "always" : "first") : "never"), split: false },
        model: { ...file.model, type: "BPE", fuse_unk: true, byte_fallback: true },
        decoder: { type: "Sequence", decoders },
      };
    },
  },
};

/** For a config that names no class, by the model's `model_type`. */
export const CLASS_OF_MODEL: Readonly<Record<string, string>> = {
  bert: "BertTokenizer",
  distilbert: "DistilBertTokenizer",
  gpt2: "GPT2Tokenizer",
  qwen2: "Qwen2Tokenizer",
  qwen3: "Qwen2Tokenizer",
  roberta: "RobertaTokenizer",
  t5: "T5Tokenizer",
  "xlm-roberta": "XLMRobertaTokenizer",
};

/** The steps inside a step, or the step itself. */
export function stepsIn(step: Step | null): Step[] {
  if (step?.type !== "Sequence") return step ? [step] : [];
  return ((step.normalizers ?? step.pretokenizers) as Step[]).flatMap(stepsIn);
}

function byteLevel(config: TokenizerConfig, { model: { vocab, merges } }: Pipeline): ReturnType<Family["steps"]> {
  const bytes = {
    type: "ByteLevel",
    add_prefix_space: config.add_prefix_space ?? false,
    trim_offsets: true,
    use_regex: true,
  };
  return { normalizer: null, pre_tokenizer: bytes, model: { type: "BPE", vocab, merges }, decoder: bytes };
}

function sentencePiece(config: TokenizerConfig, { normalizer, model }: Pipeline): ReturnType<Family["steps"]> {
  const spaces = metaspace(
    config.add_prefix_space === false && config.tokenizer_class !== "T5Tokenizer" ? "never" : "always",
  );
  return {
    normalizer: stepsIn(normalizer).find(({ type }) => type === "Precompiled") ?? null,
    pre_tokenizer: { type: "Sequence", pretokenizers: [{ type: "WhitespaceSplit" }, spaces] },
    model: { ...model, type: "Unigram" },
    decoder: spaces,
  };
}

function metaspace(prepend_scheme: string): Step {
  return { type: "Metaspace", replacement: "▁", prepend_scheme, split: true };
}

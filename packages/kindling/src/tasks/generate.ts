import {
  AutoConfig,
  AutoModelForCausalLM,
  AutoModelForSeq2SeqLM,
  AutoTokenizer,
  type GenerateOptions,
} from "@kindling/models";
import { manualSeed, tensor } from "@kindling/tensor";
import { check, checkOptions, is } from "@kindling/tensor/internal";
import { start, TASK_OPTIONS, type TaskOptions } from "./options.ts";
import { hasEncoderAndDecoder } from "./recipes/recipe.ts";

/** The options of `generate`. Sampling is by default as the model's files say, which is mostly the likeliest token. */
export interface GenerateTextOptions
  extends TaskOptions,
    Pick<GenerateOptions, "temperature" | "topK" | "topP" | "repetitionPenalty"> {
  /** 200 by default, or as many as the model has room for. */
  readonly maxNewTokens?: number;
  /** Goes on from the prompt as it is. Otherwise a model with a chat template gets it as a user's message. */
  readonly raw?: boolean;
  readonly seed?: number;
  /** Gets the text piece by piece, as it is written. */
  readonly onText?: (text: string) => void;
}

const OPTIONS = {
  ...TASK_OPTIONS,
  maxNewTokens: is.optional(is.whole(1)),
  temperature: is.optional(is.nonNegative),
  topK: is.optional(is.whole(0)),
  topP: is.optional(is.fraction),
  repetitionPenalty: is.optional(is.positive),
  raw: is.boolean.default(false),
  seed: is.optional(is.integer),
  onText: is.optional(is.func),
};
const USUAL_NEW_TOKENS = 200;

/** What a language model writes after a prompt. */
export async function generate(model: string, prompt: string, options: GenerateTextOptions = {}): Promise<string> {
  const given = checkOptions("generate", options, OPTIONS);
  const { device, revision, weights, quiet, raw, seed, onText, ...sampling } = given;
  check("generate", "the prompt", prompt, is.text);
  const { hub } = await start(given);
  const translates = hasEncoderAndDecoder(await AutoConfig.fromPretrained(model, hub));
  const tokenizer = await AutoTokenizer.fromPretrained(model, hub);
  const writer = await (translates ? AutoModelForSeq2SeqLM : AutoModelForCausalLM).fromPretrained(model, {
    ...hub,
    weights,
  });
  const asChat = tokenizer.chatTemplate !== undefined && !raw;
  const ids = asChat
    ? tokenizer.encodeChat([{ role: "user", content: prompt }], { addGenerationPrompt: true }).inputIds
    : tokenizer.encode(prompt);
  const inputIds = tensor(Int32Array.from(ids), { shape: [1, ids.length] });

  // Some tokenizers drop the space at the start of a text, so the prompt's end is decoded along.
  const written = translates ? [] : ids.slice(-4);
  const decoded = (): string => tokenizer.decode(written, { skipSpecialTokens: true });
  const from = decoded().length;
  let shown = from;
  const show = (text: string): void => {
    if (text.length > shown) onText?.(text.slice(shown));
    shown = Math.max(shown, text.length);
  };
  // A token may end inside a character, and a space may yet be tidied away.
  const onToken = (token: number): void => {
    written.push(token);
    show(decoded().replace(/[\ufffd ]+$/, ""));
  };
  try {
    if (seed !== undefined) manualSeed(seed);
    const room = (writer.base.maxLength ?? Infinity) - (translates ? 0 : ids.length);
    const maxNewTokens = sampling.maxNewTokens ?? Math.max(1, Math.min(USUAL_NEW_TOKENS, room));
    // Fine-tuning ends each answer with the tokenizer's end token, which the model's own list may lack.
    const eosTokenId = [writer.generationConfig.eos_token_id ?? [], tokenizer.eosTokenId ?? []].flat() as number[];
    await writer.generate({ inputIds }, { ...sampling, maxNewTokens, eosTokenId, onToken });
    show(decoded());
    return decoded().slice(from);
  } finally {
    inputIds.dispose();
    writer.dispose();
  }
}

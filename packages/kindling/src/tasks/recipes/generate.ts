import { createHash } from "node:crypto";
import {
  AutoModelForCausalLM,
  AutoModelForSeq2SeqLM,
  AutoTokenizer,
  type InputsWithLabels,
  type Tokenizer,
} from "@kindling/models";
import type { Tensor } from "@kindling/tensor";
import { holdOut } from "../data/hold-out.ts";
import { Tokens } from "../data/tokens.ts";
import type { Chat, Lessons } from "./lessons.ts";
import { type Example, hasEncoderAndDecoder, type Job, type Recipe } from "./recipe.ts";

const USUAL_LENGTH = 512;
const IGNORED = -100;
/** A short document is cut into at least this many pieces, so that some can be held out. */
const FEWEST_PIECES = 64;
const SHORTEST_PIECE = 16;
/** For a model that was not tuned for chat. It is saved with the tokenizer. */
const PLAIN_CHAT =
  "{{ bos_token if bos_token != eos_token }}{% for m in messages %}{{ m.role + ':\\n' + m.content + eos_token + '\\n' }}{% endfor %}" +
  "{{ 'assistant:\\n' if add_generation_prompt }}";

export async function generateTexts(lessons: Lessons, job: Job): Promise<Recipe> {
  const translates = hasEncoderAndDecoder(job.config);
  if (translates && !("chats" in lessons && lessons.arePairs)) {
    throw new Error(`${job.model} turns one text into another, so the data needs the columns prompt and completion`);
  }
  const tokenizer = await AutoTokenizer.fromPretrained(job.model, job.hub);
  const model = await (translates ? AutoModelForSeq2SeqLM : AutoModelForCausalLM).fromPretrained(job.model, {
    ...job.hub,
    weights: job.weights,
  });
  const tokens = new Tokens(tokenizer, model.base.maxLength, job.maxLength, USUAL_LENGTH);
  let examples: Example[];
  if ("texts" in lessons) examples = pieces(tokens, lessons.texts, lessons.isOneDocument);
  else {
    if (!lessons.arePairs) tokenizer.chatTemplate ??= PLAIN_CHAT;
    const lacking = lessons.chats.some((chat) => losesCalls(tokenizer, chat));
    if (lacking) throw new Error(`the chats have tool_calls, which the chat template of ${job.model} does not write`);
    const gap = lessons.areTrimmed ? " " : "";
    examples = lessons.chats.map((chat) => (translates ? translation(tokens, chat) : answer(tokens, chat, gap)));
    const unknown = translates ? lessons.chats.filter((chat) => hasUnknown(tokenizer, chat)).length : 0;
    if (unknown > 0)
      job.note(`${unknown} completions have characters that this model has no token for, and cannot write.`);
  }
  const split = holdOut(
    examples.filter(({ weight }) => weight > 0),
    job.seed,
    job.note,
  );
  const run = (batch: InputsWithLabels & { labels: Tensor }): { loss: Tensor } => ({ loss: model.forward(batch).loss });
  const [lr, reading] = [translates ? 2e-4 : 5e-5, { maxLength: tokens.maxLength }];
  return {
    task: "generate",
    model,
    preprocessor: tokenizer,
    ...split,
    batchSize: 8,
    lr,
    cut: tokens.cut,
    reading,
    run,
  };
}

/** Every token is learnt. What is too long for one example goes on in the next. */
function pieces(tokens: Tokens, texts: readonly string[], isOneDocument = false): Example[] {
  const { tokenizer, maxLength } = tokens;
  const parts = texts.map((text, i) => tokenizer.encode(text, { addSpecialTokens: i === 0 || !isOneDocument }));
  const documents = (isOneDocument ? [parts.flat()] : parts).map((ids) => ended(tokens, ids));
  const short = Math.max(SHORTEST_PIECE, 8 * Math.floor(documents[0].length / FEWEST_PIECES / 8));
  const length = Math.min(maxLength, isOneDocument ? short : Infinity);
  // A piece's first token is not learnt, so it is also the last of the piece before.
  return documents.flatMap((ids) =>
    Array.from({ length: Math.ceil((ids.length - 1) / (length - 1)) }, (_, i) => {
      const piece = ids.slice(i * (length - 1), i * (length - 1) + length);
      return causal(tokens, piece, piece);
    }),
  );
}

/** Whether the template would teach the model to answer with nothing where it should call a tool. */
function losesCalls(tokenizer: Tokenizer, { messages, variables }: Chat): boolean {
  if (!messages.some(({ tool_calls }) => Array.isArray(tool_calls) && tool_calls.length > 0)) return false;
  const without = messages.map(({ tool_calls, ...rest }) => rest);
  return tokenizer.applyChatTemplate(messages, { variables }) === tokenizer.applyChatTemplate(without, { variables });
}

function hasUnknown(tokenizer: Tokenizer, { messages }: Chat): boolean {
  return tokenizer.encode(`${messages[1].content}`).some((id) => id === tokenizer.unkTokenId);
}

/**
 * Only the answers are learnt. Of an example that is too long, the answer keeps up to half, and the prompt its end.
 * Without a template, `gap` stands between them.
 */
function answer(tokens: Tokens, { messages, variables }: Chat, gap: string): Example {
  const { tokenizer, maxLength } = tokens;
  const plain = (): { inputIds: number[]; assistantMask: number[] } => {
    // The prompt is encoded alone, as it will be when the model is asked.
    const prompt = tokenizer.encode(`${messages[0].content}`);
    const completion = tokenizer.encode(`${gap}${messages[1].content}`, { addSpecialTokens: false });
    const inputIds = ended(tokens, prompt.concat(completion));
    return { inputIds, assistantMask: inputIds.map((_, i) => Number(i >= prompt.length)) };
  };
  const { inputIds, assistantMask } = tokenizer.chatTemplate ? tokenizer.encodeChat(messages, { variables }) : plain();
  if (inputIds.length > maxLength) tokens.cut++;
  const start = Math.max(0, Math.min(inputIds.length - maxLength, assistantMask.indexOf(1) - (maxLength >> 1)));
  const labels = inputIds.map((id, i) => (assistantMask[i] ? id : IGNORED));
  return causal(tokens, inputIds.slice(start, start + maxLength), labels.slice(start, start + maxLength));
}

function ended({ tokenizer: { eosTokenId } }: Tokens, ids: number[]): number[] {
  return eosTokenId === undefined || ids.at(-1) === eosTokenId ? ids : ids.concat(eosTokenId);
}

function causal(tokens: Tokens, inputIds: readonly number[], labels: readonly number[]): Example {
  const weight = labels.filter((label, i) => i > 0 && label !== IGNORED).length;
  return exampleOf(tokens, Int32Array.from(inputIds), Int32Array.from(labels), weight);
}

function translation(tokens: Tokens, { messages }: Chat): Example {
  const [ids, target] = messages.map(({ content }) => tokens.encode(`${content}`));
  const labels = Int32Array.from(ended(tokens, [...target])).slice(0, tokens.maxLength);
  return exampleOf(tokens, ids, labels, labels.length);
}

function exampleOf(tokens: Tokens, ids: Int32Array, labels: Int32Array, weight: number): Example {
  const key = createHash("sha256").update(ids).update(labels).digest("base64");
  return {
    key,
    size: Math.max(ids.length, labels.length),
    weight,
    sample: () => ({ ...tokens.inputs(ids), labels: tokens.labels(labels) }),
  };
}

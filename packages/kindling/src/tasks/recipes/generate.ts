import { createHash } from "node:crypto";
import {
  AutoModelForCausalLM,
  AutoModelForSeq2SeqLM,
  AutoTokenizer,
  type ChatMessage,
  type InputsWithLabels,
} from "@kindling/models";
import type { Tensor } from "@kindling/tensor";
import type { Columns } from "../data/columns.ts";
import { holdOut } from "../data/hold-out.ts";
import { Tokens } from "../data/tokens.ts";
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
/** ShareGPT's names. */
const ROLES = new Map([
  ["human", "user"],
  ["gpt", "assistant"],
]);

/** What a language model learns from: whole texts, one long document in pieces, or answers. */
export type Lessons =
  | { readonly texts: readonly string[]; readonly isOneDocument?: boolean }
  | { readonly chats: readonly ChatMessage[][]; readonly arePairs?: boolean };

/** Whether the columns are those of chats, or of prompts and completions. */
export function hasAnswers(columns: Columns): boolean {
  return Boolean(columns.named("messages") || (columns.named("prompt") && columns.named("completion")));
}

export function lessonsIn(columns: Columns, { text, label }: Job): Lessons {
  const { table } = columns;
  const messages = !text && !label && columns.named("messages");
  if (messages) {
    const cells = table.text(messages);
    return { chats: columns.filled("messages", cells).map((row) => chatIn(columns, row, cells[row])) };
  }
  const [prompt, completion] = label
    ? [text ?? columns.named("prompt"), label]
    : text
      ? []
      : [columns.named("prompt"), columns.named("completion")];
  const read = (names: readonly string[]): string[] => (names.length > 1 ? columns.texts(names) : table.text(names[0]));
  if (!completion || (!prompt && !label)) {
    const texts = read(columns.choose("text", text));
    return { texts: columns.filled("a text", texts).map((row) => texts[row]) };
  }
  const more = text ? [] : [columns.named("system") ?? [], prompt ?? [], columns.named("input") ?? []].flat();
  const [prompts, answers] = [
    read(columns.choose("text", text ?? more, [table.column(completion)])),
    table.text(completion),
  ];
  const isChat = (cell: string): boolean => /^\[\{"(role|content)":/.test(cell);
  const turns = (row: number, cell: string, role: string): ChatMessage[] =>
    isChat(cell) ? messagesIn(columns, row, cell) : [{ role, content: cell }];
  const rows = columns.filled("a prompt or a completion", prompts, answers);
  return {
    chats: rows.map((row) => [...turns(row, prompts[row], "user"), ...turns(row, answers[row], "assistant")]),
    arePairs: !prompts.some(isChat),
  };
}

function chatIn(columns: Columns, row: number, cell: string): ChatMessage[] {
  const messages = messagesIn(columns, row, cell);
  if (!messages.some(({ role }) => role === "assistant"))
    throw columns.error(row, 'no message has the role "assistant"');
  return messages;
}

function messagesIn(columns: Columns, row: number, cell: string): ChatMessage[] {
  try {
    return JSON.parse(cell).map(({ from, value, role = from, content = value, ...rest }: Record<string, unknown>) => {
      if (typeof role !== "string" || (typeof content !== "string" && !rest.tool_calls)) throw new TypeError();
      // Parquet gives every message the fields of all.
      const fields = Object.entries(rest).filter(([, field]) => field !== null);
      return { role: ROLES.get(role) ?? role.toLowerCase(), content: content ?? "", ...Object.fromEntries(fields) };
    });
  } catch {
    throw columns.error(row, 'the messages must be a list of { "role", "content" }, both text');
  }
}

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
    examples = lessons.chats.map((chat) => (translates ? translation : answer)(tokens, chat));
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

/** Only the answers are learnt. Of an example that is too long, the answer keeps up to half, and the prompt its end. */
function answer(tokens: Tokens, chat: readonly ChatMessage[]): Example {
  const { tokenizer, maxLength } = tokens;
  const plain = (): { inputIds: number[]; assistantMask: number[] } => {
    // The prompt is encoded alone, as it will be when the model is asked.
    const prompt = tokenizer.encode(`${chat[0].content}`);
    const inputIds = ended(tokens, prompt.concat(tokenizer.encode(`${chat[1].content}`, { addSpecialTokens: false })));
    return { inputIds, assistantMask: inputIds.map((_, i) => Number(i >= prompt.length)) };
  };
  const { inputIds, assistantMask } = tokenizer.chatTemplate ? tokenizer.encodeChat(chat) : plain();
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

function translation(tokens: Tokens, chat: readonly ChatMessage[]): Example {
  const [ids, target] = chat.map(({ content }) => tokens.encode(`${content}`));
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

import { storage } from "@kindling/io";
import { type Device, scope, Tensor, tensor } from "@kindling/tensor";
import { check, checkOptions, is, isPlainObject } from "@kindling/tensor/internal";
import { filesWith, HUB_OPTIONS, type HubOptions, saveJson, saveText } from "../hub/files.ts";
import { type ChatMessage, ChatTemplate } from "./chat.ts";
import { Codec } from "./codec.ts";
import type { Pipeline, TokenizerConfig } from "./families.ts";
import { type NamedTemplates, readTokenizer, TEMPLATE_FILES } from "./read.ts";

export interface EncodeOptions {
  /** Cuts the text, or the longer of a pair, so that the result has at most this many tokens. */
  readonly maxLength?: number;
  /** Which end is cut; by default the model's choice, which is mostly `"right"`. */
  readonly truncationSide?: "left" | "right";
  /** Whether to add the tokens that the model expects around a text; true by default. */
  readonly addSpecialTokens?: boolean;
}

export interface EncodeBatchOptions extends EncodeOptions {
  /** A second text for each. */
  readonly pairs?: readonly string[];
  /** By default the model's choice. Generation needs `"left"`. */
  readonly paddingSide?: "left" | "right";
  /** Rounds the length up. */
  readonly padToMultipleOf?: number;
  readonly device?: Device;
}

/** `int32` tensors of `[texts, longest]`. */
export interface EncodedBatch {
  readonly inputIds: Tensor;
  /** 1 for a token, 0 for padding. */
  readonly attentionMask: Tensor;
  /** For pairs, if the model tells their texts apart. */
  readonly tokenTypeIds?: Tensor;
}

export interface ChatOptions {
  /** Ends with the start of an assistant's turn, for the model to go on from. */
  readonly addGenerationPrompt?: boolean;
  /** More for the template to read, such as `tools`. */
  readonly variables?: Readonly<Record<string, unknown>>;
}

const SIDE = is.optional(is.oneOf("left", "right"));
const ENCODE = {
  maxLength: is.optional(is.whole(1)),
  truncationSide: SIDE,
  addSpecialTokens: is.boolean.default(true),
};
const BATCH = {
  ...ENCODE,
  pairs: is.optional(is.listOf(is.string)),
  paddingSide: SIDE,
  padToMultipleOf: is.whole(1).default(1),
  device: is.optional(is.string),
};
const CHAT = {
  addGenerationPrompt: is.boolean.default(false),
  variables: is.optional(is.that("an object", isPlainObject)),
};
const MESSAGES = is.listOf(is.that("{ role, content }", (value) => typeof Object(value).role === "string"));

/** Turns text into the ids that transformers gives, and back. */
export class Tokenizer {
  /** A model without a token for padding pads with its end token, which the attention mask hides. */
  readonly padTokenId: number;
  readonly bosTokenId: number | undefined;
  readonly eosTokenId: number | undefined;
  readonly maskTokenId: number | undefined;
  /** What stands for characters that it has no token for. */
  readonly unkTokenId: number | undefined;
  /** `Infinity` if the files give none. Nothing is cut unless you give `maxLength`. */
  readonly modelMaxLength: number;
  /** The Jinja source, if the model has one. You may set another, which is then saved too. */
  chatTemplate: string | undefined;
  readonly #pipeline: Pipeline;
  readonly #config: TokenizerConfig;
  readonly #codec: Codec;
  #chat: ChatTemplate | undefined;

  /** @internal */
  constructor(pipeline: Pipeline, config: TokenizerConfig) {
    this.#pipeline = pipeline;
    this.#config = config;
    this.#codec = new Codec(pipeline);
    const idOf = (role: string): number | undefined => this.#codec.idOf(config[`${role}_token`]);
    this.padTokenId = idOf("pad") ?? idOf("eos") ?? 0;
    [this.bosTokenId, this.eosTokenId, this.maskTokenId, this.unkTokenId] = ["bos", "eos", "mask", "unk"].map(idOf);
    const limit = Number(config.model_max_length ?? config.max_len);
    this.modelMaxLength = Number.isSafeInteger(limit) ? limit : Infinity;
    const chat = config.chat_template as string | NamedTemplates | undefined;
    this.chatTemplate = typeof chat === "object" ? templateNamed("default", chat) : chat;
  }

  /** The ids of a text, or of it and `pair`. */
  encode(text: string, options: EncodeOptions & { readonly pair?: string } = {}): number[] {
    const { pair, ...rest } = checkOptions("encode", options, { ...ENCODE, pair: is.optional(is.string) });
    return this.#encode(check("encode", "the text", text, is.string), pair, rest).ids;
  }

  /** Texts padded to one length, as a model's `forward` takes them. */
  encodeBatch(texts: readonly string[], options: EncodeBatchOptions = {}): EncodedBatch {
    const { pairs, paddingSide, padToMultipleOf, device, ...rest } = checkOptions("encodeBatch", options, BATCH);
    check("encodeBatch", "the texts", texts, is.listOf(is.string, pairs?.length));
    const rows = texts.map((text, i) => this.#encode(text, pairs?.[i], rest));
    const longest = rows.reduce((most, { ids }) => Math.max(most, ids.length), 0);
    const length = Math.ceil(longest / padToMultipleOf) * padToMultipleOf;
    const atLeft = (paddingSide ?? this.#config.padding_side) === "left";
    const pad = (lists: number[][], value: number): Tensor => {
      const data = new Int32Array(rows.length * length).fill(value);
      for (const [row, list] of lists.entries()) data.set(list, row * length + (atLeft ? length - list.length : 0));
      return tensor(data, { shape: [rows.length, length], device });
    };
    const { model_input_names: inputs, tokenizer_class: name } = this.#config;
    const hasTypes = Array.isArray(inputs) ? inputs.includes("token_type_ids") : name === "BertTokenizer";
    const [ids, types] = [rows.map((row) => row.ids), rows.map((row) => row.types)];
    const ones = ids.map((list) => list.map(() => 1));
    return scope(() => ({
      inputIds: pad(ids, this.padTokenId),
      attentionMask: pad(ones, 0),
      ...(pairs && hasTypes && { tokenTypeIds: pad(types, 0) }),
    }));
  }

  /** The text of some ids. */
  decode(ids: ArrayLike<number>, options: { readonly skipSpecialTokens?: boolean } = {}): string {
    const { skipSpecialTokens } = checkOptions("decode", options, { skipSpecialTokens: is.boolean.default(false) });
    if (ids instanceof Tensor) throw new TypeError("decode: expected numbers. Read the tensor with `await t.data()`.");
    const list = check("decode", "the ids", ArrayBuffer.isView(ids) ? Array.from(ids) : ids, is.listOf(is.integer));
    const tidies = this.#config.clean_up_tokenization_spaces === true && !("merges" in this.#pipeline.model);
    return this.#codec.decode(list as number[], skipSpecialTokens, tidies);
  }

  /** A conversation as the model's text. It has its special tokens, so encode it with `addSpecialTokens: false`. */
  applyChatTemplate(messages: readonly ChatMessage[], options: ChatOptions = {}): string {
    const [template, variables] = this.#prepareChat("applyChatTemplate", messages, options);
    return template.render(messages, variables);
  }

  /** A conversation's ids, and for each 1 if the assistant writes it, the token that ends its turn included. */
  encodeChat(
    messages: readonly ChatMessage[],
    options: ChatOptions = {},
  ): { inputIds: number[]; assistantMask: number[] } {
    const [template, variables] = this.#prepareChat("encodeChat", messages, options);
    const text = template.render(messages, variables);
    const inputIds = this.#codec.encode(text);
    const assistantMask = inputIds.map(() => 0);
    // The library gives no offsets. A token that straddles an edge belongs to the turn.
    const tokensBefore = (at: number, straddling: number): number => {
      const before = this.#codec.encode(text.slice(0, at));
      const differs = before.findIndex((id, i) => id !== inputIds[i]);
      return differs < 0 ? before.length : differs + straddling;
    };
    const specials = this.#pipeline.added_tokens.flatMap(({ special, content }) => (special ? content : []));
    for (const [start, end] of template.assistantSpans(messages, variables, specials)) {
      assistantMask.fill(1, tokensBefore(start, 0), tokensBefore(end, 1));
    }
    return { inputIds, assistantMask };
  }

  /** Writes files that transformers and `fromPretrained` load. */
  async savePretrained(folder: string): Promise<void> {
    check("savePretrained", "the folder", folder, is.text);
    // A list of tokens outranks the older files that the folder may hold. Paths are those of the model's maker.
    const added_tokens_decoder = Object.fromEntries(this.#pipeline.added_tokens.map(({ id, ...token }) => [id, token]));
    const { name_or_path, special_tokens_map_file, tokenizer_file, ...config } = this.#config;
    const pad_token = config.pad_token ?? config.eos_token;
    const named = this.#namedTemplates();
    await saveText(`${folder}/tokenizer.json`, JSON.stringify({ version: "1.0", ...this.#pipeline }));
    await saveJson(`${folder}/tokenizer_config.json`, {
      ...config,
      chat_template: named ?? this.chatTemplate,
      pad_token,
      added_tokens_decoder,
    });
    // These files outrank the config.
    const templates = { default: this.chatTemplate, tool_use: templateNamed("tool_use", named) };
    for (const name of ["default", "tool_use"] as const) {
      const [path, template] = [`${folder}/${TEMPLATE_FILES[name]}`, templates[name]];
      await (template ? saveText(path, template) : storage.remove(path));
    }
  }

  /** The model's templates, if it has several and the user has not set another. */
  #namedTemplates(): NamedTemplates | undefined {
    const all = this.#config.chat_template;
    return Array.isArray(all) && templateNamed("default", all) === this.chatTemplate ? all : undefined;
  }

  #encode(text: string, pair: string | undefined, options: EncodeOptions): { ids: number[]; types: number[] } {
    const { maxLength = Infinity, truncationSide = this.#config.truncation_side, addSpecialTokens } = options;
    const texts = (pair === undefined ? [text] : [text, pair]).map((each) => this.#codec.encode(each));
    const slots = this.#codec.templates[texts.length - 1].filter((slot) => addSpecialTokens || "text" in slot);
    const specials = slots.length - texts.length;
    if (maxLength < specials)
      throw new RangeError(`maxLength is ${maxLength}, but the special tokens alone are ${specials}`);
    const kept = shares(texts[0].length, texts[1]?.length ?? 0, maxLength - specials);
    const cut = texts.map((ids, i) =>
      truncationSide === "left" ? ids.slice(ids.length - kept[i]) : ids.slice(0, kept[i]),
    );
    const parts = slots.map((slot) => ("text" in slot ? cut[slot.text] : [slot.id]));
    return { ids: parts.flat(), types: parts.flatMap((part, i) => part.map(() => slots[i].type)) };
  }

  #prepareChat(where: string, messages: readonly ChatMessage[], options: ChatOptions): [ChatTemplate, object] {
    const { addGenerationPrompt, variables } = checkOptions(where, options, CHAT);
    check(where, "the messages", messages, MESSAGES);
    const forTools = variables?.tools ? templateNamed("tool_use", this.#namedTemplates()) : undefined;
    const source = forTools ?? this.chatTemplate;
    if (!source) throw new Error(`${where}: this model has no chat template. Use one that was tuned for chat.`);
    if (this.#chat?.source !== source) this.#chat = new ChatTemplate(source);
    const tokens = Object.entries(this.#config).filter(
      ([key, value]) => key.endsWith("_token") && typeof value === "string",
    );
    return [
      this.#chat,
      {
        tools: null,
        documents: null,
        ...Object.fromEntries(tokens),
        ...variables,
        add_generation_prompt: addGenerationPrompt,
      },
    ];
  }
}

function templateNamed(name: string, all: NamedTemplates | undefined): string | undefined {
  return all?.find((each) => each.name === name)?.template;
}

/** How many tokens each of two texts keeps. The longer is cut first, and has the odd token. */
function shares(first: number, second: number, room: number): number[] {
  if (first > second) return shares(second, first, room).reverse();
  const shorter = first + second <= room ? first : Math.min(first, Math.floor(room / 2));
  return [shorter, Math.min(second, room - shorter)];
}

/** Loads tokenizers. */
export const AutoTokenizer = {
  /** From a name on the hub, a folder or the address of one. */
  async fromPretrained(nameOrFolder: string, options: HubOptions = {}): Promise<Tokenizer> {
    const hub = checkOptions("AutoTokenizer.fromPretrained", options, HUB_OPTIONS);
    const files = await filesWith(["tokenizer_config.json", "tokenizer.json"], nameOrFolder, hub);
    const { pipeline, config } = await readTokenizer(files);
    try {
      return new Tokenizer(pipeline, config);
    } catch (cause) {
      throw new Error(`cannot load ${files.name}: ${(cause as Error).message}`, { cause });
    }
  },
};

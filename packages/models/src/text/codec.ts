import { Tokenizer } from "@huggingface/tokenizers";
import { characterMap } from "./character-map.ts";
import { exactNormalizer, exactPreTokenizer } from "./exact-steps.ts";
import type { AddedToken, Pipeline, Step } from "./families.ts";

/** One place in what a model takes: a special token's id, or the ids of text 0 or 1. */
export type Slot = { readonly type: number } & ({ readonly id: number } | { readonly text: number });

/** What is used of the library, whose own declarations do not resolve as ES modules. */
interface Library {
  readonly normalizer: {
    normalize(text: string): string;
    readonly normalizers: { config: Step; normalize: unknown }[];
  };
  readonly pre_tokenizer: (text: string, options: { section_index: number }) => string[];
  readonly model: ((words: string[]) => string[]) & { readonly unk_token_id: number };
  readonly post_processor: ((first: string[], second: string[] | null) => Processed) | null;
  token_to_id(token: string): number | undefined;
  id_to_token(id: number): string | undefined;
  decode(ids: number[], options: object): string;
}

interface Processed {
  readonly tokens: string[];
  readonly tokens_pair?: string[] | null;
  readonly token_type_ids?: number[];
}

type Piece = string | number;

const WORD = /[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\u200c\u200d]/u.source;
const [ENDS_IN_WORD, STARTS_WITH_WORD] = [new RegExp(`${WORD}$`, "u"), new RegExp(`^${WORD}`, "u")];

/** Text to ids and back, by the steps of @huggingface/tokenizers. */
export class Codec {
  /** For one text, and for a pair. */
  readonly templates: readonly (readonly Slot[])[];
  readonly #library: Library;
  readonly #splitRaw: (text: string) => Piece[];
  readonly #splitNormalized: (text: string) => Piece[];

  constructor(pipeline: Pipeline) {
    const [normalizer, pre_tokenizer] = [
      exactNormalizer(pipeline.normalizer),
      exactPreTokenizer(pipeline.pre_tokenizer),
    ];
    const library: Library = new Tokenizer({ ...pipeline, normalizer, pre_tokenizer }, {});
    for (const step of library.normalizer.normalizers) {
      if (step.config.type === "Precompiled") step.normalize = characterMap(`${step.config.precompiled_charsmap}`);
    }
    this.#library = library;
    this.#splitRaw = splitter(pipeline.added_tokens.filter(({ normalized }) => !normalized));
    this.#splitNormalized = splitter(
      pipeline.added_tokens.flatMap((token) =>
        token.normalized ? { ...token, content: this.#normalize(token.content) } : [],
      ),
    );
    this.templates = [this.#template(null), this.#template(["\0B"])];
  }

  idOf(token: unknown): number | undefined {
    return typeof token === "string" ? this.#library.token_to_id(token) : undefined;
  }

  /** Without the special tokens of a template. */
  encode(text: string): number[] {
    const { pre_tokenizer, model } = this.#library;
    const encodePiece = (piece: Piece, section_index: number): number[] => {
      if (typeof piece === "number") return [piece];
      const tokens = model(pre_tokenizer(piece, { section_index }));
      return tokens.map((token) => this.idOf(token) ?? model.unk_token_id);
    };
    return this.#splitRaw(text.replace(/\p{Cs}/gu, "\ufffd")).flatMap((raw, i) =>
      typeof raw === "number"
        ? raw
        : this.#splitNormalized(this.#normalize(raw)).flatMap((piece, j) => encodePiece(piece, i + j)),
    );
  }

  decode(ids: readonly number[], skip_special_tokens: boolean, clean_up_tokenization_spaces: boolean): string {
    // A model may have more outputs than its tokenizer has tokens.
    const known = ids.filter((id) => this.#library.id_to_token(id) !== undefined);
    return known.length > 0 ? this.#library.decode(known, { skip_special_tokens, clean_up_tokenization_spaces }) : "";
  }

  #normalize(text: string): string {
    return this.#library.normalizer.normalize(text);
  }

  /** Finds where the post-processor puts two texts, by giving it stand-ins. */
  #template(pair: string[] | null): Slot[] {
    const done = this.#library.post_processor?.(["\0A"], pair) ?? {
      tokens: ["\0A"],
      tokens_pair: pair,
    };
    return [...done.tokens, ...(done.tokens_pair ?? [])].map((token, i): Slot => {
      const [text, id] = [["\0A", "\0B"].indexOf(token), this.idOf(token)];
      const type = done.token_type_ids?.[i] ?? i;
      if (text >= 0) return { type, text };
      if (id === undefined) throw new Error(`its tokenizer adds the token ${token}, which is not in its vocabulary`);
      return { type, id };
    });
  }
}

/** Cuts a text at added tokens, which become their ids. The library's own ignores `single_word`. */
function splitter(tokens: readonly AddedToken[]): (text: string) => Piece[] {
  const byText = new Map(tokens.map((token) => [token.content, token]));
  const longestFirst = [...byText.keys()].filter(Boolean).sort((a, b) => b.length - a.length);
  const pattern = new RegExp(
    longestFirst.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|") || "(?!)",
    "gu",
  );
  return (text: string): Piece[] => {
    const pieces: Piece[] = [];
    let from = 0;
    for (const { 0: found, index } of text.matchAll(pattern)) {
      const { id, single_word, lstrip, rstrip } = byText.get(found) as AddedToken;
      let [start, end] = [index, index + found.length];
      const [before, after] = [text.slice(Math.max(0, start - 2), start), text.slice(end, end + 2)];
      if (single_word && (ENDS_IN_WORD.test(before) || STARTS_WITH_WORD.test(after))) continue;
      while (lstrip && start > from && /\p{White_Space}/u.test(text[start - 1])) start--;
      while (rstrip && /\p{White_Space}/u.test(text.charAt(end))) end++;
      pieces.push(text.slice(from, start), id);
      from = end;
    }
    return [...pieces, text.slice(from)].filter((piece) => piece !== "");
  };
}

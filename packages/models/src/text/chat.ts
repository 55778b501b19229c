import { Template } from "@huggingface/jinja";
import { redirectStrips, STRIPS } from "./strip.ts";

/** One turn of a conversation. A template may read more fields, such as `tool_calls`. */
export interface ChatMessage {
  readonly role: string;
  readonly content?: unknown;
  readonly [field: string]: unknown;
}

export type Span = readonly [start: number, end: number];

/** Noncharacters, which no text holds. */
const [OPEN, CLOSE] = ["\ufdd0", "\ufdd1"];
const GENERATION = /\{%(-?)\s*(end)?generation\s*(-?)%\}/g;

/** A model's template, which is data: the interpreter gives it nothing but its variables. */
export class ChatTemplate {
  readonly source: string;
  readonly #template: Template;
  readonly #marksTurns: boolean;

  constructor(source: string) {
    // Jinja reads any line end as a line feed.
    const plain = source.replace(/\r\n?/g, "\n");
    const marked = plain.replace(
      GENERATION,
      (_, left, end, right) => `{%${left} if true %}${end ? CLOSE : OPEN}{% endif ${right}%}`,
    );
    this.source = source;
    this.#template = new Template(marked);
    redirectStrips(this.#template.parsed);
    this.#marksTurns = marked !== plain;
  }

  render(messages: readonly ChatMessage[], variables: object): string {
    return this.#marked(messages, variables).replace(/[\ufdd0\ufdd1]/g, "");
  }

  /**
   * Where the assistant's turns are in what `render` gives: by the template's `generation` tags, or else each turn's
   * own text and the special token that ends it. That text is found by rendering again with a mark in its place,
   * since a template may write a turn differently when it is the last.
   */
  assistantSpans(messages: readonly ChatMessage[], variables: object, specials: readonly string[]): Span[] {
    const text = this.#marked(messages, variables);
    if (this.#marksTurns) {
      const turns = Array.from(text.matchAll(/\ufdd0[^\ufdd1]*/g));
      return turns.map(({ 0: turn, index }, i) => [index - 2 * i, index - 2 * i + turn.length - 1]);
    }
    return messages.flatMap(({ role }, i): Span[] => {
      if (role !== "assistant") return [];
      const other = this.#marked(messages.with(i, { role, content: OPEN }), variables);
      let [start, end] = [0, text.length];
      while (start < end && text[start] === other[start]) start++;
      while (end > start && text[end - 1] === other[other.length - text.length + end - 1]) end--;
      const next = text.length - text.slice(end).trimStart().length;
      const ending = specials.find((token) => text.startsWith(token, next));
      return [[start, ending ? next + ending.length : end]];
    });
  }

  #marked(messages: readonly ChatMessage[], variables: object): string {
    return this.#template.render({ ...variables, ...STRIPS, messages });
  }
}

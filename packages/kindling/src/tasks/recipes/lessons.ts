import type { ChatMessage } from "@kindling/models";
import type { Columns } from "../data/columns.ts";
import type { Job } from "./recipe.ts";

/** ShareGPT's names. */
const ROLES = new Map([
  ["human", "user"],
  ["gpt", "assistant"],
]);

/** What a language model learns from: whole texts, one long document in pieces, or answers. */
export type Lessons =
  | { readonly texts: readonly string[]; readonly isOneDocument?: boolean }
  | { readonly chats: readonly Chat[]; readonly arePairs?: boolean; readonly areTrimmed?: boolean };

export interface Chat {
  readonly messages: readonly ChatMessage[];
  /** For the template. */
  readonly variables?: { readonly tools: unknown };
}

/** Whether the columns are those of chats, or of prompts and completions. */
export function hasAnswers(columns: Columns): boolean {
  return Boolean(columns.named("messages") || (columns.named("prompt") && columns.named("completion")));
}

export function lessonsIn(columns: Columns, { text, label }: Job, areTrimmed: boolean): Lessons {
  const { table } = columns;
  const tools = columns.named("tools") ? table.text("tools") : [];
  const chatOf = (row: number, messages: ChatMessage[]): Chat => ({ messages, ...toolsIn(columns, row, tools[row]) });
  const messages = !text && !label && columns.named("messages");
  if (messages) {
    const cells = table.text(messages);
    return { chats: columns.filled("messages", cells).map((row) => chatOf(row, answeredIn(columns, row, cells[row]))) };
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
    chats: rows.map((row) =>
      chatOf(row, [...turns(row, prompts[row], "user"), ...turns(row, answers[row], "assistant")]),
    ),
    arePairs: !prompts.some(isChat),
    areTrimmed,
  };
}

function answeredIn(columns: Columns, row: number, cell: string): ChatMessage[] {
  const messages = messagesIn(columns, row, cell);
  if (!messages.some(({ role }) => role === "assistant"))
    throw columns.error(row, 'no message has the role "assistant"');
  return messages;
}

/** A column of that name may also hold plain words, which are no tools. */
function toolsIn(columns: Columns, row: number, cell = ""): Pick<Chat, "variables"> {
  if (!/^\s*[[{]/.test(cell)) return {};
  try {
    return { variables: { tools: [...JSON.parse(cell)] } };
  } catch {
    throw columns.error(row, "the tools must be a list, in JSON");
  }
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

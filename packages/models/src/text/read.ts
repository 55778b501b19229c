import type { ModelFiles } from "../hub/files.ts";
import {
  type AddedToken,
  CLASS_OF_MODEL,
  FAMILIES,
  type Pipeline,
  type Step,
  type TokenizerConfig,
} from "./families.ts";

const ROLES = ["bos", "eos", "unk", "sep", "pad", "cls", "mask"];

/** A token in a config: its text, or its text and how it is matched. */
type Named = string | (Partial<AddedToken> & { content: string });

/** Gathers a tokenizer from the files of any version of transformers. In the config, special tokens are then text. */
export async function readTokenizer(files: ModelFiles): Promise<{ pipeline: Pipeline; config: TokenizerConfig }> {
  const stored = (await files.json("tokenizer_config.json")) ?? {};
  const listed = stored.added_tokens_decoder as Record<string, AddedToken> | undefined;
  const model = stored.tokenizer_class ? null : await files.json("config.json");
  const className = `${stored.tokenizer_class ?? model?.tokenizer_class ?? CLASS_OF_MODEL[`${model?.model_type}`] ?? "PreTrainedTokenizerFast"}`;
  const familyName = className.replace(/^Distil|Fast$/g, "");
  const family = Object.hasOwn(FAMILIES, familyName) ? FAMILIES[familyName] : undefined;
  const defaults = Object.entries(family?.tokens ?? {}).map(([role, token]) => [`${role}_token`, token]);
  const older = listed ? null : await files.json("special_tokens_map.json");
  const config: Record<string, unknown> = { ...Object.fromEntries(defaults), ...stored, ...older };
  config.tokenizer_class = family ? className.replace(/Fast$/, "") : className;
  config.chat_template =
    (await readTemplates(files)) ?? config.chat_template ?? (await files.json("chat_template.json"))?.chat_template;

  const extras = [config.additional_special_tokens, config.extra_special_tokens].flatMap((list) =>
    Object.values(list ?? {}),
  );
  const specials = [...ROLES.map((role) => config[`${role}_token`]), ...extras].filter(Boolean) as Named[];
  for (const role of ROLES) config[`${role}_token`] = textOf(config[`${role}_token`] as Named);

  const file = (await files.json<Pipeline>("tokenizer.json")) ?? (family && (await readVocabulary(files, familyName)));
  if (!file?.model) throw files.missing("tokenizer.json");
  const added = listed
    ? Object.entries(listed).map(([id, token]) => ({ ...token, id: Number(id) }))
    : file.added_tokens;
  const added_tokens = withSpecials(added?.length ? added : (file.added_tokens ?? []), specials, file.model);
  const post_processor = family?.templates ? template(family.templates, config, added_tokens) : file.post_processor;
  const pipeline = {
    ...file,
    ...family?.steps(config, file),
    added_tokens,
    post_processor,
    truncation: null,
    padding: null,
  };
  return { pipeline, config };
}

function textOf(token: Named | undefined): string | undefined {
  return typeof token === "string" ? token : token?.content;
}

/** Older models have only the vocabulary's own files. */
async function readVocabulary(files: ModelFiles, familyName: string): Promise<Pipeline | null> {
  const linesOf = async (file: string): Promise<string[] | undefined> =>
    (await files.text(file))?.replace(/\r?\n$/, "").split(/\r?\n/);
  const isBert = familyName === "BertTokenizer";
  const words = isBert ? await linesOf("vocab.txt") : undefined;
  const merges = isBert ? [] : (await linesOf("merges.txt"))?.filter((line) => !line.startsWith("#version"));
  const vocab = isBert
    ? words && Object.fromEntries(words.map((word, id) => [word, id]))
    : await files.json("vocab.json");
  if (!vocab || !merges) return null;
  const added = Object.entries((await files.json<Record<string, number>>("added_tokens.json")) ?? {});
  const added_tokens = added.map(([content, id]) => addedToken(id, { content, special: false, normalized: true }));
  const none = { normalizer: null, pre_tokenizer: null, post_processor: null, decoder: null };
  return { ...none, added_tokens, model: { type: "", vocab, merges } };
}

/** Every special token is found whole in a text, and one that the vocabulary lacks gets the next id. */
function withSpecials(added: readonly AddedToken[], specials: readonly Named[], { vocab }: Step): AddedToken[] {
  const all = new Map(added.map((token) => [token.content, addedToken(token.id, token)]));
  const known = vocab as Record<string, number> | [string, number][];
  let next = added.reduce((most, { id }) => Math.max(most, id + 1), Object.keys(known).length);
  for (const special of specials) {
    const content = textOf(special) as string;
    const id = Array.isArray(known) ? known.findIndex(([piece]) => piece === content) : known[content];
    const token =
      all.get(content) ?? addedToken(id >= 0 ? id : next++, typeof special === "string" ? { content } : special);
    all.set(content, { ...token, special: true });
  }
  return [...all.values()].sort((a, b) => a.id - b.id);
}

function addedToken(id: number, token: Exclude<Named, string>): AddedToken {
  const { content, single_word = false, lstrip = false, rstrip = false, special = true, normalized = !special } = token;
  return { id, content, single_word, lstrip, rstrip, normalized, special };
}

function template(patterns: readonly string[], config: TokenizerConfig, added: readonly AddedToken[]): Step {
  const special_tokens = new Map<unknown, object>();
  const [single, pair] = patterns.map((pattern) =>
    pattern.split(" ").map((part) => {
      const [role, type_id] = [part.split(":")[0], Number(part.endsWith(":1"))];
      if (role.startsWith("$")) return { Sequence: { id: role.slice(1), type_id } };
      const id = config[`${role}_token`];
      special_tokens.set(id, { id, ids: [added.find(({ content }) => content === id)?.id], tokens: [id] });
      return { SpecialToken: { id, type_id } };
    }),
  );
  return { type: "TemplateProcessing", single, pair, special_tokens: Object.fromEntries(special_tokens) };
}

export const TEMPLATE_FILES = { default: "chat_template.jinja", tool_use: "additional_chat_templates/tool_use.jinja" };

export type NamedTemplates = readonly { readonly name: string; readonly template: string }[];

/** In the form that `tokenizer_config.json` has them. */
async function readTemplates(files: ModelFiles): Promise<string | NamedTemplates | null> {
  const usual = await files.text(TEMPLATE_FILES.default);
  const forTools = usual && (await files.text(TEMPLATE_FILES.tool_use));
  if (!usual || !forTools) return usual;
  return [
    { name: "default", template: usual },
    { name: "tool_use", template: forTools },
  ];
}

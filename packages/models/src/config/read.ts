import { type Checked, checkOptions, is, type Rule } from "@kindling/tensor/internal";

/** A model's `config.json`, under the file's own keys, with its architecture's defaults filled in. */
export interface ModelConfig {
  readonly [key: string]: unknown;
  readonly model_type: string;
  /** A classifier's labels, by index. */
  readonly id2label?: Readonly<Record<string, string>>;
  readonly pad_token_id?: number | null;
}

/** A config whose keys have passed these rules. */
export type ConfigOf<Rules> = ModelConfig & Checked<Rules>;

export const size = is.whole(1);
/** A number of layers. They are built before the weights can show that a config is wrong. */
export const depth = is.whole(1, 1000);
export const tokenId = is.nullable(is.integer);

/** The rule for a key that changes the answer, and of whose values only these are implemented. */
export function only(...values: unknown[]): Rule {
  const shown = values.map((value) => JSON.stringify(value));
  const expected = `${shown.join(" or ")}, as Kindling implements nothing else`;
  return is.optional(is.that(expected, (value) => shown.includes(JSON.stringify(value))));
}

/**
 * Checks the keys that have rules, and fills in their defaults. Other keys pass through.
 * `aliases` gives, for a key, the other name under which transformers takes it.
 */
export function readConfig<Config extends Readonly<Record<string, unknown>>, Rules extends Record<string, Rule>>(
  file: string,
  config: Config,
  rules: Rules,
  aliases: Readonly<Record<string, string>> = {},
): Config & Checked<Rules> {
  const known = Object.fromEntries(Object.keys(rules).map((key) => [key, config[aliases[key]] ?? config[key]]));
  return { ...config, ...(checkOptions(file, known, rules as Record<string, Rule>) as Checked<Rules>) };
}

/** The size of one attention head, where the heads divide the width among them. */
export function headSizeOf(width: number, heads: number): number {
  if (width % heads === 0) return width / heads;
  throw new RangeError(`config.json: the hidden size, ${width}, is not a multiple of the number of heads, ${heads}`);
}

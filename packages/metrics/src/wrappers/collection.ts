import type { Communicator } from "@kindling/tensor";
import { checkOptions, is, show } from "@kindling/tensor/internal";
import type { Input } from "../core/definition.ts";
import { type AnyMetric, Metric } from "../core/metric.ts";
import { asMetric, type ValueOf, Wrapper } from "./wrapper.ts";

export interface AffixOptions {
  /** Goes before each key of the result. */
  readonly prefix?: string;
  /** Goes after each key of the result. */
  readonly postfix?: string;
}

type Members = Readonly<Record<string, AnyMetric>> | readonly AnyMetric[];
type MemberOf<M> = M extends readonly (infer Member)[] ? Member : M[keyof M];
type Flattened<Value> = Value extends number | readonly unknown[] ? Value : Value[keyof Value];
type Values<M> = Record<string, Flattened<ValueOf<MemberOf<M>>>>;

const NAME = "MetricCollection";

/**
 * Metrics that take the same batches, with one flat object as their value. Members that declare the same
 * configuration, such as a precision and a recall, measure a batch once and share their state.
 */
export class MetricCollection<M extends Members = Members> extends Wrapper<Input[], Values<M>> {
  private affixes: Required<AffixOptions> = { prefix: "", postfix: "" };

  /** The members of a list are keyed by their `name`. */
  constructor(members: M, options?: AffixOptions) {
    super(NAME, entriesOf(members));
    this.setAffixes(options);
  }

  /** The member with the given key, without prefix or postfix. */
  get<Key extends string>(key: Key): Key extends keyof M ? M[Key] : MemberOf<M> {
    const member = this.parts.get(key);
    if (member) return member as never;
    throw new RangeError(`${NAME}: no member is named ${show(key)}; there are ${show([...this.parts.keys()])}`);
  }

  /** The members, under keys with the prefix and postfix. */
  entries(): [key: string, metric: MemberOf<M>][] {
    return [...this.parts].map(([key, member]) => [this.affixed(key), member as MemberOf<M>]);
  }

  /** An independent copy, which may have another prefix or postfix: one for each stage. */
  override clone(options?: AffixOptions): this {
    return super.clone().setAffixes(options);
  }

  /** @internal */
  override async evaluate(communicator: Communicator | null): Promise<Values<M>> {
    const values = await Promise.all(this.receivers().map((member) => member.evaluate(communicator)));
    const found = [...this.parts.keys()].flatMap((member, i) => {
      const value = values[i];
      if (typeof value !== "object" || value === null || Array.isArray(value))
        return { key: member, long: member, value };
      return Object.entries(value).map(([key, value]) => ({ key, long: `${member}_${key}`, value }));
    });
    const uses = new Map<string, number>();
    for (const { key } of found) uses.set(key, (uses.get(key) ?? 0) + 1);
    const entries = found.map(
      ({ key, long, value }) => [this.affixed(uses.get(key) === 1 ? key : long), value] as const,
    );
    assertDistinct(entries);
    return Object.fromEntries(entries);
  }

  private affixed(key: string): string {
    return this.affixes.prefix + key + this.affixes.postfix;
  }

  private setAffixes(options?: AffixOptions): this {
    const { prefix, postfix } = this.affixes;
    this.affixes = checkOptions([NAME, this], options, {
      prefix: is.string.default(prefix),
      postfix: is.string.default(postfix),
    });
    return this;
  }
}

function entriesOf(members: Members): [string, AnyMetric][] {
  const given = members instanceof Metric ? [members] : members;
  const entries: [string, AnyMetric][] = Array.isArray(given)
    ? given.map((member) => [asMetric(NAME, member).name, member])
    : Object.entries(given ?? {});
  if (entries.length === 0) throw new TypeError(`${NAME}: expected a list or a plain object with at least one metric`);
  assertDistinct(entries);
  return entries;
}

function assertDistinct(entries: readonly (readonly [string, unknown])[]): void {
  const seen = new Set<string>();
  for (const [key] of entries) {
    if (seen.has(key))
      throw new Error(`${NAME}: two values are named ${show(key)}. Give the members names in an object.`);
    seen.add(key);
  }
}

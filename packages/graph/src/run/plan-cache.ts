import type { Blueprint } from "../compile/blueprint.ts";
import type { CompiledPlan } from "../compile/compiled-plan.ts";
import { sizesAfter } from "../record/tape.ts";
import type { WordList } from "../record/word-list.ts";

const MAX_PLANS = 4096;
/** A plan's size on the host is about proportional to its key's. */
const MAX_KEY_WORDS = 2 ** 22;
/** Kept whatever their size, so that training and evaluation of a huge model can alternate. */
const MIN_PLANS = 8;
/** A form needs more than one blueprint where its sizes cross a threshold, or happened to be equal. */
const MAX_BLUEPRINTS = 12;

interface Entry {
  readonly hash: number;
  readonly key: Int32Array;
  readonly plan: CompiledPlan;
  lastUse: number;
  /** The entry that was wanted after this one last time. Programs repeat, so it is tried before any hashing. */
  next: Entry | undefined;
}

/** Plans by key. When it is full, the half that was used least recently goes. */
export class PlanCache {
  /** How often it has been full. */
  evictions = 0;
  readonly #buckets = new Map<number, Entry[]>();
  /** By the hash of a key without its sizes. The newest come last. */
  readonly #blueprints = new Map<number, Blueprint[]>();
  #count = 0;
  #words = 0;
  #clock = 0;
  #last: Entry | undefined;

  find(key: WordList): CompiledPlan | undefined {
    const last = this.#last;
    let entry = last?.next;
    if (!entry || !key.equals(entry.key)) {
      entry = this.#lookUp(key);
      if (last) last.next = entry;
    }
    this.#last = entry;
    if (entry) entry.lastUse = ++this.#clock;
    return entry?.plan;
  }

  /** Those that may serve a key that has no plan. */
  blueprintsFor({ words, length }: WordList): readonly Blueprint[] {
    return this.#blueprints.get(hashOfForm(words, length)) ?? [];
  }

  add(key: WordList, plan: CompiledPlan): CompiledPlan {
    if (this.#count >= MAX_PLANS || this.#words + key.length > MAX_KEY_WORDS) this.#evict();
    this.#insert({
      hash: key.hash(),
      key: plan.isResized ? key.copy() : plan.blueprint.key,
      plan,
      lastUse: ++this.#clock,
      next: undefined,
    });
    return plan;
  }

  #lookUp(key: WordList): Entry | undefined {
    return this.#buckets.get(key.hash())?.find((entry) => key.equals(entry.key));
  }

  #insert(entry: Entry): void {
    this.#buckets.set(entry.hash, [...(this.#buckets.get(entry.hash) ?? []), entry]);
    const form = hashOfForm(entry.key, entry.key.length);
    const { blueprint } = entry.plan;
    const others = (this.#blueprints.get(form) ?? []).filter((each) => each !== blueprint);
    this.#blueprints.set(form, [...others, blueprint].slice(-MAX_BLUEPRINTS));
    this.#count++;
    this.#words += entry.key.length;
  }

  #evict(): void {
    const newestFirst = [...this.#buckets.values()].flat().sort((a, b) => b.lastUse - a.lastUse);
    this.evictions++;
    this.#buckets.clear();
    this.#last = undefined;
    this.#blueprints.clear();
    this.#count = 0;
    this.#words = 0;
    for (const entry of newestFirst) {
      entry.next = undefined;
      const fits = this.#count < MAX_PLANS / 2 && this.#words + entry.key.length <= MAX_KEY_WORDS / 2;
      if (fits || this.#count < MIN_PLANS) this.#insert(entry);
      else entry.plan.executable.dispose();
    }
  }
}

function hashOfForm(words: Int32Array, length: number): number {
  let hash = length;
  for (let i = 0; i < length; i += 1 + sizesAfter(words[i]))
    hash = Math.imul(hash ^ words[i], 0x9e3779b1) ^ (hash >>> 15);
  return hash >> 2;
}

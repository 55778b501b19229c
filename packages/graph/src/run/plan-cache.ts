import type { CompiledPlan } from "../compile/compiled-plan.ts";
import type { WordList } from "../record/word-list.ts";

const MAX_PLANS = 4096;
/** A plan's size on the host is about proportional to its key's. */
const MAX_KEY_WORDS = 2 ** 21;
/** Kept whatever their size, so that training and evaluation of a huge model can alternate. */
const MIN_PLANS = 8;

interface Entry {
  readonly hash: number;
  readonly key: Int32Array;
  readonly plan: CompiledPlan;
  lastUse: number;
}

/** Plans by key. When it is full, the half that was used least recently goes. */
export class PlanCache {
  readonly #buckets = new Map<number, Entry[]>();
  #count = 0;
  #words = 0;
  #clock = 0;

  find(key: WordList): CompiledPlan | undefined {
    const bucket = this.#buckets.get(key.hash());
    if (!bucket) return undefined;
    for (let i = 0; i < bucket.length; i++) {
      if (!key.equals(bucket[i].key)) continue;
      bucket[i].lastUse = ++this.#clock;
      return bucket[i].plan;
    }
    return undefined;
  }

  add(key: WordList, plan: CompiledPlan): CompiledPlan {
    if (this.#count >= MAX_PLANS || this.#words + key.length > MAX_KEY_WORDS) this.#evict();
    this.#insert({ hash: key.hash(), key: key.copy(), plan, lastUse: ++this.#clock });
    return plan;
  }

  #insert(entry: Entry): void {
    this.#buckets.set(entry.hash, [...(this.#buckets.get(entry.hash) ?? []), entry]);
    this.#count++;
    this.#words += entry.key.length;
  }

  #evict(): void {
    const newestFirst = [...this.#buckets.values()].flat().sort((a, b) => b.lastUse - a.lastUse);
    this.#buckets.clear();
    this.#count = 0;
    this.#words = 0;
    for (const entry of newestFirst) {
      const fits = this.#count < MAX_PLANS / 2 && this.#words + entry.key.length <= MAX_KEY_WORDS / 2;
      if (fits || this.#count < MIN_PLANS) this.#insert(entry);
      else entry.plan.executable.dispose();
    }
  }
}

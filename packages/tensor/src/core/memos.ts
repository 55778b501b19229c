import type { Origin } from "@kindling/graph";
import { context } from "./context.ts";

/** Ops of a compiled function past this many always run, so that what it remembers stays small. */
const MOST_SLOTS = 8192;
const MOST_PATIENCE = 64;

/** One place in a step, and what was done there before. */
export class Slot<Memo> {
  memo: Memo | undefined;
  /** How many calls in a row the memo did not serve. */
  misses = 0;
  #patience = 2;

  /** Counts a miss, and says whether to make a new memo. That costs several calls, so it gets rarer each time. */
  isDue(): boolean {
    if (++this.misses < this.#patience) return false;
    this.misses = 0;
    this.#patience = Math.min(2 * this.#patience, MOST_PATIENCE);
    return true;
  }
}

/** What a compiled function remembers from call to call. */
export class Memos {
  /** Where it has called ops that can fail, by their place in its plan. */
  readonly callSites: Map<number, Origin> = new Map();
  /** How many slots the running call has taken. */
  taken = 0;
  /** Set inside a call that has a slot, so that whether that call runs does not move the later slots. */
  isPaused = false;
  readonly #slots: Slot<unknown>[] = [];

  next<Memo>(): Slot<Memo> | undefined {
    const slots = this.#slots;
    if (this.taken === slots.length && this.taken < MOST_SLOTS) slots.push(new Slot());
    return slots[this.taken++] as Slot<Memo> | undefined;
  }
}

// Memos refer to layers and devices, which a function that is no longer called must not keep alive. So those that go
// unused from one garbage collection to the next are dropped. A `WeakRef` would hold all for as long as a loop runs.
let recent = new WeakMap<object, Memos>();
let older: typeof recent | undefined;
const collections = new FinalizationRegistry(startGeneration);

function startGeneration(): void {
  [older, recent] = [recent, new WeakMap()];
  collections.register({}, null);
}

/** For a call that starts now, of the compiled function that alone holds `key`. */
export function memosOf(key: object): Memos {
  if (!older) startGeneration();
  const memos = recent.get(key) ?? older?.get(key) ?? new Memos();
  recent.set(key, memos);
  memos.taken = 0;
  return memos;
}

let isEnabled = true;

/** From now on every op runs, as it must once users' code may be a part of any. */
export function disableMemos(): void {
  isEnabled = false;
}

/** False while something looks at each op or primitive as it is called. */
export function isUnwatched(): boolean {
  return isEnabled && !(context.trace || context.segment || context.checkResult || context.batch || context.shapesOnly);
}

/** Those of the running compiled function, if they may be used now. */
export function usableMemos(): Memos | null {
  const { memos } = context;
  return isUnwatched() && !memos?.isPaused ? memos : null;
}

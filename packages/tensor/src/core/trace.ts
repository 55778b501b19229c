import type { Part, View } from "@kindling/graph";
import type { Cell } from "./cell.ts";
import { context, within } from "./context.ts";

/** What a function does besides recording ops, noted while `replay` or a memo watches it. */
export interface Trace {
  /** What each cell held when it was first read, unless the function had changed it by then. */
  readonly reads: Map<Cell, View | null>;
  readonly writes: Set<Cell>;
  /** The kept tensors that it freed. Their cells are only emptied, in case the step fails. */
  readonly disposed: Set<Cell>;
  /** What it did through `afresh`, in order. */
  readonly supplies: Supply[];
  /** Whether it changed state on the host in another way. */
  changesHost: boolean;
  /** Whether what it did holds for this call alone. */
  isOneOff: boolean;
  /** Whether it called a hook that may want to see every call. */
  hasHooks: boolean;
}

export interface Supply {
  readonly make: () => readonly Part[];
  /** What `make` gave when the function ran. */
  readonly parts: readonly Part[];
}

export function newTrace(): Trace {
  return {
    reads: new Map(),
    writes: new Set(),
    disposed: new Set(),
    supplies: [],
    changesHost: false,
    isOneOff: false,
    hasHooks: false,
  };
}

/** Whether a function did nothing on the host, and of the cells that outlast it used only `cells`. */
export function onlyRecorded(
  { reads, writes, supplies, changesHost, isOneOff }: Trace,
  cells: readonly Cell[],
): boolean {
  const known = new Set(cells);
  const isClosed = [...reads.keys(), ...writes].every((cell) => cell.isReleased || known.has(cell));
  return isClosed && supplies.length === 0 && !changesHost && !isOneOff;
}

export function noteRead({ reads, writes }: Trace, cell: Cell): void {
  if (!reads.has(cell) && !writes.has(cell)) reads.set(cell, cell.view);
}

/**
 * Runs `make` now, and again in each replayed call, where the parts that it gives take the place of these in the ops.
 * It may change state on the host, but must not use a tensor, and a region must keep its shape and strides.
 */
export function afresh<Parts extends readonly Part[]>(make: () => Parts): Parts {
  const { trace } = context;
  if (!trace) return make();
  const parts = within("trace", null, make);
  trace.supplies.push({ make, parts });
  return parts;
}

/** A number from state on the host, such as a cache's position, that each replayed call finds `afresh`. */
export class Varying {
  #value = 0;

  constructor(find: () => number) {
    afresh(() => {
      this.#value = find();
      return [];
    });
  }

  /** The parts that follow from a number, and so vary if it does. */
  static derive<Parts extends readonly Part[]>(from: number | Varying, make: (value: number) => Parts): Parts {
    return typeof from === "number" ? make(from) : afresh(() => make(from.#value));
  }
}

/** Call it where the running step must not be replayed, as when it learns a number that the next one will not have. */
export function oneOff(): void {
  if (context.trace) context.trace.isOneOff = true;
}

/** The hooks that only record ops, as an adapter's does. */
export const pureHooks: WeakSet<object> = new WeakSet();

export function noteHook(hook: object): void {
  if (context.trace && !pureHooks.has(hook)) context.trace.hasHooks = true;
}

let version = 0;
let lastVersion = 0;

/** Call it when a setting changes that steps may depend on, such as a learning rate or a module's mode. */
export function settingChanged(): void {
  version = ++lastVersion;
}

export function settingsVersion(): number {
  return version;
}

/** Runs `fn` between a change of settings and its reversal, which to a replay are then no change. */
export function withSettings<R>(change: () => void, revert: () => void, fn: () => R): R {
  const before = version;
  within("trace", null, change);
  const during = version;
  try {
    return fn();
  } finally {
    const isAsBefore = version === during;
    within("trace", null, revert);
    if (isAsBefore) version = before;
  }
}

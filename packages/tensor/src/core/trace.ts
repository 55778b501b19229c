import type { DataNumber, View } from "@kindling/graph";
import type { Cell } from "./cell.ts";

/** What a function does besides recording ops, noted while `replay` watches it. */
export interface Trace {
  /** What each cell held when it was first read, unless the function had changed it by then. */
  readonly reads: Map<Cell, View | null>;
  readonly writes: Set<Cell>;
  /** The keys of its random ops. */
  readonly keys: DataNumber[][];
  /** How often it changed state on the host. Each random key is one such change. */
  hostChanges: number;
}

export function noteRead({ reads, writes }: Trace, cell: Cell): void {
  if (!reads.has(cell) && !writes.has(cell)) reads.set(cell, cell.view);
}

let version = 0;

/** Call it when a setting changes that steps may depend on, such as a learning rate or a module's mode. */
export function settingChanged(): void {
  version++;
}

export function settingsVersion(): number {
  return version;
}

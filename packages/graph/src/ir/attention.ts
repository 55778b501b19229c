import type { Access } from "./kernel.ts";
import type { Program } from "./program.ts";

/** A stack of matrices. It has a size and a stride, never negative, for each batch axis, the rows and the columns. */
export interface Matrices extends Access {
  readonly sizes: readonly number[];
}

/** All are f32 but `segments`. The columns of all but `bias` and `segments` are adjacent. */
export interface AttentionLoads<Each = Matrices> {
  readonly query: Each;
  readonly key: Each;
  readonly value: Each;
  /** `queries` by `keys`, added to the scaled scores. Minus infinity hides a key. */
  readonly bias?: Each;
  /** One row of i32. A query sees only the keys that have the id which its own position has. */
  readonly segments?: Each;
  /** Of the result. It makes the kernel a backward pass. */
  readonly gradient?: Each;
  /** With `gradient`: the two rows that the forward pass stored, and then each query's `gradient · result`. */
  readonly statistics?: Each;
}

/** A forward pass has the `result`, and a backward pass any of the gradients. None is shared within the batch. */
export interface AttentionStores<Each = Matrices> {
  readonly result?: Each;
  /** Two rows: each query's largest logit, and the inverse of the sum of its exponentials. Both are finite. */
  readonly statistics?: Each;
  readonly ofQuery?: Each;
  readonly ofKey?: Each;
  readonly ofValue?: Each;
}

/**
 * `softmax(query · keyᵀ * scale + bias) · value`, or its gradients, tile by tile, so that the scores are never stored.
 * A query that sees no key gives zeros. Only for a backend that `fuses` it.
 */
export interface AttentionKernel {
  readonly kind: "attention";
  readonly loads: AttentionLoads;
  readonly stores: AttentionStores;
  /** The position of an f32 in the run's numbers. */
  readonly scale: number;
  /** Those of two i32: a query sees only the keys that are from `lowest` to `highest` places after it. */
  readonly band?: readonly [lowest: number, highest: number];
  /**
   * Gives what a weight is multiplied by. The program's `number`s are the weight's row, counted through the whole
   * batch, its column, and then the run's numbers at these positions.
   */
  readonly dropout?: { readonly program: Program; readonly numbers: readonly number[] };
}

/** What a backend is told when it is asked whether it has a good kernel. */
export interface AttentionProblem {
  readonly kind: "attention";
  /** How many matrices of scores there are. */
  readonly batch: number;
  readonly queries: number;
  readonly keys: number;
  /** Of a key or of a value, whichever has more. */
  readonly features: number;
  /** How many of `bias` and `segments` it has. */
  readonly masks: number;
  readonly hasBand: boolean;
  readonly hasBackward: boolean;
  /** Whether the products that it would replace are in float16. */
  readonly float16: boolean;
}

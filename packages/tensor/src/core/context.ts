import type { Signature } from "@kindling/dispatch";
import type { Origin } from "@kindling/graph";
import type { Segment } from "../autograd/checkpoint.ts";
import type { Batch } from "../transforms/batch.ts";
import type { Journal } from "./journal.ts";
import type { Memos } from "./memos.ts";
import type { Tensor } from "./tensor.ts";
import type { Trace } from "./trace.ts";

/** How products and convolutions are computed. Tensors and sums are float32 either way. */
export type Precision = (typeof PRECISIONS)[number];
export const PRECISIONS = ["float32", "mixed-float16", "mixed-bfloat16"] as const;

/** One step of the way from a model to the layer that is running. */
export interface Layer {
  path(): string;
}

/** Follows the ops that a function calls, those inside other ops too. */
export interface Watcher {
  /** Stands in for a declared op, which it must call. */
  op(signature: Signature, args: unknown[], call: (args: unknown[]) => unknown): unknown;
  /** The same for whatever else records primitives, reads or assigns. */
  other<R>(name: string, inputs: readonly unknown[] | undefined, body: () => R): R;
  /** Hears of each result of `tensor`. */
  uploaded(tensor: Tensor, values: ArrayLike<number>): void;
}

/** What the running code is inside of. Only this file changes it, and only for the length of a synchronous call. */
interface Context {
  /** The handles made in the innermost scope. */
  scope: Tensor[] | null;
  /** Whether ops are being buffered, to run when the outermost op or compiled function ends. */
  buffering: boolean;
  /** Where changes of state are noted, to be undone if the step fails. */
  journal: Journal | null;
  /** Those of the outermost compiled function. */
  memos: Memos | null;
  /** Is given the stack of the first op, unless it has one. */
  firstOp: { stack?: string } | null;
  /** The outermost op that is running. */
  origin: Origin | null;
  /** The innermost call of a module's method, which only `nn` can read, and the place that errors and profiles name. */
  moduleCall: object | null;
  layer: Layer | null;
  gradEnabled: boolean;
  precision: Precision;
  /** Set by `detectAnomaly`. Without `inputs`, an infinity is taken to be meant. */
  checkResult: ((result: unknown, inputs?: readonly unknown[]) => void) | null;
  /** Set while `replay` watches a function. */
  trace: Trace | null;
  /** Set while a function is rehearsed. */
  watcher: Watcher | null;
  /** The innermost `checkpoint`. */
  segment: Segment | null;
  /** The innermost `vmap`. It must see every primitive, and has no rule for a kernel that is fused over steps. */
  batch: Batch | null;
  /** Whether parameters and buffers are made without values, for a module that a file is about to fill. */
  shapesOnly: boolean;
}

const current: Context = {
  scope: null,
  buffering: false,
  journal: null,
  memos: null,
  firstOp: null,
  origin: null,
  moduleCall: null,
  layer: null,
  gradEnabled: true,
  precision: "float32",
  checkResult: null,
  trace: null,
  watcher: null,
  segment: null,
  batch: null,
  shapesOnly: false,
};

export const context: Readonly<Context> = current;

/** Runs `fn` with one part of the context changed. */
export function within<K extends keyof Context, R>(key: K, value: Context[K], fn: () => R): R {
  const previous = current[key];
  current[key] = value;
  try {
    return fn();
  } finally {
    current[key] = previous;
  }
}

// Every op or layer passes through the next five, where a computed key would cost a tenth of a small op's time.

export function withScope<R>(scope: Tensor[], fn: () => R): R {
  const previous = current.scope;
  current.scope = scope;
  try {
    return fn();
  } finally {
    current.scope = previous;
  }
}

export function withOrigin<R>(origin: Origin, fn: () => R): R {
  const previous = current.origin;
  current.origin = origin;
  try {
    return fn();
  } finally {
    current.origin = previous;
  }
}

export function withModuleCall<R>(call: object, layer: Layer | null, fn: () => R): R {
  const { moduleCall: previousCall, layer: previousLayer } = current;
  current.moduleCall = call;
  current.layer = layer;
  try {
    return fn();
  } finally {
    current.moduleCall = previousCall;
    current.layer = previousLayer;
  }
}

export function withGradMode<R>(enabled: boolean, fn: () => R): R {
  const previous = current.gradEnabled;
  current.gradEnabled = enabled;
  try {
    return fn();
  } finally {
    current.gradEnabled = previous;
  }
}

export function withBuffering<R>(journal: Journal, scope: Tensor[], fn: () => R): R {
  const { journal: previousJournal, scope: previousScope } = current;
  current.journal = journal;
  current.scope = scope;
  current.buffering = true;
  try {
    return fn();
  } finally {
    current.journal = previousJournal;
    current.scope = previousScope;
    current.buffering = false;
  }
}

/** Passes on what a user's function returned, unless that is a promise: the context would not last until it settles. */
export function assertSynchronous<R>(caller: string, result: R): R {
  if (!(result instanceof Promise)) return result;
  // It will probably reject because of this error, which must not end the process as well.
  result.catch(() => {});
  throw new TypeError(`${caller}: the function returned a promise, but it must be synchronous. Await outside of it.`);
}

/** Runs `fn` with matrix products and convolutions, and later their gradients, in the given precision. */
export function withPrecision<R>(precision: Precision, fn: () => R): R {
  if (!PRECISIONS.includes(precision)) {
    throw new TypeError(
      `precision must be "float32", "mixed-float16" or "mixed-bfloat16", not ${JSON.stringify(precision)}`,
    );
  }
  return assertSynchronous("withPrecision", within("precision", precision, fn));
}

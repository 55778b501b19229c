import type { Origin } from "@kindling/graph";
import type { Block } from "../autograd/checkpoint.ts";
import type { Tensor } from "./tensor.ts";

/** How products and convolutions are computed. Tensors and sums are float32 either way. */
export type Precision = "float32" | "mixed-float16";

/** One step of the way from a model to the layer that is running. */
export interface Layer {
  path(): string;
}

/** What the running code is inside of. It changes only for the length of a synchronous call. */
export interface Context {
  /** The handles made in the innermost scope. */
  scope: Tensor[] | null;
  /** Whether ops are being buffered, to run when the outermost op or compiled function ends. */
  buffering: boolean;
  compiling: boolean;
  /** The outermost op that is running. */
  origin: Origin | null;
  layer: Layer | null;
  gradEnabled: boolean;
  precision: Precision;
  detectingAnomalies: boolean;
  /** The innermost `checkpoint`. */
  block: Block | null;
}

export const context: Context = {
  scope: null,
  buffering: false,
  compiling: false,
  origin: null,
  layer: null,
  gradEnabled: true,
  precision: "float32",
  detectingAnomalies: false,
  block: null,
};

/** Runs `fn` with one part of the context changed. `caller` is named if `fn` turns out to be async. */
export function within<K extends keyof Context, R>(caller: string, key: K, value: Context[K], fn: () => R): R {
  const previous = context[key];
  context[key] = value;
  try {
    return assertSynchronous(caller, fn());
  } finally {
    context[key] = previous;
  }
}

export function assertSynchronous<R>(caller: string, result: R): R {
  if (!(result instanceof Promise)) return result;
  // It will probably reject because of this error, which must not end the process as well.
  result.catch(() => {});
  throw new TypeError(`${caller}: the function returned a promise, but it must be synchronous. Await outside of it.`);
}

/** Runs `fn` as the given layer, whose path then appears in errors and profiles. `path` is only called for those. */
export function withLayer<R>(layer: Layer, fn: () => R): R {
  const previous = context.layer;
  context.layer = layer;
  try {
    return fn();
  } finally {
    context.layer = previous;
  }
}

/** Runs `fn` with matrix products and convolutions, and later their gradients, in the given precision. */
export function withPrecision<R>(precision: Precision, fn: () => R): R {
  if (precision !== "float32" && precision !== "mixed-float16") {
    throw new TypeError(`precision must be "float32" or "mixed-float16", not ${JSON.stringify(precision)}`);
  }
  return within("withPrecision", "precision", precision, fn);
}

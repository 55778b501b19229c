import type { Origin } from "@kindling/graph";
import { assertNoNan } from "../autograd/anomaly.ts";
import { context } from "../core/context.ts";
import { opError } from "../core/errors.ts";
import { buffered } from "./buffered.ts";

/**
 * Runs the body of a public op. The outermost op gives its name to errors and profiles, and, outside `compile`,
 * frees its temporaries and runs as one plan.
 */
export function runOp<R>(op: string, body: () => R): R {
  if (context.origin) return body();
  const { layer, detectingAnomalies } = context;
  if (!detectingAnomalies) return runAs({ op, layer }, body);
  return runAs({ op, layer, trace: opError("").stack }, () => assertNoNan(body()));
}

export function runAs<R>(origin: Origin, body: () => R): R {
  const previous = context.origin;
  context.origin = origin;
  try {
    return context.buffering ? body() : buffered(origin.op, body);
  } finally {
    context.origin = previous;
  }
}

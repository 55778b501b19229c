import type { Origin } from "@kindling/graph";
import { context, withOrigin } from "../core/context.ts";
import { callSite } from "../core/errors.ts";
import { buffered } from "./buffered.ts";

/**
 * Runs the body of a public op. The outermost op gives its name to errors and profiles, and, outside `compile`,
 * frees its temporaries and runs as one plan. `inputs` are for `detectAnomaly`.
 */
export function runOp<R>(op: string, body: () => R, inputs?: readonly unknown[]): R {
  return context.watcher ? context.watcher.other(op, inputs, () => run(op, body, inputs)) : run(op, body, inputs);
}

function run<R>(op: string, body: () => R, inputs?: readonly unknown[]): R {
  if (context.origin) return body();
  const { layer, checkResult, firstOp } = context;
  if (firstOp) firstOp.stack ??= callSite().stack;
  if (!checkResult) return runAs({ op, layer }, body);
  return runAs({ op, layer, trace: callSite() }, () => {
    const result = body();
    checkResult(result, inputs);
    return result;
  });
}

export function runAs<R>(origin: Origin, body: () => R): R {
  return withOrigin(origin, context.buffering ? body : () => buffered(origin.op, body));
}

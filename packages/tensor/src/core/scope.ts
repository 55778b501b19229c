import { childrenOf } from "./children.ts";
import { leaveToCollector } from "./collector.ts";
import { assertSynchronous, context, withBuffering, withScope } from "./context.ts";
import type { Journal } from "./journal.ts";
import { Tensor } from "./tensor.ts";

/**
 * Runs `fn`, then frees the tensors made inside it, except those marked `keep()` and those it returns: alone, or
 * in arrays, plain objects, `Map`s, `Set`s and modules. `fn` must be synchronous.
 */
export function scope<R>(fn: () => R): R {
  return runInScope("scope", fn);
}

/** With a `journal`, the ops of `fn` are buffered, and their changes noted there. */
export function runInScope<R>(caller: string, fn: () => R, journal?: Journal): R {
  const made: Tensor[] = [];
  let result: R | undefined;
  try {
    const value = journal ? withBuffering(journal, made, fn) : withScope(made, fn);
    // Asking a tensor whether it is of another class takes the slow way, past the trap in members.ts.
    result = value instanceof Tensor ? value : assertSynchronous(caller, value);
    return result;
  } finally {
    // Most ops make only their result. Apart from the loop, which large scopes make hot, the engine optimises this well.
    if (made.length === 1 && made[0] === result && !made[0].isKept) adopt(made[0]);
    else endScope(made, result);
  }
}

function endScope(made: readonly Tensor[], result: unknown): void {
  const returned = typeof result === "object" && !(result instanceof Tensor) ? reachableFrom(result) : null;
  // The newest first, as it is the last of its stream's residents and so the quickest to free.
  for (let i = made.length - 1; i >= 0; i--) {
    const tensor = made[i];
    if (tensor.isKept) leaveToCollector(tensor);
    else if (tensor === result || returned?.has(tensor)) adopt(tensor);
    else tensor.expire();
  }
}

/** Hands a tensor to the current scope, or to the garbage collector if there is none. */
export function adopt(tensor: Tensor): void {
  if (context.scope) context.scope.push(tensor);
  else leaveToCollector(tensor);
}

function reachableFrom(root: unknown): Set<unknown> {
  const found = new Set([root]);
  for (const value of found) {
    if (!(value instanceof Tensor)) for (const [, child] of childrenOf(value)) found.add(child);
  }
  return found;
}

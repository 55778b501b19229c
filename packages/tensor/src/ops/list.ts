import type { Entry } from "@kindling/dispatch";
import * as fft from "./fft/functions.ts";
import * as functions from "./functions.ts";
import * as linalg from "./matrices/functions.ts";
import * as methods from "./methods.ts";
import { declaredOps, type OpMeta } from "./op.ts";

/** Every op: the built-in ones, and then a user's own. */
export function listOps(): Entry<OpMeta>[] {
  // A bundler drops the ops that a program does not name, so this names them all.
  const builtIn = new Set([functions, methods, fft, linalg].flatMap(Object.values));
  const isBuiltIn = ({ call }: Entry<OpMeta>): number => Number(builtIn.has(call));
  return declaredOps().toSorted((a, b) => isBuiltIn(b) - isBuiltIn(a));
}

import type { Entry } from "@kindling/dispatch";
import * as functions from "./functions.ts";
import * as methods from "./methods.ts";
import { declaredOps, type OpMeta } from "./op.ts";

/** Every op: the built-in ones, and then a user's own. */
export function listOps(): Entry<OpMeta>[] {
  // A bundler drops the ops that a program does not name, so this names them all.
  const isBuiltIn = ({ name }: Entry<OpMeta>): number => Number(name in functions || name in methods);
  return declaredOps().toSorted((a, b) => isBuiltIn(b) - isBuiltIn(a));
}

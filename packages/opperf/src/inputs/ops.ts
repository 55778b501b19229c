import { listOps } from "@kindling/tensor";
import { unknown } from "./checks.ts";

/** An op, by its name or as the function itself. */
export type Op = string | ((...args: never) => unknown);

export type OpEntry = ReturnType<typeof listOps>[number];

export function findOp(op: Op): OpEntry {
  const ops = listOps();
  const found = ops.find(({ name, call }) => op === name || op === call);
  if (found) return found;
  const names = ops.map(({ name }) => name);
  if (typeof op !== "function") throw unknown("op", op, names);
  throw new TypeError(`the function "${op.name}" is not a registered op. Declare it with defineOp.`);
}

/** The given ops, once each, or else every op in the order of their names. */
export function selectOps(ops?: Op | readonly Op[]): OpEntry[] {
  if (ops === undefined) return listOps().sort((a, b) => a.name.localeCompare(b.name, "en"));
  return [...new Set([ops].flat().map(findOp))];
}

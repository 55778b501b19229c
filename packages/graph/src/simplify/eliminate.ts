import { argumentKey, hasGuard, type Op, readsOf, type Value, withReads } from "../flow/dataflow.ts";

/** Keeps what surviving results and range checks need. */
export function removeDeadCode(ops: readonly Op[]): Op[] {
  const needed = new Set<Value>();
  const kept: Op[] = [];
  for (const op of ops.toReversed()) {
    if (!op.output.survives && !needed.has(op.output) && !hasGuard(op)) continue;
    for (const { value } of readsOf(op)) needed.add(value);
    kept.push(op);
  }
  return kept.reverse();
}

/** Computes equal ops once. Not across phases: the backward pass repeats work on purpose, to keep less. */
export function removeCommonSubexpressions(ops: readonly Op[]): Op[] {
  const known = new Map<string, Value>();
  const merged = new Map<Value, Value>();
  const kept: Op[] = [];
  for (const original of ops) {
    const op = merged.size === 0 ? original : withReads(original, (value) => merged.get(value) ?? value);
    const key = keyOf(op);
    const earlier = key === null ? undefined : known.get(key);
    // Each survivor needs storage of its own.
    if (earlier && !op.output.survives) {
      merged.set(op.output, earlier);
      continue;
    }
    if (key !== null) known.set(key, op.output);
    kept.push(op);
  }
  return kept;
}

function keyOf({ operation, args, output, layout, phase }: Op): string | null {
  if (operation.kind === "custom" || operation.kind === "assemble" || operation.kind === "attention") return null;
  const what = operation.kind === "map" ? operation.fn.id : JSON.stringify(operation);
  return `${phase}|${what}|${output.format}|${layout.shape}/${layout.strides}|${args.map(argumentKey).join("|")}`;
}

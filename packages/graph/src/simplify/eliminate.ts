import { hasGuard, type Op, type Value, withReads } from "../flow/dataflow.ts";
import { asOffset, decided, type Sizes } from "../flow/size-facts.ts";

/** Keeps what surviving results and range checks need. */
export function removeDeadCode(ops: readonly Op[]): Op[] {
  const needed = new Set<Value>();
  const kept: Op[] = [];
  for (const op of ops.toReversed()) {
    if (!op.output.survives && !needed.has(op.output) && !hasGuard(op)) continue;
    for (const arg of op.args) if (arg.kind === "read") needed.add(arg.value);
    kept.push(op);
  }
  return kept.reverse();
}

/** Computes equal ops once. Not across phases: the backward pass repeats work on purpose, to keep less. */
export function removeCommonSubexpressions(ops: readonly Op[]): Op[] {
  /** Ops that differ in their sizes at most. Most are alone, and their sizes are never looked at. */
  const families = new Map<string, { readonly first: Op; bySizes?: Map<string, Op> }>();
  const merged = new Map<Value, Value>();
  const kept: Op[] = [];
  for (const original of ops) {
    const op = merged.size === 0 ? original : withReads(original, (value) => merged.get(value) ?? value);
    const form = formOf(op);
    const family = form === null ? undefined : families.get(form);
    if (family) {
      family.bySizes ??= new Map([[JSON.stringify(sizesOf(family.first)), family.first]]);
      const sizes = JSON.stringify(sizesOf(op));
      const earlier = family.bySizes.get(sizes);
      // Each survivor needs storage of its own.
      if (earlier && !op.output.survives) {
        merged.set(op.output, earlier.output);
        continue;
      }
      family.bySizes.set(sizes, op);
    } else if (form !== null) families.set(form, { first: op });
    kept.push(op);
  }
  for (const { bySizes } of families.values()) if (bySizes) countDistinct(Array.from(bySizes.values(), sizesOf));
  return kept;
}

/** At other sizes, ops that differ here may be equal. */
const countDistinct = decided((all: readonly Sizes[]) => new Set(all.map((each) => JSON.stringify(each))).size);

/** Null for an op that equals no other. Data numbers are never equal, whatever their values. */
function formOf({ operation, args, output, phase }: Op): string | null {
  if (operation.kind === "custom" || operation.kind === "assemble" || "id" in operation) return null;
  let form = `${phase} ${operation.kind === "map" ? operation.fn.id : JSON.stringify(operation)} ${output.format}`;
  for (const arg of args) {
    if (arg.kind === "number") return null;
    form += arg.kind === "read" ? ` ${arg.value.id}+${arg.shift ?? ""}` : " at";
  }
  return form;
}

function sizesOf({ args, layout }: Op): Sizes {
  return [layout, ...args].map((each) => ("shape" in each ? [asOffset(each.offset), each.shape, each.strides] : null));
}

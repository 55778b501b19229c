import { type Dataflow, isBroadcast, type Op, readsOf, type Value, withReads } from "../flow/dataflow.ts";
import { decided } from "../flow/size-facts.ts";

/** Smaller values are not worth another kernel. */
const MIN_LENGTH = 2 ** 18;
/** In instructions for each element. */
const MAX_COST = 14;
/** Where only maps read it again, it needs no kernel of its own, and may be an activation such as SiLU. */
const MAX_FUSED_COST = 32;
/** How many full-size values a recomputation may read. */
const MAX_SOURCES = 3;

const isLarge = decided((length: number) => length >= MIN_LENGTH);

interface Recipe {
  readonly op: Op;
  readonly cost: number;
  readonly sources: number;
}

/**
 * Makes later phases compute large, cheap maps again from values that are kept anyway, so that a normalised and
 * activated tensor lives no longer than its use in the forward pass.
 */
export function recomputeCheapMaps(flow: Dataflow): Op[] {
  const recipes = findRecipes(flow.ops);
  if (recipes.size === 0) return flow.ops;

  const ops: Op[] = [];
  const copies = new Map<string, Value>();
  const inPhase = (value: Value, phase: number): Value => {
    const recipe = recipes.get(value);
    if (!recipe || recipe.op.phase === phase || !isLarge(value.length)) return value;
    const key = `${value.id}/${phase}`;
    let copy = copies.get(key);
    if (!copy) {
      copy = flow.addValue(value);
      ops.push({ ...withReads(recipe.op, (source) => inPhase(source, phase)), output: copy, phase });
      copies.set(key, copy);
    }
    return copy;
  };
  for (const op of flow.ops) {
    const rewritten = withReads(op, (value) => inPhase(value, op.phase));
    ops.push(rewritten);
  }
  return ops;
}

function findRecipes(ops: readonly Op[]): Map<Value, Recipe> {
  const recipes = new Map<Value, Recipe>();
  const lastPhase = ops.at(-1)?.phase;
  const lastReadIn = new Map<Value, number>();
  const lastStoredFor = new Map<Value, number>();
  for (const op of ops) {
    for (const { value } of readsOf(op)) {
      lastReadIn.set(value, op.phase);
      if (op.operation.kind !== "map") lastStoredFor.set(value, op.phase);
    }
  }
  for (const op of ops) {
    const { operation, output, phase } = op;
    if (phase === lastPhase) break;
    if (operation.kind !== "map" || operation.fn.hasGuard || output.survives) continue;
    // Every map counts for something, which bounds the depth of a recipe.
    let cost = Math.max(1, operation.fn.cost);
    let sources = 0;
    // What is broadcast is as good as free to keep.
    const large = readsOf(op).filter((read) => !isBroadcast(read, op));
    for (const value of new Set(large.map((read) => read.value))) {
      const recipe = recipes.get(value);
      const keptAnyway = value.input >= 0 || value.survives || (lastReadIn.get(value) as number) > phase;
      cost += recipe?.cost ?? 0;
      sources += recipe?.op.phase === phase ? recipe.sources : keptAnyway ? 1 : Infinity;
    }
    const limit = (lastStoredFor.get(output) ?? phase) > phase ? MAX_COST : MAX_FUSED_COST;
    if (cost <= limit && sources <= MAX_SOURCES) recipes.set(output, { op, cost, sources });
  }
  return recipes;
}

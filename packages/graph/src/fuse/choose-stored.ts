import { argumentKey, hasGuard, type Op, type Read, readsOf, type Value } from "../flow/dataflow.ts";
import { sizeOf } from "../record/layout.ts";

/** What a map may cost, in instructions and in full-size reads, to be computed by each of several readers. */
const REPEATABLE_COST = 12;
const REPEATABLE_TRAFFIC = 1.25;

interface Demand {
  /** Elements read, over all readers. */
  elements: number;
  readers: number;
  /** Whether one reader reads its elements several times. */
  broadcast: boolean;
  /** Whether a reader needs it in memory. */
  inMemory: boolean;
}

/** Which results get a kernel of their own. The other maps are computed inside the kernels that read them. */
export function chooseStored(ops: readonly Op[], fuse: boolean): Set<Value> {
  if (!fuse) return new Set(ops.map(({ output }) => output));
  const demands = demandsOf(ops);
  const products = new Set(ops.filter(({ operation }) => operation.kind === "contract").map(({ output }) => output));
  const stored = new Set<Value>();
  const inlined = new Map<Value, { cost: number; traffic: number }>();
  for (const op of ops) {
    const { operation, output } = op;
    const demand = demands.get(output);
    if (operation.kind !== "map" || !demand || demand.inMemory || output.survives || hasGuard(op)) {
      stored.add(output);
      continue;
    }
    let { cost } = operation.fn;
    let traffic = 0;
    let isEpilogue = false;
    for (const { value } of distinctReads(op)) {
      const inner = inlined.get(value);
      cost += inner?.cost ?? 0;
      traffic += (inner?.traffic ?? 1) * Math.min(1, value.length / output.length);
      isEpilogue ||= products.has(value) && value.length === output.length && demands.get(value)?.readers === 1;
    }
    const repeatable = cost <= REPEATABLE_COST && traffic <= REPEATABLE_TRAFFIC && !isEpilogue;
    const worthInlining = demand.broadcast
      ? cost === 0 || (output.length === 1 && cost <= REPEATABLE_COST && !isEpilogue)
      : demand.elements <= output.length || repeatable;
    if (worthInlining) inlined.set(output, { cost, traffic });
    else stored.add(output);
  }
  return stored;
}

function demandsOf(ops: readonly Op[]): Map<Value, Demand> {
  const demands = new Map<Value, Demand>();
  for (const op of ops) {
    const { operation } = op;
    for (const read of distinctReads(op)) {
      const demand = demands.get(read.value) ?? { elements: 0, readers: 0, broadcast: false, inMemory: false };
      const elements = operation.kind === "map" ? op.output.length : sizeOf(read.shape);
      demand.elements += elements;
      demand.readers++;
      demand.broadcast ||= elements > read.value.length;
      demands.set(read.value, demand);
    }
    op.args.forEach((arg, i) => {
      if (arg.kind === "read" && !canInline(op, i)) (demands.get(arg.value) as Demand).inMemory = true;
    });
  }
  return demands;
}

function canInline({ operation }: Op, arg: number): boolean {
  if (operation.kind === "map") return !operation.fn.gathered[arg];
  // The base of a scatter is copied by a loop before the scatter runs.
  return operation.kind === "reduce" || operation.kind === "assemble" || (operation.kind === "scatter" && arg === 0);
}

function distinctReads(op: Op): Iterable<Read> {
  const reads = readsOf(op);
  return reads.length < 2 ? reads : new Map(reads.map((read) => [argumentKey(read), read])).values();
}

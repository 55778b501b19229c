import { hasGuard, isBroadcast, type Op, type Read, readsOf, sameArgument, type Value } from "../flow/dataflow.ts";
import { decided, product } from "../flow/size-facts.ts";

/** What a map may cost, in instructions and in full-size reads, to be computed by each of several readers. */
const REPEATABLE_COST = 12;
const REPEATABLE_TRAFFIC = 1;

interface Demand {
  /** How many elements each reader reads. */
  readonly reads: number[];
  /** Whether a reader needs it in memory. */
  inMemory: boolean;
}

type Counts = readonly number[];
const oneReadsMore = decided((length: number, reads: Counts) => reads.some((elements) => elements > length));
const allReadMore = decided((length: number, reads: Counts) => reads.reduce((a, b) => a + b) > length);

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
    for (const read of distinctReads(op)) {
      const { value } = read;
      const inner = inlined.get(value);
      cost += inner?.cost ?? 0;
      if (!isBroadcast(read, op)) traffic += inner?.traffic ?? 1;
      isEpilogue ||= products.has(value) && value.length === output.length && demands.get(value)?.reads.length === 1;
    }
    const repeatable = cost <= REPEATABLE_COST && traffic <= REPEATABLE_TRAFFIC && !isEpilogue;
    const worthInlining = oneReadsMore(output.length, demand.reads)
      ? cost === 0 || (output.length === 1 && cost <= REPEATABLE_COST && !isEpilogue)
      : repeatable || !allReadMore(output.length, demand.reads);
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
      const demand = demands.get(read.value) ?? { reads: [], inMemory: false };
      demand.reads.push(operation.kind === "map" ? op.output.length : product(read.shape));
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
  // Loops copy their first operands before they run.
  if (operation.kind === "scatter") return arg === 0;
  if (operation.kind === "repeat") return arg < 2 * operation.copies;
  return operation.kind === "reduce" || operation.kind === "assemble";
}

function distinctReads(op: Op): Read[] {
  const reads = readsOf(op);
  // The many pieces of an `assemble` are each read by a kernel of their own.
  if (reads.length < 2 || op.operation.kind === "assemble") return reads;
  return reads.filter((read, i) => reads.findIndex((other) => sameArgument(read, other)) === i);
}

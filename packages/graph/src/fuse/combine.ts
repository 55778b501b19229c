import { sameAccess } from "../flow/dataflow.ts";
import { areSame, decided, memoryOrder, product } from "../flow/size-facts.ts";
import { stagesOf } from "../ir/analysis.ts";
import type { Access } from "../ir/kernel.ts";
import { BodyBuilder, storesOf } from "./body-builder.ts";
import { align, collapse, isMap, type Nest, nestOf, reorder, rowsOf } from "./nest.ts";

const MAX_INSTRUCTIONS = 256;
/** An epilogue runs with the GEMM's tile in registers, and is compiled into every variant of it. */
const MAX_EPILOGUE_INSTRUCTIONS = 48;
/** Several passes keep a row on one thread or workgroup, which is too little parallelism for a few long rows. */
const MAX_LONE_ROW = 2 ** 15;
const ENOUGH_ROWS = 64;
const sharesOut = decided((rows: number, points: number) => rows >= ENOUGH_ROWS || points / rows <= MAX_LONE_ROW);

/**
 * One kernel that does the work of two, the second of which may read what the first writes at the same point or
 * row. Null if there is none, or it would be slow. `isNeeded` says which values must still be stored.
 */
export function combine(first: Nest, second: Nest, isNeeded: (value: number) => boolean): Nest | null {
  if (first.program.instructions.length + second.program.instructions.length > MAX_INSTRUCTIONS) return null;
  const aligned = isMap(first) && !isMap(second) ? joinSpaces(second, first)?.toReversed() : joinSpaces(first, second);
  if (!aligned) return null;
  const { 0: producer, 1: consumer } = aligned;
  if (!readsInStep(producer, consumer)) return null;

  const builder = new BodyBuilder();
  const produced = storesOf(producer, builder.include(producer));
  const moved = builder.include(consumer, (instruction) => {
    if (instruction.op !== "load") return undefined;
    return produced.find(({ access }) => access.buffer === consumer.loads[instruction.ref].buffer)?.result;
  });
  const stores = produced.filter(({ access }) => isNeeded(access.buffer)).concat(storesOf(consumer, moved));
  const host = consumer.kind === "contract" ? consumer : producer;
  const fused = collapse(nestOf(host, host.sizes, host.reduced, builder.finish(stores)));
  return runsWell(fused) ? fused : null;
}

/** The host is the one that reduces or contracts, if either does. */
function joinSpaces(host: Nest, guest: Nest): [Nest, Nest] | null {
  if (guest.kind === "contract") return null;
  const points = product(guest.sizes);
  if (host.kind === "loop" && areSame(points, product(host.sizes))) return align(host, guest, false);
  if (!isMap(guest) || !areSame(points, rowsOf(host))) return null;
  // Few results come out of much work, so storing them in another order is cheaper than a kernel that transposes.
  const link = guest.loads.find(({ buffer }) => host.stores.some((store) => store.buffer === buffer));
  return align(host, link ? reorder(guest, memoryOrder(guest.sizes, link.strides)) : guest, true);
}

/** Whether the consumer reads each of the producer's results only at the point where it is made. */
function readsInStep(producer: Nest, consumer: Nest): boolean {
  const storeOf = ({ buffer }: Access): Access | undefined => producer.stores.find((store) => store.buffer === buffer);
  if (consumer.kind === "contract" && (storeOf(consumer.left) || storeOf(consumer.right))) return false;
  return consumer.program.instructions.every((instruction) => {
    if (instruction.op !== "load" && instruction.op !== "gather") return true;
    const load = consumer.loads[instruction.ref];
    const store = storeOf(load);
    return !store || (instruction.op === "load" && sameAccess(load, store));
  });
}

function runsWell(nest: Nest): boolean {
  const { instructions } = nest.program;
  if (nest.kind === "contract") {
    const indexed = instructions.some(({ op }) => op === "gather" || op === "guard");
    return !indexed && instructions.length <= MAX_EPILOGUE_INSTRUCTIONS;
  }
  if (stagesOf(nest).passes <= 1) return true;
  const rowsAreInnermost = !nest.reduced.includes(false, nest.reduced.indexOf(true));
  return rowsAreInnermost && sharesOut(rowsOf(nest), product(nest.sizes));
}

import { stagesOf } from "../ir/analysis.ts";
import type { Access } from "../ir/kernel.ts";
import { memoryOrder, sizeOf } from "../record/layout.ts";
import { accessKey, BodyBuilder, storesOf } from "./body-builder.ts";
import { align, collapse, isMap, type Nest, reorder, rowsOf } from "./nest.ts";

const MAX_INSTRUCTIONS = 256;
/** An epilogue runs with the GEMM's tile in registers, and is compiled into every variant of it. */
const MAX_EPILOGUE_INSTRUCTIONS = 48;
/** Several passes keep a row on one thread or workgroup, which is too little parallelism for a few long rows. */
const MAX_LONE_ROW = 2 ** 15;
const ENOUGH_ROWS = 64;

/**
 * One kernel that does the work of two, the second of which may read what the first writes at the same point or
 * row. Null if there is none, or it would be slow. `isNeeded` says which values must still be stored.
 */
export function combine(first: Nest, second: Nest, isNeeded: (value: number) => boolean): Nest | null {
  if (first.program.instructions.length + second.program.instructions.length > MAX_INSTRUCTIONS) return null;
  const aligned = isMap(first) && !isMap(second) ? joinSpaces(second, first)?.toReversed() : joinSpaces(first, second);
  if (!aligned) return null;
  const [producer, consumer] = aligned;
  if (!readsInStep(producer, consumer)) return null;

  const builder = new BodyBuilder();
  const produced = storesOf(producer, builder.include(producer));
  const moved = builder.include(consumer, (instruction) => {
    if (instruction.op !== "load") return undefined;
    return produced.find(({ access }) => access.buffer === consumer.loads[instruction.ref].buffer)?.result;
  });
  const stores = [...produced.filter(({ access }) => isNeeded(access.buffer)), ...storesOf(consumer, moved)];
  const fused = collapse({ ...(consumer.kind === "contract" ? consumer : producer), ...builder.finish(stores) });
  return runsWell(fused) ? fused : null;
}

/** The host is the one that reduces or contracts, if either does. */
function joinSpaces(host: Nest, guest: Nest): [Nest, Nest] | null {
  if (guest.kind === "contract") return null;
  const points = sizeOf(guest.sizes);
  if (host.kind === "loop" && points === sizeOf(host.sizes)) return align(host, guest, false);
  if (!isMap(guest) || points !== rowsOf(host)) return null;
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
    return !store || (instruction.op === "load" && accessKey(load) === accessKey(store));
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
  const rows = rowsOf(nest);
  return rowsAreInnermost && (rows >= ENOUGH_ROWS || sizeOf(nest.sizes) / rows <= MAX_LONE_ROW);
}

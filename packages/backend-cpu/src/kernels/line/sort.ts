import type { SortKernel } from "@kindling/graph";
import type { FunctionBuilder } from "../../builder/function.ts";
import { type Int, i32, int } from "../../builder/int.ts";
import { type GeneratedKernel, type PartitionedKernel, WORKSPACE } from "../../codegen/kernel-builder.ts";
import { SCRATCH } from "../../codegen/memory-map.ts";
import type { Target } from "../../codegen/target.ts";
import { LineKernelBuilder, type LinePartition, partitionLines } from "./lines.ts";

/** A key and its position. */
const ENTRY_BYTES = 8;
const INFINITY_BITS = 0x7f800000;

type Order = Pick<SortKernel, "type" | "descending">;

/** A stable merge sort of each line, between two arrays of entries. */
export function sortKernel(sort: SortKernel, target: Target): PartitionedKernel<LinePartition> {
  const length = sort.sizes[sort.sizes.length - 1];
  let partition = partitionLines(sort.sizes, [sort.source, sort.target], {
    cyclesPerElement: 10 * Math.log2(length + 1),
  });
  const lineBytes = 2 * ENTRY_BYTES * length;
  const inScratch = lineBytes <= SCRATCH.bytes;
  if (!inScratch) {
    // Each task borrows room for one line, so there are no more tasks than can run at once.
    const bundlesPerTask = Math.ceil(partition.bundles / target.threads);
    const tasks = Math.ceil(partition.bundles / bundlesPerTask);
    partition = { ...partition, bundlesPerTask, tasks, workspaceBytes: tasks * lineBytes };
  }
  const rank = partition.sizes.length;
  return {
    key: `sort ${sort.type} ${sort.descending} ${rank} ${inScratch}`,
    target,
    partition,
    generate: () => generate(sort, rank, inScratch, target),
  };
}

function generate(order: Order, rank: number, inScratch: boolean, target: Target): GeneratedKernel<LinePartition> {
  const kernel = new LineKernelBuilder(target, rank);
  const { fn, length } = kernel;
  const bytes = fn.let(length.mul(ENTRY_BYTES));
  const room = inScratch ? kernel.scratch : kernel.address(() => WORKSPACE).add(kernel.task.mul(bytes.shl(1)));
  const [entries, spare] = [fn.variable(room), fn.variable(room.add(bytes))];
  const entryAt = (position: Int): Int => entries.add(position.mul(ENTRY_BYTES));

  kernel.forEachBundle(2, ([source, result]) => {
    fn.for(0, length, 1, (position) => {
      fn.do(i32.store(entryAt(position), keyOf(fn, i32.load(source.at(position)), order)));
      fn.do(i32.store(entryAt(position), position, 4));
    });
    const run = fn.variable(int(ENTRY_BYTES));
    fn.while(run.lt(bytes), () => {
      fn.for(0, bytes, run.shl(1), (start) => {
        const middle = start.add(run).min(bytes);
        const end = start.add(run.shl(1)).min(bytes);
        merge(fn, entries.add(start), entries.add(middle), entries.add(end), spare.add(start));
      });
      const merged = fn.let(spare);
      spare.set(entries);
      entries.set(merged);
      run.set(run.shl(1));
    });
    fn.for(0, length, 1, (position) => fn.do(i32.store(result.at(position), i32.load(entryAt(position), 4))));
  });
  return kernel.finish();
}

/** A signed integer that orders like the element: all NaNs alike and largest, and both zeros alike. */
function keyOf(fn: FunctionBuilder, element: Int, { type, descending }: Order): Int {
  let key = fn.let(element);
  if (type === "f32") {
    const magnitude = fn.let(key.and(0x7fffffff));
    key = magnitude
      .gt(INFINITY_BITS)
      .select(INFINITY_BITS + 1, key.ltSigned(0).select(int(0).sub(magnitude), magnitude));
  }
  return descending ? key.xor(-1) : key;
}

/** Merges two neighbouring runs, with no branch on the keys, as none could be predicted. */
function merge(fn: FunctionBuilder, start: Int, middle: Int, end: Int, destination: Int): void {
  const [leftEnd, rightEnd] = [fn.let(middle), fn.let(end)];
  const [left, right, output] = [start, leftEnd, destination].map((address) => fn.variable(address));
  const emit = (entry: Int): void => {
    for (const offset of [0, 4]) fn.do(i32.store(output, i32.load(entry, offset), offset));
    output.set(output.add(ENTRY_BYTES));
  };
  fn.while(left.lt(leftEnd).and(right.lt(rightEnd)), () => {
    const takeRight = fn.let(i32.load(right).ltSigned(i32.load(left)));
    emit(fn.let(left.add(right.sub(left).mul(takeRight))));
    right.set(right.add(takeRight.mul(ENTRY_BYTES)));
    left.set(left.add(takeRight.xor(1).mul(ENTRY_BYTES)));
  });
  for (const [rest, restEnd] of [
    [left, leftEnd],
    [right, rightEnd],
  ] as const) {
    fn.while(rest.lt(restEnd), () => {
      emit(rest);
      rest.set(rest.add(ENTRY_BYTES));
    });
  }
}

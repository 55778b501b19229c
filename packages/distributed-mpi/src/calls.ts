import type { Exchangeable } from "@kindling/tensor";
import type { HandleName } from "./abi.ts";

const OPERATIONS = ["exit", "barrier", "allGather", "broadcast", "sum", "min", "max"] as const;
const ARRAYS = [Uint8Array, Int32Array, Float32Array, Float64Array] as const;
const DATATYPES: readonly HandleName[] = ["uint8_t", "int32_t", "float", "double"];
/** MPI counts elements in a C `int`. */
const MAX_LENGTH = 2 ** 31 - 1;

export type Operation = (typeof OPERATIONS)[number];

/** What a rank is about to do, in numbers that can be sent to the others. */
export type Call = readonly [operation: number, array: number, root: number, length: number];

export const CALL_LENGTH = 4;

export function callOf(operation: Operation, data: Exchangeable = new Uint8Array(0), root = 0): Call {
  const array = ARRAYS.findIndex((type: (typeof ARRAYS)[number]): boolean => data instanceof type);
  if (array < 0) throw new TypeError("MPI exchanges only a Uint8Array, Int32Array, Float32Array or Float64Array");
  assertCountable(data.length);
  return [OPERATIONS.indexOf(operation), array, root, data.length];
}

export function assertCountable(length: number): void {
  if (length > MAX_LENGTH) throw new RangeError(`MPI exchanges at most ${MAX_LENGTH} elements at once, not ${length}`);
}

export function datatypeOf([, array]: Call): HandleName {
  return DATATYPES[array];
}

export function allocate([, array]: Call, length: number): Exchangeable {
  return new ARRAYS[array](length);
}

/** Throws, on every rank alike, unless the calls of all ranks belong together. */
export function assertAlike(calls: readonly Call[]): void {
  const texts = calls.map(describe);
  const other = texts.findIndex((text: string): boolean => text !== texts[0]);
  if (other < 0) return;
  throw new Error(
    `the ranks are out of step: rank 0 ${texts[0]}, but rank ${other} ${texts[other]}. Every rank must make the ` +
      "same calls in the same order, and that includes fit, test, saveCheckpoint and a metric's compute.",
  );
}

function describe([index, array, root, length]: Call): string {
  const operation = OPERATIONS[index];
  const { name } = ARRAYS[array];
  if (operation === "exit") return "has ended";
  if (operation === "barrier") return "calls barrier()";
  if (operation === "allGather") return `calls allGather(${name})`;
  if (operation === "broadcast") return `calls broadcast(${name}(${length}), ${root})`;
  return `calls allReduce(${name}(${length}), "${operation}")`;
}

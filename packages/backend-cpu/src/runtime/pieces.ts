import {
  buffersOf,
  type ContractKernel,
  type CustomKernel,
  type Kernel,
  type LoopKernel,
  type RepeatKernel,
  sameNumbers,
} from "@kindling/graph";
import type { Argument, PartitionedKernel, Work } from "../codegen/kernel-builder.ts";
import { partitionKernel } from "../kernels/partition-kernel.ts";
import type { CompiledKernel } from "./kernel-cache.ts";
import type { Machine } from "./machine.ts";

/** Code, and one list of arguments to run it on. */
export interface Piece {
  readonly code: CompiledKernel;
  readonly work: Work;
  readonly args: readonly Argument[];
  /** The buffer, or the run's number, that one in `args` stands for. */
  bufferFor(buffer: number): number;
  numberFor(position: number): number;
}

const itself = (id: number): number => id;

export function pieceOf({ kernels }: Machine, partitioned: PartitionedKernel): Piece {
  const code = kernels.get(partitioned);
  const work = partitioned.partition;
  return { code, work, args: code.argumentsOf(work), bufferFor: itself, numberFor: itself };
}

interface Original {
  readonly kernel: LoopKernel | ContractKernel;
  readonly buffers: readonly number[];
  readonly pieces: readonly Piece[];
}

/**
 * Gives the pieces of a plan's kernels. Those that differ only in their buffers and numbers, as the kernels of like
 * layers do, are partitioned once.
 */
export function piecemaker(
  machine: Machine,
): (kernel: Exclude<Kernel, CustomKernel | RepeatKernel>) => readonly Piece[] {
  const byProgram = new Map<string, Original[]>();
  const anew = (kernel: Parameters<typeof partitionKernel>[0]): Piece[] =>
    partitionKernel(kernel, machine.targets).map((each) => pieceOf(machine, each));
  return function piecesOf(kernel: Exclude<Kernel, CustomKernel | RepeatKernel>): readonly Piece[] {
    if (kernel.kind === "group") return kernel.members.flatMap(piecesOf);
    if (kernel.kind !== "loop" && kernel.kind !== "contract") return anew(kernel);
    const { reads, writes } = buffersOf(kernel);
    const buffers = reads.concat(writes);
    const originals = byProgram.get(kernel.program.key) ?? [];
    const original = originals.find(
      (each) =>
        sameNumbers(each.kernel.sizes, kernel.sizes) &&
        areAlike(each.kernel, kernel) &&
        repeatAlike(each.buffers, buffers),
    );
    if (!original) {
      const pieces = anew(kernel);
      if (originals.push({ kernel, buffers, pieces }) > MAX_ORIGINALS) originals.shift();
      byProgram.set(kernel.program.key, originals);
      return pieces;
    }
    // The workspace is in no list, nor is a shift, which both have alike.
    const bufferFor = (buffer: number): number => buffers[original.buffers.indexOf(buffer)] ?? buffer;
    const numberFor = (position: number): number =>
      kernel.numbers[original.kernel.numbers.indexOf(position)] ?? position;
    return original.pieces.map(({ code, work, args }) => ({ code, work, args, bufferFor, numberFor }));
  };
}

/** Of one program. It bounds the search where all differ, as the slices of a long sequence do. */
const MAX_ORIGINALS = 32;

/** Whether two kernels of one program, or parts of them, are equal but for their buffers and numbers. */
function areAlike(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (typeof a !== "object" || typeof b !== "object") return false;
  if (Array.isArray(a) && Array.isArray(b)) {
    for (let i = 0; i < a.length; i++) if (a[i] !== b[i] && !areAlike(a[i], b[i])) return false;
    return a.length === b.length;
  }
  const first = a as Record<string, unknown>;
  const second = b as Record<string, unknown>;
  for (const key in first) {
    if (key !== "buffer" && key !== "numbers" && key !== "program" && !areAlike(first[key], second[key])) return false;
  }
  for (const key in second) if (second[key] !== undefined && first[key] === undefined) return false;
  return true;
}

function repeatAlike(a: readonly number[], b: readonly number[]): boolean {
  return a.every((item, i) => a.indexOf(item) === b.indexOf(b[i]));
}

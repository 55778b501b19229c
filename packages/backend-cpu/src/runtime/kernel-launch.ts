import type { Allocation, PlanBuffer } from "@kindling/graph";
import { ARGUMENTS, PAGE_BYTES } from "../codegen/memory-map.ts";
import { widthOf } from "../codegen/sizes.ts";
import type { CompiledKernel } from "./kernel-cache.ts";
import { addressOf, type Launch, type Machine } from "./machine.ts";
import type { Piece } from "./pieces.ts";

const FIRST_WORD = ARGUMENTS.address / 4;
const MAX_WORDS = ARGUMENTS.bytes / 4;

/** What the launches of one plan share. */
export interface LaunchContext {
  readonly machine: Machine;
  readonly locate: (buffer: number) => PlanBuffer;
  /** How each launch makes its arguments. A kernel leaves little in the cache, and one list misses it least. */
  readonly recipes: number[];
}

/** Neighbours that share code share a launch, and so one wake-up of the pool. */
export function kernelLaunches(plan: LaunchContext, position: number, pieces: readonly Piece[]): Launch[] {
  const groups: Piece[][] = [];
  let words = 0;
  for (const piece of pieces) {
    const { code, args } = piece;
    if (args.length > MAX_WORDS)
      throw new RangeError(`a kernel has ${args.length} arguments; the limit is ${MAX_WORDS}`);
    if (groups.at(-1)?.[0].code !== code || words + args.length > MAX_WORDS) {
      groups.push([]);
      words = 0;
    }
    groups[groups.length - 1].push(piece);
    words += args.length;
  }
  return groups.map((group) => new KernelLaunch(plan, position, group));
}

class KernelLaunch implements Launch {
  readonly position: number;
  readonly #machine: Machine;
  readonly #kernel: CompiledKernel;
  readonly #recipes: readonly number[];
  /** Where its recipe starts: the words, and then the three lists that the constructor describes, each after its length. */
  readonly #start: number;
  readonly #tasks: number;
  readonly #cycles: number;

  constructor({ machine, locate, recipes }: LaunchContext, position: number, pieces: readonly Piece[]) {
    const words: number[] = [];
    // In pairs: a word, and the allocation whose address is added to it.
    const addresses: number[] = [];
    // Likewise, in a wide memory: the words that take the page which the address before them counts from.
    const pages: number[] = [];
    // In threes: a word, the number of the run to add to it, and a shift left that turns elements into bytes.
    const numbers: number[] = [];
    let [tasks, cycles] = [0, 0];
    for (const { work, args, bufferFor, numberFor } of pieces) {
      tasks += work.tasks;
      cycles += work.cycles;
      for (let i = 0; i < args.length; i++) {
        const argument = args[i];
        const word = FIRST_WORD + words.length;
        if (typeof argument === "number") words.push(argument);
        else if ("number" in argument) {
          words.push(0);
          numbers.push(word, numberFor(argument.number), 0);
        } else if ("pageOf" in argument) {
          words.push(0);
          pages.push(word, locate(bufferFor(argument.pageOf.buffer)).allocation);
        } else {
          const { buffer, offset, shift } = argument.address;
          const width = widthOf(argument.address);
          const { allocation, byteOffset } = locate(bufferFor(buffer));
          words.push(byteOffset + width * offset);
          addresses.push(word, allocation);
          if (shift !== undefined) numbers.push(word, shift, Math.log2(width));
        }
      }
    }
    this.position = position;
    this.#machine = machine;
    this.#kernel = pieces[0].code;
    this.#recipes = recipes;
    this.#start = recipes.length;
    this.#tasks = tasks;
    // A small integer needs no box of its own.
    this.#cycles = Math.min(cycles, 2 ** 29) | 0;
    for (const list of [words, addresses, pages, numbers]) {
      recipes.push(list.length);
      for (let i = 0; i < list.length; i++) recipes.push(list[i] | 0);
    }
  }

  run(allocations: readonly Allocation[], numbers: Int32Array): void {
    const { memory, pool } = this.#machine;
    const { ints } = memory;
    const recipes = this.#recipes;
    let at = this.#start;
    for (let word = FIRST_WORD, end = word + recipes[at++]; word < end; word++) ints[word] = recipes[at++];
    for (let left = recipes[at++]; left > 0; left -= 2, at += 2) {
      ints[recipes[at]] += addressOf(allocations[recipes[at + 1]]);
    }
    for (let left = recipes[at++]; left > 0; left -= 2, at += 2) {
      const word = recipes[at];
      // A page further down, as a kernel's sums of offsets may pass below the allocation on their way.
      ints[word] = Math.floor(addressOf(allocations[recipes[at + 1]]) / PAGE_BYTES) - 1;
      ints[word - 1] -= ints[word] * PAGE_BYTES;
    }
    for (let left = recipes[at++]; left > 0; left -= 3, at += 3) {
      ints[recipes[at]] += numbers[recipes[at + 1]] << recipes[at + 2];
    }
    if (this.#tasks > 1 && pool.isWorthSharing(this.#kernel, this.#cycles)) pool.runShared(this.#kernel, this.#tasks);
    else pool.runAlone(this.#kernel, this.#tasks);
  }
}

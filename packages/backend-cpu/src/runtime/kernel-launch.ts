import type { Argument, PartitionedKernel, Work } from "../codegen/kernel-builder.ts";
import { ARGUMENTS, PAGE_BYTES } from "../codegen/memory-map.ts";
import { widthOf } from "../codegen/sizes.ts";
import { inTurn, type Launch, type Machine, slotOf } from "./machine.ts";
import type { JobCode } from "./thread-pool.ts";

const FIRST_WORD = ARGUMENTS.address / 4;
export const MAX_WORDS: number = ARGUMENTS.bytes / 4;

/** Runs the pieces in order. Neighbours that share code share one wake-up of the pool. */
export function launchOf(machine: Machine, pieces: readonly PartitionedKernel[]): Launch {
  const recipes: Recipe[] = [];
  pieces.forEach((piece) => {
    const code = machine.kernels.get(piece);
    const args = code.argumentsOf(piece.partition);
    if (args.length > MAX_WORDS)
      throw new RangeError(`a kernel has ${args.length} arguments; the limit is ${MAX_WORDS}`);
    const last = recipes.at(-1);
    if (last?.code !== code || last.words.length + args.length > MAX_WORDS) recipes.push(new Recipe(code));
    recipes[recipes.length - 1].add(args, piece.partition);
  });
  return inTurn(recipes.map((recipe) => recipe.launchOn(machine)));
}

/** Code, and how to make the lists of arguments that it runs on. */
export class Recipe {
  readonly code: JobCode;
  readonly words: number[] = [];
  /** In pairs: a word, and the slot of the address that is added to it. */
  readonly #addresses: number[] = [];
  /** Likewise, in a wide memory: the words that take the page which the address before them counts from. */
  readonly #pages: number[] = [];
  /** In threes: a word, the number to add to it, and a shift left that turns elements into bytes. */
  readonly #numbers: number[] = [];
  #tasks = 0;
  #cycles = 0;

  constructor(code: JobCode) {
    this.code = code;
  }

  add(args: readonly Argument[], { tasks, cycles }: Work): void {
    const { words } = this;
    this.#tasks += tasks;
    this.#cycles += cycles;
    for (let i = 0; i < args.length; i++) {
      const argument = args[i];
      const word = FIRST_WORD + words.push(fixedPartOf(argument)) - 1;
      if (typeof argument === "number") continue;
      if ("number" in argument) this.#numbers.push(word, argument.number, 0);
      else if ("pageOf" in argument) this.#pages.push(word, slotOf(argument.pageOf.buffer));
      else {
        const { buffer, shift } = argument.address;
        this.#addresses.push(word, slotOf(buffer));
        if (shift !== undefined) this.#numbers.push(word, shift, Math.log2(widthOf(argument.address)));
      }
    }
  }

  launchOn({ memory, pool }: Machine): Launch {
    const { code } = this;
    const tasks = this.#tasks;
    // A small integer needs no box of its own.
    const cycles = Math.min(this.#cycles, 2 ** 29) | 0;
    // A kernel leaves little in the cache, and one list misses it least.
    const list = withLengths([this.words, this.#addresses, this.#pages, this.#numbers]);
    return (addresses, numbers) => {
      const { ints } = memory;
      let at = 0;
      for (let word = FIRST_WORD, end = word + list[at++]; word < end; word++) ints[word] = list[at++];
      for (let left = list[at++]; left > 0; left -= 2, at += 2) ints[list[at]] += addresses[list[at + 1]];
      for (let left = list[at++]; left > 0; left -= 2, at += 2) {
        const word = list[at];
        // A page further down, as a kernel's sums of offsets may pass below the buffer on their way.
        ints[word] = Math.floor(addresses[list[at + 1]] / PAGE_BYTES) - 1;
        ints[word - 1] -= ints[word] * PAGE_BYTES;
      }
      for (let left = list[at++]; left > 0; left -= 3, at += 3) ints[list[at]] += numbers[list[at + 1]] << list[at + 2];
      if (tasks > 1 && pool.isWorthSharing(code, cycles)) pool.runShared(code, tasks);
      else pool.runAlone(code, tasks);
    };
  }
}

/** What a run adds its addresses and numbers to. */
export function fixedPartOf(argument: Argument): number {
  if (typeof argument === "number") return argument | 0;
  return "address" in argument ? (widthOf(argument.address) * argument.address.offset) | 0 : 0;
}

function withLengths([a, b, c, d]: readonly number[][]): number[] {
  return [a.length].concat(a, b.length, b, c.length, c, d.length, d);
}

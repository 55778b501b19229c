import type { Allocation, PlanBuffer } from "@kindling/graph";
import { ARGUMENTS, PAGE_BYTES } from "../codegen/memory-map.ts";
import { widthOf } from "../codegen/sizes.ts";
import type { CompiledKernel } from "./kernel-cache.ts";
import { addressOf, type Launch, type Machine } from "./machine.ts";
import type { Piece } from "./pieces.ts";

const FIRST_WORD = ARGUMENTS.address / 4;
const MAX_WORDS = ARGUMENTS.bytes / 4;

/** Neighbours that share code share a launch, and so one wake-up of the pool. */
export function kernelLaunches(
  machine: Machine,
  position: number,
  pieces: readonly Piece[],
  locate: (buffer: number) => PlanBuffer,
): Launch[] {
  const launches: KernelLaunch[] = [];
  for (const piece of pieces) {
    const { code, args } = piece;
    if (args.length > MAX_WORDS)
      throw new RangeError(`a kernel has ${args.length} arguments; the limit is ${MAX_WORDS}`);
    if (!launches.at(-1)?.accepts(piece)) launches.push(new KernelLaunch(machine, position, code));
    launches[launches.length - 1].add(piece, locate);
  }
  return launches;
}

class KernelLaunch implements Launch {
  readonly position: number;
  readonly #machine: Machine;
  readonly #kernel: CompiledKernel;
  readonly #words: number[] = [];
  /** In pairs: a word, and the allocation whose address is added to it. Flat, as a kernel leaves little in the cache. */
  readonly #addresses: number[] = [];
  /** In a wide memory: the words that take the page which the address before them counts from. */
  readonly #pages: { word: number; allocation: number }[] = [];
  /** Numbers of the run to add to a word, after a shift left that turns elements into bytes. */
  readonly #numbers: { word: number; position: number; shift: number }[] = [];
  #tasks = 0;
  #cycles = 0;

  constructor(machine: Machine, position: number, kernel: CompiledKernel) {
    this.#machine = machine;
    this.position = position;
    this.#kernel = kernel;
  }

  accepts({ code, args }: Piece): boolean {
    return code === this.#kernel && this.#words.length + args.length <= MAX_WORDS;
  }

  add({ work, args, bufferFor, numberFor }: Piece, locate: (buffer: number) => PlanBuffer): void {
    this.#tasks += work.tasks;
    this.#cycles += work.cycles;
    for (let i = 0; i < args.length; i++) {
      const argument = args[i];
      const word = FIRST_WORD + this.#words.length;
      if (typeof argument === "number") this.#words.push(argument | 0);
      else if ("number" in argument) {
        this.#words.push(0);
        this.#numbers.push({ word, position: numberFor(argument.number), shift: 0 });
      } else if ("pageOf" in argument) {
        this.#words.push(0);
        this.#pages.push({ word, allocation: locate(bufferFor(argument.pageOf.buffer)).allocation });
      } else {
        const { buffer, offset, shift } = argument.address;
        const width = widthOf(argument.address);
        const { allocation, byteOffset } = locate(bufferFor(buffer));
        this.#words.push((byteOffset + width * offset) | 0);
        this.#addresses.push(word, allocation);
        if (shift !== undefined) this.#numbers.push({ word, position: shift, shift: Math.log2(width) });
      }
    }
  }

  run(allocations: readonly Allocation[], numbers: Int32Array): void {
    const { memory, pool } = this.#machine;
    const { ints } = memory;
    const words = this.#words;
    for (let i = 0; i < words.length; i++) ints[FIRST_WORD + i] = words[i];
    // Iterators here would show in the time of a small eager op.
    const addresses = this.#addresses;
    for (let i = 0; i < addresses.length; i += 2) ints[addresses[i]] += addressOf(allocations[addresses[i + 1]]);
    for (let i = 0; i < this.#pages.length; i++) {
      const { word, allocation } = this.#pages[i];
      // A page further down, as a kernel's sums of offsets may pass below the allocation on their way.
      ints[word] = Math.floor(addressOf(allocations[allocation]) / PAGE_BYTES) - 1;
      ints[word - 1] -= ints[word] * PAGE_BYTES;
    }
    for (let i = 0; i < this.#numbers.length; i++) {
      const { word, position, shift } = this.#numbers[i];
      ints[word] += numbers[position] << shift;
    }
    if (this.#tasks > 1 && pool.isWorthSharing(this.#kernel, this.#cycles)) pool.runShared(this.#kernel, this.#tasks);
    else pool.runAlone(this.#kernel, this.#tasks);
  }
}

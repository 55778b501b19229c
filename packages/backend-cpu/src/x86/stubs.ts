import { Assembler, RAX, RBX, RCX, RDI, RDX, RSI, RSP } from "./assembler.ts";
import { HEAP_REGISTER, STACK_ALIGNMENT } from "./frame.ts";

/** How a system passes the first arguments of a C function, and which vector registers the function must keep. */
export interface Convention {
  readonly argumentRegisters: readonly number[];
  readonly keptVectors: readonly number[];
}

export const SYSTEM_V: Convention = { argumentRegisters: [RDI, RSI, RDX, RCX], keptVectors: [] };
export const WINDOWS: Convention = {
  argumentRegisters: [RCX, RDX, 8, 9],
  keptVectors: [6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
};

/** The C function `void enter(uint64 code, int32 a, int32 b, int32 c)`, which runs generated code on the memory at `heap`. */
export function entryStub({ argumentRegisters: [target, ...args], keptVectors }: Convention, heap: number): Uint8Array {
  const code = new Assembler("avx2");
  const [savedHeap, savedStack] = [16, 24].map((offset) => ({ base: RSP, offset }));
  const savedVectors = keptVectors.map((register, i) => ({ register, slot: { base: RSP, offset: 32 * (i + 1) } }));
  code.integer("mov", RAX, RSP, true);
  code.immediate("sub", RSP, 32 * (keptVectors.length + 1), true);
  code.immediate("and", RSP, -STACK_ALIGNMENT, true);
  code.integer("mov/store", RAX, savedStack, true);
  code.integer("mov/store", HEAP_REGISTER, savedHeap, true);
  for (const { register, slot } of savedVectors) code.vector("vmovups/store", [slot, register]);
  for (const [i, register] of args.entries()) code.integer("mov/store", register, { base: RSP, offset: 4 * i });
  code.address(HEAP_REGISTER, heap);
  code.call(target);
  for (const { register, slot } of savedVectors) code.vector("vmovups", [register, slot]);
  code.integer("mov", HEAP_REGISTER, savedHeap, true);
  code.integer("mov", RSP, savedStack, true);
  code.clearUpperHalves();
  code.return();
  return code.finish();
}

const CPUID = [0x0f, 0xa2];
const XGETBV = [0x0f, 0x01, 0xd0];

/** The C function `void ask(uint32 *registers)`. It runs `cpuid` or `xgetbv` on eax, ebx, ecx and edx, in place. */
export function queryStub({ argumentRegisters: [registers] }: Convention, query: "cpuid" | "xgetbv"): Uint8Array {
  const code = new Assembler("avx2");
  const [words, savedRbx] = [10, 11];
  const all = [RAX, RBX, RCX, RDX];
  code.integer("mov", words, registers, true);
  code.integer("mov", savedRbx, RBX, true);
  for (const [i, register] of all.entries()) code.integer("mov", register, { base: words, offset: 4 * i });
  code.bytes(...(query === "cpuid" ? CPUID : XGETBV));
  for (const [i, register] of all.entries()) code.integer("mov/store", register, { base: words, offset: 4 * i });
  code.integer("mov", RBX, savedRbx, true);
  code.return();
  return code.finish();
}

import type { InstructionSet } from "../x86/instructions.ts";

/** Runs `cpuid` or `xgetbv` with these in eax and ecx, and gives eax, ebx, ecx and edx. */
export type Query = (instruction: "cpuid" | "xgetbv", eax: number, ecx?: number) => Uint32Array;

const bits = (...positions: number[]): number => positions.reduce((mask, position) => mask | (1 << position), 0);
const has = (word: number, mask: number): boolean => (word & mask) === mask;

const FMA_XSAVE_AVX_F16C = bits(12, 27, 28, 29);
/** For each set, widest first: its bits in leaf 7's ebx, and those of the registers that the system must save. */
const NEEDS: readonly (readonly [InstructionSet, features: number, saved: number])[] = [
  ["avx512", bits(5, 8, 16, 17), bits(1, 2, 5, 6, 7)],
  ["avx2", bits(5, 8), bits(1, 2)],
];

/** The instruction sets that this processor has and its system has turned on, widest first. */
export function instructionSets(query: Query): InstructionSet[] {
  if (query("cpuid", 0)[0] < 7 || !has(query("cpuid", 1)[2], FMA_XSAVE_AVX_F16C)) return [];
  const [features, saved] = [query("cpuid", 7)[1], query("xgetbv", 0)[0]];
  return NEEDS.filter((needs) => has(features, needs[1]) && has(saved, needs[2])).map(([set]) => set);
}

/** Whether a processor with AVX-512 also has its BF16 part. */
export function hasBfloat16(query: Query): boolean {
  return query("cpuid", 7)[0] >= 1 && has(query("cpuid", 7, 1)[0], bits(5));
}

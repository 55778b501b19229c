import { createRequire } from "node:module";
import { FunctionBuilder } from "../../src/builder/function.ts";
import { i32 } from "../../src/builder/int.ts";
import { i32v, vec } from "../../src/builder/vector.ts";
import { executableMemory } from "../../src/native/executable-memory.ts";
import { LinearMemory } from "../../src/runtime/linear-memory.ts";
import { Assembler, RAX, RSP } from "../../src/x86/assembler.ts";
import { compileFunctions } from "../../src/x86/compile.ts";
import { type InstructionSet, REGISTERS } from "../../src/x86/instructions.ts";
import { type Convention, entryStub } from "../../src/x86/stubs.ts";

const from = (first: number, count: number) => Array.from({ length: count }, (_, i) => first + i);

/** As the two systems' documents have them. */
const ABIS = {
  linux: { args: [7, 6, 2, 1], integers: [3, 5, 12, 13, 14, 15], vectors: [] },
  win32: { args: [1, 2, 8, 9], integers: [3, 5, 6, 7, 12, 13, 14, 15], vectors: from(6, 10) },
};
const [INTEGERS, VECTORS, RESULT] = [0, 128, 1024];

/** A kernel that has a use for every register. It stores 40 times the sum of its arguments. */
function crowdedKernel(lanes: number): FunctionBuilder {
  const fn = new FunctionBuilder(3, lanes);
  const [a, b, c] = fn.parameters;
  const integers = from(0, 40).map(() => fn.let(a.add(b).add(c)));
  const vectors = integers.map((value) => fn.let(i32v.splat(value)));
  fn.do(
    i32.store(
      RESULT + 64,
      integers.reduce((sum, value) => sum.add(value)),
    ),
  );
  fn.do(
    vec.store(
      a.mul(0).add(RESULT),
      vectors.reduce((sum, value) => i32v.add(sum, value)),
    ),
  );
  return fn;
}

/** Calls a kernel through the entry stub as `system` would, and names the registers that it should have kept and did not. */
export function lostRegisters(system: keyof typeof ABIS, convention: Convention, set: InstructionSet): string[] {
  const { args, integers, vectors } = ABIS[system];
  // Unlike `import`, this follows NODE_PATH, which leads to the build for Windows.
  const koffi = createRequire(import.meta.url)("koffi");
  const memory = new LinearMemory(2048, { sharedMemory: true });
  const heap = Number(koffi.address(memory.bytes));
  const pages = executableMemory(koffi);
  const kernel = pages.place(compileFunctions({ fn: crowdedKernel(REGISTERS[set].lanes) }, set, {}).bytes, memory);

  // The caller itself keeps all that either system asks for.
  const code = new Assembler("avx2");
  const forEachSaved = (suffix: "" | "/store") => {
    for (const n of ABIS.win32.integers) code.integer(`mov${suffix}`, n, { base: RSP, offset: 32 + 8 * n }, true);
    for (const n of ABIS.win32.vectors) {
      const operands = [n, { base: RSP, offset: 32 * n }];
      code.vector(`vmovups${suffix}`, suffix ? operands.reverse() : operands);
    }
  };
  code.immediate("sub", RSP, 520, true);
  forEachSaved("/store");
  for (const n of integers) code.address(n, 2 ** 40 + n);
  for (const n of vectors) code.vector("vmovups", [n, code.constant(from(100 * n, 8))]);
  for (const [i, value] of [kernel, 1, 20, 300].entries()) code.address(args[i], value);
  code.address(RAX, pages.place(entryStub(convention, heap), memory));
  code.call(RAX);
  code.address(RAX, heap);
  for (const n of integers) code.integer("mov/store", n, { base: RAX, offset: INTEGERS + 8 * n }, true);
  for (const n of vectors) code.vector("vmovups/store", [{ base: RAX, offset: VECTORS + 32 * n }, n]);
  forEachSaved("");
  code.immediate("add", RSP, 520, true);
  code.return();
  koffi.decode(BigInt(pages.place(code.finish(), memory)), koffi.proto("void", []))();

  const holds = (address: number, words: number[]) => words.every((word, i) => memory.ints[address / 4 + i] === word);
  if (!holds(RESULT, [40 * 321]) || !holds(RESULT + 64, [40 * 321])) throw new Error("the kernel's sums are wrong");
  return [
    ...integers.filter((n) => !holds(INTEGERS + 8 * n, [n, 2 ** 8])).map((n) => `r${n}`),
    ...vectors.filter((n) => !holds(VECTORS + 32 * n, from(100 * n, 4))).map((n) => `xmm${n}`),
  ];
}

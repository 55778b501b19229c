import { createRequire } from "node:module";
import type * as Koffi from "koffi";
import { type FunctionBuilder, withHelpers } from "../builder/function.ts";
import type { Target } from "../codegen/target.ts";
import { libraryFunction } from "../kernels/contract/library.ts";
import type { NativeTier } from "../platform/platform.ts";
import type { KernelCode } from "../runtime/kernel-cache.ts";
import type { LinearMemory } from "../runtime/linear-memory.ts";
import { compileFunctions } from "../x86/compile.ts";
import { type InstructionSet, REGISTERS } from "../x86/instructions.ts";
import { entryStub, queryStub, SYSTEM_V, WINDOWS } from "../x86/stubs.ts";
import { type ExecutableMemory, executableMemory, SYSTEM_LIBRARY } from "./executable-memory.ts";
import { extentCheck } from "./extents.ts";
import { gathersInside } from "./gathers.ts";
import { hasBfloat16, instructionSets, type Query } from "./processor.ts";
import { passesSelfTest } from "./self-test.ts";

const CONVENTIONS: Partial<Record<string, typeof SYSTEM_V>> = { linux: SYSTEM_V, win32: WINDOWS };
const ENTRY_TYPES = ["uint64_t", "int", "int", "int"];
/** Starts the widest instruction set that works here, or the one that is asked for. It throws the reason if none does. */
export function startNativeTier(memory: LinearMemory, portable: Target, wanted?: InstructionSet): NativeTier {
  const convention = CONVENTIONS[process.platform];
  if (process.arch !== "x64" || !convention) {
    throw new Error(`machine code is for x64 on Linux and Windows, and this is ${process.arch} on ${process.platform}`);
  }
  const { koffi, path } = loadKoffi();
  const pages = executableMemory(koffi);
  const callable = (address: number, types: string[]): ((...args: unknown[]) => void) =>
    koffi.decode(BigInt(address), koffi.proto("void", types));

  const query: Query = (instruction, eax, ecx = 0) => {
    const registers = Uint32Array.of(eax, 0, ecx, 0);
    callable(pages.place(queryStub(convention, instruction), registers), ["void *"])(registers);
    return registers;
  };
  const candidates = instructionSets(query).filter((set) => set === (wanted ?? set));
  if (candidates.length === 0) throw new Error(`this processor or its system lacks ${wanted ?? "avx2"}`);

  // A shared memory never moves.
  const entry = pages.place(entryStub(convention, Number(koffi.address(memory.bytes))), memory);
  const enter = callable(entry, ENTRY_TYPES);
  const connection = { addon: path, systemLibrary: SYSTEM_LIBRARY, entry, types: ENTRY_TYPES };
  for (const set of candidates) {
    const { lanes, vectors } = REGISTERS[set];
    const bfloat16 = set === "avx512" && hasBfloat16(query);
    const target = { ...portable, bfloat16, lanes, vectorRegisters: vectors, relaxedSimd: true, machineCode: set };
    const tier = {
      target,
      connection,
      extentCheck,
      gathersInside,
      compile: compilerFor(set, target, pages, memory, enter),
    };
    if (passesSelfTest(tier, memory)) return tier;
  }
  throw new Error(`the code for ${candidates.join(" and ")} failed its self-test`);
}

function compilerFor(
  set: InstructionSet,
  target: Target,
  pages: ExecutableMemory,
  memory: LinearMemory,
  enter: (...args: number[]) => void,
): (fn: FunctionBuilder) => KernelCode {
  const library: Record<string, number> = {};
  return (fn: FunctionBuilder): KernelCode => {
    for (const name of withHelpers({ fn }).flatMap(({ callees }) => [...callees])) {
      if (typeof name !== "string") continue;
      library[name] ??= pages.place(compileFunctions({ fn: libraryFunction(name, target) }, set, {}).bytes, memory);
    }
    const run = (task: number, argumentList: number, scratch: number): void =>
      enter(address, task, argumentList, scratch);
    const address = pages.place(compileFunctions({ fn }, set, library).bytes, run);
    return { run, address };
  };
}

function loadKoffi(): { koffi: typeof Koffi; path: string } {
  try {
    // A CommonJS bundle has an empty `import.meta`.
    const require = createRequire(import.meta.url ?? __filename);
    const path = require.resolve("koffi");
    return { koffi: require(path), path };
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    const problem =
      code === "MODULE_NOT_FOUND"
        ? "is not installed. Run: npm install koffi"
        : `did not load: ${message.replace(/\.$/, "")}`;
    const advice = process.permission
      ? ". Under the permission model, it needs --allow-addons and --allow-fs-read"
      : "";
    throw new Error(`the optional package koffi ${problem}${advice}`, { cause });
  }
}

// What the assembler writes, as GNU objdump reads it. The expected text comes from the mnemonics, never from the encodings.
import { describe, expect, test } from "vitest";
import { Assembler, type Label, type Memory, type Operand, RBP, RSP } from "../../src/x86/assembler.ts";
import { CONDITIONS, INTEGER_INSTRUCTIONS, REGISTERS, VECTOR_INSTRUCTIONS } from "../../src/x86/instructions.ts";
import { entryStub, queryStub, SYSTEM_V, WINDOWS } from "../../src/x86/stubs.ts";
import { canDisassemble, disassemble } from "./disassemble.ts";

const upTo = (count: number) => Array.from({ length: count }, (_, i) => i);
const hex = (value: number, bits = 64) => `0x${BigInt.asUintN(bits, BigInt(value)).toString(16)}`;
const LOW = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
const integer = (n: number, wide = false) => (n < 8 ? `${wide ? "r" : "e"}${LOW[n]}` : `r${n}${wide ? "" : "d"}`);
const SIZES = { 1: "BYTE", 2: "WORD", 4: "DWORD", 8: "QWORD", 16: "XMMWORD", 32: "YMMWORD", 64: "ZMMWORD" };

/** Bound at the start of each listing. */
const START: Label = {};
/** Around the ends of a one-byte offset, for each unit that EVEX may count it in. */
const OFFSETS = [1, 4, 8, 16, 32, 64]
  .flatMap((unit) => [-129, -128, -1, 1, 127, 128].map((count) => count * unit))
  .concat(2 ** 31 - 1, -(2 ** 31));
const MEMORIES: Memory[] = [
  { label: START },
  ...upTo(16).flatMap((base) => [0, 64].map((offset) => ({ base, offset }))),
  ...upTo(16).flatMap((index) => (index === RSP ? [] : [RSP, RBP, 12, 13].map((base) => ({ base, index, offset: 0 })))),
  ...OFFSETS.flatMap((offset, i) => [
    { base: i % 16, offset },
    { base: 15, index: 9, offset },
  ]),
];
const OPERANDS: Operand[] = [...upTo(16), ...MEMORIES];

function address(memory: Memory): string {
  if ("label" in memory) return "[0x0]";
  const { base, index, offset } = memory;
  const shown = offset === 0 && base % 8 !== RBP ? "" : `${offset < 0 ? "-" : "+"}${hex(Math.abs(offset))}`;
  return `[${integer(base, true)}${index === undefined ? "" : `+${integer(index, true)}*1`}${shown}]`;
}
const sized = (memory: Memory, bytes: number) => `${SIZES[bytes]} PTR ${address(memory)}`;
const either = (it: Operand, wide = false) => (typeof it === "number" ? integer(it, wide) : sized(it, wide ? 8 : 4));

/**
 * The kinds of operands, for rows whose operands are not all whole vectors: `v` is a vector, `h` half of one, `q` a quarter, `x` an
 * xmm register or one lane in memory, `g` a 32-bit register or memory, and `k` a mask register in AVX-512. A capital
 * must be a register, `m` must be memory, and `#` is an immediate. A new row needs a line here only if it is such a one.
 */
const KINDS: Record<string, string> = {
  vmovd: "xg",
  "vmovd/store": "gx",
  vbroadcastss: "vx",
  vbroadcastsd: "vm",
  vbroadcastf128: "vm",
  vroundps: "vv#",
  vcmpps: "kvv#",
  vpcmpeqd: "kvv",
  vpcmpgtd: "kvv",
  vcvtps2pd: "vh",
  vcvtdq2pd: "vh",
  vcvtph2ps: "vh",
  vpmovzxwd: "vh",
  vpmovzxbd: "vq",
  vpmovdw: "hv",
  vpmovdb: "qv",
  "vmovups/store16": "hh",
  "vmovq/store": "qh",
  vcvtpd2ps: "hv",
  vcvttpd2dq: "hv",
  vpslld: "vV#",
  vpsrld: "vV#",
  vpsrad: "vV#",
  vblendps: "vvv#",
  vperm2f128: "vvv#",
  vmaskmovps: "mvv",
  vmovmskps: "gV",
  vshuff32x4: "vvv#",
  vpternlogd: "vvv#",
  vpmovm2d: "vK",
  vpmovd2m: "kV",
  kmovw: "gK",
  shlx: "ggg",
  shrx: "ggg",
  sarx: "ggg",
};
/** Rows whose memory operand has so many bytes in either set. */
const FIXED_BYTES = { vbroadcastsd: 8, vbroadcastf128: 16 };
const NAMES_IN_AVX512 = { vroundps: "vrndscaleps", vbroadcastsd: "vbroadcastf32x2", vbroadcastf128: "vbroadcastf32x4" };
const ONLY_AVX512 = [
  "vdpbf16ps",
  "vpmovdb",
  "vpmovdw",
  "vpermt2ps",
  "vshuff32x4",
  "vpternlogd",
  "vpmovm2d",
  "vpmovd2m",
  "kmovw",
];
/** objdump puts the predicate of `vcmpps` in its name, unless it is past the known ones, as this is. */
const IMMEDIATE = 0xca;

describe.runIf(canDisassemble()).each(["avx2", "avx512"] as const)("%s", (set) => {
  /** `write` passes `reads` the text of each instruction that it writes. */
  function expectListing(write: (code: Assembler, reads: (...lines: string[]) => void) => void) {
    const code = new Assembler(set);
    const expected: string[] = [];
    code.bind(START);
    write(code, (...lines) => expected.push(...lines));
    const actual = disassemble(code.finish());
    const wrong = Math.max(
      0,
      expected.findIndex((line, i) => line !== actual[i]),
    );
    expect(actual.slice(wrong, wrong + 3)).toEqual(expected.slice(wrong, wrong + 3));
    expect(actual.length).toBe(expected.length);
    expect(expected.length).toBeGreaterThan(0);
  }

  const rows = Object.entries(VECTOR_INSTRUCTIONS).filter(([key]) => set === "avx512" || !ONLY_AVX512.includes(key));
  test.each(rows)("%s", (key, { operands: fields, vex }) => {
    const isEvex = set === "avx512" && !vex;
    const bytes = isEvex ? 64 : 32;
    const kinds = KINDS[key] ?? "v".repeat(fields.length);
    const immediate = kinds.endsWith("#") ? IMMEDIATE : undefined;
    const name = (isEvex && NAMES_IN_AVX512[key]) || key.split("/")[0];
    const kindAt = (i: number) => (kinds[i] === "k" && !isEvex ? "v" : kinds[i].toLowerCase());
    const countAt = (i: number) => ({ k: 8, g: 16 })[kindAt(i)] ?? (isEvex ? 32 : 16);
    const show = (operand: Operand, i: number) => {
      const size = { v: bytes, m: FIXED_BYTES[key] ?? bytes, h: bytes / 2, q: bytes / 4 }[kindAt(i)] ?? 4;
      if (typeof operand !== "number") return sized(operand, size);
      if (kindAt(i) === "g") return integer(operand);
      return `${kindAt(i) === "k" ? "k" : ({ 64: "zmm", 32: "ymm" }[size] ?? "xmm")}${operand}`;
    };

    const at = fields.indexOf("m");
    const registers = (seed: number) => [...fields].map((_, i) => (seed * (2 * i + 1) + 5 * i) % countAt(i));
    const forms: Operand[][] = [
      ...(kinds[at] === "m" ? [] : upTo(32).map(registers)),
      ...(/[A-Z]/.test(kinds[at]) ? [] : MEMORIES.map((memory, i) => (registers(i) as Operand[]).with(at, memory))),
    ];
    const masks = isEvex && !/^(vmovd|vpmov)/.test(key) ? upTo(8) : [0];
    expectListing((code, reads) => {
      for (const [i, operands] of [...forms, ...forms].entries()) {
        const mask = i < forms.length ? 0 : masks[i % masks.length];
        code.vector(key, operands, immediate, mask);
        const [first, ...others] = operands.map(show);
        reads(`${name} ${[first + (mask ? `{k${mask}}` : ""), ...others, ...(immediate ? [hex(immediate)] : [])]}`);
      }
    });
  });

  test.each(Object.keys(INTEGER_INSTRUCTIONS))("%s", (key) =>
    expectListing((code, reads) => {
      for (const wide of [false, true]) {
        for (const [i, other] of (key === "lea" ? MEMORIES : OPERANDS).entries()) {
          const register = (7 * i + 3) % 16;
          code.integer(key, register, other, wide);
          const shown = [integer(register, wide), key === "lea" ? address(other) : either(other, wide)];
          reads(`${key.split("/")[0]} ${key.endsWith("/store") ? shown.reverse() : shown}`);
        }
        if (key === "lea" || key === "mov/store") continue;
        for (const target of key === "imul" ? upTo(16) : OPERANDS) {
          for (const value of [0, 127, 128, -128, -129, 2 ** 31 - 1, -(2 ** 31)]) {
            code.immediate(key, target, value, wide);
            reads(`${key} ${`${either(target, wide)},`.repeat(key === "imul" ? 2 : 1)}${hex(value, wide ? 64 : 32)}`);
          }
        }
      }
    }),
  );

  test("stores of 8 and 16 bits", () =>
    expectListing((code, reads) => {
      for (const memory of MEMORIES) {
        code.storeNarrow(8, memory);
        code.storeNarrow(16, memory);
        reads(`mov ${sized(memory, 1)},dl`, `mov ${sized(memory, 2)},dx`);
      }
    }));

  test("shifts, divisions and prefetches", () =>
    expectListing((code, reads) => {
      for (const [i, operand] of OPERANDS.entries()) {
        for (const mnemonic of ["shl", "shr", "sar"] as const) {
          code.shift(mnemonic, operand, i);
          reads(`${mnemonic} ${either(operand)},${hex(i % 32)}`);
        }
        code.divide(operand, true);
        code.divide(operand, false);
        reads("cdq", `idiv ${either(operand)}`, "xor edx,edx", `div ${either(operand)}`);
        if (typeof operand === "number") continue;
        code.prefetch(operand);
        reads(`prefetcht0 ${sized(operand, 1)}`);
      }
    }));

  const SUFFIXES = { lt: "b ae", ge: "ae b", eq: "e ne", ne: "ne e", le: "be a", gt: "a be" };
  const SIGNED_SUFFIXES = { ltSigned: "l ge", leSigned: "le g" };
  test.each(Object.entries(CONDITIONS))("the condition %s, and its negation", (name, condition) =>
    expectListing((code, reads) => {
      for (const [negated, suffix] of { ...SUFFIXES, ...SIGNED_SUFFIXES }[name].split(" ").entries()) {
        code.jump(START, condition ^ negated);
        code.setIf(condition ^ negated);
        reads(`j${suffix} 0x0`, `set${suffix} al`, "movzx eax,al");
        for (const [i, source] of OPERANDS.entries()) {
          code.moveIf(condition ^ negated, (7 * i + 3) % 16, source);
          reads(`cmov${suffix} ${integer((7 * i + 3) % 16)},${either(source)}`);
        }
      }
    }),
  );

  test("jumps, calls, addresses and padding", () =>
    expectListing((code, reads) => {
      const ahead = {};
      code.jump(ahead);
      code.call(ahead);
      code.clearUpperHalves();
      code.return();
      code.align(16);
      code.bind(ahead);
      code.jump(START);
      code.call(START);
      reads("jmp 0x10", "call 0x10", "vzeroupper", "ret", "nop", "nop", "jmp 0x0", "call 0x0");
      for (const register of upTo(16)) {
        for (const value of [1, 2 ** 31, 2 ** 32, 0x7fff_fedc_ba98]) {
          code.address(register, value);
          reads(`movabs ${integer(register, true)},${hex(value)}`);
        }
        code.call(register);
        reads(`call ${integer(register, true)}`);
      }
    }));

  test("constants follow the code, aligned, and each once", () => {
    const code = new Assembler(set);
    const [first, second] = [1, -77].map((step) => upTo(REGISTERS[set].lanes).map((lane) => (lane + 1) * step));
    for (const lanes of [first, second, first]) code.vector("vroundps", [0, code.constant(lanes)], 8);
    const bytes = code.finish();
    const places = disassemble(bytes)
      .slice(0, 3)
      .map((line) => Number(/\[(\w+)\],0x8$/.exec(line)?.[1]));
    expect(places).toEqual([1, 2, 1].map((n) => n * code.vectorBytes));
    expect([...new Int32Array(bytes.buffer, places[0])]).toEqual([...first, ...second]);
  });

  test("what cannot be encoded is refused", () => {
    const code = new Assembler(set);
    const slot = { base: RSP, offset: 0 };
    for (const write of [
      () => code.vector("vaddps", [0, 1, REGISTERS[set].vectors]),
      () => code.vector("vaddps", [undefined, 1, 2]),
      () => code.vector("vaddps", [0, undefined, 2]),
      () => code.vector("vaddps", [0, slot, 2]),
      () => code.vector("vblendps", [16, 1, 2], 0),
      () => code.integer("mov", 0, { base: 0, index: RSP, offset: 0 }),
      () => code.immediate("imul", slot, 3),
    ]) {
      expect(write).toThrow("no instruction takes the operands");
    }
    code.jump({});
    expect(() => code.finish()).toThrow("never bound");
  });

  if (set === "avx512") return;

  test.each([
    ["System V", SYSTEM_V, ["rdi", "esi", "edx", "ecx"], []],
    ["Windows", WINDOWS, ["rcx", "edx", "r8d", "r9d"], upTo(16).slice(6)],
  ])("the stubs for %s", (_, convention, [first, ...others], kept) => {
    const slot = (i: number) => sized({ base: RSP, offset: 32 * (i + 1) }, 32);
    const word = (base: number, i: number) => sized({ base, offset: 4 * i }, 4);
    expect(disassemble(entryStub(convention, 0x7f12_8765_0000))).toEqual([
      ...["mov rax,rsp", `sub rsp,${hex(32 * (kept.length + 1))}`, `and rsp,${hex(-64)}`],
      ...["mov QWORD PTR [rsp+0x18],rax", "mov QWORD PTR [rsp+0x10],r15"],
      ...kept.map((register, i) => `vmovups ${slot(i)},ymm${register}`),
      ...others.map((register, i) => `mov ${word(RSP, i)},${register}`),
      ...["movabs r15,0x7f1287650000", `call ${first}`],
      ...kept.map((register, i) => `vmovups ymm${register},${slot(i)}`),
      ...["mov r15,QWORD PTR [rsp+0x10]", "mov rsp,QWORD PTR [rsp+0x18]", "vzeroupper", "ret"],
    ]);
    const all = ["eax", "ebx", "ecx", "edx"];
    for (const query of ["cpuid", "xgetbv"] as const) {
      expect(disassemble(queryStub(convention, query))).toEqual([
        ...[`mov r10,${first}`, "mov r11,rbx"],
        ...all.map((register, i) => `mov ${register},${word(10, i)}`),
        query,
        ...all.map((register, i) => `mov ${word(10, i)},${register}`),
        ...["mov rbx,r11", "ret"],
      ]);
    }
  });
});

/** The instruction sets that code is written for. AVX2 comes with FMA, F16C and BMI2, and AVX-512 with its DQ part. */
export type InstructionSet = "avx2" | "avx512";

export const REGISTERS: Record<InstructionSet, { readonly lanes: number; readonly vectors: 16 | 32 }> = {
  avx2: { lanes: 8, vectors: 16 },
  avx512: { lanes: 16, vectors: 32 },
};

/** How a vector instruction is encoded, in the terms of Intel's manual. VEX and EVEX share all of it. */
export interface VectorEncoding {
  /** The numbers that stand for the prefix and the opcode map. */
  readonly prefix: number;
  readonly map: number;
  readonly opcode: number;
  /**
   * The operands in Intel's order, by the field that holds each: `r` is ModRM.reg, `v` is VEX.vvvv, `m` is ModRM.rm,
   * and `i` is the top of the immediate byte.
   */
  readonly operands: "rm" | "mr" | "rvm" | "mvr" | "vm" | "rmv" | "rvmi";
  /** Where each field is among them, or -1. */
  readonly positions: Readonly<Record<"r" | "v" | "m" | "i", number>>;
  /** For `vm`, what ModRM.reg holds. */
  readonly extension?: number;
  /** Whether EVEX.W is set, as it is for 64-bit lanes. */
  readonly doubles?: boolean;
  /** Whether it works on one lane, and so is encoded as 128 bits wide. */
  readonly scalar?: boolean;
  /** Whether its memory operand is one lane. */
  readonly readsLane?: boolean;
  /** If its memory operand is a fraction of a vector, how many of them make one in AVX-512. */
  readonly parts?: 2 | 4 | 8;
  /** Whether it has only a VEX form. */
  readonly vex?: boolean;
}

const PREFIXES = [0, 0x66, 0xf3, 0xf2] as const;
const MAPS = [0, 0x0f, 0x38, 0x3a] as const;

/** Every row has all the fields, as engines are much quicker with one shape. */
function row(
  prefix: (typeof PREFIXES)[number],
  map: (typeof MAPS)[number],
  opcode: number,
  operands: VectorEncoding["operands"],
  { extension, doubles, scalar, readsLane, parts, vex }: Partial<VectorEncoding> = {},
): VectorEncoding {
  const [r, v, m, i] = [..."rvmi"].map((field) => operands.indexOf(field));
  return {
    prefix: PREFIXES.indexOf(prefix),
    map: MAPS.indexOf(map),
    opcode,
    operands,
    positions: { r, v, m, i },
    extension,
    doubles,
    scalar,
    readsLane,
    parts,
    vex,
  };
}

/** By mnemonic. After a `/` comes what tells forms of one mnemonic apart. */
export const VECTOR_INSTRUCTIONS = {
  vmovups: row(0, 0x0f, 0x10, "rm"),
  "vmovups/store": row(0, 0x0f, 0x11, "mr"),
  vmovd: row(0x66, 0x0f, 0x6e, "rm", { scalar: true, readsLane: true }),
  "vmovd/store": row(0x66, 0x0f, 0x7e, "mr", { scalar: true, readsLane: true }),
  vbroadcastss: row(0x66, 0x38, 0x18, "rm", { readsLane: true }),
  /** `vbroadcastf32x2` and `vbroadcastf32x4` in AVX-512. */
  vbroadcastsd: row(0x66, 0x38, 0x19, "rm", { parts: 8 }),
  vbroadcastf128: row(0x66, 0x38, 0x1a, "rm", { parts: 4 }),
  vaddps: row(0, 0x0f, 0x58, "rvm"),
  vmulps: row(0, 0x0f, 0x59, "rvm"),
  vsubps: row(0, 0x0f, 0x5c, "rvm"),
  vminps: row(0, 0x0f, 0x5d, "rvm"),
  vdivps: row(0, 0x0f, 0x5e, "rvm"),
  vmaxps: row(0, 0x0f, 0x5f, "rvm"),
  vsqrtps: row(0, 0x0f, 0x51, "rm"),
  vfmadd213ps: row(0x66, 0x38, 0xa8, "rvm"),
  vfmadd231ps: row(0x66, 0x38, 0xb8, "rvm"),
  /** `vrndscaleps` in AVX-512. */
  vroundps: row(0x66, 0x3a, 0x08, "rm"),
  vcmpps: row(0, 0x0f, 0xc2, "rvm"),
  vandps: row(0, 0x0f, 0x54, "rvm"),
  vandnps: row(0, 0x0f, 0x55, "rvm"),
  vorps: row(0, 0x0f, 0x56, "rvm"),
  vxorps: row(0, 0x0f, 0x57, "rvm"),
  vaddpd: row(0x66, 0x0f, 0x58, "rvm", { doubles: true }),
  vmulpd: row(0x66, 0x0f, 0x59, "rvm", { doubles: true }),
  vdivpd: row(0x66, 0x0f, 0x5e, "rvm", { doubles: true }),
  vcvtdq2ps: row(0, 0x0f, 0x5b, "rm"),
  vcvttps2dq: row(0xf3, 0x0f, 0x5b, "rm"),
  vcvtps2pd: row(0, 0x0f, 0x5a, "rm", { parts: 2 }),
  vcvtdq2pd: row(0xf3, 0x0f, 0xe6, "rm", { parts: 2 }),
  vcvtph2ps: row(0x66, 0x38, 0x13, "rm", { parts: 2 }),
  vpmovzxbd: row(0x66, 0x38, 0x31, "rm", { parts: 4 }),
  vpmovzxwd: row(0x66, 0x38, 0x33, "rm", { parts: 2 }),
  vcvtpd2ps: row(0x66, 0x0f, 0x5a, "rm", { doubles: true }),
  vcvttpd2dq: row(0x66, 0x0f, 0xe6, "rm", { doubles: true }),
  vpaddd: row(0x66, 0x0f, 0xfe, "rvm"),
  vpsubd: row(0x66, 0x0f, 0xfa, "rvm"),
  vpmulld: row(0x66, 0x38, 0x40, "rvm"),
  vpminsd: row(0x66, 0x38, 0x39, "rvm"),
  vpmaxsd: row(0x66, 0x38, 0x3d, "rvm"),
  vpabsd: row(0x66, 0x38, 0x1e, "rm"),
  vpcmpeqd: row(0x66, 0x0f, 0x76, "rvm"),
  vpcmpgtd: row(0x66, 0x0f, 0x66, "rvm"),
  vpslld: row(0x66, 0x0f, 0x72, "vm", { extension: 6 }),
  vpsrld: row(0x66, 0x0f, 0x72, "vm", { extension: 2 }),
  vpsrad: row(0x66, 0x0f, 0x72, "vm", { extension: 4 }),
  vunpcklps: row(0, 0x0f, 0x14, "rvm"),
  vunpckhps: row(0, 0x0f, 0x15, "rvm"),
  vpermps: row(0x66, 0x38, 0x16, "rvm"),
  // AVX2 only.
  vblendps: row(0x66, 0x3a, 0x0c, "rvm", { vex: true }),
  vblendvps: row(0x66, 0x3a, 0x4a, "rvmi", { vex: true }),
  vperm2f128: row(0x66, 0x3a, 0x06, "rvm", { vex: true }),
  vmaskmovps: row(0x66, 0x38, 0x2e, "mvr", { vex: true }),
  vmovmskps: row(0, 0x0f, 0x50, "rm", { vex: true }),
  "vmovups/store16": row(0, 0x0f, 0x11, "mr", { vex: true, scalar: true }),
  "vmovq/store": row(0x66, 0x0f, 0xd6, "mr", { vex: true, scalar: true }),
  // AVX-512 only.
  vpmovdb: row(0xf3, 0x38, 0x31, "mr", { parts: 4 }),
  vpmovdw: row(0xf3, 0x38, 0x33, "mr", { parts: 2 }),
  vpermt2ps: row(0x66, 0x38, 0x7f, "rvm"),
  vshuff32x4: row(0x66, 0x3a, 0x23, "rvm"),
  vpternlogd: row(0x66, 0x3a, 0x25, "rvm"),
  vpmovm2d: row(0xf3, 0x38, 0x38, "rm"),
  vpmovd2m: row(0xf3, 0x38, 0x39, "rm"),
  kmovw: row(0, 0x0f, 0x93, "rm", { vex: true, scalar: true }),
  // AVX512-BF16.
  vdpbf16ps: row(0xf3, 0x38, 0x52, "rvm"),
  // BMI2, on integer registers.
  shlx: row(0x66, 0x38, 0xf7, "rmv", { vex: true, scalar: true }),
  shrx: row(0xf2, 0x38, 0xf7, "rmv", { vex: true, scalar: true }),
  sarx: row(0xf3, 0x38, 0xf7, "rmv", { vex: true, scalar: true }),
} as const;

export type VectorMnemonic = keyof typeof VECTOR_INSTRUCTIONS;

/** The opcodes of integer instructions of the form `op register, register or memory`. */
export const INTEGER_INSTRUCTIONS = {
  add: [0x03],
  or: [0x0b],
  and: [0x23],
  sub: [0x2b],
  xor: [0x33],
  cmp: [0x3b],
  imul: [0x0f, 0xaf],
  mov: [0x8b],
  "mov/store": [0x89],
  lea: [0x8d],
} as const;

export type IntegerMnemonic = keyof typeof INTEGER_INSTRUCTIONS;

/** The condition codes of `jcc`, `setcc` and `cmovcc`. The lowest bit negates one. */
export const CONDITIONS = { lt: 2, ge: 3, eq: 4, ne: 5, le: 6, gt: 7, ltSigned: 12, leSigned: 14 } as const;

import { type Expression, effect, type ForLane, type Op } from "../builder/expression.ts";
import { type Int, int } from "../builder/int.ts";
import { f32v, i32v, type Vec, vec, ZERO } from "../builder/vector.ts";
import type { InstructionSet } from "./instructions.ts";

const ONES = vec.constant(() => -1);
const SIGN = vec.constant(() => 1 << 31);
const MAGNITUDE = vec.constant(() => ~(1 << 31));
/** The bits of 2^31 as a float. */
const PAST_INT = vec.constant(() => 0x4f000000);

/** The operations that x86 lacks, in terms of those that it has. */
const EXPANSIONS: Partial<Record<Op, (...args: Vec[]) => Expression>> = {
  memorySize: () => int(0),
  "vec.not": (a) => vec.xor(a, ONES),
  "vec.relaxedSelect": vec.select,
  "f32v.abs": (a) => vec.and(a, MAGNITUDE),
  "f32v.neg": (a) => vec.xor(a, SIGN),
  "i32v.neg": (a) => i32v.sub(ZERO, a),
  "i32v.ne": (a, b) => vec.xor(i32v.eq(a, b), ONES),
  "i32v.le": (a, b) => vec.xor(i32v.lt(b, a), ONES),
};

/** Stands for what x86's own conversion gives: the lowest integer wherever the result is out of range or NaN. */
const UNSATURATED = 1;

export function expand(expression: Expression, set: InstructionSet): Expression {
  const { op, number } = expression;
  const { 0: a, 1: b, 2: c } = expression.args as Vec[];
  if ((op === "div" || op === "rem") && b.op === "constant" && Number.isInteger(Math.log2(b.number))) {
    const dividend = expression.args[0] as Int;
    return op === "div" ? dividend.shr(Math.log2(b.number)) : dividend.and(b.number - 1);
  }
  if (op === "i32v.fromF32" && number !== UNSATURATED) {
    const raw = Object.assign(i32v.fromF32(a), { number: UNSATURATED });
    return vec.and(vec.xor(raw, f32v.le(PAST_INT, a)), f32v.eq(a, a));
  }
  if (op === "vec.shuffle" && set === "avx2" && a !== b && !shuffleInstruction(expression, 8)) {
    // AVX2 permutes only one vector at a time.
    const source = expression.forLane as ForLane;
    const permuted = (from: Vec): Vec => vec.shuffle(from, from, (lane, lanes) => source(lane, lanes) % lanes);
    return vec.shuffle(permuted(a), permuted(b), (lane, lanes) => (source(lane, lanes) < lanes ? lane : lanes + lane));
  }
  if ((op === "vec.store8" || op === "vec.store16") && set === "avx2") {
    return effect(op, [a, joinPairs(op === "vec.store8" ? joinPairs(b, 8) : b, 16)], number);
  }
  return EXPANSIONS[op]?.(a, b, c) ?? expression;
}

/** AVX2 has no store that narrows. This puts each two lanes of so many bits into one, in the vector's low half. */
function joinPairs(value: Vec, bits: number): Vec {
  const [even, odd] = [0, 1].map((first) => vec.shuffle(value, value, (lane, lanes) => (2 * lane + first) % lanes));
  return vec.or(even, i32v.shl(odd, bits));
}

/** The instruction that does a shuffle of two vectors with no table of lanes, and its immediate, if there is one. */
export function shuffleInstruction(
  { forLane }: Expression,
  lanes: number,
): readonly ["vunpcklps" | "vunpckhps" | "vblendps" | "vperm2f128" | "vshuff32x4", number?] | undefined {
  const sources = Array.from({ length: lanes }, (_, lane) => (forLane as ForLane)(lane, lanes));
  const interleaves = (first: number): boolean =>
    sources.every((source, lane) => source === (lane & ~3) + first + ((lane & 3) >> 1) + (lane & 1) * lanes);
  if (interleaves(0)) return ["vunpcklps"];
  if (interleaves(2)) return ["vunpckhps"];
  const fours = sources.filter((_, lane) => lane % 4 === 0).map((source) => source / 4);
  const movesFours = sources.every((source, lane) => source === 4 * Math.floor(fours[lane >> 2]) + (lane & 3));
  if (lanes === 16) {
    const fits = movesFours && fours.every((four, i) => four >> 2 === i >> 1);
    return fits ? ["vshuff32x4", fours.reduce((bits, four, i) => bits | ((four & 3) << (2 * i)), 0)] : undefined;
  }
  if (movesFours) return ["vperm2f128", fours[0] | (fours[1] << 4)];
  if (sources.some((source, lane) => source % lanes !== lane)) return undefined;
  return ["vblendps", sources.reduce((bits, source, lane) => bits | (Number(source >= lanes) << lane), 0)];
}

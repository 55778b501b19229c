import { FunctionBuilder } from "../builder/function.ts";
import { f32v, f64v, halves, i32v, joinHalves, LANE_NUMBERS, vec } from "../builder/vector.ts";
import { SCRATCH, scratchAddress } from "../codegen/memory-map.ts";
import type { Tier } from "../runtime/kernel-cache.ts";
import type { LinearMemory } from "../runtime/linear-memory.ts";

const ADDRESS = scratchAddress(0) + SCRATCH.offset;

/** Whether a little of everything comes out right: arithmetic, shuffles, masks, doubles, pairs, a loop and a call. */
export function passesSelfTest({ target: { lanes, bfloat16 }, compile }: Tier, memory: LinearMemory): boolean {
  const step = new FunctionBuilder(1, lanes);
  const [address] = step.parameters;
  const x = step.let(vec.load(address));
  const reversed = step.let(vec.shuffle(x, x, (lane) => lanes - 1 - lane));
  const fused = f32v.fma(x, x, reversed);
  // Whole numbers below 256 are pairs of bfloat16 as they are, with a zero as the other.
  const sum = bfloat16 ? f32v.addPairs(x, x, f32v.sub(fused, f32v.mul(x, x))) : fused;
  const rounded = joinHalves(halves(sum).map((half) => f32v.fromF64(f64v.fromF32(half))));
  const allButLast = i32v.lt(LANE_NUMBERS, i32v.splat(lanes - 1));
  step.do(vec.storeMasked(address, vec.select(reversed, rounded, f32v.lt(x, reversed)), allButLast));
  const run = new FunctionBuilder(3, lanes);
  run.for(0, run.parameters[0], 1, () => run.call(step, run.parameters[1]));

  let expected = Array.from({ length: lanes }, (_, lane) => (lane * 5) % 7);
  const words = memory.floats.subarray(ADDRESS / 4, ADDRESS / 4 + lanes);
  words.set(expected);
  compile(run).run(2, ADDRESS, 0);
  for (let i = 0; i < 2; i++) {
    const others = expected.toReversed();
    expected = expected.map((x, lane) =>
      lane === lanes - 1 ? x : x < others[lane] ? others[lane] : x * x + others[lane],
    );
  }
  return words.every((value, lane) => value === expected[lane]);
}

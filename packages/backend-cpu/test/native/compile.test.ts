// Random functions, straight from the builder, with more live values than registers, nested loops, branches and calls.
import { edgeValues, Random } from "@kindling/kernel-suite";
import { describe, expect, test } from "vitest";
import { FunctionBuilder } from "../../src/builder/function.ts";
import { type Int, i32, int, pointer } from "../../src/builder/int.ts";
import { f32v, f64v, halves, i32v, joinHalves, type Vec, vec } from "../../src/builder/vector.ts";
import { platform } from "../../src/platform/node.ts";
import { hasRelaxedSimd } from "../../src/platform/probe.ts";
import { type Tier, webAssemblyTier } from "../../src/runtime/kernel-cache.ts";
import { LinearMemory } from "../../src/runtime/linear-memory.ts";
import { encodeModule } from "../../src/wasm/module.ts";
import { compileFunctions } from "../../src/x86/compile.ts";
import { instructionSets } from "../tiers.ts";

/** Each value has a slot of the widest vector's bytes, which narrower ones work through in turn. */
const SLOT = 64;
const [START, SLOTS] = [2 ** 21, 128];

const INT_OPS = "add sub mul and or xor shl shr shrSigned eq ne lt ltSigned le leSigned gt ge min".split(" ");
/** Which NaN comes out depends on the order of operands, which is free. */
const plain = (value: Vec) =>
  vec.select(
    value,
    vec.constant(() => 0x7fc00000),
    f32v.eq(value, value),
  );
const without = (table: object, ...names: string[]) => Object.entries(table).filter(([name]) => !names.includes(name));
const UNARY = /^(not|abs|neg|ceil|floor|trunc|nearest|sqrt|fromF32|fromI32)$/;
const arity = (name: string) => (name === "fma" ? 3 : UNARY.test(name) ? 1 : 2);

type Draw = () => Vec;
const applying =
  ([name, op]) =>
  (draw: Draw): Vec =>
    op(...Array.from({ length: arity(name) }, draw));
const VECTOR_OPS: ((draw: Draw, random: Random, integer: () => Int) => Vec)[] = [
  ...(["not", "and", "andNot", "or", "xor"] as const).map((name) => applying([name, vec[name]])),
  ...without(i32v, "splat", "lane", "allTrue", "shl", "shr", "ushr", "fromF64").map(applying),
  ...without(f32v, "fromF64", "addPairs").map((entry) => (draw: Draw) => {
    const value = applying(entry)(draw);
    return /^(eq|ne|lt|le|pmin|pmax|abs|neg)$/.test(entry[0]) ? value : plain(value);
  }),
  ...[i32v.shl, i32v.shr, i32v.ushr].map((op) => (draw: Draw, random: Random) => op(draw(), random.integer(0, 31))),
  ...[vec.select, vec.relaxedSelect].map((op) => (draw: Draw) => op(draw(), draw(), i32v.lt(draw(), draw()))),
  ...[f64v.add, f64v.mul, f64v.div].map((op) => (draw: Draw) => {
    const [a, b] = [halves(draw()), halves(draw())];
    return plain(joinHalves(a.map((half, i) => f32v.fromF64(op(f64v.fromF32(half), f64v.fromI32(b[i]))))));
  }),
  (_draw, _random, integer) => i32v.splat(integer()),
  (draw, random) => {
    // The same within every four lanes, so that the width does not matter.
    const some = () => Array.from({ length: 4 }, () => random.integer(0, 7));
    const picks = random.pick([[0, 4, 1, 5], [2, 6, 3, 7], [0, 5, 2, 7], [4, 5, 6, 7], some(), some()]);
    const a = draw();
    const source = (lane: number, lanes: number) =>
      (lane & ~3) + (picks[lane & 3] & 3) + (picks[lane & 3] >> 2) * lanes;
    return vec.shuffle(a, random.chance() ? a : draw(), source);
  },
];

/** `run(integers, vectors, results)`. No integer depends on a vector, so all widths take the same branches. */
function randomFunction(seed: string, lanes: number, calls = true): FunctionBuilder {
  const random = new Random(seed);
  const fn = new FunctionBuilder(3, lanes);
  const [integersAt, vectorsAt, results] = fn.parameters;
  const many = <T>(counts: number[], make: (i: number) => T) =>
    Array.from({ length: random.pick(counts) }, (_, i) => make(i));
  const integers = many([2, 7, 11, 30], (i) => fn.variable(i32.load(integersAt, 4 * i)));
  const base = fn.let(pointer(vectorsAt));
  const vectors = many([2, 12, 15, 29, 50], (i) => fn.variable(vec.load(base, SLOT * i)));

  const integer = (depth = 2): Int => {
    if (depth === 0 || random.chance(0.3)) {
      return random.chance(0.8) ? random.pick(integers) : int(random.pick(edgeValues("i32", true)));
    }
    const next = () => integer(depth - 1);
    const divisor = () => (random.chance() ? next().and(1023).add(1) : random.pick([1, 6, 8]));
    if (random.chance(0.7)) return next()[random.pick(INT_OPS)](next());
    return random.pick([
      () => next().select(next(), next()),
      () => next().eq(0),
      () => next()[random.pick(["div", "divSigned", "rem"])](divisor()),
      () => i32.load(pointer(integersAt).add(next().and(60)), 4),
    ])();
  };
  const vector = (depth = 2): Vec => {
    if (depth > 0 && random.chance(0.7)) return random.pick(VECTOR_OPS)(() => vector(depth - 1), random, integer);
    if (random.chance(0.8)) return random.pick(vectors);
    const bits = random.bits();
    return random.pick([
      vec.constant(() => bits),
      vec.load(base.add(integer(1).and(7 * SLOT))),
      vec.loadSplat(integersAt, 8),
    ]);
  };
  const statements = (depth: number): void => {
    const [integerCount, vectorCount] = [integers.length, vectors.length];
    const inner = () => statements(depth - 1);
    const simple = [
      () => random.pick(integers).set(integer()),
      () => random.pick(vectors).set(vector()),
      () => random.pick(vectors).set(vector(1)),
      () => integers.push(fn.variable(integer())),
      () => vectors.push(fn.variable(vector())),
      () => fn.do(vec.store(results, vec.xor(vector(), vec.load(results)))),
    ];
    const nested = [
      () => fn.if(integer(), inner, random.chance() ? inner : undefined),
      () => fn.for(0, integer().and(3).add(1), 1, inner),
      () => fn.block((exitIf) => [inner(), exitIf(integer()), inner()]),
      () => {
        const left = fn.variable(integer().and(3));
        fn.until(left.eq(0), () => [inner(), left.set(left.sub(1))]);
      },
    ];
    for (let n = random.integer(2, 8); n > 0; n--) random.pick(depth > 0 && random.chance(0.4) ? nested : simple)();
    if (calls && random.chance(0.05)) {
      fn.call(randomFunction(`${seed} callee`, lanes, false), integersAt, vectorsAt, results.add(SLOTS * SLOT));
    }
    [integers.length, vectors.length] = [integerCount, vectorCount];
  };
  for (let i = 0; i < 3; i++) statements(3);
  const all = [...vectors, ...integers.map(i32v.splat)];
  for (const [i, value] of all.entries()) fn.do(vec.store(results, value, SLOT * (i + 1)));
  return fn;
}

describe.each(await instructionSets())("%s", (set) => {
  const target = {
    threads: 1,
    lanes: 4,
    sharedMemory: true,
    relaxedSimd: hasRelaxedSimd(),
    vectorRegisters: 16,
  } as const;
  const memory = new LinearMemory(2 * START, { sharedMemory: true });
  const native = platform.startNativeTier(memory, target, set);
  const portable = webAssemblyTier(target, memory.wasm, encodeModule({}, target));

  function resultsOn({ target: { lanes }, compile }: Tier, seed: string): Int32Array {
    const random = new Random(seed);
    const [integers, vectors, results] = [0, 1, 2].map((area) => START + area * SLOTS * SLOT);
    const words = memory.ints.subarray(START / 4, (START + 5 * SLOTS * SLOT) / 4).fill(0);
    for (let word = integers / 4; word < results / 4; word++) {
      if (random.chance()) memory.floats[word] = random.pick(edgeValues("f32", true));
      else memory.ints[word] = random.pick([random.bits(), random.pick(edgeValues("i32", true))]);
    }
    const { run } = compile(randomFunction(seed, lanes));
    for (let byte = 0; byte < SLOT; byte += 4 * lanes) run(integers, vectors + byte, results + byte);
    return words.slice();
  }

  test.each(Array.from({ length: 12 }, (_, i) => `function ${i}`))("%s gives WebAssembly's bits", (seed) => {
    const [actual, expected] = [resultsOn(native, seed), resultsOn(portable, seed)];
    expect(actual.findIndex((word, i) => word !== expected[i])).toBe(-1);
  });

  test("values that are never needed together share their room on the stack", () => {
    const prologue = (rounds: number) => {
      const fn = new FunctionBuilder(1, native.target.lanes);
      for (let i = 0; i < rounds; i++) {
        const values = Array.from({ length: 40 }, () => fn.let(vec.load(fn.parameters[0])));
        for (const value of values) fn.do(vec.store(fn.parameters[0], value));
      }
      // The `sub` from rsp that makes the frame.
      return compileFunctions({ fn }, set, {}).bytes.slice(0, 7);
    };
    expect([...prologue(1).slice(0, 3)]).toEqual([0x48, 0x81, 0xec]);
    expect(prologue(20)).toEqual(prologue(1));
  });

  test("a call with more arguments than a frame has room for is refused", () => {
    const fn = new FunctionBuilder(3);
    fn.call(new FunctionBuilder(33), ...Array(33).fill(0));
    expect(() => native.compile(fn)).toThrow("more than 32 arguments");
  });
});

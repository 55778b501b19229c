import type { Body, Instruction, PrimitiveOp } from "@kindling/graph";
import { type Int, i32, int } from "../builder/int.ts";
import { i32v, LANE_NUMBERS, type Vec, vec } from "../builder/vector.ts";
import type { BodyAnalysis } from "./body-analysis.ts";
import { checkGuard, checkGuardLanes } from "./guards.ts";
import { integerOp } from "./integer-ops.ts";
import type { KernelBuilder, Work } from "./kernel-builder.ts";
import { ALL_MASKED, lowBits, type Packet, type Range, storeElement, sweepUnrolled } from "./sweep.ts";
import { bitsOf, fromMemory, toMemory, vectorOp } from "./vector-ops.ts";

export interface BodyPartition extends Work {
  readonly body: Body;
}

/** What a sweep is for. */
export interface Results {
  /** The positions of all the values it needs. */
  readonly roots: readonly number[];
  /** Positions in the body's stores. */
  readonly stores: readonly number[];
  /** Whether two packets take turns, instruction by instruction, which hides the latency of one long chain. */
  readonly sideBySide?: boolean;
}

/** Gets one of a packet's values, or any uniform one, by its position. */
export type Lookup = (position: number) => Vec;

/** From this many loads and stores on, as in a Winograd transform, they are most of a body's code and time. */
const MANY_ACCESSES = 20;

const LISTS = ["loads", "stores", "indices"] as const;
type List = (typeof LISTS)[number];

/** A value that is the same in every lane. Integers and bools are also at hand as scalars. */
interface Uniform {
  readonly vector: Vec;
  readonly scalar?: Int;
}

/** What is known at one place in the loop nest. */
interface Scope {
  readonly depth: number;
  /** The address of each load and store, and the value of each index, with the inner coordinates at 0. */
  readonly cursors: Record<List, Int[]>;
  readonly uniforms: Map<number, Uniform>;
  /** Varying values that can be read back from scratch, and the address of coordinate 0 there. */
  readonly saved: Map<number, Int>;
}

/**
 * Emits a body's instructions inside a loop nest that the caller builds. Each uniform value is computed in the
 * outermost loop that can know it; varying values are computed on demand, in the packets of a sweep.
 */
export class Evaluator<Partition extends BodyPartition> {
  readonly analysis: BodyAnalysis;
  readonly #kernel: KernelBuilder<Partition>;
  readonly #strides = new Map<string, Int>();
  readonly #hasManyAccesses: boolean;
  #scope: Scope;
  #stage = 0;

  constructor(kernel: KernelBuilder<Partition>, analysis: BodyAnalysis) {
    this.#kernel = kernel;
    this.analysis = analysis;
    this.#hasManyAccesses = analysis.pattern.loads.length + analysis.pattern.stores.length >= MANY_ACCESSES;
    const addresses = (list: "loads" | "stores"): Int[] =>
      analysis.pattern[list].map((_, ref) => kernel.address(({ body }) => body[list][ref]));
    const indices = analysis.pattern.indices.map((_, ref) => kernel.int(({ body }) => body.indices[ref].offset));
    const cursors = { loads: addresses("loads"), stores: addresses("stores"), indices };
    this.#scope = { depth: 0, cursors, uniforms: new Map(), saved: new Map() };
    this.#computeUniforms();
  }

  /** Emits `body` inside the loop over the next axis. */
  within(coordinate: Int, body: () => void): void {
    const outer = this.#scope;
    const cursors = { ...outer.cursors };
    const kernel = this.#kernel;
    const scaled: Int[] = [];
    for (const list of LISTS) {
      cursors[list] = cursors[list].map((cursor, ref) => {
        if (this.analysis.pattern[list][ref][outer.depth] === 0) return cursor;
        const width = this.#width(list, ref);
        scaled[width] ??= kernel.fn.let(coordinate.mul(width));
        return kernel.fn.let(cursor.add(this.#stride(list, ref, outer.depth).mul(scaled[width])));
      });
    }
    this.#scope = { depth: outer.depth + 1, cursors, uniforms: new Map(outer.uniforms), saved: new Map(outer.saved) };
    this.#computeUniforms();
    body();
    this.#scope = outer;
  }

  /** Call it once the reductions of a pass have been supplied. */
  finishPass(): void {
    this.#stage++;
    this.#computeUniforms();
  }

  /** Gives the value of a uniform reduction. */
  supply(position: number, vector: Vec): void {
    this.#scope.uniforms.set(position, this.#fromVector(vector, this.analysis.instructions[position]));
  }

  /** Says that a varying value is now in scratch. */
  supplyInScratch(position: number, base: Int): void {
    this.#scope.saved.set(position, base);
  }

  /** Where the current row starts, for each access whose row is one run of words and is not that of every row. */
  contiguousRows(list: "loads" | "stores"): Int[] {
    return this.#scope.cursors[list].filter((_, ref) => {
      const strides = this.analysis.pattern[list][ref];
      return strides.at(-1) === 1 && strides.slice(0, -1).some(Boolean) && this.#width(list, ref) === 4;
    });
  }

  readonly isSaved = (position: number): boolean => this.#scope.saved.has(position);

  /** How many packets to an iteration hide the overhead of the loop, or loops, and the latency of getting `roots`. */
  unrollFor(roots: readonly number[], hasInnerLoops = false): number {
    const cost = this.analysis.cost(roots, this.isSaved);
    // Machine code does not interleave packets, so copies of a long one would only take longer to write.
    if (this.#kernel.target.machineCode && !hasInnerLoops) {
      if (this.#hasManyAccesses) return ALL_MASKED;
      if (cost > 32) return 1;
    }
    return cost <= 48 ? 4 : cost <= 160 ? 2 : 1;
  }

  /**
   * Computes `roots` for each packet, hands them to `use`, and then makes `stores`. With no store between the packets,
   * the engine interleaves their instructions, which hides the latency of a long expression.
   */
  run(
    packets: readonly Packet[],
    { roots, stores, sideBySide }: Results,
    use?: (packet: Packet, get: Lookup) => void,
  ): void {
    const { instructions, results } = this.analysis;
    const lookups = sideBySide
      ? this.#evaluate(packets, roots)
      : packets.flatMap((packet) => this.#evaluate([packet], roots));
    for (const [i, packet] of packets.entries()) {
      use?.(packet, lookups[i]);
      for (const ref of stores) {
        const value = toMemory(lookups[i](results[ref]), instructions[results[ref]].type);
        packet.store(
          this.#scope.cursors.stores[ref],
          value,
          this.#laneStride("stores", ref),
          this.#width("stores", ref),
        );
      }
    }
  }

  /** The same, over a whole range. */
  sweep(range: Range, wanted: Results, use?: (packet: Packet, get: Lookup) => void): void {
    const unroll = wanted.sideBySide ? 2 : this.unrollFor(wanted.roots);
    sweepUnrolled(this.#kernel.fn, range, unroll, (packets) => this.run(packets, wanted, use));
  }

  /** Writes the one element of `stores[ref]` that belongs to this place in the nest. */
  storeUniform(ref: number): void {
    const result = this.analysis.results[ref];
    const value = toMemory(this.#uniform(result).vector, this.analysis.instructions[result].type);
    this.#kernel.fn.do(storeElement(this.#scope.cursors.stores[ref], value, 0, this.#width("stores", ref)));
  }

  #evaluate(packets: readonly Packet[], roots: readonly number[]): Lookup[] {
    const values = packets.map(() => new Map<number, Vec>());
    const lookups = values.map(
      (own): Lookup =>
        (position) =>
          own.get(position) ?? this.#uniform(position).vector,
    );
    for (const position of this.analysis.needed(roots, this.isSaved)) {
      const [saved, instruction] = [this.#scope.saved.get(position), this.analysis.instructions[position]];
      packets.forEach((packet, i) => {
        const value = saved ? packet.load(saved) : this.#varying(packet, instruction, lookups[i]);
        values[i].set(position, this.#kernel.fn.let(value));
      });
    }
    return lookups;
  }

  #computeUniforms(): void {
    const { depth, uniforms } = this.#scope;
    const { analysis } = this;
    analysis.instructions.forEach((instruction, i) => {
      const isKnown = !analysis.varying[i] && analysis.depth[i] <= depth && analysis.stages.stage[i] <= this.#stage;
      if (isKnown && !uniforms.has(i)) uniforms.set(i, this.#computeUniform(instruction));
    });
  }

  #computeUniform(instruction: Instruction): Uniform {
    const kernel = this.#kernel;
    const { cursors } = this.#scope;
    const { type, args } = instruction;
    const scalars = args.flatMap((arg) => this.#uniform(arg).scalar ?? []);
    switch (instruction.op) {
      case "const": {
        // V8 would rebuild a vector literal in every iteration, but it leaves a load where it is.
        const bits = bitsOf(instruction.value, type);
        const vector = kernel.splat(() => (type === "bool" ? -bits : bits));
        return { vector, scalar: type === "f32" ? undefined : int(bits) };
      }
      case "number": {
        const stored = kernel.splat(({ body }) => ({ number: body.numbers[instruction.ref] }));
        return this.#fromVector(fromMemory(stored, type), instruction);
      }
      case "load":
      case "gather": {
        const width = this.#width("loads", instruction.ref);
        const address = cursors.loads[instruction.ref].add(scalars[0]?.mul(width) ?? 0);
        if (type === "f32") return this.#fromVector(vec.loadSplat(address), instruction);
        const bits = width === 4 ? i32.load(address) : i32.load(address).and(256 ** width - 1);
        return this.#fromScalar(type === "bool" ? bits.ne(0) : bits, instruction);
      }
      case "index":
        return this.#fromScalar(cursors.indices[instruction.ref], instruction);
      case "guard":
        checkGuard(kernel, this.#site(instruction.ref), scalars);
        return this.#fromScalar(scalars[0].select(scalars[1], 0), instruction);
      default: {
        const isInteger = type !== "f32" && scalars.length === args.length;
        const scalar = isInteger ? integerOp(instruction, this.#operands(instruction), scalars) : undefined;
        if (scalar) return this.#fromScalar(scalar, instruction);
        const vectors = args.map((arg) => this.#uniform(arg).vector);
        return this.#fromVector(this.#primitive(instruction, vectors), instruction);
      }
    }
  }

  #varying(packet: Packet, instruction: Instruction, get: Lookup): Vec {
    const { type, args } = instruction;
    switch (instruction.op) {
      case "load":
      case "gather": {
        const { ref } = instruction;
        const width = this.#width("loads", ref);
        if (args.length > 0 && this.analysis.varying[args[0]]) {
          const addresses = i32v.add(this.#lanesOf(packet, "loads", ref), i32v.shl(get(args[0]), Math.log2(width)));
          return fromMemory(lowBits(packet.gather(addresses), width), type);
        }
        const offset = args.length > 0 ? this.#uniform(args[0]).scalar?.mul(width) : undefined;
        const base = this.#scope.cursors.loads[ref].add(offset ?? 0);
        return fromMemory(packet.load(base, this.#laneStride("loads", ref), width), type);
      }
      case "index":
        return this.#lanesOf(packet, "indices", instruction.ref);
      case "guard": {
        const [ok, value, detail] = args.map(get);
        const passes = packet.mask ? vec.or(ok, vec.not(packet.mask)) : ok;
        checkGuardLanes(this.#kernel, this.#site(instruction.ref), [passes, value, detail]);
        return vec.and(value, ok);
      }
      default:
        return this.#primitive(instruction, args.map(get));
    }
  }

  #primitive(instruction: Instruction, args: readonly Vec[]): Vec {
    const primitive = { op: instruction.op as PrimitiveOp, type: instruction.type };
    return vectorOp(this.#kernel, primitive, this.#operands(instruction), args);
  }

  /** A cursor at each of a packet's points. */
  #lanesOf(packet: Packet, list: List, ref: number): Vec {
    const cursor = this.#scope.cursors[list][ref];
    if (this.analysis.pattern[list][ref].at(-1) === 0) return i32v.splat(cursor);
    const stride = (this.#laneStride(list, ref) ?? int(1)).mul(this.#width(list, ref));
    const spread = this.#kernel.once(i32v.mul(LANE_NUMBERS, i32v.splat(stride)));
    return i32v.add(i32v.splat(cursor.add(packet.coordinate.mul(stride))), spread);
  }

  /** What a step of 1 adds to a cursor. */
  #width(list: List, ref: number): number {
    return list === "indices" ? 1 : this.analysis.pattern.widths[list][ref];
  }

  #laneStride(list: List, ref: number): Int | undefined {
    const strides = this.analysis.pattern[list][ref];
    return strides.at(-1) === 1 ? undefined : this.#stride(list, ref, strides.length - 1);
  }

  #stride(list: List, ref: number, axis: number): Int {
    const read = ({ body }: Partition): number => body[list][ref].strides[axis];
    // So many would find no registers, so each is read from the arguments where it is needed.
    if (this.#hasManyAccesses) return this.#kernel.word(read);
    const key = `${list} ${ref} ${axis}`;
    const stride = this.#strides.get(key) ?? this.#kernel.int(read);
    this.#strides.set(key, stride);
    return stride;
  }

  #site(ref: number): Int {
    return this.#kernel.int(({ body }) => body.guards[ref]);
  }

  #operands({ args }: Instruction): Instruction[] {
    return args.map((arg) => this.analysis.instructions[arg]);
  }

  #uniform(position: number): Uniform {
    const uniform = this.#scope.uniforms.get(position);
    if (!uniform) throw new Error(`instruction ${position} of a kernel is used before it can be known`);
    return uniform;
  }

  #fromVector(value: Vec, { type }: Instruction): Uniform {
    const { fn } = this.#kernel;
    const vector = fn.let(value);
    return { vector, scalar: type === "f32" ? undefined : fn.let(i32v.lane(toMemory(vector, type), 0)) };
  }

  #fromScalar(value: Int, { type }: Instruction): Uniform {
    const { fn } = this.#kernel;
    const scalar = fn.let(value);
    return { scalar, vector: fn.let(i32v.splat(type === "bool" ? int(0).sub(scalar) : scalar)) };
  }
}

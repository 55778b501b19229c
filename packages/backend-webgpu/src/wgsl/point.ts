import { type Access, type Affine, type Body, lowerMath, type PrimitiveOp, type ScalarType } from "@kindling/graph";
import { range } from "../integers.ts";
import { LruCache } from "../lru-cache.ts";
import { isVectorAlong } from "./axes.ts";
import { REPORT_FAULT } from "./link.ts";
import { component, constant, fromBits, pinned, primitive, toBits, typeName, type Value, widen } from "./scalar.ts";
import type { Position, Shader } from "./shader.ts";

export type SizedBody = Body & { readonly sizes: readonly number[] };

const ROUNDING_OPS: ReadonlySet<PrimitiveOp> = new Set(["add", "sub", "mul", "div", "fma", "sqrt"]);

const loweredPrograms = new LruCache<Body["program"]>(512);

/** No math function stays native: WGSL bounds none of them tightly over its whole range, nor at infinity. */
export function withLoweredMath<Kernel extends Body>(kernel: Kernel): Kernel {
  return { ...kernel, program: loweredPrograms.get(kernel.program.key, () => lowerMath(kernel.program)) };
}

export function affinesOf({ loads, stores, indices }: Body): Affine[] {
  return [...loads, ...stores, ...indices];
}

/** Whether a vector along an axis may run past the axis's end: the surplus must be harmless to read and compute. */
export function allowsOverhang({ program, loads, sizes }: SizedBody, axis: number): boolean {
  return (
    program.instructions.every(({ op }) => op !== "gather" && op !== "guard") &&
    loads.every((load) => load.strides[axis] === 0 || isVectorAlong(load, sizes, axis))
  );
}

export interface PointOptions {
  readonly position: Position;
  /** If set, the point stands for four neighbours along this axis. */
  readonly vectorAxis?: number;
  /** Supplies the values that are not computed here. */
  readonly inherited?: (instruction: number) => Value | undefined;
  /** Where this is false the point is only a stand-in, and reports no fault. */
  readonly live?: string;
}

/** Evaluates a kernel's program at one point of its space. Each value is written out when it is first needed. */
export class Point {
  readonly #shader: Shader;
  readonly #body: SizedBody;
  readonly #options: PointOptions;
  readonly #values: Value[] = [];

  constructor(shader: Shader, body: SizedBody, options: PointOptions) {
    this.#shader = shader;
    this.#body = body;
    this.#options = options;
  }

  value(instruction: number): Value {
    this.#values[instruction] ??= this.#options.inherited?.(instruction) ?? this.#named(this.#compute(instruction));
    return this.#values[instruction];
  }

  /** Evaluates everything, so that all loads come before any store. */
  evaluateAll(): void {
    for (const instruction of this.#body.program.instructions.keys()) this.value(instruction);
  }

  /** `offset` moves the store. `mask` says which of a vector's elements are wanted; the others keep their bits. */
  store(index: number, { offset, mask }: { offset?: string; mask?: string } = {}): void {
    const shader = this.#shader;
    const access = this.#body.stores[index];
    const value = this.value(this.#body.program.results[index]);
    const place = shader.address(access, this.#options.position);
    const address = shader.let("address", offset ? `${place} + ${offset}` : place);
    const step = this.#step(access);
    if (step === undefined) shader.store(access, address, toBits(value));
    else if (!this.#isVector(access)) {
      const bits = shader.let("bits", toBits(widen(value, true)));
      for (const e of range(4)) shader.store(access, `${address} + ${e}u * ${step}`, `${bits}[${e}]`);
    } else {
      const bits = shader.var("bits", toBits(widen(value, true)));
      if (mask)
        shader.line(
          `if (!all(${mask})) { ${bits} = select(${shader.accessor("load4", access)}(${address}), ${bits}, ${mask}); }`,
        );
      shader.line(`${shader.accessor("store4", access)}(${address}, ${bits});`);
    }
  }

  #named(value: Value): Value {
    return { ...value, code: this.#shader.let("v", value.code, typeName(value.type, value.wide)) };
  }

  #compute(index: number): Value {
    const instruction = this.#body.program.instructions[index];
    const { type } = instruction;
    const args = instruction.args.map((arg) => this.value(arg));
    const wide = args.some((arg) => arg.wide);
    switch (instruction.op) {
      case "const":
        return constant(instruction.value, type);
      case "number":
        return fromBits(this.#shader.number(this.#body.numbers[instruction.ref]), type, false);
      case "load":
      case "gather":
        return this.#load(this.#body.loads[instruction.ref], type, args[0]);
      case "index":
        return this.#index(this.#body.indices[instruction.ref]);
      case "guard":
        return this.#guard(this.#body.guards[instruction.ref], args, wide);
      default: {
        // Math functions were lowered, and reductions and products are inherited.
        const op = instruction.op as PrimitiveOp;
        const widened = args.map((arg) => widen(arg, wide));
        const result = { code: primitive(op, type, widened), type, wide };
        return type === "f32" && ROUNDING_OPS.has(op) ? pinned(this.#named(result)) : result;
      }
    }
  }

  #load(access: Access, type: ScalarType, gathered: Value | undefined): Value {
    const shader = this.#shader;
    const place = shader.address(access, this.#options.position);
    if (!gathered && this.#isVector(access))
      return fromBits(`${shader.accessor("load4", access)}(${place})`, type, true);
    const address = shader.let("address", place);
    const step = this.#step(access);
    const element = (e: number): string => {
      const terms = [address];
      if (step) terms.push(`${e}u * ${step}`);
      if (gathered) terms.push(`bitcast<u32>(${component(gathered, e)})`);
      return shader.load(access, terms.join(" + "));
    };
    const wide = step !== undefined || gathered?.wide === true;
    return fromBits(wide ? `vec4(${range(4).map(element)})` : element(0), type, wide);
  }

  #index(affine: Affine): Value {
    const shader = this.#shader;
    const terms = [shader.paramOf(affine, "origin", affine.offset), ...shader.steps(affine, this.#options.position)];
    const step = this.#step(affine);
    if (step) terms.push(`vec4u(0, 1, 2, 3) * ${step}`);
    return fromBits(terms.join(" + "), "i32", step !== undefined);
  }

  #guard(site: number, [ok, value, detail]: readonly Value[], wide: boolean): Value {
    const shader = this.#shader;
    const where = shader.param(site);
    shader.declare(REPORT_FAULT);
    shader.when([`!all(${ok.code})`, this.#options.live], () => {
      for (const e of range(wide ? 4 : 1)) {
        shader.line(
          `if (!${component(ok, e)}) { reportFault(${where}, ${component(value, e)}, ${component(detail, e)}); }`,
        );
      }
    });
    return { code: `select(${typeName("i32", wide)}(), ${widen(value, wide).code}, ${ok.code})`, type: "i32", wide };
  }

  /** How far apart the point's four elements are, if they differ. */
  #step(affine: Affine): string | undefined {
    const axis = this.#options.vectorAxis;
    return axis === undefined ? undefined : this.#shader.steps(affine, [{ axis, coordinate: "1u" }])[0];
  }

  #isVector(access: Access): boolean {
    const axis = this.#options.vectorAxis;
    return axis !== undefined && isVectorAlong(access, this.#body.sizes, axis);
  }
}

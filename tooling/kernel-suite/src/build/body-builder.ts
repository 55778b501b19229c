import {
  type Access,
  type Affine,
  type Body,
  Expr,
  type Opcode,
  ProgramBuilder,
  type Reducer,
  type ScalarType,
} from "@kindling/graph";
import type { Job, ViewSpec } from "./job.ts";
import { denseStrides } from "./layout.ts";

/** Writes a kernel's scalar code with `Expr`, making a buffer for each input and output on the way. */
export class BodyBuilder {
  readonly #job: Job;
  readonly #sizes: readonly number[];
  readonly #reduced: readonly boolean[];
  readonly #program = new ProgramBuilder();
  readonly #results: number[] = [];
  readonly #loads: Access[] = [];
  readonly #stores: Access[] = [];
  readonly #indices: Affine[] = [];
  readonly #numbers: number[] = [];
  readonly #guards: number[] = [];
  readonly #loadAt = new Map<number, number>();
  readonly #guardRefs = new Map<object, number>();

  constructor(job: Job, sizes: readonly number[], reduced: readonly boolean[]) {
    this.#job = job;
    this.#sizes = sizes;
    this.#reduced = reduced;
  }

  /** The axes that are not reduced. */
  get rowAxes(): number[] {
    return [...this.#sizes.keys()].filter((axis) => !this.#reduced[axis]);
  }

  /** Loads from a new buffer. The result can also be gathered from. */
  input(spec: ViewSpec = {}): Expr {
    return this.load(this.#job.input(this.#sizes, spec));
  }

  /** Loads one value for each row from a new buffer. */
  rowInput(spec: ViewSpec = {}): Expr {
    return this.input({ order: this.rowAxes, ...spec });
  }

  /** Stores to a new buffer. */
  output(value: Expr, spec: ViewSpec = {}): Access {
    return this.store(this.#job.output(this.#sizes, { type: value.type, ...spec }), value);
  }

  /** Stores one value for each row to a new buffer. */
  rowOutput(value: Expr, spec: ViewSpec = {}): Access {
    return this.output(value, { order: this.rowAxes, ...spec });
  }

  load(access: Access): Expr {
    const ref = this.#loads.push(access) - 1;
    const { type } = this.#job.buffers[access.buffer];
    this.#loadAt.set(this.#program.add({ op: "load", ref }, type), ref);
    return this.#leaf({ op: "load", ref }, type);
  }

  store(access: Access, value: Expr): Access {
    this.#stores.push(access);
    this.#results.push(this.#add(value));
    return access;
  }

  /** By default, the point's position in row-major order. */
  index(strides: readonly number[] = denseStrides(this.#sizes), offset = 0): Expr {
    return this.#leaf({ op: "index", ref: this.#indices.push({ offset, strides }) - 1 }, "i32");
  }

  coordinate(axis: number): Expr {
    return this.index(denseStrides(this.#sizes, [axis]));
  }

  number(value: number, type: ScalarType = "f32"): Expr {
    return this.#leaf({ op: "number", ref: this.#numbers.push(this.#job.number(value, type)) - 1 }, type);
  }

  reduce(reducer: Reducer, value: Expr): Expr {
    return this.#leaf({ op: "reduce", reducer }, value.type, [this.#add(value)]);
  }

  /** A contraction's sum. */
  product(): Expr {
    return this.#leaf({ op: "product" }, "f32");
  }

  finish(): Body {
    return {
      program: this.#program.finish(this.#results),
      loads: this.#loads,
      stores: this.#stores,
      indices: this.#indices,
      numbers: this.#numbers,
      guards: this.#guards,
    };
  }

  /** An instruction enters an expression as the argument numbered like its position. */
  #leaf(opcode: Opcode, type: ScalarType, args: number[] = []): Expr {
    return new Expr({ op: "arg", index: this.#program.add(opcode, type, args) }, type);
  }

  #add(value: Expr): number {
    return this.#program.addExpr(value, (node, type, args) => {
      if (node.op === "arg") return node.index;
      if (node.op === "gather") {
        const ref = this.#loadAt.get(node.index);
        if (ref === undefined) throw new TypeError("only a load can be gathered from");
        return this.#program.add({ op: "gather", ref }, type, args);
      }
      const ref = this.#guardRefs.get(node) ?? this.#guards.push(this.#job.faults.push(node.message) - 1) - 1;
      this.#guardRefs.set(node, ref);
      return this.#program.add({ op: "guard", ref }, type, args);
    });
  }
}

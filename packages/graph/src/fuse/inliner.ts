import { type Argument, accessTo, type Op, readsOf, sameAccess, type Value } from "../flow/dataflow.ts";
import type { FaultMessage } from "../ir/expr.ts";
import type { Access, Affine } from "../ir/kernel.ts";
import { broadcastStrides } from "../record/layout.ts";
import type { ScalarFunction } from "../record/operation.ts";
import { BodyBuilder } from "./body-builder.ts";
import { compose } from "./compose.ts";

/** Bounds a kernel's size, the depth of recursion, and with them the time to compile. */
const MAX_INLINED_OPS = 64;

/** What all the kernels of a plan share while they are built. */
export interface Inlining {
  readonly producers: ReadonlyMap<Value, Op>;
  /** Grows when a map turns out not to fit into its reader. */
  readonly stored: Set<Value>;
  readonly maxBuffers: number;
  readonly sites: { node: number; message: FaultMessage }[];
}

/** An argument with its layout in terms of the kernel's axes. */
type Bound = { readonly arg: Argument; readonly at: Affine };

/** Builds one kernel's scalar code, computing in place the maps that it reads and that are not stored. */
export class Inliner {
  readonly body: BodyBuilder = new BodyBuilder();
  readonly nodes: Set<number> = new Set();
  readonly #plan: Inlining;
  readonly #sizes: readonly number[];
  readonly #results: { access: Access; result: number }[] = [];
  /** For each value, how many reads of it are loads or still undecided. Each such value takes a buffer. */
  readonly #frontier = new Map<Value, number>();
  #inlined = 0;

  constructor(plan: Inlining, sizes: readonly number[]) {
    this.#plan = plan;
    this.#sizes = sizes;
  }

  /** The result of a map whose own dimensions are the kernel's axes. */
  root(op: Op): number {
    for (const { value } of readsOf(op)) this.#count(value, 1);
    if (this.#frontier.size >= this.#plan.maxBuffers) {
      const limit = this.#plan.maxBuffers - 1;
      throw new RangeError(`an op reads ${this.#frontier.size} tensors at once, but this device allows ${limit}`);
    }
    return this.#apply(
      op,
      op.args.map((arg) => ({ arg, at: placeOf(arg, op) })),
    );
  }

  /** The element of a value at `at`. */
  operand(value: Value, at: Affine & Pick<Access, "shift">): number {
    this.#count(value, 1);
    return this.#read(value, at);
  }

  #read(value: Value, at: Affine & Pick<Access, "shift">): number {
    const access = accessTo(value, at);
    const known = this.#results.find((each) => sameAccess(each.access, access));
    if (known) {
      this.#count(value, -1);
      return known.result;
    }
    const result = this.#inline(value, access) ?? this.body.read(access, value.type);
    this.#results.push({ access, result });
    return result;
  }

  #inline(value: Value, reader: Affine): number | undefined {
    const { producers, stored, maxBuffers } = this.#plan;
    const op = producers.get(value);
    if (!op || stored.has(value)) return undefined;

    const bound = op.args.map((arg) => ({ arg, at: compose(this.#sizes, reader, op.layout, placeOf(arg, op)) }));
    const sources = readsOf(op).map((read) => read.value);
    const added = sources.filter((source, i) => !this.#frontier.has(source) && sources.indexOf(source) === i).length;
    const buffers = this.#frontier.size + added - (this.#frontier.get(value) === 1 ? 1 : 0);
    if (this.#inlined === MAX_INLINED_OPS || buffers >= maxBuffers || bound.some(({ at }) => !at)) {
      stored.add(value);
      return undefined;
    }
    this.#inlined++;
    this.#count(value, -1);
    for (const source of sources) this.#count(source, 1);
    return this.body.round(value.format, this.#apply(op, bound as Bound[]));
  }

  #apply(op: Op, bound: readonly Bound[]): number {
    const { body } = this;
    const { fn } = op.operation as { fn: ScalarFunction };
    this.nodes.add(op.node);
    return body.program.addExpr(fn.body, (leaf, type, args) => {
      if (leaf.op === "guard")
        return body.guard(this.#plan.sites.push({ node: op.node, message: leaf.message }) - 1, args);
      const { arg, at } = bound[leaf.index];
      if (arg.kind === "read") {
        const place = { offset: at.offset, strides: at.strides, shift: arg.shift };
        return leaf.op === "gather"
          ? body.read(accessTo(arg.value, place), type, args[0])
          : this.#read(arg.value, place);
      }
      if (leaf.op === "gather") throw new TypeError("only a tensor can be gathered from");
      return arg.kind === "number" ? body.number(arg.slot, type) : body.index(at);
    });
  }

  #count(value: Value, change: number): void {
    const count = (this.#frontier.get(value) ?? 0) + change;
    if (count > 0) this.#frontier.set(value, count);
    else this.#frontier.delete(value);
  }
}

/** Where a map reads an argument, over the dimensions of its output. */
function placeOf(arg: Argument, { layout: { shape } }: Op): Affine {
  if (arg.kind === "number") return { offset: 0, strides: shape.map(() => 0) };
  return { offset: arg.offset, strides: broadcastStrides(arg, shape) };
}

import { accessTo, type Op, type Read, type Region, readsOf, type Value } from "../flow/dataflow.ts";
import type { FusedKernel } from "../flow/fused-kernel.ts";
import { memoryOrder } from "../flow/size-facts.ts";
import type { Matrices } from "../ir/attention.ts";
import type { Access, ContractKernel, CustomBuffer, Kernel } from "../ir/kernel.ts";
import type { Reducer } from "../ir/scalar-ops.ts";
import { broadcastStrides, type Shape } from "../record/layout.ts";
import { type AttentionOperation, programOf } from "../record/operation.ts";
import { BodyBuilder } from "./body-builder.ts";
import { Inliner, type Inlining } from "./inliner.ts";
import { collapse, LOOP, type Nest, nestOf, reorder } from "./nest.ts";
import { quantizer } from "./quantize.ts";

/** Gives each stored result its kernels. It goes backwards, since a reader may decide that a map must be stored. */
export function lower(ops: readonly Op[], plan: Inlining): FusedKernel[] {
  const kernels: FusedKernel[] = [];
  const further = ops.filter(({ operation }) => operation.kind === "output");
  for (const op of ops.toReversed()) {
    if (!plan.stored.has(op.output)) continue;
    const pinned = ["assemble", "scatter", "repeat", "quantize"].includes(op.operation.kind);
    for (const { kernel, inlined } of lowerOp(op, plan, further).reverse()) {
      kernels.push({ kernel, nodes: inlined ? Array.from(inlined.add(op.node)) : [op.node], phase: op.phase, pinned });
    }
  }
  return kernels.reverse();
}

interface Lowered {
  readonly kernel: Kernel;
  readonly inlined?: Set<number>;
}

function lowerOp(op: Op, plan: Inlining, further: readonly Op[]): Lowered[] {
  const { operation, output, layout } = op;
  const reads = op.args as readonly Read[];
  switch (operation.kind) {
    case "map":
      return [loop(plan, layout, output, (inliner) => inliner.root(op))];
    case "reduce":
      return [reduction(plan, op, operation.reducer)];
    case "contract":
      return [{ kernel: contraction(op, operation) }];
    case "assemble": {
      const regions = reads.length > op.regions.length ? [layout, ...op.regions] : op.regions;
      return regions.map((region, i) => copyInto(plan, output, region, reads[i]));
    }
    case "quantize":
      return [{ kernel: quantizer(reads[0], output) }];
    case "scan":
      return [{ kernel: { kind: "scan", reducer: operation.reducer, ...lines(op, reads[0], operation.dim) } }];
    case "sort":
      return [{ kernel: { kind: "sort", descending: operation.descending, ...lines(op, reads[0], operation.dim) } }];
    case "scatter": {
      const { dim, mode } = operation;
      const [base, index, source] = reads;
      const kernel = {
        kind: "scatter",
        mode,
        ...lines(op, source, dim),
        index: alongLines(index.value, index, source.shape, dim),
        targetLength: layout.shape[dim],
      } as const;
      return [copyInto(plan, output, layout, base), { kernel }];
    }
    case "repeat": {
      const copy = (_: unknown, i: number): Lowered => copyInto(plan, output, reads[2 * i + 1], reads[2 * i]);
      return [...Array.from({ length: operation.copies }, copy), { kernel: operation.lower(op) }];
    }
    case "attention": {
      const outputs = further.filter(({ args }) => (args[0] as Read).value === output);
      return [{ kernel: attention(op, operation, outputs) }];
    }
    case "output":
      return [];
    case "custom": {
      const whole = ({ id, type }: Value, shape: Shape): CustomBuffer => ({ buffer: id, type, shape });
      const inputs = op.args.flatMap((arg) => (arg.kind === "read" ? [whole(arg.value, arg.shape)] : []));
      const numbers = op.args.flatMap((arg) => (arg.kind === "number" ? [arg.slot] : []));
      const { source } = operation;
      return [{ kernel: { kind: "custom", source, inputs, numbers, output: whole(output, layout.shape) } }];
    }
  }
}

/** A map that fills a region of a value, walking it in memory order. */
function loop(plan: Inlining, region: Region, target: Value, compute: (inliner: Inliner) => number): Lowered {
  const { shape } = region;
  const inliner = new Inliner(plan, shape);
  const result = inliner.body.encode(target.format, compute(inliner));
  const body = inliner.body.finish([{ access: accessTo(target, region), result }]);
  const nest = nestOf(
    LOOP,
    shape,
    shape.map(() => false),
    body,
  );
  return { kernel: collapse(reorder(nest, memoryOrder(shape, region.strides))), inlined: inliner.nodes };
}

function copyInto(plan: Inlining, target: Value, region: Region, source: Read): Lowered {
  const strides = broadcastStrides(source, region.shape);
  return loop(plan, region, target, (inliner) => inliner.operand(source.value, { ...source, strides }));
}

function reduction(plan: Inlining, { args, output, layout }: Op, reducer: Reducer): Lowered {
  const source = args[0] as Read;
  const { shape } = source;
  const reduced = shape.map((size, dim) => size !== layout.shape[dim]);
  const inliner = new Inliner(plan, shape);
  let result = inliner.operand(source.value, source);
  if (reduced.includes(true)) result = inliner.body.program.add({ op: "reduce", reducer }, output.type, [result]);
  result = inliner.body.encode(output.format, result);
  const access = accessTo(output, { offset: 0, strides: broadcastStrides(layout, shape) });
  const nest = nestOf(LOOP, shape, reduced, inliner.body.finish([{ access, result }]));
  return { kernel: collapse(reorder(nest, memoryOrder(shape, source.strides))), inlined: inliner.nodes };
}

function contraction(
  { args, output, layout }: Op,
  { float16, bfloat16 }: Pick<ContractKernel, "float16" | "bfloat16">,
): Nest {
  const [left, right] = args as readonly Read[];
  const rank = layout.shape.length;
  const depth = left.shape.map((_, axis) => axis).slice(rank);
  const body = new BodyBuilder();
  const access = { buffer: output.id, offset: 0, strides: [...layout.strides, ...depth.map(() => 0)] };
  const nest: Nest = {
    kind: "contract",
    sizes: left.shape,
    reduced: left.shape.map((_, axis) => axis >= rank),
    left: accessTo(left.value, left),
    right: accessTo(right.value, right),
    float16,
    bfloat16,
    ...body.finish([{ access, result: body.program.add({ op: "product" }, "f32") }]),
  };
  return collapse(reorder(nest, [...memoryOrder(layout.shape, layout.strides), ...depth]));
}

/** Further outputs that nothing needs are gone by now, and so are not stored. */
function attention(op: Op, operation: AttentionOperation, further: readonly Op[]): Kernel {
  const { hasBand, dropout } = operation;
  const matrices = (value: Value, region: Region): Matrices => ({ ...accessTo(value, region), sizes: region.shape });
  const loads = readsOf(op).map((read, i) => [operation.loads[i], matrices(read.value, read)]);
  const stores = [op, ...further].map(({ operation: own, output, layout }) => [
    operation.stores[own.kind === "output" ? own.index : 0],
    matrices(output, layout),
  ]);
  const [scale, ...numbers] = op.args.flatMap((arg) => (arg.kind === "number" ? [arg.slot] : []));
  return {
    kind: "attention",
    loads: Object.fromEntries(loads),
    stores: Object.fromEntries(stores),
    scale,
    band: hasBand ? [numbers[0], numbers[1]] : undefined,
    dropout: dropout ? { program: programOf(dropout), numbers: numbers.slice(hasBand ? 2 : 0) } : undefined,
  };
}

function lines(
  { output, layout }: Op,
  source: Read,
  dim: number,
): { sizes: number[]; type: "f32" | "i32"; source: Access; target: Access } {
  const { shape, value } = source;
  return {
    sizes: lineAxes(shape, dim).map((axis) => shape[axis]),
    type: value.type === "f32" ? "f32" : "i32",
    source: alongLines(value, source, shape, dim),
    target: alongLines(output, layout, shape, dim),
  };
}

function alongLines(value: Value, region: Region, shape: Shape, dim: number): Access {
  return { ...accessTo(value, region), strides: lineAxes(shape, dim).map((axis) => region.strides[axis]) };
}

function lineAxes(shape: Shape, dim: number): number[] {
  return [...shape.keys()].filter((axis) => axis !== dim && shape[axis] > 1).concat(dim);
}

import type { Backend } from "../backend.ts";
import type { Buffered, TimedCall } from "../flow/buffered.ts";
import { countBuffers, stagesOf } from "../ir/analysis.ts";
import { oncePerKernel } from "../ir/call.ts";
import type { Access, Kernel } from "../ir/kernel.ts";
import type { Instruction } from "../ir/program.ts";
import { denseStrides } from "../record/layout.ts";
import { BodyBuilder, type Store, storesOf } from "./body-builder.ts";
import { collapse, isNest, LOOP, type Nest, type NewAxis, nestOf, reindex, reorder, rowsOf } from "./nest.ts";

/**
 * Where the backend asks for it, makes two kernels of a long reduction or contraction: one that reduces its parts
 * side by side, and one that combines them, in a fixed order, and does the rest of the work for each row.
 */
export function splitReductions(given: Buffered, backend: Backend): Buffered {
  const [buffers, lengths] = [given.buffers.slice(), given.lengths.slice()];
  const halvesOf = oncePerKernel((kernel) => split(kernel, backend));
  const calls: TimedCall[] = [];
  given.calls.forEach((call) => {
    const halves = halvesOf(call.kernel);
    if (!halves) {
      calls.push(call);
      return;
    }
    const { numbers, nodes, time } = call;
    const added = halves.partials.map(({ format, length }) => {
      buffers.push({ format, input: -1, node: -1, first: time, last: time, isLate: false });
      return lengths.push(length) - 1;
    });
    const own = call.buffers.concat(added);
    for (const kernel of halves.kernels) calls.push({ kernel, buffers: own, numbers, nodes, time });
  });
  return { calls, buffers, lengths };
}

interface Halves {
  readonly kernels: readonly Nest[];
  /** The buffers between them, which are numbered after those of the whole kernel. */
  readonly partials: readonly { readonly format: "f32" | "i32"; readonly length: number }[];
}

type AddBuffer = (format: "f32" | "i32", length: number) => number;

function split(whole: Kernel, backend: Backend): Halves | null {
  if (!isNest(whole) || !whole.reduced.includes(true)) return null;
  if (whole.kind === "loop" && stagesOf(whole).passes !== 1) return null;
  const { kernel, count, length } = cuttableForms(whole)
    .map((form) => cutOf(form, backend))
    .reduce((best, cut) => (cut.count > 2 * best.count ? cut : best));
  if (count < 2) return null;

  const partials: Halves["partials"][number][] = [];
  // A call's kernel uses each of its buffers.
  const first = countBuffers(kernel);
  const places = planPartials(kernel, count, (format, size) => first + partials.push({ format, length: size }) - 1);
  const kernels = [reduceParts(kernel, places, count, length), combineParts(kernel, places, count)];
  return kernels.every((each) => countBuffers(each) <= backend.limits.maxBuffers) ? { kernels, partials } : null;
}

/** Only the outermost reduced axis is cut. Where that is short, as a small batch is, the next may take its place. */
function cuttableForms(nest: Nest): Nest[] {
  const { sizes, reduced } = nest;
  const outer = reduced.indexOf(true);
  if (!reduced[outer + 1] || outer + 2 >= sizes.length || sizes[outer + 1] <= sizes[outer]) return [nest];
  return [nest, reorder(nest, [...sizes.keys()].toSpliced(outer, 2, outer + 1, outer))];
}

function cutOf(kernel: Nest, backend: Backend): { kernel: Nest; count: number; length: number } {
  const outer = kernel.sizes[kernel.reduced.indexOf(true)];
  const length = Math.ceil(outer / backend.split(kernel));
  return { kernel, count: Math.ceil(outer / length), length };
}

function isSum({ op }: Instruction): boolean {
  return op === "reduce" || op === "product";
}

/** For each reduction's position in the program, where its first part goes. Parts are a row count apart. */
function planPartials(nest: Nest, count: number, addBuffer: AddBuffer): Map<number, Access> {
  const rowShape = nest.sizes.map((size, axis) => (nest.reduced[axis] ? 1 : size));
  const strides = denseStrides(rowShape).map((stride, axis) => (nest.reduced[axis] ? 0 : stride));
  const each = count * rowsOf(nest);
  const partials = new Map<number, Access>();
  for (const type of ["f32", "i32"] as const) {
    const sums = [...nest.program.instructions.entries()].filter(([, sum]) => isSum(sum) && sum.type === type);
    if (sums.length === 0) continue;
    const id = addBuffer(type, sums.length * each);
    sums.forEach(([position], i) => {
      partials.set(position, { buffer: id, offset: i * each, strides });
    });
  }
  return partials;
}

function reduceParts(nest: Nest, partials: ReadonlyMap<number, Access>, count: number, length: number): Nest {
  const stages = nest.kind === "loop" ? stagesOf(nest) : null;
  const builder = new BodyBuilder();
  const moved = builder.include(nest, ({ op }, i) =>
    op === "guard" && stages?.stage[i] ? dropped(builder) : undefined,
  );
  const stores: Store[] = [
    ...storesOf(nest, moved).filter((_, i) => stages?.storesPerPoint[i]),
    ...[...partials].map(([position, access]) => ({ access, result: moved[position] })),
  ];
  const parts = { count, length, stride: rowsOf(nest) };
  return Object.assign(nestOf(nest, nest.sizes, nest.reduced, builder.finish(stores)), { parts });
}

function combineParts(nest: Nest, partials: ReadonlyMap<number, Access>, count: number): Nest {
  const stages = nest.kind === "loop" ? stagesOf(nest) : null;
  const rowAxes = nest.sizes.flatMap((size, from): NewAxis[] =>
    nest.reduced[from] ? [] : [{ size, reduced: false, from, step: 1 }],
  );
  const rowWise = reindex(nest, [{ size: count, reduced: true, from: -1, step: 0 }, ...rowAxes]);
  const builder = new BodyBuilder();
  const moved = builder.include(rowWise, (instruction, i) => {
    if (instruction.op === "guard" && stages?.perPoint[i]) return dropped(builder);
    const partial = partials.get(i);
    if (!partial) return undefined;
    const strides = [rowsOf(nest), ...rowAxes.map(({ from }) => partial.strides[from])];
    const reducer = instruction.op === "reduce" ? instruction.reducer : "sum";
    const part = builder.load({ ...partial, strides }, instruction.type);
    return builder.program.add({ op: "reduce", reducer }, instruction.type, [part]);
  });
  const stores = storesOf(rowWise, moved).filter((_, i) => !stages?.storesPerPoint[i]);
  return collapse(nestOf(LOOP, rowWise.sizes, rowWise.reduced, builder.finish(stores)));
}

/** Stands in for a guard that the other kernel checks. */
function dropped(builder: BodyBuilder): number {
  return builder.program.add({ op: "const", value: 0 }, "i32");
}

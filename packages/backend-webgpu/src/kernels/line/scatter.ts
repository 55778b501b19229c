import { type Access, type LoopKernel, ProgramBuilder, type ScatterKernel } from "@kindling/graph";
import { ceilDiv } from "../../integers.ts";
import { type Launch, Shader, THREADS } from "../../wgsl/shader.ts";
import { loopLaunch } from "../loop/loop.ts";
import type { ReserveScratch, Target } from "../target.ts";
import { divide, Lines } from "./lines.ts";
import { sortedScatter } from "./sorted-scatter.ts";

/** A thread takes this many elements in turn before it pays to share them out. */
const SHORT_LINE = 64;
const FEW_BINS = 256;
/** Enough to fill a device. */
const MANY_THREADS = 32768;

/** Every method adds floats in an order that depends only on the sizes and the indices. */
export function scatterLaunches(kernel: ScatterKernel, target: Target, reserve: ReserveScratch): Launch[] {
  const lines = new Lines(kernel.sizes, [kernel.source, kernel.index, kernel.target]);
  const { mode, type, targetLength } = kernel;
  if (lines.length <= SHORT_LINE || lines.count > MANY_THREADS / 2) return [inOrder(kernel, lines, 1)];
  if (mode === "add" && targetLength <= FEW_BINS) {
    const parts = Math.min(ceilDiv(lines.length, SHORT_LINE), Math.floor(MANY_THREADS / lines.count));
    const bins = lines.columnMajor(reserve(parts * targetLength * lines.count));
    return [inOrder(kernel, lines, parts, bins), loopLaunch(sumOfBins(kernel, lines, parts, bins), target)];
  }
  return mode === "add" && type === "i32" ? [atomically(kernel, lines)] : sortedScatter(kernel, lines, reserve);
}

/** One thread for each part of each line. With `bins`, each part fills a set of its own in place of the target. */
function inOrder(kernel: ScatterKernel, lines: Lines, parts: number, bins?: Access): Launch {
  const { source, index, type, mode } = kernel;
  const shader = new Shader();
  const [part, lineIndex] = divide(shader, shader.globalThread(lines.count * parts), lines.count);
  const line = lines.axes.locate(shader, lineIndex);
  const target = bins ?? kernel.target;
  const targetLength = shader.param(kernel.targetLength);
  const addressOf = (bin: string): string => lines.address(shader, target, line, `${part} * ${targetLength} + ${bin}`);
  if (bins) shader.loop("bin", "0u", targetLength, 1, (bin) => shader.store(bins, addressOf(bin), "0u"));
  // Parts interleave, so that neighbouring threads read neighbouring elements of a single line.
  shader.block(`for (var j = ${part}; j < ${shader.param(lines.length)}; j += ${shader.param(parts)})`, () => {
    const bin = shader.let("bin", shader.load(index, lines.address(shader, index, line, "j")));
    const value = shader.let("value", shader.load(source, lines.address(shader, source, line, "j"), type));
    shader.when([`${bin} < ${targetLength}`], () => {
      const address = shader.let("address", addressOf(bin));
      shader.store(target, address, mode === "add" ? `${shader.load(target, address, type)} + ${value}` : value);
    });
  });
  return shader.finish(ceilDiv(lines.count * parts, THREADS));
}

/** Adds every part's bins to the target. */
function sumOfBins(
  { sizes, target, targetLength, type }: ScatterKernel,
  lines: Lines,
  parts: number,
  bins: Access,
): LoopKernel {
  const builder = new ProgramBuilder();
  const [part, before] = [0, 1].map((ref) => builder.add({ op: "load", ref }, type));
  const total = builder.add({ op: "add" }, type, [before, builder.add({ op: "reduce", reducer: "sum" }, type, [part])]);
  const inPlace = { ...target, strides: [0, ...target.strides] };
  return {
    kind: "loop",
    sizes: [parts, ...sizes.with(-1, targetLength)],
    reduced: [true, ...sizes.map(() => false)],
    program: builder.finish([total]),
    loads: [{ ...bins, strides: [targetLength * lines.count, ...bins.strides] }, inPlace],
    stores: [inPlace],
    indices: [],
    numbers: [],
    guards: [],
  };
}

/** Integer sums are the same in any order. */
function atomically({ source, index, target, targetLength }: ScatterKernel, lines: Lines): Launch {
  const shader = new Shader();
  const [j, lineIndex] = divide(shader, shader.globalThread(lines.count * lines.length), lines.count);
  const line = lines.axes.locate(shader, lineIndex);
  const bin = shader.let("bin", shader.load(index, lines.address(shader, index, line, j)));
  shader.when([`${bin} < ${shader.param(targetLength)}`], () => {
    const value = shader.load(source, lines.address(shader, source, line, j));
    shader.line(`${shader.accessor("add", target)}(${lines.address(shader, target, line, bin)}, ${value});`);
  });
  return shader.finish(ceilDiv(lines.count * lines.length, THREADS));
}

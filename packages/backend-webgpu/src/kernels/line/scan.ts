import { type Access, identityOf, type ScanKernel } from "@kindling/graph";
import { ceilDiv, powerOfTwo, range } from "../../integers.ts";
import { constant } from "../../wgsl/scalar.ts";
import { type Launch, Shader, THREADS } from "../../wgsl/shader.ts";
import type { ReserveScratch } from "../target.ts";
import { divide, Lines } from "./lines.ts";

const ELEMENTS_PER_THREAD = 8;
const BLOCK = THREADS * ELEMENTS_PER_THREAD;

/** A line longer than a block is scanned in three steps: the blocks' totals, the scan of those, and the blocks. */
export function scanLaunches(kernel: ScanKernel, reserve: ReserveScratch): Launch[] {
  const lines = new Lines(kernel.sizes, [kernel.source, kernel.target]);
  const blocks = ceilDiv(lines.length, BLOCK);
  if (blocks === 1) return [blockScan(kernel, lines, {})];
  const [totals, carries] = range(2).map(() => lines.rowMajor(reserve(lines.count * blocks), blocks));
  return [
    blockScan(kernel, lines, { totals }),
    ...scanLaunches({ ...kernel, sizes: kernel.sizes.with(-1, blocks), source: totals, target: carries }, reserve),
    blockScan(kernel, lines, { carries }),
  ];
}

/**
 * Each thread scans a few elements, and the threads of a block scan their totals in workgroup memory. Short lines
 * share a workgroup. With `totals` it stores only each block's total; with `carries` it starts from earlier blocks'.
 */
function blockScan(
  kernel: ScanKernel,
  lines: Lines,
  { totals, carries }: { totals?: Access; carries?: Access },
): Launch {
  const { source, target, type, reducer } = kernel;
  const shader = new Shader();
  const operator = reducer === "sum" ? "+" : "*";
  const lanes = Math.min(THREADS, powerOfTwo(lines.length / ELEMENTS_PER_THREAD));
  const blocks = ceilDiv(lines.length, BLOCK);
  const lane = shader.let("lane", `thread % ${lanes}u`);
  const task = shader.let("task", `group * ${THREADS / lanes}u + thread / ${lanes}u`);
  const [lineIndex, block] = divide(shader, task, blocks);
  const live = shader.let("live", `${lineIndex} < ${shader.param(lines.count)}`);
  const line = lines.axes.locate(shader, lineIndex);
  const first = shader.let("first", `${block} * ${BLOCK}u + ${lane} * ${ELEMENTS_PER_THREAD}u`);
  const length = shader.let("length", `select(0u, ${shader.param(lines.length)}, ${live})`);
  const eachElement = (write: (element: string, i: number) => void): void => {
    for (const i of range(ELEMENTS_PER_THREAD))
      shader.when([`${first} + ${i}u < ${length}`], () => write(`${first} + ${i}u`, i));
  };

  const identity = shader.let("identity", constant(identityOf(reducer, type), type).code);
  const running = range(ELEMENTS_PER_THREAD).map(() => shader.var("running", identity));
  eachElement((element, i) =>
    shader.line(`${running[i]} = ${shader.load(source, lines.address(shader, source, line, element), type)};`),
  );
  for (let i = 1; i < ELEMENTS_PER_THREAD; i++) shader.line(`${running[i]} ${operator}= ${running[i - 1]};`);

  shader.declare(`var<workgroup> upTo: array<${type}, ${THREADS}>;`);
  shader.line(`upTo[thread] = ${running.at(-1)};`, "workgroupBarrier();");
  const earlier = (distance: number): string => {
    const value = shader.var("earlier", identity);
    shader.line(`if (${lane} >= ${distance}u) { ${value} = upTo[thread - ${distance}u]; }`);
    return value;
  };
  for (let distance = 1; distance < lanes; distance *= 2) {
    const value = earlier(distance);
    shader.line("workgroupBarrier();", `upTo[thread] ${operator}= ${value};`, "workgroupBarrier();");
  }

  if (totals) {
    shader.when([live, `${lane} == ${lanes - 1}u`], () =>
      shader.store(totals, lines.address(shader, totals, line, block), "upTo[thread]"),
    );
  } else {
    const before = earlier(1);
    if (carries) {
      const carry = shader.load(carries, lines.address(shader, carries, line, `${block} - 1u`), type);
      shader.line(`if (${live} && ${block} > 0u) { ${before} ${operator}= ${carry}; }`);
    }
    eachElement((element, i) =>
      shader.store(target, lines.address(shader, target, line, element), `${before} ${operator} ${running[i]}`),
    );
  }
  return shader.finish(ceilDiv(lines.count * blocks, THREADS / lanes));
}

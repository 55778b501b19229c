import type { Access, SortKernel } from "@kindling/graph";
import { ceilDiv, powerOfTwo } from "../../integers.ts";
import { type Launch, type Position, Shader, THREADS } from "../../wgsl/shader.ts";
import type { ReserveScratch } from "../target.ts";
import { divide, Lines } from "./lines.ts";

/** Lines in sorted runs: each element's key, if it is still needed, and the position it came from. */
export interface Sorted {
  readonly keys?: Access;
  readonly positions: Access;
}

/**
 * A merge sort in which every element finds its own place: by counting within a block, and then by binary search
 * in the runs that its own is merged with. `keys` receives unsigned keys that are equal where the elements are.
 */
export function sortLaunches(kernel: SortKernel, reserve: ReserveScratch, keys?: Access): Launch[] {
  const lines = new Lines(kernel.sizes, [kernel.source, kernel.target]);
  const elements = lines.count * lines.length;
  // A small sort is bound by the number of launches, and a large one by the number of comparisons.
  const [longestBlock, ways] = elements <= 65536 || lines.length <= THREADS ? [THREADS, 16] : [32, 4];
  const block = Math.min(longestBlock, powerOfTwo(lines.length));
  const buffers: Required<Sorted>[] = [];
  const between = (pass: number): Required<Sorted> => {
    buffers[pass % 2] ??= { keys: lines.rowMajor(reserve(elements)), positions: lines.rowMajor(reserve(elements)) };
    return buffers[pass % 2];
  };
  const after = (pass: number, run: number): Sorted =>
    run < lines.length ? between(pass) : { keys, positions: kernel.target };

  const launches = [sortBlocks(kernel, lines, block, after(0, block))];
  for (let run = block, pass = 1; run < lines.length; run *= ways, pass++) {
    launches.push(mergeRuns(lines, run, ways, between(pass - 1), after(pass, run * ways)));
  }
  return launches;
}

const KEYS = {
  i32: "fn keyOf(bits: u32) -> u32 { return bits ^ 0x80000000u; }",
  f32: `fn keyOf(bits: u32) -> u32 {
let magnitude = bits & 0x7fffffffu;
if (magnitude > 0x7f800000u) { return 0xffffffffu; }
return select(0x80000000u - magnitude, 0x80000000u + magnitude, bits == magnitude);
}`,
};

function sortBlocks({ source, type, descending }: SortKernel, lines: Lines, block: number, to: Sorted): Launch {
  const shader = new Shader();
  const blocks = ceilDiv(lines.length, block);
  const width = shader.param(block);
  const [task, own] = divide(shader, shader.let("index", `group * ${THREADS}u + thread`), block);
  const [lineIndex, blockIndex] = divide(shader, task, blocks);
  const line = lines.axes.locate(shader, lineIndex);
  const first = shader.let("first", `${blockIndex} * ${width}`);
  const count = shader.let("count", `min(${width}, ${shader.param(lines.length)} - ${first})`);
  const live = shader.let("live", `${lineIndex} < ${shader.param(lines.count)} && ${own} < ${count}`);

  shader.declare(KEYS[type]);
  shader.declare(`var<workgroup> keys: array<u32, ${THREADS}>;`);
  const bits = shader.load(source, lines.address(shader, source, line, `${first} + ${own}`));
  shader.line(`if (${live}) { keys[thread] = keyOf(${bits}) ^ ${shader.param(descending ? -1 : 0)}; }`);
  shader.line("workgroupBarrier();", `if (!${live}) { return; }`);
  const key = shader.let("key", "keys[thread]");
  const rank = shader.var("rank", first);
  shader.loop("i", "0u", count, 1, (i) => {
    const other = shader.let("other", `keys[thread - ${own} + ${i}]`);
    shader.line(`${rank} += u32(select((${other} < ${key}), (${other} <= ${key}), (${i} < ${own})));`);
  });
  place(shader, lines, line, to, rank, key, `${first} + ${own}`);
  return shader.finish(ceilDiv(lines.count * blocks * block, THREADS));
}

function mergeRuns(lines: Lines, run: number, ways: number, from: Required<Sorted>, to: Sorted): Launch {
  const shader = new Shader();
  const [lineIndex, element] = divide(shader, shader.globalThread(lines.count * lines.length), lines.length);
  const line = lines.axes.locate(shader, lineIndex);
  const read = (access: Access, at: string): string => shader.load(access, lines.address(shader, access, line, at));
  const [length, runLength] = [shader.param(lines.length), shader.param(run)];
  const mergedLength = shader.param(Math.min(run * ways, lines.length));
  const key = shader.let("key", read(from.keys, element));
  const own = shader.let("own", `${element} - ${element} % ${runLength}`);
  const first = shader.let("first", `${element} - ${element} % ${mergedLength}`);
  const rank = shader.var("rank", `${first} + ${element} - ${own}`);
  shader.block(
    `for (var start = ${first}; start < min(${first} + ${mergedLength}, ${length}); start += ${runLength})`,
    () => {
      // Equal keys in an earlier run come first, which keeps the sort stable.
      shader.line(`if (start == ${own}) { continue; }
var low = start;
var high = min(start + ${runLength}, ${length});
while (low < high) {
let middle = (low + high) / 2u;
let other = ${read(from.keys, "middle")};
if (other < ${key} || (other == ${key} && start < ${own})) { low = middle + 1u; } else { high = middle; }
}
${rank} += low - start;`);
    },
  );
  place(shader, lines, line, to, rank, key, read(from.positions, element));
  return shader.finish(ceilDiv(lines.count * lines.length, THREADS));
}

function place(
  shader: Shader,
  lines: Lines,
  line: Position,
  to: Sorted,
  rank: string,
  key: string,
  position: string,
): void {
  shader.store(to.positions, lines.address(shader, to.positions, line, rank), position);
  if (to.keys) shader.store(to.keys, lines.address(shader, to.keys, line, rank), key);
}

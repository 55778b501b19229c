import { FunctionBuilder } from "../../builder/function.ts";
import { type Int, i32 } from "../../builder/int.ts";
import { i32v, LANE_NUMBERS, MIN_LANES, type Vec, vec } from "../../builder/vector.ts";
import { panelBytes } from "./tiling.ts";

const upTo = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

/**
 * `pack(panels, source, lineOffsets, lines, depthOffsets, depth)` copies an operand's *lines* (the left one's rows or
 * the right one's columns) into panels of `width` lines, each stored depth by depth, as the micro-kernel reads them.
 * It moves a vector of lines at a time, with vector loads wherever the offsets are adjacent, and follows the source's
 * order. The last line is repeated up to a `multiple` of lines.
 */
export function pack(lanes: number, width: number, multiple: number): FunctionBuilder {
  const fn = new FunctionBuilder(6, lanes);
  const [panels, source, lineOffsets, lines, depthOffsets, depth] = fn.parameters;
  const pitch = fn.let(panelBytes(depth, width, lanes));
  const paddedLines = fn.let(lines.add(multiple - 1).and(-multiple));
  const adjacent = fn.let(i32v.shl(LANE_NUMBERS, 2));

  const entry = (table: Int, index: Int): Int => fn.let(table.add(index.shl(2)));
  const addresses = (at: Int, count: number): Int[] => upTo(count).map((i) => fn.let(source.add(i32.load(at, 4 * i))));
  const areAdjacent = (at: Int): Int => i32v.allTrue(i32v.eq(vec.load(at), i32v.add(vec.loadSplat(at), adjacent)));
  const panelAt = (line: Int): Int => panels.add(line.div(width).mul(pitch)).add(line.rem(width).shl(2));
  const storeBlock = (target: Int, block: readonly Vec[]): void => {
    for (const [i, vector] of block.entries()) fn.do(vec.store(target, vector, 4 * width * i));
  };
  /** Moves a vector of lines by four steps of depth, where nothing is adjacent. */
  const gatherBlock = (target: Int, byLine: Int, steps: readonly Int[]): void => {
    if (lanes === MIN_LANES) {
      const offsets = upTo(lanes).map((i) => fn.let(i32.load(byLine, 4 * i)));
      storeBlock(
        target,
        steps.map((step) => vec.gather(offsets.map((offset) => step.add(offset)))),
      );
      return;
    }
    fn.for(0, 4 * lanes, 16, (four) => {
      const [from, to] = [fn.let(byLine.add(four)), fn.let(target.add(four))];
      for (const i of upTo(4)) {
        const offset = fn.let(i32.load(from, 4 * i));
        for (const [k, step] of steps.entries()) fn.do(i32.store(to, i32.load(step.add(offset)), 4 * (width * k + i)));
      }
    });
  };

  const alongLines = (): void =>
    fn.for(0, depth, MIN_LANES, (k) => {
      const starts = addresses(entry(depthOffsets, k), MIN_LANES);
      fn.for(0, paddedLines, lanes, (line) => {
        const byLine = entry(lineOffsets, line);
        const target = fn.let(panelAt(line).add(k.mul(4 * width)));
        fn.if(
          areAdjacent(byLine),
          () => storeBlock(target, loadEach(fn, starts, i32.load(byLine))),
          () => gatherBlock(target, byLine, starts),
        );
      });
    });

  const alongDepth = (): void =>
    fn.for(0, paddedLines, lanes, (line) => {
      const byLine = entry(lineOffsets, line);
      const starts = addresses(byLine, lanes);
      const panel = fn.let(panelAt(line));
      fn.for(0, depth, lanes, (k) => {
        const byDepth = entry(depthOffsets, k);
        const target = fn.let(panel.add(k.mul(4 * width)));
        fn.if(
          areAdjacent(byDepth),
          () => storeBlock(target, transpose(fn, loadEach(fn, starts, i32.load(byDepth)))),
          () =>
            fn.for(0, depth.sub(k).min(lanes), MIN_LANES, (four) =>
              gatherBlock(fn.let(target.add(four.mul(4 * width))), byLine, addresses(entry(byDepth, four), MIN_LANES)),
            ),
        );
      });
    });

  // A run of adjacent offsets may end just after the start, so look in two places.
  const hasRuns = (table: Int, count: Int): Int =>
    areAdjacent(table).or(count.gt(lanes).and(areAdjacent(table.add(4 * lanes))));
  fn.if(hasRuns(lineOffsets, paddedLines).or(hasRuns(depthOffsets, depth).eq(0)), alongLines, alongDepth);
  return fn;
}

function loadEach(fn: FunctionBuilder, starts: readonly Int[], offset: Int): Vec[] {
  const shared = fn.let(offset);
  return starts.map((start) => fn.let(vec.load(start.add(shared))));
}

/** Transposes each block of 4 by 4 where it is, and then the blocks themselves. Each shuffle is one instruction. */
function transpose(fn: FunctionBuilder, rows: readonly Vec[]): Vec[] {
  const interleave = (x: Vec, y: Vec): Vec[] =>
    [0, 2].map((first) =>
      fn.let(vec.shuffle(x, y, (lane, lanes) => (lane & ~3) + first + ((lane & 3) >> 1) + (lane & 1) * lanes)),
    );
  let result = upTo(rows.length / 4).flatMap((group) => {
    const [a, b, c, d] = rows.slice(4 * group);
    const [[acLow, acHigh], [bdLow, bdHigh]] = [interleave(a, c), interleave(b, d)];
    return [...interleave(acLow, bdLow), ...interleave(acHigh, bdHigh)];
  });
  /** The even fours of lanes of both vectors, and the odd ones. */
  const deal = (x: Vec, y: Vec): Vec[] =>
    [0, 4].map((first) => fn.let(vec.shuffle(x, y, (lane) => 2 * (lane & ~3) + first + (lane & 3))));
  for (let distance = 4; distance < rows.length; distance *= 2) {
    result = [...result];
    for (const i of upTo(rows.length).filter((row) => !(row & distance))) {
      [result[i], result[i + distance]] = deal(result[i], result[i + distance]);
    }
  }
  return result;
}

import { type Access, BLOCK, FORMATS, type Format } from "@kindling/graph";
import { FunctionBuilder } from "../../builder/function.ts";
import { type Int, i32 } from "../../builder/int.ts";
import { i32v, LANE_NUMBERS, MIN_LANES, type Vec, vec } from "../../builder/vector.ts";
import type { Target } from "../../codegen/target.ts";
import { Reader, unitOf } from "./reader.ts";
import { panelBytes, tilingOf } from "./tiling.ts";

export const upTo = (count: number): number[] => Array.from({ length: count }, (_, i) => i);

/** What a packer's code depends on in its operand. */
export interface Source {
  readonly format: Format;
  /** Whether adjacent elements can be read as a vector. In blocks, that takes the other axes to step by whole ones. */
  readonly hasVectors: boolean;
}

export function sourceOf({ format = "f32", offset, strides }: Access): Source {
  const ragged = [offset, ...strides].filter((step) => step % BLOCK !== 0);
  return { format, hasVectors: !FORMATS[format].scaled || (offset % BLOCK === 0 && ragged.length <= 1) };
}

const FLOATS: Source = { format: "f32", hasVectors: true };

/**
 * `pack(panels, source, lineOffsets, lines, depthOffsets, depth, ...blocks)` decodes an operand's *lines* (the left one's rows or
 * the right one's columns) into panels of a tile's lines, each stored depth by depth, as the micro-kernel reads them.
 * It moves a vector of lines at a time, with vector loads wherever the offsets are adjacent, and follows the source's
 * order. What a tile reads past the last line may be anything.
 */
export function pack(target: Target, side: "left" | "right", { format, hasVectors }: Source = FLOATS): FunctionBuilder {
  const { lanes, panelRows, tileColumns } = tilingOf(target);
  const width = side === "left" ? panelRows : tileColumns;
  const multiple = side === "left" || target.machineCode ? lanes : tileColumns;
  const { scaled } = FORMATS[format];
  const fn = new FunctionBuilder(scaled ? 8 : 6, lanes);
  const [panels, source, lineOffsets, lines, depthOffsets, depth, ...blocks] = fn.parameters;
  const reader = new Reader(fn, target, format, blocks);
  const pitch = fn.let(panelBytes(depth, width, lanes));
  const paddedLines = fn.let(lines.add(multiple - 1).and(-multiple));
  const adjacent = fn.let(i32v.shl(LANE_NUMBERS, Math.log2(unitOf(format))));

  const entry = (table: Int, index: Int): Int => fn.let(table.add(index.shl(2)));
  const addresses = (at: Int, count: number): Int[] => upTo(count).map((i) => fn.let(source.add(i32.load(at, 4 * i))));
  /** Lanes past a `count` may read what follows the operand, for which the heap leaves room. */
  const areAdjacent = (at: Int, count?: Int): Int => {
    const inRun = i32v.eq(vec.load(at), i32v.add(vec.loadSplat(at), adjacent));
    if (scaled) return i32v.allTrue(inRun).and(i32.load(at).rem(lanes).eq(0));
    return i32v.allTrue(count ? vec.or(inRun, i32v.le(i32v.splat(count), LANE_NUMBERS)) : inRun);
  };
  const loadEach = (starts: readonly Int[], offset: Int): Vec[] => {
    const shared = fn.let(offset);
    return starts.map((start) => reader.vector(start.add(shared)));
  };
  const ifAdjacent = (at: Int, byVectors: () => void, byElements: () => void, count?: Int): void =>
    hasVectors ? fn.if(areAdjacent(at, count), byVectors, byElements) : byElements();
  const panelAt = (line: Int): Int => panels.add(line.div(width).mul(pitch)).add(line.rem(width).shl(2));
  const storeBlock = (corner: Int, block: readonly Vec[]): void => {
    for (const [i, vector] of block.entries()) fn.do(vec.store(corner, vector, 4 * width * i));
  };
  /** Moves a vector of lines by four steps of depth, where nothing is adjacent. */
  const gatherBlock = (corner: Int, byLine: Int, steps: readonly Int[]): void => {
    if (format !== "f32") {
      fn.for(0, 4 * lanes, 4, (lane) => {
        const offset = fn.let(i32.load(byLine.add(lane)));
        for (const [k, step] of steps.entries()) {
          fn.do(vec.storeLane(corner.add(lane).add(4 * width * k), reader.splat(step.add(offset)), 0));
        }
      });
      return;
    }
    if (lanes === MIN_LANES) {
      const offsets = upTo(lanes).map((i) => fn.let(i32.load(byLine, 4 * i)));
      storeBlock(
        corner,
        steps.map((step) => vec.gather(offsets.map((offset) => step.add(offset)))),
      );
      return;
    }
    fn.for(0, 4 * lanes, 16, (four) => {
      const [from, to] = [fn.let(byLine.add(four)), fn.let(corner.add(four))];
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
        const corner = fn.let(panelAt(line).add(k.mul(4 * width)));
        ifAdjacent(
          byLine,
          () => storeBlock(corner, loadEach(starts, i32.load(byLine))),
          () => gatherBlock(corner, byLine, starts),
          lines.sub(line),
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
        const corner = fn.let(panel.add(k.mul(4 * width)));
        ifAdjacent(
          byDepth,
          () => storeBlock(corner, transpose(fn, loadEach(starts, i32.load(byDepth)))),
          () =>
            fn.for(0, depth.sub(k).min(lanes), MIN_LANES, (four) =>
              gatherBlock(fn.let(corner.add(four.mul(4 * width))), byLine, addresses(entry(byDepth, four), MIN_LANES)),
            ),
        );
      });
    });

  // A run of adjacent offsets may end just after the start, so look in two places.
  const hasRuns = (table: Int, count: Int): Int =>
    areAdjacent(table, count).or(count.gt(lanes).and(areAdjacent(table.add(4 * lanes))));
  if (!hasVectors) alongLines();
  else fn.if(hasRuns(lineOffsets, lines).or(hasRuns(depthOffsets, depth).eq(0)), alongLines, alongDepth);
  return fn;
}

/** In each four lanes: the first two of `x` and `y` in turn, and their last two. */
export function interleave(fn: FunctionBuilder, x: Vec, y: Vec): Vec[] {
  return [0, 2].map((first) =>
    fn.let(vec.shuffle(x, y, (lane, lanes) => (lane & ~3) + first + ((lane & 3) >> 1) + (lane & 1) * lanes)),
  );
}

/** Transposes each block of 4 by 4 where it is, and then the blocks themselves. Each shuffle is one instruction. */
function transpose(fn: FunctionBuilder, rows: readonly Vec[]): Vec[] {
  let result = upTo(rows.length / 4).flatMap((group) => {
    const [a, b, c, d] = rows.slice(4 * group);
    const [[acLow, acHigh], [bdLow, bdHigh]] = [interleave(fn, a, c), interleave(fn, b, d)];
    return [...interleave(fn, acLow, bdLow), ...interleave(fn, acHigh, bdHigh)];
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

import { FunctionBuilder } from "../../wasm/function.ts";
import { type Int, i32 } from "../../wasm/int.ts";
import { i32x4, LANE_NUMBERS, LANES, type Vec, v128 } from "../../wasm/simd.ts";
import { panelBytes } from "./tiling.ts";

const FOUR = [0, 1, 2, 3];

/**
 * `pack(panels, source, lineOffsets, lines, depthOffsets, depth)` copies an operand's *lines* (the left one's rows or
 * the right one's columns) into panels of `width` lines, each stored depth by depth, as the micro-kernel reads them.
 * It moves blocks of 4 by 4, with vector loads wherever four offsets are adjacent, and follows the source's order.
 * The last line is repeated up to a `multiple` of lines.
 */
export function pack(width: number, multiple: number): FunctionBuilder {
  const fn = new FunctionBuilder(6);
  const [panels, source, lineOffsets, lines, depthOffsets, depth] = fn.parameters;
  const pitch = fn.let(panelBytes(depth, width));
  const paddedLines = fn.let(lines.add(multiple - 1).and(-multiple));
  const adjacent = fn.let(i32x4.shl(LANE_NUMBERS, 2));

  const entry = (table: Int, index: Int): Int => fn.let(table.add(index.shl(2)));
  const fourAddresses = (at: Int): Int[] => FOUR.map((i) => fn.let(source.add(i32.load(at, 4 * i))));
  const fourOffsets = (at: Int): Int[] => FOUR.map((i) => fn.let(i32.load(at, 4 * i)));
  const areAdjacent = (at: Int): Int => i32x4.allTrue(i32x4.eq(v128.load(at), i32x4.add(v128.loadSplat(at), adjacent)));
  const panelAt = (line: Int): Int => panels.add(line.div(width).mul(pitch)).add(line.rem(width).shl(2));
  const storeBlock = (panel: Int, k: Int, block: readonly Vec[]): void => {
    const address = fn.let(panel.add(k.mul(4 * width)));
    for (const [i, vector] of block.entries()) fn.do(v128.store(address, vector, 4 * width * i));
  };
  const gatherBlock = (byLine: readonly Int[], byDepth: readonly Int[]): Vec[] =>
    byDepth.map((k) => v128.gather(byLine.map((line) => line.add(k))));

  const alongLines = (): void =>
    fn.for(0, depth, LANES, (k) => {
      const starts = fourAddresses(entry(depthOffsets, k));
      fn.for(0, paddedLines, LANES, (line) => {
        const at = entry(lineOffsets, line);
        fn.if(
          areAdjacent(at),
          () => storeBlock(panelAt(line), k, loadEach(fn, starts, i32.load(at))),
          () => storeBlock(panelAt(line), k, gatherBlock(fourOffsets(at), starts)),
        );
      });
    });

  const alongDepth = (): void =>
    fn.for(0, paddedLines, LANES, (line) => {
      const starts = fourAddresses(entry(lineOffsets, line));
      const panel = fn.let(panelAt(line));
      fn.for(0, depth, LANES, (k) => {
        const at = entry(depthOffsets, k);
        fn.if(
          areAdjacent(at),
          () => storeBlock(panel, k, transpose(fn, loadEach(fn, starts, i32.load(at)))),
          () => storeBlock(panel, k, gatherBlock(starts, fourOffsets(at))),
        );
      });
    });

  // A strip may start just before the end of a run of adjacent lines, so look in two places.
  fn.if(
    areAdjacent(lineOffsets).or(paddedLines.gt(LANES).and(areAdjacent(lineOffsets.add(16)))),
    alongLines,
    alongDepth,
  );
  return fn;
}

function loadEach(fn: FunctionBuilder, starts: readonly Int[], offset: Int): Vec[] {
  const shared = fn.let(offset);
  return starts.map((start) => fn.let(v128.load(start.add(shared))));
}

function transpose(fn: FunctionBuilder, [a, b, c, d]: readonly Vec[]): Vec[] {
  const interleave = (x: Vec, y: Vec): Vec[] => [
    fn.let(v128.shuffle(x, y, [0, 4, 1, 5])),
    fn.let(v128.shuffle(x, y, [2, 6, 3, 7])),
  ];
  const [[acLow, acHigh], [bdLow, bdHigh]] = [interleave(a, c), interleave(b, d)];
  return [...interleave(acLow, bdLow), ...interleave(acHigh, bdHigh)];
}

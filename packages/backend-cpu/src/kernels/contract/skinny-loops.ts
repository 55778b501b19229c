import { FORMATS, type Format } from "@kindling/graph";
import { FunctionBuilder } from "../../builder/function.ts";
import { type Int, type IntLike, int } from "../../builder/int.ts";
import { f32v, i32v, LANE_NUMBERS, MIN_LANES, upper, type Vec, vec, ZERO } from "../../builder/vector.ts";
import { widthOf } from "../../codegen/sizes.ts";
import { multiplyAdd, type Target } from "../../codegen/target.ts";
import { interleave, upTo } from "./pack.ts";
import { Reader, unitOf } from "./reader.ts";

export interface SkinnyForm {
  /** How many rows are multiplied at once. The last is repeated to fill a group of them. */
  readonly height: number;
  readonly left: Format;
  readonly right: Format;
  readonly bfloat16: boolean;
}

/** How many lines of the matrix are read side by side. */
const LINES = 4;
const AHEAD_BYTES = 1536;

interface Operand {
  readonly reader: Reader;
  readonly place: Int;
  readonly lineStride: Int;
  readonly depthStride: Int;
}

/** Both loops are `multiply(sums, pitch, rows, columns, depth, ...left, ...right)`. Rows of sums have room to spare. */
function begin(target: Target, form: SkinnyForm): { fn: FunctionBuilder; left: Operand; right: Operand } {
  const fn = new FunctionBuilder(FORMATS[form.right].scaled ? 13 : 11, target.lanes);
  const operand = (format: Format, [place, lineStride, depthStride, ...blocks]: readonly Int[]): Operand => {
    const reader = new Reader(fn, target, format, blocks, form.bfloat16);
    return { reader, place, lineStride, depthStride };
  };
  return {
    fn,
    left: operand(form.left, fn.parameters.slice(5, 8)),
    right: operand(form.right, fn.parameters.slice(8)),
  };
}

/** The last line stands in for any past it. */
function placesOf({ place, lineStride }: Operand, lines: readonly Int[], total: Int): Int[] {
  return lines.map((line) => place.add(line.min(total.sub(1)).mul(lineStride)));
}

function groupOf(row: Int, { height }: SkinnyForm): Int[] {
  return upTo(height).map((i) => row.add(i));
}

/**
 * Dot products of a few rows with four columns at a time. Those are a quarter of the block apart, so that each is part
 * of one long run of memory, which is fetched best.
 */
export function multiplyAlongDepth(target: Target, form: SkinnyForm): FunctionBuilder {
  const { fn, left, right } = begin(target, form);
  const [sums, pitch, rows, columns, depth] = fn.parameters;
  const { step } = right.reader;
  const whole = fn.let(depth.and(-step));
  const ahead = int((AHEAD_BYTES * unitOf(form.right)) / widthOf(right.reader));
  const quarter = fn.let(columns.add(LINES - 1).div(LINES));
  fn.for(0, quarter, 1, (first) =>
    fn.for(0, rows, form.height, (row) => {
      const chosen = upTo(LINES).map((line) => fn.let(first.add(quarter.mul(line))));
      const xs = left.reader.walk(placesOf(left, groupOf(row, form), rows), step);
      const ws = right.reader.walk(placesOf(right, chosen, columns), step, ahead);
      const tile = upTo(form.height).map(() => upTo(LINES).map(() => fn.variable(ZERO)));
      const multiply = (mask?: Vec): void => {
        const used = (value: Vec): Vec => (mask ? fn.let(vec.and(value, mask)) : value);
        const factors = tile.map((_, m) =>
          upTo(step / fn.lanes)
            .map(xs.read(m))
            .map(used),
        );
        for (const line of upTo(LINES)) {
          const weight = ws.read(line);
          for (const i of upTo(step / fn.lanes)) {
            const w = used(weight(i));
            for (const [m, totals] of tile.entries()) {
              totals[line].set(multiplyAdd(target, w, factors[m][i], totals[line]));
            }
          }
        }
      };
      fn.repeat(() => {
        multiply();
        ws.advance();
        return xs.advance().lt(whole);
      });
      if (step === fn.lanes)
        fn.if(whole.lt(depth), () => multiply(fn.let(i32v.lt(LANE_NUMBERS, i32v.splat(depth.sub(whole))))));
      for (const [m, totals] of tile.entries()) {
        const [four, start] = [sumsOfLanes(fn, totals), fn.let(sums.add(row.add(m).mul(pitch)))];
        for (const [line, column] of chosen.entries()) {
          fn.do(
            vec.storeLane(
              start.add(column.shl(2)),
              vec.shuffle(four, four, () => line),
              0,
            ),
          );
        }
      }
    }),
  );
  return fn;
}

/** Adds the matrix's lines, four steps of depth at a time and each times its factor, to rows of sums that stay in cache. */
export function multiplyAlongColumns(target: Target, form: SkinnyForm): FunctionBuilder {
  const { fn, left, right } = begin(target, form);
  const [sums, pitch, rows, columns, depth] = fn.parameters;
  const { step } = right.reader;
  const vectorBytes = 4 * fn.lanes;
  fn.for(0, rows.add(form.height).mul(pitch), vectorBytes, (offset) => fn.do(vec.store(sums.add(offset), ZERO)));

  const addLines = (k: Int, count: number): void =>
    fn.for(0, rows, form.height, (row) => {
      const at = ({ depthStride }: Operand, place: Int, i: IntLike): Int => place.add(k.add(i).mul(depthStride));
      const factors = placesOf(left, groupOf(row, form), rows).map((place) =>
        upTo(count).map((i) => left.reader.splat(at(left, place, i))),
      );
      const places = upTo(count).map((i) => at(right, right.place, i));
      const ws = right.reader.walk(places, step, right.depthStride.mul(2 * count));
      const totals = fn.variable(sums.add(row.mul(pitch)));
      fn.repeat(() => {
        const weights = upTo(count).map((line) => ws.read(line));
        for (const i of upTo(step / fn.lanes)) {
          const vectors = weights.map((weight) => weight(i));
          for (const [m, own] of factors.entries()) {
            const address = m === 0 ? totals : fn.let(totals.add(pitch.mul(m)));
            const sum = fn.variable(vec.load(address, i * vectorBytes));
            for (const [line, w] of vectors.entries()) sum.set(multiplyAdd(target, w, own[line], sum));
            fn.do(vec.store(address, sum, i * vectorBytes));
          }
        }
        totals.set(totals.add(4 * step));
        return ws.advance().lt(columns);
      });
    });
  const k = fn.variable(int(0));
  for (const count of [LINES, 1]) {
    fn.while(k.add(count).le(depth), () => {
      addLines(k, count);
      k.set(k.add(count));
    });
  }
  return fn;
}

/** The sum of each of four vectors' lanes, in the first four lanes. */
function sumsOfLanes(fn: FunctionBuilder, [a, b, c, d]: readonly Vec[]): Vec {
  const fold = (x: Vec, y: Vec): Vec => fn.let(f32v.add(...interleave(fn, x, y)));
  let all = fold(fold(a, c), fold(b, d));
  for (let count = fn.lanes / 2; count >= MIN_LANES; count /= 2) all = fn.let(f32v.add(all, upper(all, count)));
  return all;
}

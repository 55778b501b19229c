import { LOWEST_FLOAT } from "@kindling/graph";
import type { Int } from "../../builder/int.ts";
import { f32v, type Vec, vec, ZERO } from "../../builder/vector.ts";
import { type Packet, sweep } from "../../codegen/sweep.ts";
import { blend, multiplyAdd } from "../../codegen/target.ts";
import { type AttentionBuilder, type Matrix, rowAt, type Span } from "./builder.ts";

/** The scores that scratch holds at a time. */
const RUN = 1024;

/**
 * Decoding, where a tile would have one lane in use. Here lanes run along the features, which are whole vectors, and
 * for the softmax along the keys, where a bias must be adjacent.
 */
export function oneQuery(kernel: AttentionBuilder, [keyVectors, valueVectors]: readonly number[]): void {
  const { fn, target, scratch: scores } = kernel;
  const minusInfinity = kernel.float(-Infinity);
  const vectorsAt = (address: Int, length: number): Vec[] =>
    Array.from({ length }, (_, i) => vec.load(address, 4 * fn.lanes * i));
  const acrossLanes = (combine: (a: Vec, b: Vec) => Vec, value: Vec, distance = 1): Vec => {
    const lanes = fn.let(value);
    if (distance === fn.lanes) return lanes;
    const others = vec.shuffle(lanes, lanes, (lane) => lane ^ distance);
    return acrossLanes(combine, combine(lanes, others), 2 * distance);
  };
  const forEachRow = (matrix: Matrix, keys: Span, count: number, body: (parts: Vec[], score: Int) => void): void => {
    const row = fn.variable(rowAt(matrix, keys.start));
    fn.for(scores, scores.add(keys.count.shl(2)), 4, (score) => {
      body(vectorsAt(row, count), score);
      row.set(row.add(matrix.rowStep));
    });
  };
  const updateScores = (keys: Span, change: (packet: Packet) => Vec): void =>
    sweep(fn, { start: 0, end: keys.count }, 1, (packet) => packet.storePadded(scores, change(packet)));

  kernel.forEachUnit(({ loads: { query, key, value, bias }, stores, queries, keys: all }) => {
    const wanted = vectorsAt(query.address, keyVectors).map((part) => fn.let(part));
    const [max, totals] = [fn.variable(kernel.float(LOWEST_FLOAT)), fn.variable(ZERO)];
    const sums = Array.from({ length: valueVectors }, () => fn.variable(ZERO));
    const attendTo = (keys: Span): void => {
      forEachRow(key, keys, keyVectors, ([first, ...others], score) => {
        const dot = others.reduce(
          (sum, part, i) => multiplyAdd(target, wanted[i + 1], part, sum),
          f32v.mul(wanted[0], first),
        );
        fn.do(vec.storeLane(score, acrossLanes(f32v.add, dot), 0));
      });
      const before = fn.let(max);
      updateScores(keys, (packet) => {
        const added = bias ? fn.let(packet.load(bias.address.add(keys.start.shl(2)))) : ZERO;
        const visible = vec.and(f32v.ne(added, minusInfinity), packet.mask ?? vec.not(ZERO));
        const logit = fn.let(
          blend(target, visible, multiplyAdd(target, packet.load(scores), kernel.scale, added), minusInfinity),
        );
        max.set(f32v.pmax(max, logit));
        return logit;
      });
      max.set(acrossLanes(f32v.pmax, max));
      const decay = kernel.weight(before, max);
      for (const sum of [totals, ...sums]) sum.set(f32v.mul(sum, decay));
      updateScores(keys, (packet) => {
        const weights = kernel.weight(packet.load(scores), max);
        totals.set(f32v.add(totals, weights));
        return weights;
      });
      forEachRow(value, keys, valueVectors, (parts, score) => {
        const weight = fn.let(vec.loadSplat(score));
        for (const [i, part] of parts.entries()) sums[i].set(multiplyAdd(target, weight, part, sums[i]));
      });
    };
    kernel.withinBand(queries, all, (inBand) => kernel.forEachRun(inBand, RUN, attendTo));
    const inverse = kernel.inverse(acrossLanes(f32v.add, totals));
    const { address } = stores.result as Matrix;
    for (const [i, sum] of sums.entries()) fn.do(vec.store(address, f32v.mul(sum, inverse), 4 * fn.lanes * i));
  });
}

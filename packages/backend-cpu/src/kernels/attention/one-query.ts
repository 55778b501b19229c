import type { Int } from "../../builder/int.ts";
import { f32v, i32v, type Vec, vec, ZERO } from "../../builder/vector.ts";
import { multiplyAdd } from "../../codegen/target.ts";
import { type AttentionBuilder, LOWEST_FLOAT, type Matrix, rowAt } from "./builder.ts";

/**
 * Decoding, where a tile would have one lane in use. Lanes run along the features, which are whole vectors, and the
 * online softmax goes key by key, with the same logit in every lane.
 */
export function oneQuery(kernel: AttentionBuilder, [keyVectors, valueVectors]: readonly number[]): void {
  const { fn, target } = kernel;
  const vectorsAt = (address: Int, length: number): Vec[] =>
    Array.from({ length }, (_, i) => vec.load(address, 4 * fn.lanes * i));
  const sumOfLanes = (lanes: Vec, distance = 1): Vec => {
    if (distance === fn.lanes) return lanes;
    const others = vec.shuffle(lanes, lanes, (lane) => lane ^ distance);
    return sumOfLanes(fn.let(f32v.add(lanes, others)), 2 * distance);
  };

  kernel.forEachUnit(({ loads: { query, key, value, bias }, stores, queries, keys }) => {
    const wanted = vectorsAt(query.address, keyVectors).map((part) => fn.let(part));
    const [max, total] = [fn.variable(kernel.float(LOWEST_FLOAT)), fn.variable(ZERO)];
    const sums = Array.from({ length: valueVectors }, () => fn.variable(ZERO));
    const attendTo = (position: Int, added: Vec): void => {
      const [first, ...others] = vectorsAt(fn.let(rowAt(key, position)), keyVectors);
      const dot = others.reduce(
        (sum, part, i) => multiplyAdd(target, wanted[i + 1], part, sum),
        f32v.mul(wanted[0], first),
      );
      const logit = fn.let(multiplyAdd(target, sumOfLanes(fn.let(dot)), kernel.scale, added));
      fn.if(i32v.allTrue(f32v.lt(max, logit)), () => {
        const decay = kernel.weight(max, logit);
        for (const sum of [total, ...sums]) sum.set(f32v.mul(sum, decay));
        max.set(logit);
      });
      const weight = kernel.weight(logit, max);
      total.set(f32v.add(total, weight));
      for (const [i, part] of vectorsAt(fn.let(rowAt(value, position)), valueVectors).entries()) {
        sums[i].set(multiplyAdd(target, weight, part, sums[i]));
      }
    };
    kernel.withinBand(queries, keys, ({ start, end }) =>
      fn.for(start, end, 1, (position) => {
        if (!bias) return attendTo(position, ZERO);
        const added = fn.let(vec.loadSplat(bias.address.add(position.mul(bias.columnStep))));
        fn.if(i32v.allTrue(f32v.ne(added, kernel.float(-Infinity))), () => attendTo(position, added));
      }),
    );
    const inverse = kernel.inverse(total);
    const { address } = stores.result as Matrix;
    for (const [i, sum] of sums.entries()) fn.do(vec.store(address, f32v.mul(sum, inverse), 4 * fn.lanes * i));
  });
}

import type { Expr } from "@kindling/graph";
import type { Tensor } from "../../core/tensor.ts";
import { coordinate, Formula, type MapOperand, map, structural } from "../../primitives/map.ts";
import { reduce } from "../../primitives/reduce.ts";
import { cat } from "../shape/functions.ts";

const LAST = 2 ** 31 - 1;
const INFINITY_BITS = 0x7f800000;

/** The first `count` indices of a stable sort along `dim`. Each is a search among those after the one before. */
export function selectFirst(x: Tensor, count: number, dim: number, descending: boolean): Tensor {
  const elements = [map(sortKey, [x, structural(descending ? -1 : 0)]), coordinate(x.shape, dim)];
  const indices: Tensor[] = [];
  let previous: MapOperand[] = [structural(~LAST), structural(-1)];
  while (indices.length < count) {
    const key = reduce("min", map(remainingKeys, [...elements, ...previous]), [dim]);
    const index = reduce("min", map(remainingPositionsOf, [key, ...elements, ...previous]), [dim]);
    indices.push(index);
    previous = [key, index];
  }
  return cat(indices, { dim });
}

/** An integer that orders like the element, with all NaNs alike and largest, and both zeros alike. */
const sortKey = new Formula((x: Expr, reversal: Expr): Expr => {
  if (x.type !== "f32") return x.xor(reversal);
  const bits = x.bitcast();
  const magnitude = bits.and(LAST);
  const signed = bits.lt(0).select(magnitude.neg(), magnitude);
  return magnitude
    .gt(INFINITY_BITS)
    .select(INFINITY_BITS + 1, signed)
    .xor(reversal);
});

const remainingKeys = new Formula(
  (key: Expr, position: Expr, ...previous: Expr[]): Expr => follows(key, position, previous).select(key, LAST),
);

const remainingPositionsOf = new Formula(
  (wanted: Expr, key: Expr, position: Expr, ...previous: Expr[]): Expr =>
    follows(key, position, previous).and(key.eq(wanted)).select(position, LAST),
);

function follows(key: Expr, position: Expr, [previousKey, previousPosition]: Expr[]): Expr {
  return key.gt(previousKey).or(key.eq(previousKey).and(position.gt(previousPosition)));
}

import { t } from "@kindling/dispatch";
import { Expr } from "@kindling/graph";
import { formatShape, opError } from "../../core/errors.ts";
import type { Tensor } from "../../core/tensor.ts";
import { along, Formula, linearIndex, map, structural } from "../../primitives/map.ts";
import { nextKey } from "../../random/generator.ts";
import { guardFloat } from "../guard-float.ts";
import { input, op, tensorType } from "../op.ts";
import { assertFloat } from "../promotion.ts";
import { exponential, integerBelow, uniform } from "./draws.ts";

const meta = { category: "random" };
const eachRow = { dim: -1, keepdim: true };

/** What a row's weights add up to once they are integers. */
const TICKETS = 2 ** 30;

/** 1 with each element's probability, and otherwise 0. */
export const bernoulli = op("bernoulli", { args: [input], returns: tensorType, meta }).implement((probabilities) => {
  assertFloat({ input: probabilities });
  return map(coinToss, [probabilities, linearIndex(probabilities.shape), ...nextKey()]);
});

const coinToss = new Formula((p: Expr, position: Expr, key0: Expr, key1: Expr): Expr => {
  const checked = guardFloat(p, p.ge(0).and(p.le(1)), "probabilities must be between 0 and 1");
  return uniform(position, key0, key1).lt(checked).cast("f32");
});

/** Draws `numSamples` int32 indices from each row of weights, which need not add up to 1. */
export const multinomial = op("multinomial", {
  args: [input, t.int.arg("numSamples")],
  options: { replacement: t.boolean.default(false) },
  returns: tensorType,
  meta,
}).implement((source, numSamples, { replacement }) => {
  assertFloat({ input: source });
  const categories = source.size(-1);
  if (source.ndim < 1 || source.ndim > 2 || categories === 0) {
    throw opError(`the weights must be [categories] or [rows, categories], not ${formatShape(source.shape)}`);
  }
  if (numSamples < 1) throw opError(`numSamples must be 1 or more, not ${numSamples}`, RangeError);
  if (!replacement && numSamples > categories) {
    throw opError(`cannot draw ${numSamples} of ${categories} categories. Pass { replacement: true }.`, RangeError);
  }
  const weights = map(validWeight, [source]);
  map(enoughWeights, [weights.gt(0).sum(eachRow), structural(replacement ? 1 : numSamples)]);
  return replacement && numSamples > 1 ? drawTickets(weights, numSamples) : drawByRace(weights, numSamples);
});

const validWeight = new Formula(
  (weight: Expr): Expr => guardFloat(weight, weight.ge(0).and(weight.lt(Infinity)), "weights must be finite and >= 0"),
);

const enoughWeights = new Formula(
  (count: Expr, needed: Expr): Expr =>
    count.guard(count.ge(needed), (has, needs) => `a row has ${has} weights above 0, but needs ${needs}`, needed),
);

/** Each category waits an exponential time with its weight as the rate, and the first to arrive are drawn. */
function drawByRace(weights: Tensor, numSamples: number): Tensor {
  return map(earliness, [weights, linearIndex(weights.shape), ...nextKey()]).topk(numSamples)[1];
}

const earliness = new Formula(
  (weight: Expr, position: Expr, key0: Expr, key1: Expr): Expr =>
    weight.log().sub(exponential(position, key0, key1).log()),
);

/** Categories own runs of tickets. Integer sums are exact, so a category without weight can never be drawn. */
function drawTickets(weights: Tensor, numSamples: number): Tensor {
  const relative = weights.div(weights.amax(eachRow));
  const tickets = relative.div(relative.sum(eachRow)).mul(TICKETS).round().to("int32");
  const categories = weights.size(-1);
  const shape = weights.shape.with(-1, numSamples);
  const ends = along(tickets.cumsum(-1), [weights.ndim - 1]);
  const search = ticketSearches[32 - Math.clz32(categories - 1)];
  return map(search, [...ends, structural(categories - 1), linearIndex(shape), ...nextKey()]);
}

/** By the number of bits in an index: a binary search for the first run that ends after a random ticket. */
const ticketSearches = Array.from(
  { length: 32 },
  (_, bits) =>
    new Formula((ends: Expr, stride: Expr, last: Expr, position: Expr, key0: Expr, key1: Expr): Expr => {
      const endOf = (category: Expr): Expr => ends.gather(category.min(last).mul(stride));
      const ticket = integerBelow(endOf(last), position, key0, key1);
      let passed = Expr.constant(0, "i32");
      for (let bit = bits - 1; bit >= 0; bit--) {
        const further = passed.add(2 ** bit);
        passed = endOf(further.sub(1)).le(ticket).select(further, passed);
      }
      return passed.min(last);
    }),
);

import { t } from "@kindling/dispatch";
import { type Expr, sameNumbers } from "@kindling/graph";
import { formatShape, opError } from "../../../core/errors.ts";
import { broadcastsTo } from "../../../core/shape.ts";
import { coordinate, Formula, map } from "../../../primitives/map.ts";
import { input, op, tensorType } from "../../op.ts";
import { assertFloat } from "../../promotion.ts";
import { cat } from "../../shape/join.ts";

const signInPair = new Formula((place: Expr): Expr => place.eq(0).select(-1, 1));

/**
 * Turns pairs of features by angles, whose `cos` and `sin` broadcast to `[..., pairs]`. Feature `i` is paired with
 * `i + pairs` or, if `interleaved`, with its neighbour. Features after the last pair stay as they are.
 */
export const rotaryEmbedding = op("rotaryEmbedding", {
  args: [input, tensorType.arg("cos"), tensorType.arg("sin")],
  options: { interleaved: t.boolean.default(false) },
  returns: tensorType,
  meta: { category: "attention" },
}).implement((x, cos, sin, { interleaved }) => {
  assertFloat({ input: x, cos, sin });
  const [features = 0, pairs = Infinity] = [x.shape.at(-1), cos.shape.at(-1)];
  if (2 * pairs > features || !sameNumbers(cos.shape, sin.shape) || !broadcastsTo(cos.shape, x.shape.with(-1, pairs))) {
    throw opError(
      `cos ${formatShape(cos.shape)} and sin ${formatShape(sin.shape)} must have one shape that broadcasts to the ` +
        `input's ${formatShape(x.shape)}, but ends in the number of pairs: at most half of the features`,
    );
  }
  const [turned, rest] = 2 * pairs < features ? x.split([2 * pairs, features - 2 * pairs], -1) : [x];
  // With a dimension for the two of a pair, swapping them is a view, and so all of it is one map.
  const dim = interleaved ? -1 : -2;
  const paired = turned.unflatten(-1, interleaved ? [pairs, 2] : [2, pairs]);
  const sign = map(signInPair, [coordinate(interleaved ? [2] : [2, 1], 0)], { device: x.device });
  const across = paired.flip([dim]).mul(sin.unsqueeze(dim).mul(sign));
  const result = paired.mul(cos.unsqueeze(dim)).add(across).flatten(-2);
  return rest ? cat([result, rest], -1) : result;
});

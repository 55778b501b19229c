import type { Expr } from "@kindling/graph";
import { Formula, map } from "../../primitives/map.ts";
import { input, intOrList, op } from "../op.ts";
import { finished, keepdim, reduceOver, reduction, spanOf } from "./span.ts";

const zeroIfInfinite = new Formula((x: Expr): Expr => x.abs().eq(Infinity).select(0, x));

/** `log(sum(exp(x)))` over `dim`, without overflow. */
export const logsumexp = op("logsumexp", {
  ...reduction,
  args: [input, intOrList.arg("dim")],
  options: { keepdim },
  positional: [],
}).implement((source, dim, { keepdim }) => {
  const x = source.to("float32");
  const span = spanOf(x, { dim, keepdim });
  // The result does not depend on the shift, so no gradient goes through it.
  const shift = map(zeroIfInfinite, [reduceOver("max", x, span)]);
  return x.sub(shift).exp().sum({ dim, keepdim }).log().add(finished(shift, span));
});

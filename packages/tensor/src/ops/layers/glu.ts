import { t } from "@kindling/dispatch";
import { formatShape, opError } from "../../core/errors.ts";
import { input, op, tensorType } from "../op.ts";
import { assertFloat } from "../promotion.ts";

/** The first half along `dim`, times the sigmoid of the second half. */
export const glu = op("glu", {
  args: [input],
  options: { dim: t.int.default(-1) },
  positional: ["dim"],
  returns: tensorType,
  meta: { category: "activation" },
}).implement((x, { dim }) => {
  assertFloat({ input: x });
  const half = x.size(dim) / 2;
  if (!Number.isInteger(half)) throw opError(`dim ${dim} of shape ${formatShape(x.shape)} must have an even size`);
  return x.narrow(dim, 0, half).mul(x.narrow(dim, half, half).sigmoid());
});

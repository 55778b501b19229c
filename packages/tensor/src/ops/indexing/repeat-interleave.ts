import { t } from "@kindling/dispatch";
import type { Expr } from "@kindling/graph";
import { formatShape, opError } from "../../core/errors.ts";
import { Tensor } from "../../core/tensor.ts";
import { filled } from "../../primitives/copy.ts";
import { scan, scatterAlong } from "../../primitives/lines.ts";
import { Formula, map, structural } from "../../primitives/map.ts";
import { input, op, tensorType } from "../op.ts";
import { constantLike, existingDim, SHAPE_OP } from "../shape/arguments.ts";
import { packed } from "../shape/rearrange.ts";
import { afterReading } from "./after-reading.ts";
import { assertIntegers, assertVector } from "./arguments.ts";
import { slicesAt } from "./take.ts";

interface Options {
  dim?: number | null;
}

const negativeCount = (count: number): string => `repeats must be 0 or more, not ${count}`;
const wrongTotal = (total: number, size: number): string => `outputSize is ${size}, but the repeats add up to ${total}`;

const checkedCount = new Formula((count: Expr): Expr => count.guard(count.ge(0), negativeCount));
const checkedTotal = new Formula((total: Expr, size: Expr): Expr => total.guard(total.eq(size), wrongTotal, size));
const atMost = new Formula((position: Expr, last: Expr): Expr => position.min(last));

/**
 * Repeats each slice along `dim`, or each element of the flattened tensor, next to itself. `repeats` is one count,
 * or a tensor with a count for each; then the result is a promise, unless `outputSize` gives their sum.
 */
export const repeatInterleave = op("repeatInterleave", {
  args: [input, t.union(t.int, tensorType).arg("repeats")],
  options: { dim: t.nullable(t.int).default(null), outputSize: t.nullable(t.int).default(null) },
  positional: ["dim"],
  returns: t.union(tensorType, t.promise(tensorType)),
  meta: {
    ...SHAPE_OP,
    isAsync: (_, repeats, ...rest): boolean =>
      repeats instanceof Tensor && (Object(rest.findLast(Boolean)).outputSize ?? null) === null,
  },
})
  .typed<{
    (input: Tensor, repeats: number, dim?: number | Options): Tensor;
    (input: Tensor, repeats: number | Tensor, options: Options & { outputSize: number }): Tensor;
    (input: Tensor, repeats: Tensor, dim?: number | Options): Promise<Tensor>;
  }>()
  .implement((x, repeats, { dim, outputSize }): Tensor | Promise<Tensor> => {
    if (typeof repeats === "number") return repeatEvenly(...lineOf(x, dim), repeats, outputSize);
    if (outputSize !== null) return repeatUnevenly(...lineOf(x, dim), repeats, outputSize);
    return afterReading("repeatInterleave", (hold) => {
      const [source, counts] = [hold(x), hold(repeats)];
      return {
        read: [countsFor(dim === null ? x.numel() : x.shape[existingDim(x, dim)], repeats)],
        finish([data]): Tensor {
          let total = 0;
          for (const count of data) total += count;
          return repeatUnevenly(...lineOf(source, dim), counts, total);
        },
      };
    });
  });

function lineOf(x: Tensor, dim: number | null): [source: Tensor, dim: number] {
  return dim === null ? [x.flatten(), 0] : [x, existingDim(x, dim)];
}

function repeatEvenly(x: Tensor, dim: number, count: number, outputSize: number | null): Tensor {
  if (count < 0) throw opError(negativeCount(count), RangeError);
  const total = x.shape[dim] * count;
  if (outputSize !== null && outputSize !== total) throw opError(wrongTotal(total, outputSize));
  return packed([x.unsqueeze(dim + 1).expand(x.shape.toSpliced(dim + 1, 0, count))], x.shape.with(dim, total));
}

/** A place in the result belongs to the slice whose number is how many runs have ended by there. */
function repeatUnevenly(x: Tensor, dim: number, repeats: Tensor, total: number): Tensor {
  const size = x.shape[dim];
  if (total < 0) throw opError(`outputSize must be 0 or more, not ${total}`, RangeError);
  const counts = countsFor(size, repeats);
  if (size === 0) return repeatEvenly(x, dim, 0, total);
  const ends = scan("sum", counts, 0);
  map(checkedTotal, [ends.select(0, -1), structural(total)]);
  const endings = scatterAlong("add", filled([total], 0, "int32", x.device), 0, ends, constantLike(ends, [size], 1));
  // The bound only matters when a check has failed.
  return slicesAt(x, dim, map(atMost, [scan("sum", endings, 0), structural(size - 1)]));
}

function countsFor(size: number, repeats: Tensor): Tensor {
  assertIntegers("repeats", repeats);
  assertVector("repeats", repeats);
  if (repeats.numel() === 1 || repeats.numel() === size) return map(checkedCount, [repeats]).expand([size]);
  throw opError(`repeats has shape ${formatShape(repeats.shape)}, but there are ${size} slices to repeat`);
}

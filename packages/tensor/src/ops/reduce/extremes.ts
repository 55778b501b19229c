import { t } from "@kindling/dispatch";
import type { Expr, Positions } from "@kindling/graph";
import { differentiable } from "../../autograd/differentiable.ts";
import type { Tensor } from "../../core/tensor.ts";
import { coordinate, Formula, linearIndex, map } from "../../primitives/map.ts";
import { where } from "../elementwise/where.ts";
import { op, tensorType } from "../op.ts";
import {
  aligned,
  assertNotEmpty,
  finished,
  keepdim,
  reduceOver,
  reduction,
  type Span,
  type SpanOptions,
  spanOf,
} from "./span.ts";

interface Search {
  readonly reducer: "max" | "min";
  readonly span: Span;
}

type WithIndices = {
  (input: Tensor, dim: number, options?: { keepdim?: boolean }): [values: Tensor, indices: Tensor];
  (input: Tensor, options: { dim: number; keepdim?: boolean }): [values: Tensor, indices: Tensor];
  (input: Tensor, options?: { dim?: null; keepdim?: boolean }): Tensor;
};

const overOneDim = { ...reduction, options: { dim: t.nullable(t.int).default(null), keepdim } };
const withIndices = { ...overOneDim, returns: t.union(tensorType, t.tuple(tensorType, tensorType)) };

/** The largest element over `dim`. Ties share the gradient. */
export const amax = op("amax", reduction).implement((x, options) => shared([x], searchOf("max", x, options)));

/** The smallest element over `dim`. Ties share the gradient. */
export const amin = op("amin", reduction).implement((x, options) => shared([x], searchOf("min", x, options)));

/** The largest element. With `dim` it gives `[values, indices]`, for the first of any ties. */
export const max = op("max", withIndices)
  .typed<WithIndices>()
  .implement((x, options) => (options.dim === null ? shared : first)([x], searchOf("max", x, options)));

/** The smallest element. With `dim` it gives `[values, indices]`, for the first of any ties. */
export const min = op("min", withIndices)
  .typed<WithIndices>()
  .implement((x, options) => (options.dim === null ? shared : first)([x], searchOf("min", x, options)));

/** The index of the first largest element along `dim`, or by default in row-major order. NaN always wins. */
export const argmax = op("argmax", overOneDim).implement((x, options) => locate(x, searchOf("max", x, options))[1]);

/** The index of the first smallest element along `dim`, or by default in row-major order. NaN always wins. */
export const argmin = op("argmin", overOneDim).implement((x, options) => locate(x, searchOf("min", x, options))[1]);

const NO_POSITION = 2 ** 31 - 1;

const winners = new Formula(wins);
const winningPositions = new Formula(
  (x: Expr, best: Expr, position: Expr): Expr => wins(x, best).select(position, NO_POSITION),
);
const atIndex = new Formula((index: Expr, position: Expr): Expr => index.eq(position));

const shared = differentiable<[Tensor], Search>({
  name: "amax",
  forward([x], search, { save }) {
    const best = finished(bestOf(x, search), search.span);
    save(x, best);
    return best;
  },
  backward(grad, { saved: [x, best], attributes: { span } }) {
    const won = map(winners, [x, aligned(best, span)]);
    const share = aligned(grad, span).div(won.sum({ dim: span.dim, keepdim: true }));
    return [where(won, share, 0)];
  },
});

const first = differentiable<[Tensor], Search, [Tensor, Tensor]>({
  name: "max",
  forward([x], search, { save }) {
    const [best, indices] = locate(x, search);
    save(indices);
    return [best, indices];
  },
  backward([grad], { saved: [indices], attributes: { span } }) {
    return [where(map(atIndex, [aligned(indices, span), positionsIn(span)]), aligned(grad, span), 0)];
  },
});

function searchOf(reducer: Search["reducer"], x: Tensor, options: SpanOptions): Search {
  const span = spanOf(x, options);
  assertNotEmpty(span);
  return { reducer, span };
}

function bestOf(x: Tensor, { reducer, span }: Search): Tensor {
  return x.dtype === "bool" ? reduceOver(reducer, x.to("int32"), span).to("bool") : reduceOver(reducer, x, span);
}

function locate(x: Tensor, search: Search): [values: Tensor, indices: Tensor] {
  const { span } = search;
  const best = bestOf(x, search);
  const indices = reduceOver("min", map(winningPositions, [x, best, positionsIn(span)]), span);
  return [finished(best, span), finished(indices, span)];
}

function positionsIn({ shape, dim }: Span): Positions {
  return dim.length === 1 ? coordinate(shape, dim[0]) : linearIndex(shape);
}

function wins(x: Expr, best: Expr): Expr {
  return x.eq(best).or(x.isNan());
}

import { type AttentionLoads, type Expr, sizeOf } from "@kindling/graph";
import { differentiable } from "../../../autograd/differentiable.ts";
import { isGradEnabled } from "../../../autograd/modes.ts";
import { sumTo } from "../../../autograd/sum-to.ts";
import { context } from "../../../core/context.ts";
import type { Tensor } from "../../../core/tensor.ts";
import { type AttentionCall, attention, type Output } from "../../../primitives/attention.ts";
import { copy, orderOf, rowMajorOrder } from "../../../primitives/copy.ts";
import { coordinate, Formula, map } from "../../../primitives/map.ts";
import { hasKernels } from "../../../primitives/specialised.ts";
import { axesOf, part, strided, UNIT } from "../views.ts";
import { operandGradients, type WithSegments } from "./composite.ts";
import { withinSegments } from "./masks.ts";
import { dropoutFactor, type SoftmaxSettings } from "./weights.ts";

/** Whether the device has a kernel for this. None gives a mask's gradient, which is as large as the scores. */
export function canFuse([query, key, value, mask, segments]: WithSegments, settings: SoftmaxSettings): boolean {
  const { shape, band } = settings;
  const needsGradient = (tensor: Tensor | null): boolean => isGradEnabled() && tensor?.requiresGrad === true;
  if (differsInBatch(settings) || needsGradient(mask) || [query, key, value].some((operand) => operand.numel() === 0))
    return false;
  const [queries, keys] = shape.slice(-2);
  const problem = {
    kind: "attention",
    batch: sizeOf(shape.slice(0, -2)),
    queries,
    keys,
    features: Math.max(key.size(-1), value.size(-1)),
    masks: Number(mask !== null) + Number(segments !== null),
    hasBand: band !== null,
    hasBackward: [query, key, value].some(needsGradient),
    float16: context.precision === "mixed-float16",
  } as const;
  return hasKernels(query) && (query.view.storage.stream.backend.fuses?.(problem) ?? false);
}

/** The kernel draws by a weight's place in its whole batch, which `vmap` would move. */
function differsInBatch({ dropout }: SoftmaxSettings): boolean {
  return dropout !== null && context.batch !== null;
}

const asBias = new Formula((visible: Expr): Expr => visible.select(0, -Infinity));
const stacked = new Formula(
  (row: Expr, first: Expr, second: Expr, third: Expr): Expr => row.eq(0).select(first, row.eq(1).select(second, third)),
);

/** Attention that never stores its scores, and computes them again for the gradient. */
export const attendFused = differentiable<WithSegments, SoftmaxSettings>({
  name: "attention",
  forward(operands, settings, { save, needs }) {
    const [query, , value] = operands;
    const stores = {
      result: like(query, value.size(-1)),
      statistics: needs.includes(true) ? { matrix: [2, query.size(-2)] } : undefined,
    };
    const { result, statistics } = attention(loadsOf(operands), stores, callOf(settings));
    save(...operands, result, statistics);
    return result;
  },
  backward(grad, { saved: [query, key, value, mask, segments, result, rows], attributes: settings, needs }) {
    // A graph for second derivatives keeps every score anyway.
    if (isGradEnabled() || differsInBatch(settings))
      return operandGradients(grad, [query, key, value, withinSegments(mask, segments)], settings, needs);

    // For each query, the mean under its weights of their gradients.
    const baseline = grad.mul(result).sum(-1).unsqueeze(-2);
    const [dim, shape] = [rows.ndim - 2, rows.shape.with(-2, 3)];
    const parts = [part(rows, dim, 0, 1), part(rows, dim, 1, 1), baseline];
    const statistics = map(stacked, [coordinate(shape, dim), ...parts], { order: rowMajorOrder(shape) });
    const loads = { ...loadsOf([query, key, value, mask, segments]), gradient: inRows(grad), statistics };
    const [ofQuery, ofKey, ofValue] = [query, key, value].map((operand, i) => (needs[i] ? like(operand) : undefined));
    const grads = attention(loads, { ofQuery, ofKey, ofValue }, callOf(settings));
    return [
      needs[0] && sumTo(grads.ofQuery, query.shape),
      needs[1] && sumTo(grads.ofKey, key.shape),
      needs[2] && sumTo(grads.ofValue, value.shape),
    ];
  },
});

function loadsOf([query, key, value, mask, segments]: WithSegments): AttentionLoads<Tensor> {
  return {
    query: inRows(query),
    key: inRows(key),
    value: inRows(value),
    bias: mask ? biasOf(mask, query.size(-2), key.size(-2)) : undefined,
    segments: segments ? inRows(segments) : undefined,
  };
}

function callOf({ shape, scale, band, dropout }: SoftmaxSettings): AttentionCall {
  return { batch: shape.slice(0, -2), scale, band, dropout: dropout && { factor: dropoutFactor(), numbers: dropout } };
}

function runsForward({ view }: Tensor): boolean {
  return view.strides.every((stride) => stride >= 0);
}

/** The tensor itself if its rows are as a kernel reads them, else a copy. */
function inRows(tensor: Tensor): Tensor {
  const fits = runsForward(tensor) && (tensor.view.strides.at(-1) === 1 || tensor.size(-1) === 1);
  return fits ? tensor : copy(tensor, rowMajorOrder(tensor.shape));
}

/** A mask that was expanded is converted without its repeats. */
function biasOf(mask: Tensor, queries: number, keys: number): Tensor {
  const distinct = strided(
    mask,
    axesOf(mask).map((axis) => (axis[1] === 0 ? UNIT : axis)),
  );
  const bias = mask.dtype === "bool" ? map(asBias, [distinct]) : runsForward(mask) ? distinct : copy(distinct);
  return bias.expand([...bias.shape.slice(0, -2), queries, keys]);
}

/** It lies in memory as the operand does, so that splitting and merging heads copies nothing. */
function like(operand: Tensor, features = operand.size(-1)): Output {
  const last = operand.ndim - 1;
  return { matrix: [operand.size(-2), features], order: [...orderOf(operand).filter((dim) => dim !== last), last] };
}

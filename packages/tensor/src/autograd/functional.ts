import { context } from "../core/context.ts";
import { isFloat } from "../core/dtype.ts";
import { formatShape, opError } from "../core/errors.ts";
import { adopt, runInScope } from "../core/scope.ts";
import { Tensor } from "../core/tensor.ts";
import { runOp } from "../execution/run-op.ts";
import { checkOptions } from "../options/check.ts";
import * as is from "../options/is.ts";
import { filled, viewOf } from "../primitives/copy.ts";
import { GRAPH_OPTIONS, rootOf } from "./backward.ts";
import { differentiable } from "./differentiable.ts";
import { nodesBehind, type Pass, runBackward } from "./engine.ts";
import { Leaf, leafOf } from "./leaf.ts";
import { enableGrad } from "./modes.ts";
import type { Edge, GraphNode } from "./node.ts";

export interface GradOptions {
  /** The gradient of whatever comes after each output. An output with one element needs none. */
  readonly gradOutputs?: Tensor | readonly (Tensor | null | undefined)[];
  /** Record the backward pass itself, for second derivatives. */
  readonly createGraph?: boolean;
  /** Keep the saved values, for another backward pass. By default only with `createGraph`. */
  readonly retainGraph?: boolean;
  /** Give null for an input that the outputs do not depend on, instead of throwing. */
  readonly allowUnused?: boolean;
}

type Tensors = Tensor | readonly Tensor[];

/**
 * The gradient of the sum of `outputs` with respect to each of `inputs`, which may be results of other ops.
 * Unlike `backward`, it leaves every tensor's `grad` alone.
 *
 * @example
 * const [slope] = grad(x.sin().sum(), x, { createGraph: true });
 * const [curvature] = grad(slope.sum(), x);
 */
export function grad(outputs: Tensors, inputs: Tensors, options?: GradOptions & { allowUnused?: false }): Tensor[];
export function grad(outputs: Tensors, inputs: Tensors, options: GradOptions): (Tensor | null)[];
export function grad(outputs: Tensors, inputs: Tensors, options: GradOptions = {}): (Tensor | null)[] {
  if (options instanceof Tensor) throw opError("grad: pass the outputs' gradients as { gradOutputs }", TypeError);
  const rules = { gradOutputs: is.optional(is.anything), ...GRAPH_OPTIONS, allowUnused: is.boolean.default(false) };
  const { gradOutputs, createGraph, retainGraph = createGraph, allowUnused } = checkOptions("grad", options, rules);
  const results = tensorList("outputs", outputs);
  const edges = tensorList("inputs", inputs).map(edgeOfInput);
  const seeds = gradOutputs instanceof Tensor ? [gradOutputs] : gradOutputs;
  if (seeds && seeds.length !== results.length) {
    throw opError(`grad: there are ${results.length} outputs, but ${seeds.length} gradOutputs`);
  }
  return runInScope("grad", () => {
    const roots = results.map((output, i) => rootOf("grad", output, seeds?.[i]));
    const grads = gradientsAt(edges, { roots, createGraph, retainGraph });
    const unused = allowUnused ? -1 : grads.indexOf(null);
    if (unused < 0) return grads;
    throw opError(
      `grad: the outputs do not depend on inputs[${unused}]. Pass { allowUnused: true } to get null for it.`,
    );
  });
}

/** For each argument of a function, its gradient if it is a tensor. */
export type Gradients<Args extends unknown[]> = { [At in keyof Args]: Args[At] extends Tensor ? Tensor : null };

/**
 * Turns a function with a result of one element into one that returns `[value, gradients]`, with a gradient for each
 * tensor argument: zeros if the value does not vary with it. The arguments need not require gradients. If they do,
 * or other tensors that `fn` uses do, the results can be differentiated again; `noGrad` around the call saves that.
 *
 * @example
 * const [loss, [dw, db]] = valueAndGrad((w: Tensor, b: Tensor) => mseLoss(linear(x, w, b), y))(weight, bias);
 */
export function valueAndGrad<Args extends unknown[]>(
  fn: (...args: Args) => Tensor,
): (...args: Args) => [value: Tensor, gradients: Gradients<Args>] {
  if (typeof fn !== "function") throw new TypeError(`valueAndGrad: expected a function, not ${typeof fn}`);
  return (...args: Args): [Tensor, Gradients<Args>] =>
    runInScope("valueAndGrad", () => {
      const tracked = args.map((arg) => (isFloatTensor(arg) ? trackedHandle(arg) : arg)) as Args;
      const value = enableGrad(() => fn(...tracked));
      if (!(value instanceof Tensor) || value.numel() !== 1) {
        const found = value instanceof Tensor ? `shape ${formatShape(value.shape)}` : typeof value;
        throw opError(`valueAndGrad: the function must return a tensor with one element, not ${found}`, TypeError);
      }
      const variables = tracked.filter(isFloatTensor);
      const createGraph = context.gradEnabled && reachesOtherLeaves(value, variables);
      const grads =
        value.requiresGrad && variables.length > 0 ? grad(value, variables, { createGraph, allowUnused: true }) : [];
      const gradients = tracked.map((arg) =>
        arg instanceof Tensor ? (grads[variables.indexOf(arg)] ?? zerosFor(arg)) : null,
      );
      return [createGraph ? sameValue([value]) : viewOf(value), gradients as Gradients<Args>];
    });
}

function tensorList(name: string, given: Tensors): readonly Tensor[] {
  const list: readonly unknown[] = Array.isArray(given) ? given : [given];
  if (list.length > 0 && list.every((item) => item instanceof Tensor)) return list;
  throw opError(`grad: ${name} must be a tensor, or a list of one or more`, TypeError);
}

function edgeOfInput(input: Tensor, position: number): Edge {
  input.view;
  if (input.cell.edge && input.requiresGrad) return input.cell.edge;
  throw opError(`grad: inputs[${position}] does not require a gradient. Set its requiresGrad before using it.`);
}

/** Runs a backward pass, and returns what reaches each edge as a handle of the current scope. */
export function gradientsAt(edges: readonly Edge[], pass: Omit<Pass, "isTarget" | "deliver">): (Tensor | null)[] {
  const askers = new Map<GraphNode, number[]>(edges.map(({ node }) => [node, []]));
  for (const [position, { node }] of edges.entries()) askers.get(node)?.push(position);
  const found: (Tensor | null)[] = edges.map(() => null);
  const deliver: Pass["deliver"] = (node, grads) => {
    for (const position of askers.get(node) ?? []) {
      const gradient = grads[edges[position].index];
      if (!gradient) continue;
      const handle = Tensor.owned(gradient.view, gradient.dtype);
      handle.cell.connect(gradient.cell.edge);
      handle.isView = true;
      found[position] = handle;
    }
  };
  try {
    runBackward({ ...pass, isTarget: (node) => askers.has(node), deliver });
    return found;
  } finally {
    for (const handle of found) if (handle) adopt(handle);
  }
}

export function isFloatTensor(value: unknown): value is Tensor {
  return value instanceof Tensor && isFloat(value.dtype);
}

export const sameValue = differentiable<[Tensor]>({
  name: "valueAndGrad",
  forward: ([x]): Tensor => viewOf(x),
  backward: (gradient): Tensor[] => [gradient],
});

/** A handle with a node of its own, so that a tensor passed twice, or also captured, is told apart. */
export function trackedHandle(arg: Tensor): Tensor {
  if (context.gradEnabled && arg.requiresGrad) return sameValue([arg]);
  const leaf = viewOf(arg);
  leaf.requiresGrad = true;
  return leaf;
}

export function reachesOtherLeaves(tensor: Tensor, variables: readonly Tensor[]): boolean {
  const { edge } = tensor.cell;
  const own = new Set(variables.map(leafOf));
  return nodesBehind(edge ? [edge.node] : []).some((node) => node instanceof Leaf && node.active && !own.has(node));
}

export function zerosFor({ shape, dtype, device }: Tensor): Tensor {
  return runOp("valueAndGrad", () => filled(shape, 0, dtype, device));
}

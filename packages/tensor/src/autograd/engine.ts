import { type Expr, memoryOrder, sameNumbers, sameStrides } from "@kindling/graph";
import { context, withGradMode, within } from "../core/context.ts";
import { streams } from "../core/devices.ts";
import { isFloat } from "../core/dtype.ts";
import { formatShape, opError } from "../core/errors.ts";
import { runInScope } from "../core/scope.ts";
import { Tensor } from "../core/tensor.ts";
import { runAs } from "../execution/run-op.ts";
import { copy, filled } from "../primitives/copy.ts";
import { Formula, map } from "../primitives/map.ts";
import { castFloat } from "./cast.ts";
import { differentiable } from "./differentiable.ts";
import type { Edge, GraphNode } from "./node.ts";
import { OpNode, type OutputInfo } from "./op-node.ts";

export interface Pass {
  readonly roots: readonly { readonly edge: Edge; readonly grad: Tensor }[];
  /** Whether a node's gradient is wanted. */
  isTarget(node: GraphNode): boolean;
  /** Gets a target's complete gradients, inside an op. They are disposed afterwards. */
  deliver(node: GraphNode, grads: readonly (Tensor | undefined)[]): void;
  /** The nodes that the pass does not go through. */
  readonly endsAt?: (node: GraphNode) => boolean;
  readonly retainGraph: boolean;
  readonly createGraph: boolean;
}

const sumOfTwo = new Formula((a: Expr, b: Expr): Expr => a.add(b));

export const addGradients: (inputs: [Tensor, Tensor]) => Tensor = differentiable<[Tensor, Tensor]>({
  name: "backward",
  forward: (inputs) => map(sumOfTwo, inputs, { dtype: inputs[0].dtype }),
  backward: (grad) => [grad, grad],
});

/** Runs the graph backwards. Outside `compile` each node is a plan of its own, so memory is freed on the way. */
export function runBackward(pass: Pass): void {
  const nodes = nodesBehind(
    pass.roots.map(({ edge }) => edge.node),
    pass.endsAt,
  );
  const useful = new Set<GraphNode>();
  const leadsOn = (edge: Edge | null): boolean => edge !== null && useful.has(edge.node);
  for (const node of nodes) if (pass.isTarget(node) || node.inputs.some(leadsOn)) useful.add(node);

  const pending = new PendingGradients();
  const visit = (node: GraphNode, grads: readonly (Tensor | undefined)[]): void => {
    if (pass.isTarget(node)) pass.deliver(node, grads);
    const needs = node.inputs.map(leadsOn);
    if (node instanceof OpNode && needs.includes(true) && !pass.endsAt?.(node)) {
      within("precision", node.precision, () => propagate(node, grads, needs, pending));
      if (!pass.retainGraph) node.freeValues();
    }
    pending.drop(node);
  };
  for (const stream of streams) stream.nextPhase();
  try {
    withGradMode(pass.createGraph, () => {
      runAs({ op: "backward", layer: context.layer }, () => {
        for (const { edge, grad } of pass.roots) pending.add(edge, grad);
      });
      for (const node of nodes.reverse()) {
        const grads = pending.of(node);
        if (!grads) continue;
        const origin = node instanceof OpNode ? { ...node.origin, op: `${node.origin.op} backward` } : LEAF_ORIGIN;
        runAs(origin, () => runInScope("backward", () => visit(node, grads)));
      }
    });
  } finally {
    for (const node of nodes) pending.drop(node);
  }
}

const LEAF_ORIGIN = { op: "backward", layer: null };

/** The nodes that the roots depend on, and the roots, oldest first. */
export function nodesBehind(roots: readonly GraphNode[], endsAt?: Pass["endsAt"]): GraphNode[] {
  const found = new Set(roots);
  for (const node of found) if (!endsAt?.(node)) for (const edge of node.inputs) if (edge) found.add(edge.node);
  return [...found].sort((a, b) => a.sequence - b.sequence);
}

function propagate(
  node: OpNode,
  grads: readonly (Tensor | undefined)[],
  needs: readonly boolean[],
  pending: PendingGradients,
): void {
  const { rule, attributes, inputShapes: shapes, outputs, single } = node.call;
  const saved = node.unpack() as Tensor[];
  const complete = outputs.map((output, i) => gradientFor(output, grads[i]));
  const results = rule.backward(single ? complete[0] : complete, { saved, attributes, needs, shapes, reached: grads });
  node.inputs.forEach((edge, i) => {
    const grad = results[i];
    if (!edge || !needs[i] || !grad) return;
    if (!sameNumbers(grad.shape, shapes[i]) || !isFloat(grad.dtype)) {
      const expected = `${edge.node.dtypeOf(edge.index)} ${formatShape(shapes[i])}`;
      throw opError(`the gradient of input ${i} is ${grad.dtype} ${formatShape(grad.shape)}; expected ${expected}`);
    }
    context.checkResult?.(grad, [complete, saved, attributes]);
    pending.add(edge, grad);
  });
}

/** A gradient takes the layout of its value, so that a channels-last network stays so on the way back. */
function gradientFor({ shape, dtype, device, strides }: OutputInfo, grad: Tensor | undefined): Tensor {
  if (!grad) return filled(shape, 0, dtype, device);
  if (!strides || grad.requiresGrad || sameStrides(shape, grad.view.strides, strides)) return grad;
  const order = memoryOrder(shape, strides);
  return sameNumbers(order, memoryOrder(shape, grad.view.strides)) ? grad : copy(grad, order);
}

/** The sums so far of the gradients that have reached each node. */
class PendingGradients {
  readonly #sums = new Map<GraphNode, (Tensor | undefined)[]>();

  of(node: GraphNode): readonly (Tensor | undefined)[] | undefined {
    return this.#sums.get(node);
  }

  add({ node, index }: Edge, given: Tensor): void {
    const dtype = node.dtypeOf(index);
    const grad = given.dtype === dtype ? given : castFloat([given], dtype);
    const sums = this.#sums.get(node) ?? [];
    const previous = sums[index];
    const sum = previous ? addGradients([previous, grad]) : grad;
    const held = Tensor.owned(sum.view, dtype);
    if (context.gradEnabled) held.cell.connect(sum.cell.edge);
    sums[index] = held;
    this.#sums.set(node, sums);
    previous?.dispose();
  }

  drop(node: GraphNode): void {
    for (const sum of this.#sums.get(node) ?? []) sum?.dispose();
    this.#sums.delete(node);
  }
}

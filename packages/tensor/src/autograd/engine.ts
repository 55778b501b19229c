import { type Expr, memoryOrder, sameNumbers, sameStrides } from "@kindling/graph";
import { context, withGradMode, within, withOrigin } from "../core/context.ts";
import { streams } from "../core/devices.ts";
import { isFloat } from "../core/dtype.ts";
import { formatShape, opError } from "../core/errors.ts";
import { usableMemos } from "../core/memos.ts";
import { Tensor } from "../core/tensor.ts";
import { buffered } from "../execution/buffered.ts";
import { runAs } from "../execution/run-op.ts";
import { copy, filled } from "../primitives/copy.ts";
import { Formula, map } from "../primitives/map.ts";
import { castFloat } from "./cast.ts";
import { differentiable } from "./differentiable.ts";
import type { Edge, GraphNode } from "./node.ts";
import { OpNode, type OutputInfo } from "./op-node.ts";
import { dropSums, type Stop, visitStretch } from "./stretch.ts";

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
  const stops = new Map<GraphNode, Stop>();
  const stopAt = (edge: Edge | null): Stop | null | undefined => edge && stops.get(edge.node);
  const roots = pass.roots.map(({ edge }) => edge.node);
  nodesBehind(roots, pass.endsAt).forEach((node) => {
    const next = pass.endsAt?.(node) ? [] : node.inputs.map(stopAt);
    if (next.some(Boolean) || pass.isTarget(node)) stops.set(node, { node, place: stops.size, next, sums: [] });
  });
  const route = [...stops.values()].reverse();

  const visit = (stop: Stop): void => {
    const { node, sums, next } = stop;
    if (sums.length === 0) return;
    const origin =
      node instanceof OpNode ? { ...node.call.origin, op: `${node.call.origin.op} backward` } : LEAF_ORIGIN;
    const work = (): void => {
      if (pass.isTarget(node)) pass.deliver(node, sums);
      if (node instanceof OpNode && next.some(Boolean)) {
        within("precision", node.call.precision, () => propagate(node, stop));
        if (!pass.retainGraph) node.freeValues();
      }
      dropSums(stop);
    };
    withOrigin(origin, () => buffered("backward", work));
  };
  const remembers = !pass.createGraph && usableMemos() !== null;
  const isKnown = ({ node }: Stop): boolean =>
    node instanceof OpNode && node.call.slot !== null && !pass.isTarget(node);
  for (const stream of streams) stream.nextPhase();
  try {
    withGradMode(pass.createGraph, () => {
      runAs({ op: "backward", layer: context.layer }, () => {
        for (const { edge, grad } of pass.roots) addTo(stopAt(edge), edge.index, grad);
      });
      for (let i = 0; i < route.length; ) {
        const start = i;
        while (remembers && i < route.length && isKnown(route[i])) i++;
        if (i > start) visitStretch(route.slice(start, i), pass.retainGraph, visit);
        else visit(route[i++]);
      }
    });
  } catch (error) {
    route.forEach(dropSums);
    throw error;
  }
}

const LEAF_ORIGIN = { op: "backward", layer: null };

/** The nodes that the roots depend on, and the roots, oldest first. */
export function nodesBehind(roots: readonly GraphNode[], endsAt?: Pass["endsAt"]): GraphNode[] {
  const found = new Set(roots);
  found.forEach((node) => {
    if (endsAt?.(node)) return;
    node.inputs.forEach((edge) => {
      if (edge) found.add(edge.node);
    });
  });
  return [...found].sort((a, b) => a.sequence - b.sequence);
}

function propagate(node: OpNode, { next, sums }: Stop): void {
  const needs = next.map(Boolean);
  const { rule, attributes, inputShapes: shapes, outputs, single } = node.call;
  const saved = node.unpack() as Tensor[];
  const complete = outputs.map((output, i) => gradientFor(output, sums[i]));
  const results = rule.backward(single ? complete[0] : complete, { saved, attributes, needs, shapes, reached: sums });
  node.inputs.forEach((edge, i) => {
    const grad = results[i];
    if (!edge || !needs[i] || !grad) return;
    if (!sameNumbers(grad.shape, shapes[i]) || !isFloat(grad.dtype)) {
      const expected = `${edge.node.dtypeOf(edge.index)} ${formatShape(shapes[i])}`;
      throw opError(`the gradient of input ${i} is ${grad.dtype} ${formatShape(grad.shape)}; expected ${expected}`);
    }
    context.checkResult?.(grad, [complete, saved, attributes]);
    addTo(next[i], edge.index, grad);
  });
}

/** A gradient takes the layout of its value, so that a channels-last network stays so on the way back. */
function gradientFor({ shape, dtype, device, strides }: OutputInfo, grad: Tensor | undefined): Tensor {
  if (!grad) return filled(shape, 0, dtype, device);
  if (!strides || grad.requiresGrad || sameStrides(shape, grad.view.strides, strides)) return grad;
  const order = memoryOrder(shape, strides);
  return sameNumbers(order, memoryOrder(shape, grad.view.strides)) ? grad : copy(grad, order);
}

function addTo(stop: Stop | null | undefined, index: number, given: Tensor): void {
  if (!stop) return;
  const dtype = stop.node.dtypeOf(index);
  const grad = given.dtype === dtype ? given : castFloat([given], dtype);
  const previous = stop.sums[index];
  const sum = previous ? addGradients([previous, grad]) : grad;
  const held = Tensor.owned(sum.view, dtype);
  if (context.gradEnabled) held.cell.connect(sum.cell.edge);
  stop.sums[index] = held;
  previous?.dispose();
}

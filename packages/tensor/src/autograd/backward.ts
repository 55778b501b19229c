import type { Shape } from "@kindling/graph";
import { formatShape, opError } from "../core/errors.ts";
import { assertAlike, isTensor } from "../core/identity.ts";
import { runInScope } from "../core/scope.ts";
import type { Tensor } from "../core/tensor.ts";
import { runOp } from "../execution/run-op.ts";
import { atomically } from "../execution/transaction.ts";
import { checkOptions } from "../options/check.ts";
import * as is from "../options/is.ts";
import { filled } from "../primitives/copy.ts";
import { addGradients, nodesBehind, type Pass, runBackward } from "./engine.ts";
import { Leaf, leafOf } from "./leaf.ts";

export interface BackwardOptions {
  /** The gradient of whatever comes after this tensor. A tensor with one element needs none. */
  readonly gradient?: Tensor;
  /** Keep the saved values, for another backward pass. By default only with `createGraph`. */
  readonly retainGraph?: boolean;
  /** Record the backward pass itself, for second derivatives. */
  readonly createGraph?: boolean;
}

export const GRAPH_OPTIONS = { createGraph: is.boolean.default(false), retainGraph: is.optional(is.boolean) };
const OPTIONS = { gradient: is.optional(is.nullable(is.that("a tensor", isTensor))), ...GRAPH_OPTIONS };

export function backward(output: Tensor, options?: BackwardOptions): void {
  if (isTensor(options)) throw opError("backward: pass the gradient as backward({ gradient })", TypeError);
  const { gradient, createGraph, retainGraph = createGraph } = checkOptions("backward", options, OPTIONS);
  atomically(output.device, () =>
    runInScope("backward", () =>
      runBackward({
        roots: [rootOf("backward", output, gradient)],
        isTarget: (node) => node instanceof Leaf && node.active,
        deliver: (node, [grad]) => accumulate(node as Leaf, grad as Tensor),
        retainGraph,
        createGraph,
      }),
    ),
  );
}

/** Where a backward pass starts. */
export function rootOf(op: string, output: Tensor, gradient: Tensor | null | undefined): Pass["roots"][number] {
  return runOp(op, () => {
    const { device, shape, cell } = output;
    if (!cell.edge || !output.requiresGrad) {
      throw opError(
        "this tensor depends on none that requires a gradient. It may have been made under noGrad, " +
          "or from frozen, detached or integer tensors.",
      );
    }
    if (gradient) assertAlike(output, gradient, "gradient");
    else if (output.numel() !== 1) {
      throw opError(`a tensor of shape ${formatShape(shape)} needs a gradient. Pass one, or reduce it with mean().`);
    }
    return { edge: cell.edge, grad: gradient ?? filled(shape, 1, "float32", device) };
  });
}

function accumulate(leaf: Leaf, grad: Tensor): void {
  const previous = leaf.read();
  const sum = previous ? addGradients([previous, grad]) : grad;
  leaf.write(sum, sum.cell.edge);
}

/** The shapes of the parameters that `loss.backward()` would give a gradient, and that are not among `known`. */
export function strayParameters(loss: Tensor, known: Iterable<Tensor>): Shape[] {
  const { edge } = loss.cell;
  const leaves = new Set(Array.from(known, leafOf));
  return nodesBehind(edge ? [edge.node] : []).flatMap((node) =>
    node instanceof Leaf && node.active && node.isParameter && !leaves.has(node) ? [node.shape] : [],
  );
}

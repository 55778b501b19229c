import type { Origin, Shape } from "@kindling/graph";
import type { BackwardContext } from "../autograd/differentiable.ts";
import { nodesBehind } from "../autograd/engine.ts";
import { gradientsAt } from "../autograd/functional.ts";
import { Leaf } from "../autograd/leaf.ts";
import { type Edge, type GraphNode, nextSequence } from "../autograd/node.ts";
import { type Call, OpNode, type Saved } from "../autograd/op-node.ts";
import { context, within } from "../core/context.ts";
import { runInScope } from "../core/scope.ts";
import type { Tensor } from "../core/tensor.ts";
import { runOp } from "../execution/run-op.ts";
import type { Batch } from "./batch.ts";
import { withTotals } from "./totals.ts";

/**
 * Autograd across `vmap`. The function builds the graph of one sample, which stands in the caller's graph as one node.
 * That node's backward pass is the inner graph's, mapped in its turn, and so can be differentiated again.
 */
export class Mapping {
  readonly #batch: Batch;
  readonly #firstNode = nextSequence;
  /** For the leaf of each mapped tensor's sample, where the gradients of all samples go. */
  readonly #sources = new WeakMap<GraphNode, Edge>();

  constructor(batch: Batch) {
    this.#batch = batch;
  }

  /** Calls `fn` on one sample of `inputs`, and gives its results for all. Samples are the first dimension. */
  apply(inputs: readonly Tensor[], fn: (samples: Tensor[]) => readonly Tensor[]): Tensor[] {
    const batch = this.#batch;
    // Samples cannot be looked at outside their batch.
    const samples = within("checkResult", null, () => runOp("vmap", () => inputs.map((input) => this.#split(input))));
    const outputs = runInScope("vmap", () => {
      const results = batch.run(() => fn(samples));
      const joined = results.map((result) => batch.join(result));
      const tracked = context.gradEnabled ? [...results.keys()].filter((i) => results[i].requiresGrad) : [];
      const roots = tracked.map((i) => results[i].cell.edge as Edge);
      const differentiable = tracked.map((i) => joined[i]);
      if (roots.length > 0) runOp("vmap", () => this.#connect(roots, differentiable));
      return joined;
    });
    batch.assertStateIsShared();
    return outputs;
  }

  #split(input: Tensor): Tensor {
    const sample = this.#batch.split(input);
    sample.requiresGrad = input.requiresGrad;
    if (sample.cell.edge) this.#sources.set(sample.cell.edge.node, input.cell.edge as Edge);
    return sample;
  }

  readonly #isOutside = (node: GraphNode): boolean => node.sequence < this.#firstNode || node instanceof Leaf;

  #connect(roots: readonly Edge[], outputs: readonly Tensor[]): void {
    const inner = nodesBehind(roots.map(nodeOf), this.#isOutside).filter((node) => !this.#isOutside(node));
    const edges = [...roots, ...inner.flatMap((node) => node.inputs)];
    const leaving = edges.filter((edge): edge is Edge => edge !== null && this.#isOutside(edge.node));
    const ends = [...new Map(leaving.map((edge) => [`${edge.node.sequence} ${edge.index}`, edge])).values()];
    const call: Call = {
      rule: { backward: (grads, pass) => this.#backward(roots, ends, grads as Tensor[], pass) },
      attributes: undefined,
      inputShapes: ends.map((edge) => [...(this.#sources.has(edge.node) ? [this.#batch.size] : []), ...shapeOf(edge)]),
      outputs: outputs.map(({ shape, dtype, device }) => ({ shape, dtype, device, strides: null })),
      single: false,
      origin: context.origin as Origin,
      precision: context.precision,
      slot: null,
    };
    const inputs = ends.map((edge) => this.#sources.get(edge.node) ?? edge);
    const node = new MappedNode(inputs, call, roots, outputs[0]);
    for (const [index, { cell }] of outputs.entries()) cell.connect({ node, index });
  }

  #backward(
    roots: readonly Edge[],
    ends: readonly Edge[],
    grads: readonly Tensor[],
    { needs, reached }: BackwardContext<unknown>,
  ): (Tensor | undefined)[] {
    const used = roots.filter((_, i) => reached[i]);
    const given = grads.filter((_, i) => reached[i]);
    let found = ends.filter((_, i) => needs[i]);
    // A second derivative goes through the inner graph once for each pass that has used it.
    const pass = { endsAt: this.#isOutside, retainGraph: true, createGraph: context.gradEnabled };
    return withTotals(this.#batch, (total) => {
      const results = this.apply(given, (seeds) => {
        const all = gradientsAt(found, { ...pass, roots: used.map((edge, i) => ({ edge, grad: seeds[i] })) });
        found = found.filter((_, i) => all[i]);
        return all.filter((grad) => grad !== null);
      });
      const byEdge = new Map(
        found.map((edge, i) => [edge, this.#sources.has(edge.node) ? results[i] : total(results[i])]),
      );
      return ends.map((edge) => byEdge.get(edge));
    });
  }
}

/** It keeps the inner graph as another node keeps its saved values. */
class MappedNode extends OpNode {
  readonly #roots: readonly Edge[];

  constructor(inputs: readonly Edge[], call: Call, roots: readonly Edge[], { view, dtype }: Tensor) {
    // With something saved, a second pass is refused once the first has freed the graph.
    const saved: Saved = { view, dtype, source: null };
    super(inputs, call, [saved]);
    this.#roots = roots;
    for (const { node } of roots) node.retain();
  }

  override freeValues(): void {
    if (this.saved) for (const { node } of this.#roots) node.release();
    super.freeValues();
  }
}

function nodeOf({ node }: Edge): GraphNode {
  return node;
}

function shapeOf({ node, index }: Edge): Shape {
  return node instanceof Leaf ? node.shape : (node as OpNode).call.outputs[index].shape;
}

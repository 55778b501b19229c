import type { Shape, View } from "@kindling/graph";
import { Cell } from "../core/cell.ts";
import { context } from "../core/context.ts";
import { type DType, isFloat } from "../core/dtype.ts";
import { opError } from "../core/errors.ts";
import { assertAlike } from "../core/identity.ts";
import { onRollback, willChange } from "../core/journal.ts";
import { Tensor } from "../core/tensor.ts";
import { noteRead, settingChanged } from "../core/trace.ts";
import { runOp } from "../execution/run-op.ts";
import { inLayoutOf } from "../primitives/copy.ts";
import { type Edge, GraphNode } from "./node.ts";

/** The end of the graph at a tensor that a user asked gradients for. It holds that tensor's `grad`. */
export class Leaf extends GraphNode {
  readonly shape: Shape;
  /** A gradient is kept in the layout of its tensor, so that an optimizer walks both in order. */
  readonly strides: readonly number[];
  dtype: DType;
  isParameter = false;
  readonly grad: Cell = new Cell(null);

  constructor({ shape, strides }: View, dtype: DType) {
    super([]);
    this.shape = shape;
    this.strides = strides;
    this.dtype = dtype;
  }

  dtypeOf(): DType {
    return this.dtype;
  }

  /** A new handle to the gradient. */
  read(): Tensor | null {
    if (context.trace) noteRead(context.trace, this.grad);
    if (!this.grad.view) return null;
    const handle = Tensor.of(this.grad.view, this.dtype);
    handle.cell.connect(this.grad.edge);
    handle.isView = true;
    return handle;
  }

  /** Must be called inside an op. `edge` makes the gradient differentiable itself. */
  write(value: Tensor, edge: Edge | null): void {
    const { view } = inLayoutOf(value, this);
    const { grad } = this;
    willChange(grad);
    if (grad.view) view.storage.succeed(grad.view.storage);
    grad.rebind(view);
    grad.connect(edge);
  }

  clear(): void {
    willChange(this.grad);
    this.grad.empty();
  }

  freeValues(): void {
    this.grad.release();
  }
}

export function leafOf(tensor: Tensor): Leaf | null {
  const node = tensor.cell.edge?.node;
  return node instanceof Leaf ? node : null;
}

export function setRequiresGrad(tensor: Tensor, value: boolean): void {
  if (value === tensor.requiresGrad) return;
  if (value && tensor.quantization) {
    throw opError(
      `a tensor that is quantised to ${tensor.quantization} cannot require a gradient, as small updates would round ` +
        "to nothing. Leave it frozen, and train an adapter beside it.",
      TypeError,
    );
  }
  // A tensor that a failed step has made and kept stays as it was made.
  const leaf = leafOf(tensor);
  if (leaf) onRollback(() => Object.assign(leaf, { active: !value }));
  // A function may make tensors of its own that require gradients.
  if (leaf || tensor.isKept) settingChanged();
  ensureLeaf(tensor, "requiresGrad").active = value;
}

export function gradOf(tensor: Tensor): Tensor | null {
  tensor.view;
  return leafOf(tensor)?.read() ?? null;
}

export function setGrad(tensor: Tensor, value: Tensor | null): void {
  if (value === null) {
    leafOf(tensor)?.clear();
    return;
  }
  runOp("grad", () => {
    assertAlike(tensor, value, "gradient");
    ensureLeaf(tensor, "grad").write(value, null);
  });
}

/** A new leaf starts frozen. */
export function ensureLeaf(tensor: Tensor, property: string): Leaf {
  const existing = leafOf(tensor);
  if (existing) return existing;
  if (tensor.cell.edge) throw opError(`cannot set ${property} on the result of recorded ops. Use detach() first.`);
  if (!isFloat(tensor.dtype)) {
    throw opError(`cannot set ${property} on a ${tensor.dtype} tensor: only floats have gradients`, TypeError);
  }
  const leaf = new Leaf(tensor.view, tensor.dtype);
  leaf.active = false;
  tensor.cell.connect({ node: leaf, index: 0 });
  return leaf;
}

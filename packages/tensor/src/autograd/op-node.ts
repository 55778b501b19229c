import type { Origin, Script, Shape, View } from "@kindling/graph";
import { context, type Precision } from "../core/context.ts";
import type { Device } from "../core/devices.ts";
import type { DType } from "../core/dtype.ts";
import { opError } from "../core/errors.ts";
import type { Slot } from "../core/memos.ts";
import { Tensor } from "../core/tensor.ts";
import type { DifferentiableRule } from "./differentiable.ts";
import { type Edge, GraphNode } from "./node.ts";

/** A value kept for the backward pass. It is no handle, so it does not follow `assign`. */
export interface Saved {
  /** Null while a checkpoint has dropped it. */
  view: View | null;
  readonly dtype: DType;
  /** An input's edge, or the position of an output: what a second derivative flows through. */
  readonly source: Edge | number | null;
}

/** What the backward pass needs to know of an output. */
export interface OutputInfo {
  readonly shape: Shape;
  readonly dtype: DType;
  readonly device: Device;
  /** Null for a view, whose gradient may have any layout. */
  readonly strides: readonly number[] | null;
}

/** The part of a differentiable function that its nodes need. */
export type GradientRule = Pick<DifferentiableRule<never, unknown, unknown>, "backward">;

/** What a node remembers of its call, besides tensors. It holds no handle, which would then never be collected. */
export interface Call {
  readonly rule: GradientRule;
  readonly attributes: unknown;
  readonly inputShapes: readonly Shape[];
  readonly outputs: readonly OutputInfo[];
  /** Whether the function returned a tensor, and not a list. */
  readonly single: boolean;
  readonly origin: Origin;
  readonly precision: Precision;
  /** Set once a memo shares it among the nodes of many steps: for the stretch of a backward pass that starts here. */
  slot: Slot<StretchMemo> | null;
}

/** What a stretch of a backward pass did. */
export interface StretchMemo {
  readonly form: readonly unknown[];
  readonly script: Script;
  /** For each node, whether its saved values were freed. */
  readonly frees: readonly boolean[];
}

/** Makes values that were dropped again. */
export interface Recomputation {
  restore(): void;
  /** Called once by each node, when it no longer needs its values. */
  release(node: OpNode): void;
}

/** One call of a differentiable function. */
export class OpNode extends GraphNode {
  readonly call: Call;
  /** Null once released. */
  saved: readonly (Saved | null)[] | null;
  recomputation: Recomputation | null = null;

  constructor(inputs: readonly (Edge | null)[], call: Call, saved: readonly (Saved | null)[]) {
    super(inputs);
    this.call = call;
    this.saved = saved;
    for (let i = 0; i < saved.length; i++) saved[i]?.view?.storage.retain();
  }

  dtypeOf(index: number): DType {
    return this.call.outputs[index].dtype;
  }

  /** Handles to the saved values, in the current scope. */
  unpack(): (Tensor | null)[] {
    if (!this.saved) {
      throw opError(
        "an earlier backward pass freed the values saved for this one. Pass { retainGraph: true } to the earlier " +
          "one, or detach() tensors that carry over from one step to the next.",
      );
    }
    return this.saved.map((saved) => {
      if (!saved) return null;
      if (!saved.view) this.recomputation?.restore();
      const tensor = Tensor.of(saved.view as View, saved.dtype);
      const { source } = saved;
      if (context.gradEnabled) tensor.cell.connect(typeof source === "number" ? { node: this, index: source } : source);
      return tensor;
    });
  }

  /** A node that saved nothing can be run again, as in PyTorch. */
  freeValues(): void {
    const { saved } = this;
    if (!saved?.some(Boolean)) return;
    for (let i = 0; i < saved.length; i++) saved[i]?.view?.storage.release();
    this.saved = null;
    this.recomputation?.release(this);
  }
}

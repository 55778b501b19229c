import type { Origin, Shape } from "@kindling/graph";
import { context, withGradMode } from "../core/context.ts";
import { isFloat } from "../core/dtype.ts";
import { Tensor } from "../core/tensor.ts";
import { runOp } from "../execution/run-op.ts";
import { viewOf } from "../primitives/copy.ts";
import type { Edge } from "./node.ts";
import { OpNode, type OutputInfo, type Saved } from "./op-node.ts";

/** Anything that is not a tensor has no gradient. */
export type DifferentiableInput = Tensor | number | null | undefined;

export interface ForwardContext {
  /** Keeps values for `backward`. A second derivative flows through saved inputs and outputs, but no others. */
  save(...values: (Tensor | null | undefined)[]): void;
  /** For each input, whether its gradient may be asked for. */
  readonly needs: readonly boolean[];
}

export interface BackwardContext<Attributes> {
  /** As given to `save`, with null for what was absent. */
  readonly saved: readonly Tensor[];
  readonly attributes: Attributes;
  /** For each input, whether its gradient is wanted. */
  readonly needs: readonly boolean[];
  /** The shape of each input. */
  readonly shapes: readonly Shape[];
  /** @internal For each output, its gradient if it was used. */
  readonly reached: readonly (Tensor | undefined)[];
}

export interface DifferentiableRule<Inputs, Attributes, Output> {
  /** For errors and profiles. */
  readonly name: string;
  /** Runs with gradients off. */
  forward(inputs: Inputs, attributes: Attributes, context: ForwardContext): Output;
  /**
   * Returns a gradient of each input's shape, or nothing where none is needed. Write it in differentiable ops, and
   * second derivatives come free. An output that was not used has a gradient of zeros.
   */
  backward(grad: Output, context: BackwardContext<Attributes>): readonly (Tensor | null | false | undefined)[];
}

const NO_GRADIENT: ForwardContext = { save(): void {}, needs: [] };
const NO_SHAPE: Shape = [];

/**
 * Defines a function by its value and its gradient. `attributes` are whatever else it depends on, and must hold
 * no tensor.
 */
export function differentiable<
  Inputs extends readonly DifferentiableInput[],
  Attributes = void,
  Output extends Tensor | readonly Tensor[] = Tensor,
>(rule: DifferentiableRule<Inputs, Attributes, Output>): (inputs: Inputs, attributes: Attributes) => Output {
  const call = (inputs: Inputs, attributes: Attributes): Output => {
    if (context.gradEnabled && inputs.some(requiresGrad)) return recordCall(rule, inputs, attributes);
    const output = withoutGradients(rule, inputs, attributes, NO_GRADIENT);
    return output instanceof Tensor ? (ownHandle(output, inputs) as Output) : output;
  };
  return (inputs: Inputs, attributes: Attributes): Output =>
    context.origin ? call(inputs, attributes) : runOp(rule.name, () => call(inputs, attributes), [inputs, attributes]);
}

function recordCall<
  Inputs extends readonly DifferentiableInput[],
  Attributes,
  Output extends Tensor | readonly Tensor[],
>(rule: DifferentiableRule<Inputs, Attributes, Output>, inputs: Inputs, attributes: Attributes): Output {
  const edges = inputs.map((input) => (requiresGrad(input) ? (input as Tensor).cell.edge : null));
  const inputShapes = inputs.map((input) => (input instanceof Tensor ? input.shape : NO_SHAPE));
  const kept: (Tensor | null | undefined)[] = [];
  const save = (...values: typeof kept): void => void kept.push(...values);
  const output = withoutGradients(rule, inputs, attributes, { save, needs: edges.map(Boolean) });
  const single = output instanceof Tensor;
  const results: readonly Tensor[] = output instanceof Tensor ? [output] : (output as readonly Tensor[]);

  const saved = kept.map((value): Saved | null => {
    if (!value) return null;
    const position = isFloat(value.dtype) ? results.indexOf(value) : -1;
    const edge: Edge | null = edges[inputs.indexOf(value)] ?? null;
    return { view: value.view, dtype: value.dtype, source: edge ?? (position < 0 ? null : position) };
  });
  const outputs = results.map((result) => ownHandle(result, inputs));
  if (outputs.some(({ dtype }) => isFloat(dtype))) {
    const { precision } = context;
    const origin = context.origin as Origin;
    const call = { rule, attributes, inputShapes, outputs: outputs.map(infoOf), single, origin, precision, slot: null };
    const node = new OpNode(edges, call, saved);
    outputs.forEach(({ cell, dtype }, index) => {
      if (isFloat(dtype)) cell.connect({ node, index });
    });
    context.segment?.drop(node);
  }
  return (single ? outputs[0] : outputs) as unknown as Output;
}

function withoutGradients<Inputs, Attributes, Output>(
  rule: DifferentiableRule<Inputs, Attributes, Output>,
  inputs: Inputs,
  attributes: Attributes,
  forwardContext: ForwardContext,
): Output {
  return withGradMode(false, () => rule.forward(inputs, attributes, forwardContext));
}

function requiresGrad(input: DifferentiableInput): boolean {
  return input instanceof Tensor && input.requiresGrad;
}

/** A result is always a new handle, so that disposing it harms no other. */
function ownHandle(result: Tensor, inputs: readonly DifferentiableInput[]): Tensor {
  return result.cell.edge || result.isKept || inputs.includes(result) ? viewOf(result) : result;
}

function infoOf({ shape, dtype, device, isView, view }: Tensor): OutputInfo {
  return { shape, dtype, device, strides: isView ? null : view.strides };
}

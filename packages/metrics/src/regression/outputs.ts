import type { Tensor } from "@kindling/tensor";
import { show } from "@kindling/tensor/internal";
import { assertSameShape } from "../core/definition.ts";

export interface OutputsOption<N> {
  /** With more than 1, the default, inputs have shape [N, numOutputs] and each column gets a value. */
  readonly numOutputs?: N;
}

/** One number, or one for each of several outputs. */
export type PerOutput<N> = N extends 1 ? number : 1 extends N ? number | number[] : number[];

/** Both inputs as float32 of shape [N, numOutputs]. With one output they may have any shape. */
export function columns(preds: Tensor, target: Tensor, numOutputs: number): Tensor[] {
  assertSameShape(preds, target);
  if (numOutputs > 1 && (preds.ndim !== 2 || preds.size(1) !== numOutputs)) {
    throw new RangeError(
      `with numOutputs: ${numOutputs}, inputs must have shape [N, ${numOutputs}], not ${show(preds.shape)}`,
    );
  }
  return [preds, target].map((input) => input.to("float32").reshape([-1, numOutputs]));
}

/** The number of columns of inputs that must have shape [N] or [N, outputs], and `expected` of them if given. */
export function outputsOf({ shape }: Tensor, expected?: number): number {
  const outputs = shape[1] ?? 1;
  if (shape.length <= 2 && outputs === (expected ?? outputs)) return outputs;
  const wanted = expected ? `[N, ${expected}], as numOutputs is ${expected}` : "[N] or [N, outputs]";
  throw new RangeError(`inputs must have shape ${wanted}, not ${show(shape)}`);
}

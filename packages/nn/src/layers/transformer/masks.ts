import { type Device, full, type Shape, scope, type Tensor, t, zeros } from "@kindling/tensor";
import { checkOptions, is, isFloat, show } from "@kindling/tensor/internal";
import type { Module } from "../../module/module.ts";
import { layerError } from "../../module/running.ts";

/** In a bool mask, true blocks attention. A float mask is added to the scores. */
export interface Masks {
  /** `[targets, sources]`, or `[batch * numHeads, targets, sources]`. */
  readonly attnMask?: Tensor | null;
  /** `[batch, sources]`. */
  readonly keyPaddingMask?: Tensor | null;
  /** Blocks the sources after each target's position. It needs no `attnMask`, and is fastest without one. */
  readonly isCausal?: boolean;
}

export const MASK = is.nullable(t.tensor).default(null);
export const OFF = is.boolean.default(false);

/** A float mask `[size, size]` that blocks attention to later positions. */
export function generateSquareSubsequentMask(size: number, options?: { readonly device?: Device | null }): Tensor {
  const { device } = checkOptions("generateSquareSubsequentMask", options, { device: is.optional(is.anything) });
  return scope(() => causalMask([size, size], device ?? undefined));
}

/** The sum of the masks, as floats that broadcast to the scores `[batch, heads, targets, sources]`; null for none. */
export function mergeMasks(layer: Module, masks: Masks, scores: Shape, device: Device): Tensor | null {
  const [batch, heads, targets, sources] = scores;
  const { attnMask, keyPaddingMask, isCausal } = masks;
  const terms: Tensor[] = [];
  const add = (name: string, mask: Tensor, allowed: Shape[], shape: Shape): void => {
    if (!allowed.some((each) => show(each) === show(mask.shape))) {
      throw layerError(
        layer,
        `${name} must be ${allowed.map((each) => show(each)).join(" or ")}, not ${show(mask.shape)}`,
      );
    }
    if (mask.dtype !== "bool" && !isFloat(mask.dtype)) {
      throw layerError(layer, `${name} must be bool (true blocks) or float32 (added to the scores), not ${mask.dtype}`);
    }
    const additive = mask.dtype === "bool" ? zeros(mask.shape, { device }).maskedFill(mask, -Infinity) : mask;
    terms.push(additive.reshape(shape));
  };
  const plane = [targets, sources];
  if (attnMask) add("attnMask", attnMask, [plane, [batch * heads, ...plane]], attnMask.ndim === 2 ? plane : scores);
  if (keyPaddingMask) add("keyPaddingMask", keyPaddingMask, [[batch, sources]], [batch, 1, 1, sources]);
  if (isCausal) terms.push(causalMask(plane, device));
  return terms.length === 0 ? null : terms.reduce((sum, term) => sum.add(term));
}

function causalMask(shape: Shape, device: Device | undefined): Tensor {
  return full(shape, -Infinity, { dtype: "float32", device }).triu({ diagonal: 1 });
}

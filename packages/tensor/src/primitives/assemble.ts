import { denseStrides, FORMATS, type Layout, type Shape, sizeOf } from "@kindling/graph";
import { Tensor } from "../core/tensor.ts";
import { filled, orderOf } from "./copy.ts";
import { record } from "./record.ts";

export interface Piece {
  /** Picks the part of the result that `source` fills. It has the source's shape, and no address twice. */
  readonly region: (whole: Layout) => Layout;
  readonly source: Tensor;
}

/**
 * A copy of `base` with regions replaced, made in place when nothing else uses the base. If the pieces cover the
 * result, give only its shape and memory order as the base. All tensors have one dtype; later pieces win.
 */
export function assemble(base: Tensor | { shape: Shape; order?: readonly number[] }, pieces: readonly Piece[]): Tensor {
  const { shape } = base;
  const { dtype, device } = base instanceof Tensor ? base : pieces[0].source;
  if (sizeOf(shape) === 0) return filled(shape, 0, dtype, device);
  const strides = denseStrides(shape, base instanceof Tensor ? orderOf(base) : base.order);
  const placed = pieces.filter(({ source }) => source.numel() > 0);
  const regions = placed.map(({ region }) => region({ shape, strides, offset: 0 }));
  const operands = placed.map(({ source }) => source.view);
  if (base instanceof Tensor) operands.unshift(base.view);
  // Pieces that all take 2 bytes stay so, or a base of them could not be updated in place.
  const [{ format }, ...others] = operands.map(({ storage }) => storage);
  const isShared = FORMATS[format].bits === 16 && others.every((other) => other.format === format);
  return record({ kind: "assemble", regions }, operands, {
    shape,
    strides,
    dtype,
    format: isShared ? format : undefined,
  });
}

import { BLOCK, bytesOf, denseStrides, type Format, type Layout } from "@kindling/graph";
import { Tensor } from "../core/tensor.ts";
import { assemble } from "./assemble.ts";
import { asRowMajor, filled, isWhole } from "./copy.ts";
import { record } from "./record.ts";

/** A float32 tensor in a format of blocks, which follow its row-major order. Zeros fill the last. */
export function quantized(source: Tensor, format: Format): Tensor {
  const { shape, view, device } = source;
  if (view.storage.format === format && isWhole(source)) return Tensor.of(view, "float32");
  const blocks = [Math.ceil(source.numel() / BLOCK), BLOCK];
  const region = (): Layout => ({ shape, strides: denseStrides(shape), offset: 0 });
  const dense =
    source.numel() % BLOCK === 0
      ? asRowMajor(source)
      : assemble(filled(blocks, 0, "float32", device), [{ region, source }]);
  const operand = { ...dense.view, shape: blocks, strides: denseStrides(blocks) };
  return record({ kind: "quantize" }, [operand], { shape, dtype: "float32", format });
}

/** What each element takes on the device, with its share of any scale. */
export function elementBytes(tensor: Tensor): number {
  return bytesOf(tensor.view.storage.format, 2 * BLOCK) / (2 * BLOCK);
}

import type { Tensor } from "@kindling/tensor";
import { Module, type UnaryModule } from "../../module/module.ts";
import { assertSizes, nameOf, resolveOptions } from "../../options.ts";
import type { DecoderMasks, EncoderLayerMasks, TransformerDecoderLayer, TransformerEncoderLayer } from "./layers.ts";

export interface EncoderMasks extends Omit<EncoderLayerMasks, "srcMask"> {
  readonly mask?: Tensor | null;
}

export abstract class TransformerStack<Layer extends Module> extends Module {
  layers: Layer[];
  norm: UnaryModule | null;

  /** `makeLayer` is called for each layer, where PyTorch copies one. `norm` runs after the last. */
  constructor(makeLayer: () => Layer, numLayers: number, options?: { readonly norm?: UnaryModule | null }) {
    super();
    this.norm = resolveOptions(this, options, { norm: null }).norm;
    assertSizes(this, { numLayers });
    if (typeof makeLayer !== "function") {
      throw new TypeError(
        `${nameOf(this)}: pass a function that makes a layer, as in () => new ${nameOf(makeLayer)}(...)`,
      );
    }
    this.layers = Array.from({ length: numLayers }, () => makeLayer());
  }
}

/** A stack of encoder layers. */
export class TransformerEncoder extends TransformerStack<TransformerEncoderLayer> {
  forward(src: Tensor, masks?: EncoderMasks): Tensor {
    const { mask, ...rest } = resolveOptions(this, masks, { mask: null, srcKeyPaddingMask: null, isCausal: false });
    const output = this.layers.reduce((x, layer) => layer.forward(x, { srcMask: mask, ...rest }), src);
    return this.norm?.forward(output) ?? output;
  }
}

/** A stack of decoder layers. */
export class TransformerDecoder extends TransformerStack<TransformerDecoderLayer> {
  forward(tgt: Tensor, memory: Tensor, masks?: DecoderMasks): Tensor {
    const output = this.layers.reduce((x, layer) => layer.forward(x, memory, masks), tgt);
    return this.norm?.forward(output) ?? output;
  }
}

import type { Tensor } from "@kindling/tensor";
import { checkOptions, is } from "@kindling/tensor/internal";
import { assertSizes, nameOf } from "../../checks.ts";
import type { Module, UnaryModule } from "../../module/module.ts";
import { Layer, optionsOf } from "../layer.ts";
import type { DecoderMasks, EncoderLayerMasks, TransformerDecoderLayer, TransformerEncoderLayer } from "./layers.ts";
import { MASK, OFF } from "./masks.ts";

export interface EncoderMasks extends Omit<EncoderLayerMasks, "srcMask"> {
  readonly mask?: Tensor | null;
}

export abstract class TransformerStack<Each extends Module> extends Layer {
  layers: Each[];
  norm: UnaryModule | null;

  /** `makeLayer` is called for each layer, where PyTorch copies one. `norm` runs after the last. */
  constructor(makeLayer: () => Each, numLayers: number, options?: { readonly norm?: UnaryModule | null }) {
    super();
    this.norm = optionsOf(new.target, options, {
      norm: is.nullable(is.having("a module", "forward")).default(null),
    }).norm;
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
    const { mask, ...rest } = checkOptions(nameOf(this), masks, { mask: MASK, srcKeyPaddingMask: MASK, isCausal: OFF });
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

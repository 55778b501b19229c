import { dropout, ones, scope, type Tensor } from "@kindling/tensor";
import { is, show } from "@kindling/tensor/internal";
import { layerError } from "../module/running.ts";
import { Layer, optionsOf } from "./layer.ts";

/** In training, zeroes each element with probability `p` (0.5), and scales the rest to keep the mean. */
export class Dropout extends Layer {
  p: number;

  constructor(options?: { readonly p?: number }) {
    super();
    this.p = optionsOf(new.target, options, { p: is.fraction.default(0.5) }).p;
  }

  forward(input: Tensor): Tensor {
    return dropout(input, { p: this.p, training: this.training });
  }
}

/** Like `Dropout`, for whole channels of `[batch, channels, height, width]`. */
export class Dropout2d extends Dropout {
  override forward(input: Tensor): Tensor {
    const { shape, device, dtype } = input;
    if (shape.length !== 4) {
      throw layerError(this, `expected [batch, channels, height, width], but the input is ${show(shape)}`);
    }
    if (!this.training) return super.forward(input);
    return scope(() => input.mul(super.forward(ones([shape[0], shape[1], 1, 1], { device, dtype }))));
  }
}

import { type Dropout, Linear } from "@kindling/nn";
import type { Tensor } from "@kindling/tensor";
import { Activation, type ActivationName, optionalDropout } from "./activations.ts";
import { Conv1D, type Projection } from "./conv1d.ts";
import { Named, type Names } from "./named.ts";

export interface FeedForwardSettings {
  readonly names: Names<"gate" | "up" | "down">;
  readonly width: number;
  readonly innerWidth: number;
  readonly activation: ActivationName;
  /** `activation(gate(x)) * up(x)` in place of `activation(up(x))`. */
  readonly gated?: boolean;
  /** GPT-2's form, with `Conv1D` layers. */
  readonly transposed?: boolean;
  readonly bias?: boolean;
  readonly innerDropout?: number;
  readonly outputDropout?: number;
}

export class FeedForward extends Named {
  gate: Projection | null;
  up: Projection;
  activation: Activation;
  innerDropout: Dropout | null;
  down: Projection;
  outputDropout: Dropout | null;

  constructor({ names, width, innerWidth, bias = true, ...settings }: FeedForwardSettings) {
    super(names);
    const projection = (from: number, to: number): Projection =>
      settings.transposed ? new Conv1D(from, to) : new Linear(from, to, { bias });
    this.gate = settings.gated ? projection(width, innerWidth) : null;
    this.up = projection(width, innerWidth);
    this.activation = new Activation(settings.activation);
    this.innerDropout = optionalDropout(settings.innerDropout);
    this.down = projection(innerWidth, width);
    this.outputDropout = optionalDropout(settings.outputDropout);
  }

  forward(input: Tensor): Tensor {
    const { gate, up, activation } = this;
    const active = activation.forward((gate ?? up).forward(input));
    const inner = gate ? active.mul(up.forward(input)) : active;
    const output = this.down.forward(this.innerDropout?.forward(inner) ?? inner);
    return this.outputDropout?.forward(output) ?? output;
  }
}

import { scope, type Tensor, tensor } from "@kindling/tensor";
import { blankCopy, is, show } from "@kindling/tensor/internal";
import { assertDivisible, assertSizes } from "../../checks.ts";
import { layerError } from "../../module/running.ts";
import { Layer, optionsOf } from "../layer.ts";

export interface RotaryEmbeddingOptions {
  /** Pair `i` turns by `base ** (-2 * i / dim)` radians for each position. By default 10,000. */
  readonly base?: number;
  /** `dim / 2` such rates of your own, as the ways to extend a context have. */
  readonly frequencies?: readonly number[] | null;
  /** Multiplies the cosines and sines. */
  readonly scale?: number;
}

/** The angles that `rotaryEmbedding` turns the first `dim` features of each head by. It has no weights. */
export class RotaryEmbedding extends Layer {
  readonly dim: number;
  readonly #frequencies: Float32Array;
  readonly #scale: number;

  constructor(dim: number, options?: RotaryEmbeddingOptions) {
    super();
    assertSizes(this, { dim });
    assertDivisible(this, { dim }, "a pair", 2);
    const { base, frequencies, scale } = optionsOf(new.target, options, {
      base: is.positive.default(10_000),
      frequencies: is.nullable(is.listOf(is.finite, dim / 2)).default(null),
      scale: is.finite.default(1),
    });
    // Rounded where PyTorch models round, since a late position multiplies any difference.
    const rate = (_: unknown, pair: number): number => 1 / Math.fround(base ** Math.fround((2 * pair) / dim));
    this.dim = dim;
    this.#frequencies = Float32Array.from(frequencies ?? Array.from({ length: dim / 2 }, rate));
    this.#scale = scale;
  }

  /** @internal */
  override [blankCopy](): object {
    return Reflect.construct(
      RotaryEmbedding,
      [this.dim, { frequencies: [...this.#frequencies], scale: this.#scale }],
      this.constructor,
    );
  }

  /** For positions `[length]` or `[batch, length]`: two tensors that broadcast over `[batch, heads, length, dim / 2]`. */
  forward(positions: Tensor): [cos: Tensor, sin: Tensor] {
    if (positions.ndim !== 1 && positions.ndim !== 2) {
      throw layerError(this, `positions must be [length] or [batch, length], not ${show(positions.shape)}`);
    }
    return scope(() => {
      const column = (positions.ndim === 2 ? positions.unsqueeze(1) : positions).unsqueeze(-1);
      const angles = column.to("float32").mul(tensor(this.#frequencies, { device: positions.device }));
      return [angles.cos().mul(this.#scale), angles.sin().mul(this.#scale)];
    });
  }
}

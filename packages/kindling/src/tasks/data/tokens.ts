import { padded, type ShapedArray } from "@kindling/data";
import type { Tokenizer } from "@kindling/models";

/** Enough for any usual text, so that the far end of a long one need not be read. */
const CHARACTERS_PER_TOKEN = 16;
const IGNORED = -100;

/** Turns texts into padded fields of at most `maxLength` tokens, and counts those that it cuts. */
export class Tokens {
  readonly tokenizer: Tokenizer;
  readonly maxLength: number;
  cut = 0;

  /** `wanted` must be within what the model takes. Without it, `usual` is lowered to that. */
  constructor(tokenizer: Tokenizer, modelLimit: number | undefined, wanted: number | undefined, usual: number) {
    const limit = modelLimit ?? Infinity;
    if (wanted && wanted > limit)
      throw new RangeError(`maxLength is ${wanted}, but the model takes at most ${limit} tokens`);
    this.tokenizer = tokenizer;
    this.maxLength = wanted ?? Math.min(usual, limit, tokenizer.modelMaxLength);
  }

  encode(text: string): Int32Array {
    const { tokenizer, maxLength } = this;
    for (const part of new Set([text.slice(0, CHARACTERS_PER_TOKEN * maxLength), text])) {
      const ids = tokenizer.encode(part);
      if (ids.length > maxLength) {
        this.cut++;
        return Int32Array.from(tokenizer.encode(part, { maxLength }));
      }
      if (part === text && ids.length > 0) return Int32Array.from(ids);
    }
    // A model needs at least one token.
    return Int32Array.of(tokenizer.padTokenId);
  }

  inputs(ids: Int32Array): { inputIds: ShapedArray; attentionMask: ShapedArray } {
    return {
      inputIds: this.#padded(ids, this.tokenizer.padTokenId),
      attentionMask: this.#padded(
        ids.map(() => 1),
        0,
      ),
    };
  }

  labels(ids: Int32Array): ShapedArray {
    return this.#padded(ids, IGNORED);
  }

  /** Fewer lengths mean fewer plans to compile, but none may pass the model's last position. */
  #padded(ids: Int32Array, value: number): ShapedArray {
    return padded(ids, { value, multipleOf: this.maxLength % 8 === 0 ? 8 : 1 });
  }
}

import {
  compile,
  type Device,
  isGradEnabled,
  pad,
  scaledDotProductAttention,
  type Tensor,
  zeros,
} from "@kindling/tensor";
import {
  checkOptions,
  fixOptions,
  is,
  oneOff,
  onRollback,
  positionsFrom,
  sameNumbers,
  settingChanged,
  show,
  stateFields,
  Varying,
  withRows,
} from "@kindling/tensor/internal";
import { assertSizes } from "../../checks.ts";

/** Those options of `scaledDotProductAttention` that a cache does not decide. */
export interface CachedAttentionOptions {
  readonly scale?: number | null;
  readonly enableGqa?: boolean;
  readonly window?: number | null;
}

/** The op checks their values. */
const ANY = is.optional(is.anything);
const ATTENTION_OPTIONS = { scale: ANY, enableGqa: ANY, window: ANY };

/** A slice whose offset is a multiple of this is placed by data, and so needs no plan of its own. */
const ALIGNMENT = 4;

/**
 * The keys and values that one attention layer has seen, for generating token by token. It takes room for `maxLength`
 * positions at its first use, and is updated in place. The position is data, so every token reuses one plan,
 * and a step can be replayed.
 */
export class KVCache {
  declare readonly maxLength: number;
  #length = 0;
  /** The keys and the values, with their features padded. */
  #stored: Tensor[] = [];
  #features: number[] = [];

  constructor(maxLength: number) {
    assertSizes("KVCache", { maxLength });
    fixOptions(this, { maxLength });
  }

  /** How many positions it holds. A step that fails leaves it as it was, and one that asks for this is not replayed. */
  get length(): number {
    oneOff();
    return this.#length;
  }

  /** The int32 positions of the next `count` tokens. */
  positions(count: number, options?: { readonly device?: Device }): Tensor {
    const device = options?.device ?? this.#stored[0]?.device;
    return positionsFrom(new Varying(() => this.#length), count, device);
  }

  /**
   * Adds the keys and values of new tokens, `[..., tokens, features]`, and lets each token's query attend to all up to
   * its own. A mask has `maxLength` keys, of which those that are still to come are ignored.
   */
  attend(query: Tensor, key: Tensor, value: Tensor, mask?: Tensor | null, options?: CachedAttentionOptions): Tensor {
    checkOptions("KVCache.attend", options, ATTENTION_OPTIONS);
    if (query.shape.at(-2) !== key.shape.at(-2)) {
      throw new RangeError(`KVCache: query ${show(query.shape)} and key ${show(key.shape)} must be of the same tokens`);
    }
    return this.#asOneStep(() => {
      const [start, keys, values] = this.#append([key, value]);
      const causal = { ...options, isCausal: true, queryOffset: start as unknown as number };
      return scaledDotProductAttention(query, keys, values, mask ?? null, causal);
    }) as Tensor;
  }

  /** Adds keys and values, and gives all `maxLength` of each, which are zero from `length` on. */
  update(key: Tensor, value: Tensor): [keys: Tensor, values: Tensor] {
    const views = (): Tensor[] => {
      const [, keys, values] = this.#append([key, value]);
      return [keys.detach(), values.detach()];
    };
    return this.#asOneStep(views) as [Tensor, Tensor];
  }

  /** Empties it and frees its memory. It can then take a batch of any shape. */
  reset(): void {
    oneOff();
    const before = [this.#stored, this.#features, this.#length] as const;
    onRollback(() => {
      [this.#stored, this.#features, this.#length] = before;
    });
    for (const stored of this.#stored) stored.dispose();
    [this.#stored, this.#length] = [[], 0];
  }

  /** The same as `reset`. */
  dispose(): void {
    this.reset();
  }

  /** A module that holds it moves and frees it. */
  [stateFields](): [name: string, value: unknown][] {
    return [["stored", this.#stored]];
  }

  /** Outside `compile` too, the old rows are overwritten and not copied. */
  readonly #asOneStep = compile((step: () => unknown): unknown => step());

  #append(added: readonly Tensor[]): [start: Varying, ...stored: Tensor[]] {
    this.#check(added);
    if (this.#length === 0) this.#allocate(added);
    const count = added[0].size(-2);
    const start = new Varying(() => this.#advance(count));
    const wholes = this.#stored.map((stored, i) => {
      const padding = stored.size(-1) - this.#features[i];
      stored.assign(withRows(stored, padding > 0 ? pad(added[i], [0, padding]) : added[i], start));
      return padding > 0 ? stored.narrow(-1, 0, this.#features[i]) : stored;
    });
    return [start, ...wholes];
  }

  /** Takes the next `count` positions, and gives the first. */
  #advance(count: number): number {
    const start = this.#length;
    if (start + count > this.maxLength) {
      throw new RangeError(
        `KVCache: it holds ${start} of ${this.maxLength} positions, and has no room for ${count} more`,
      );
    }
    onRollback(() => {
      this.#length = Math.min(this.#length, start);
      // The next step allocates, unlike those that were recorded before a GPU told of the failure.
      if (start === 0) settingChanged();
    });
    this.#length += count;
    return start;
  }

  #allocate(added: readonly Tensor[]): void {
    this.reset();
    this.#features = added.map((each) => each.size(-1));
    this.#stored = added.map(({ shape, dtype, device }, i) => {
      const width = ALIGNMENT * Math.ceil(this.#features[i] / ALIGNMENT);
      const stored = zeros([...shape.slice(0, -2), this.maxLength, width], { dtype, device }).keep();
      onRollback(() => stored.dispose());
      return stored;
    });
  }

  #check(added: readonly Tensor[]): void {
    const [key, value] = added;
    const shapes = (): string => `key ${show(key.shape)} and value ${show(value.shape)}`;
    if (key.ndim < 2 || key.size(-2) !== value.shape.at(-2)) {
      throw new RangeError(`KVCache: ${shapes()} must be [..., tokens, features], of the same tokens`);
    }
    if (isGradEnabled() && (key.requiresGrad || value.requiresGrad)) {
      throw new Error("KVCache: no gradient flows through a cache. Use it inside noGrad().");
    }
    if (this.#length === 0) return;
    const expected = this.#stored.map(({ shape }, i) => [...shape.slice(0, -2), key.size(-2), this.#features[i]]);
    if (added.every(({ shape }, i) => sameNumbers(shape, expected[i]))) return;
    const wanted = expected.map((shape) => show(shape)).join(" and ");
    throw new RangeError(
      `KVCache: ${shapes()} must be ${wanted}, like those that it holds. For a new batch, reset() it.`,
    );
  }
}

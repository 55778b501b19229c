import { type Tensor, t } from "@kindling/tensor";
import { declaredOps, type Rules, type Type } from "@kindling/tensor/internal";
import { Layer, optionsOf } from "./layer.ts";

export type NoOptions = Record<string, never>;

/** An op, whose last argument is its options. */
export type Op = (...args: never) => unknown;

/** The class that a row of a table of layers extends. */
export type LayerClass<Args extends unknown[], Instance> = Pick<typeof Layer, "stateNames"> &
  (new (
    ...args: Args
  ) => Instance);

/** A layer that hands its options on to an op. */
export interface OpLayer<Options, Inputs extends unknown[] = [input: Tensor]> extends Layer {
  readonly options: Readonly<Required<Options>>;
  forward(...inputs: Inputs): Tensor;
}

/** The rules for the options that a layer offers, in the types of its op. Any that the op takes by position is a tensor. */
export function rulesOf<Options>(op: Op, defaults: Options): Rules<Options> {
  const types = declaredOps().find(({ name }) => name === op.name)?.signature.options;
  const typeOf = (name: string): Type => types?.get(name) ?? t.nullable(t.tensor);
  return Object.fromEntries(
    Object.entries(defaults as object).map(([name, value]) => [name, typeOf(name).default(value)]),
  ) as never;
}

/** A layer that calls `op(input, options)`. */
export function layerOf<Options extends object = NoOptions>(
  op: Op,
  defaults?: Options,
): LayerClass<[options?: Partial<Options>], OpLayer<Options>> {
  const call = op as (...args: unknown[]) => Tensor;
  return class extends Layer {
    readonly options: Required<Options>;

    constructor(options?: object) {
      super();
      this.options = optionsOf(new.target, options, rulesOf(op, defaults ?? {})) as Required<Options>;
    }

    forward(input: Tensor): Tensor {
      return defaults ? call(input, this.options) : call(input);
    }
  };
}

import type { Communicator, Tensor } from "@kindling/tensor";
import { checkOptions, fixOptions, is, show } from "@kindling/tensor/internal";
import type { AnyMetric, Commit, Metric } from "../core/metric.ts";
import { times } from "../core/numbers.ts";
import { type AnyInputs, asMetric, Wrapper } from "./wrapper.ts";

export interface MultioutputOptions {
  readonly numOutputs: number;
  /** The dimension of every input along which the outputs lie; the last by default. */
  readonly outputDim?: number;
  /** Whether that dimension is dropped, as by default, or kept with size 1. */
  readonly squeezeOutputs?: boolean;
}

const NAME = "MultioutputWrapper";

/** A metric's value for each output, from a copy of the metric for each. */
export class MultioutputWrapper<Inputs extends AnyInputs, Value> extends Wrapper<Inputs, Value[]> {
  private readonly settings: Required<MultioutputOptions>;

  constructor(metric: Metric<Inputs, Value>, options: MultioutputOptions) {
    const rules = {
      numOutputs: is.whole(1),
      outputDim: is.whole(-64).default(-1),
      squeezeOutputs: is.boolean.default(true),
    };
    const settings = checkOptions(NAME, options, rules);
    const { higherIsBetter } = asMetric(NAME, metric);
    super(
      NAME,
      times(settings.numOutputs, (i) => [String(i), metric.blank()]),
      higherIsBetter,
    );
    this.settings = settings;
    fixOptions(this, settings);
  }

  /** @internal */
  override receivers(): AnyMetric[] {
    return [];
  }

  /** @internal */
  override route(inputs: Tensor[]): Commit[] {
    const { numOutputs, outputDim, squeezeOutputs } = this.settings;
    for (const { shape } of inputs) {
      if (shape.at(outputDim) === numOutputs) continue;
      throw new RangeError(
        `an input of shape ${show(shape)} does not have ${numOutputs} outputs in dimension ${outputDim}`,
      );
    }
    return [...this.parts.values()].map((part, i) =>
      part.prepare(
        inputs.map((input) => (squeezeOutputs ? input.select(outputDim, i) : input.narrow(outputDim, i, 1))),
      ),
    );
  }

  /** @internal */
  override evaluate(communicator: Communicator | null): Promise<Value[]> {
    return Promise.all([...this.parts.values()].map((part) => part.evaluate(communicator) as Promise<Value>));
  }
}

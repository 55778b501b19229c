import {
  type Communicator,
  type Device,
  type DType,
  type NestedArray,
  scope,
  type Tensor,
  tensor,
} from "@kindling/tensor";
import { checkOptions, GOLDEN_RATIO, is, scrambleNumber } from "@kindling/tensor/internal";
import type { Measured, MetricDefinition, Totals } from "../core/definition.ts";
import { type Commit, Metric } from "../core/metric.ts";
import { times, total } from "../core/numbers.ts";
import { choice, orNull, someOf } from "../core/options.ts";
import { elementwise } from "./arithmetic.ts";
import { type AnyInputs, asMetric } from "./wrapper.ts";

export interface BootstrapOptions {
  /** The number of resamples; 10 by default. */
  readonly numBootstraps?: number;
  /** Adds `quantile` to the value, with an entry for each of these, such as `[0.025, 0.975]`. */
  readonly quantile?: readonly number[] | null;
  /** Adds `raw` to the value: that of each resample. */
  readonly raw?: boolean;
  /** Each sample is drawn a Poisson number of times, as by default, or exactly N are drawn (`"multinomial"`). */
  readonly samplingStrategy?: "poisson" | "multinomial";
  /** Fixes the resamples; 0 by default. */
  readonly seed?: number;
}

/** A metric's distribution over resamples of its data. */
export interface Bootstrapped<Value> {
  readonly mean: Value;
  readonly std: Value;
  readonly quantile?: Value[];
  readonly raw?: Value[];
}

const NAME = "BootStrapper";
const DTYPES: readonly DType[] = ["float32", "int32", "uint8", "bool"];
const MAX_INPUTS = 3;
/** An input's layout is its dtype and the shape of one sample, padded with -1. */
const LAYOUT = 8;

/** Keeps the inputs as they came, so that the resamples do not depend on how they were split into batches. */
function keptInputs(higherIsBetter: boolean | null): MetricDefinition<Totals> {
  const lists = Object.fromEntries(times(MAX_INPUTS, (i) => [`input${i}`, "cat"] as const));
  return {
    higherIsBetter,
    states: {
      ...lists,
      samples: "count",
      minLayout: ["min", MAX_INPUTS * LAYOUT],
      maxLayout: ["max", MAX_INPUTS * LAYOUT],
    },
    checks: { tooLarge: "an integer is {}, but it keeps only those below 2^24 exactly." },
    measure(...inputs: Tensor[]): Measured {
      const [samples] = inputs[0].shape;
      if (
        inputs.length > MAX_INPUTS ||
        inputs.some(({ shape, ndim }) => ndim < 1 || ndim > LAYOUT || shape[0] !== samples)
      ) {
        throw new RangeError(`it takes up to ${MAX_INPUTS} inputs, whose first dimension must count the same samples`);
      }
      const layouts = inputs.map(({ dtype, shape }) => shape.with(0, DTYPES.indexOf(dtype)));
      const padded = times(MAX_INPUTS, (i) => times(LAYOUT, (at) => layouts[i]?.[at] ?? -1));
      const layout = tensor(padded, { device: inputs[0].device });
      const integers = inputs.filter(({ dtype }) => dtype === "int32").map((input) => input.abs().amax());
      const largest = integers.length > 0 ? integers.reduce((a, b) => a.maximum(b)) : undefined;
      const values = Object.fromEntries(inputs.map((input, i) => [`input${i}`, input]));
      return {
        ...values,
        samples,
        minLayout: layout,
        maxLayout: layout,
        tooLarge: largest && [largest.ge(2 ** 24), largest],
      };
    },
    finish(totals: Totals): Totals {
      if (totals.samples[0] === 0) throw new RangeError("there are no samples to draw from");
      if (totals.minLayout.join() === totals.maxLayout.join()) return totals;
      throw new RangeError("the batches differ in a dtype, or in the shape of a sample");
    },
  };
}

/** The mean and spread of a metric over resamples of all of the data, which it keeps. */
export class BootStrapper<Inputs extends AnyInputs, Value extends NestedArray<number>> extends Metric<
  Inputs,
  Bootstrapped<Value>
> {
  private readonly settings: Required<BootstrapOptions>;

  constructor(metric: Metric<Inputs, Value>, options?: BootstrapOptions) {
    super(NAME, keptInputs(asMetric(NAME, metric).higherIsBetter) as MetricDefinition<never>);
    this.parts.set("template", metric.blank());
    this.settings = checkOptions([NAME, this], options, {
      numBootstraps: is.whole(2).default(10),
      quantile: orNull(someOf(is.fraction)),
      raw: is.boolean.default(false),
      samplingStrategy: choice("poisson", "multinomial"),
      seed: is.whole(0).default(0),
    });
  }

  /** @internal The metric checks the shapes, and takes nothing. */
  override route(inputs: Tensor[]): Commit[] {
    this.parts.get("template")?.prepare(inputs);
    return [];
  }

  /** @internal */
  override async evaluate(communicator: Communicator | null): Promise<Bootstrapped<Value>> {
    const { numBootstraps, quantile, raw, samplingStrategy, seed } = this.settings;
    const totals = (await super.evaluate(communicator)) as unknown as Totals;
    const [count] = totals.samples;
    // A resample could miss a bad value.
    const everyRow = times(count, Number);
    await this.valueOn(totals, everyRow);
    const width = totals.input0.length / count;
    const isLogit = (row: number): boolean =>
      totals.input0.subarray(row * width, (row + 1) * width).some((value) => value < 0 || value > 1);
    const hasLogits = everyRow.some(isLogit);
    const random = seededRandom(seed);
    const values: Value[] = [];
    while (values.length < numBootstraps) {
      const rows =
        samplingStrategy === "poisson" ? poissonRows(count, random) : times(count, () => Math.floor(random() * count));
      if (rows.length === 0) continue;
      // This resample would be taken for probabilities. A metric to which that matters refuses it beside the whole.
      if (hasLogits && !rows.some(isLogit)) await this.valueOn(totals, rows, everyRow);
      values.push(await this.valueOn(totals, rows));
    }
    const across = (statistic: (sample: number[]) => number): Value =>
      elementwise(values, (...sample) => statistic(sample)) as Value;
    return {
      mean: across(meanOf),
      std: across(deviationOf),
      ...(quantile && { quantile: quantile.map((share) => across((sample) => quantileOf(sample, share))) }),
      ...(raw && { raw: values }),
    };
  }

  private async valueOn(totals: Totals, ...batches: (readonly number[])[]): Promise<Value> {
    const metric = this.parts.get("template")?.blank() as Metric<Tensor[], Value>;
    try {
      for (const rows of batches) scope(() => metric.update(...inputsAt(totals, rows, this.device)));
      return await metric.evaluate(null);
    } finally {
      metric.dispose();
    }
  }
}

/** Those rows of each input that was kept. */
function inputsAt(totals: Totals, rows: readonly number[], device: Device): Tensor[] {
  return times(MAX_INPUTS, (i) => {
    const [dtype, ...shape] = totals.minLayout.subarray(i * LAYOUT, (i + 1) * LAYOUT).filter((size) => size >= 0);
    if (dtype === undefined) return [];
    const width = totals[`input${i}`].length / totals.samples[0];
    const data = new Float32Array(rows.length * width).map(
      (_, at) => totals[`input${i}`][rows[Math.floor(at / width)] * width + (at % width)],
    );
    return tensor(data, { shape: [rows.length, ...shape], dtype: DTYPES[dtype], device });
  }).flat();
}

/** A Weyl sequence through MurmurHash3's finaliser. It is apart from the tensors' stream, which it must not advance. */
function seededRandom(seed: number): () => number {
  let state = seed | 0;
  return (): number => {
    state = (state + GOLDEN_RATIO) | 0;
    return (scrambleNumber(state) >>> 0) / 2 ** 32;
  };
}

function poissonRows(count: number, random: () => number): number[] {
  const rows: number[] = [];
  for (let row = 0; row < count; row++) for (let left = random(); left > 1 / Math.E; left *= random()) rows.push(row);
  return rows;
}

function meanOf(sample: number[]): number {
  return total(sample) / sample.length;
}

function deviationOf(sample: number[]): number {
  const mean = meanOf(sample);
  return Math.sqrt(total(sample.map((value) => (value - mean) ** 2)) / (sample.length - 1));
}

function quantileOf(sample: number[], share: number): number {
  if (sample.some(Number.isNaN)) return NaN;
  const sorted = new Float64Array(sample).sort();
  const at = share * (sorted.length - 1);
  const [below, above] = [sorted[Math.floor(at)], sorted[Math.ceil(at)]];
  return below + (above - below) * (at % 1);
}

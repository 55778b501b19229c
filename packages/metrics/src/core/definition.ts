import { full, type Tensor, type TensorLike, where } from "@kindling/tensor";
import { show } from "@kindling/tensor/internal";
import { REDUCERS, type Reducer, type Reduction } from "./reducers.ts";

/** A tensor, or numbers and plain or typed arrays, which are put on the metric's device. */
export type Input = Tensor | TensorLike;

/** What most metrics take. */
export type Pair = [preds: Input, target: Input];

/** A reduction, or a reduction and a size: the number of elements (1 by default), or for `moments` of variables. */
export type StateDeclaration = Reduction | readonly [reduction: Reduction, size: number];

/**
 * What one batch adds to each state, and for each check a bool tensor that is true where the input is bad. A check
 * may come with the values that it is about, one of which then replaces `{}` in its message.
 */
export type Measured = Record<string, Tensor | number | readonly [bad: Tensor, values: Tensor] | undefined>;

/** Every state, flat and in doubles. */
export type Totals = Readonly<Record<string, Float64Array>>;

/** What a metric keeps, and how it gets that from a batch. */
export interface Measurement {
  readonly states: Readonly<Record<string, StateDeclaration>>;
  /** The message for each check, which `compute` throws if a batch failed it. */
  readonly checks?: Readonly<Record<string, string>>;
  /** Spells out all that `measure` depends on. Members of a collection with the same key share their state. */
  readonly key?: string;
  /** More inputs than this are refused, unless they come through a collection, whose other members may want them. */
  readonly maxInputs?: number;
  /** Runs on the device, without gradients, and must not read. Batches without elements never reach it. */
  measure(...inputs: Tensor[]): Measured;
}

export interface MetricDefinition<Value> extends Measurement {
  readonly higherIsBetter?: boolean | null;
  /** Works out the value, in JavaScript. */
  finish(totals: Totals): Value;
}

export interface Slot {
  readonly reducer: Reducer;
  readonly size: number;
}

export type Slots = ReadonlyMap<string, Slot>;

/** The declared states, and for each check a maximum that stays at -Infinity until the check fails. */
export function slotsOf({ states, checks = {} }: Measurement): Slots {
  const slots = new Map<string, Slot>();
  const flags = Object.keys(checks).map((name) => [name, "max"] as const);
  for (const [name, declared] of [...Object.entries(states), ...flags]) {
    const [reduction, size] = typeof declared === "object" ? declared : [declared, 1];
    if (!Object.hasOwn(REDUCERS, reduction) || !Number.isInteger(size) || size < 1) {
      const known = Object.keys(REDUCERS).join(", ");
      throw new TypeError(`state "${name}" must be one of ${known}, or that and a size, not ${show(declared)}`);
    }
    if (slots.has(name) || name === "updateCount") throw new TypeError(`the name "${name}" is taken`);
    slots.set(name, { reducer: REDUCERS[reduction], size });
  }
  return slots;
}

export function fits({ reducer, size }: Slot, length: number): boolean {
  return reducer.grows ? length % reducer.length(size) === 0 : length === reducer.length(size);
}

/** The states of one batch. */
export function measureBatch(measurement: Measurement, slots: Slots, inputs: Tensor[]): Map<string, Tensor> {
  const { measure, checks = {} } = measurement;
  const batch = new Map<string, Tensor>();
  if (inputs.length < measure.length) throw new TypeError(`expected ${measure.length} inputs, not ${inputs.length}`);
  if (inputs.every((input) => input.numel() === 0)) return batch;
  for (const [name, measured] of Object.entries(measurement.measure(...inputs))) {
    const slot = slots.get(name);
    if (!slot) throw new TypeError(`measure() returned "${name}", which is not a declared state or check`);
    if (measured === undefined) continue;
    let value = measured as Tensor;
    if (typeof measured === "number") {
      const dtype = Number.isInteger(measured) ? slot.reducer.dtype : "float32";
      value = full([], measured, { dtype, device: inputs[0].device });
    }
    if (Object.hasOwn(checks, name)) value = worstValue(...((Array.isArray(value) ? value : [value]) as [Tensor]));
    if (value.numel() === 0) continue;
    const state = slot.reducer.lift(value, slot.size);
    if (!fits(slot, state.numel())) {
      throw new RangeError(`state "${name}" has size ${slot.size}, but measure() gave shape ${show(value.shape)}`);
    }
    batch.set(name, state);
  }
  return batch;
}

function worstValue(bad: Tensor, values?: Tensor): Tensor {
  if (bad.numel() === 0) return bad;
  return where(bad, values?.to("float32").clamp({ min: -3e38 }) ?? 0, -Infinity).amax();
}

export function assertChecksPassed({ checks = {} }: Measurement, totals: Totals): void {
  for (const [name, message] of Object.entries(checks)) {
    const [value] = totals[name];
    if (value !== -Infinity) throw new RangeError(message.replace("{}", String(Number(value.toPrecision(8)))));
  }
}

export function assertSameShape(preds: Tensor, target: Tensor, names = "preds and target"): void {
  if (preds.shape.join() === target.shape.join()) return;
  throw new RangeError(`${names} must have the same shape, not ${show(preds.shape)} and ${show(target.shape)}`);
}

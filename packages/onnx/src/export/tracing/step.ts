import type { DType, Shape, Tensor } from "@kindling/tensor";
import { isPlainObject, type Layer, withDeepStack } from "@kindling/tensor/internal";

/** A tensor in a trace. */
export class Slot {
  readonly step: Step;
  readonly shape: Shape;
  readonly dtype: DType;

  constructor(step: Step, { shape, dtype }: Tensor) {
    this.step = step;
    this.shape = shape;
    this.dtype = dtype;
    step.results.push(this);
  }
}

/** Where an op was called. */
export interface Site {
  readonly op: string;
  readonly layer: Layer | null;
  /** Only where a trace was asked for its places, as a stack costs as much as many ops. */
  readonly trace: Error | null;
}

/**
 * What a model does, a step at a time. Its `args` are, by kind: an `"op"`'s own, with slots for tensors; an `"input"`'s
 * name; an `"upload"`'s values; for a `"weight"`, the tensor, which no op made; and the `"output"`'s slots by name.
 */
export interface Step {
  readonly kind: "op" | "input" | "upload" | "weight" | "output";
  readonly args: readonly unknown[];
  readonly results: Slot[];
  readonly site: Site;
}

/** A model that no ONNX file would be equal to. */
export class Refusal extends Error {}

/** Frames in these packages are not the user's. */
const OURS =
  /(@kindling|packages)[\\/](tensor|dispatch|graph|nn|onnx)[\\/](src|dist)[\\/]|node:internal|<anonymous>\)?$/;

/** The file, line and column of the innermost call in the user's code. */
export function placeOf(trace: Error | null): string {
  const frames = trace?.stack?.split("\n").filter((line) => /^\s+at |@.*:\d+:\d+$/.test(line)) ?? [];
  const frame = frames.find((line) => !OURS.test(line));
  return frame ? ` at ${frame.trim().replace(/^at (.*\((?=.*\)$))?|\)$/g, "")}` : "";
}

export function describe({ op, layer, trace }: Site): string {
  return `${op}${layer ? ` (in ${layer.path()})` : ""}${placeOf(trace)}`;
}

/** Its stack is that of the call that it is about. */
export function refusal(message: string, trace: Error | null): Refusal {
  const error = withDeepStack(() => new Refusal(`onnx.export: ${message}`));
  const frames = trace?.stack?.split("\n").filter((line) => /^\s+at /.test(line));
  if (frames?.length) error.stack = [`Error: ${error.message}`, ...frames].join("\n");
  return error;
}

export function slotsIn(args: Step["args"]): Slot[] {
  const slots: Slot[] = [];
  mapLeaves(args, (leaf) => leaf instanceof Slot && slots.push(leaf));
  return slots;
}

/** A copy of nested arrays and plain objects, with everything else in them replaced. `onGroup` hears of each of them. */
export function mapLeaves(
  value: unknown,
  replace: (leaf: unknown) => unknown,
  onGroup?: (keys: unknown) => void,
): unknown {
  if (Array.isArray(value)) {
    onGroup?.(`[${value.length}]`);
    return value.map((item) => mapLeaves(item, replace, onGroup));
  }
  if (!isPlainObject(value)) return replace(value);
  const copy: Record<string, unknown> = { ...value };
  for (const key in copy) {
    onGroup?.(key);
    copy[key] = mapLeaves(copy[key], replace, onGroup);
  }
  return copy;
}

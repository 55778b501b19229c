import type { Shape, Tensor } from "@kindling/tensor";
import { context, requireFinite } from "@kindling/tensor/internal";
import type { Known, Value } from "../known.ts";
import type { Node } from "../node.ts";

/** The forms in which an operator can take an input. */
interface Forms {
  /** On the device. */
  tensor: Tensor;
  /** Wherever it is. */
  value: Value;
  /** The same, where only its shape and dtype matter. */
  outline: Value;
  /** On the host. */
  known: Known;
  numbers: readonly number[];
}

export type Kind = keyof Forms;
/** With `?` an input is optional, and with `*` there are any number more. */
type Slot = Kind | `${Kind}?` | `${Kind}*`;

type Inputs<Slots> = Slots extends readonly [infer First, ...infer Rest]
  ? First extends `${infer K extends Kind}*`
    ? Forms[K][]
    : [First extends `${infer K extends Kind}?` ? Forms[K] | undefined : Forms[First & Kind], ...Inputs<Rest>]
  : [];

type Results = Value | (Value | undefined)[];
export type Run = (...inputs: unknown[]) => Results;

/** One row of the table of operators. */
export interface Operator {
  readonly slots: readonly Slot[];
  /** Reads the attributes at load, and throws for what is not implemented, in words that follow the operator's name. */
  build(node: Node): Run;
  /** How many it can give. */
  readonly outputs?: number;
}

export type Operators = Readonly<Record<string, Operator>>;

export function operator<const Slots extends readonly Slot[]>(
  slots: Slots,
  build: (node: Node) => (...inputs: Inputs<Slots>) => Results,
  outputs = 1,
): Operator {
  return { slots, build: build as Operator["build"], outputs };
}

/** The kind of each of a node's inputs. */
export function kindsFor({ slots }: Operator, given: readonly boolean[]): Kind[] {
  const slotAt = (i: number): Slot | undefined => slots[i] ?? slots.find((slot) => slot.endsWith("*"));
  const isWrong = (i: number): boolean => (given[i] ? !slotAt(i) : /[^?]$/.test(slotAt(i) ?? ""));
  const count = Math.max(given.length, slots.filter((slot) => !slot.endsWith("*")).length);
  for (let i = 0; i < count; i++) if (isWrong(i)) throw new Error(`${given[i] ? "with" : "without"} input ${i + 1}`);
  return given.map((_, i) => (slotAt(i) ?? "value").replace(/[?*]/, "") as Kind);
}

/** Fails the step where floats are beyond int32, which stands in for int64. An exported file has no need of that. */
export function requireInt32(asFloats: () => Tensor): void {
  if (context.watcher) return;
  const toError = (): Error =>
    new RangeError("an ONNX model's whole number does not fit int32, which stands in for int64");
  // From 2^31 on, the product is infinite.
  requireFinite(asFloats().mul(2 ** 97), toError);
}

/** For arithmetic whose whole results may not fit. */
export function withoutOverflow<Operands extends (Tensor | number)[]>(
  compute: (...operands: Operands) => Tensor,
): (...operands: Operands) => Tensor {
  return (...operands: Operands): Tensor => {
    const result = compute(...operands);
    const floats = (): Operands => operands.map((x) => (typeof x === "number" ? x : x.to("float32"))) as Operands;
    if (result.dtype === "int32") requireInt32(() => compute(...floats()));
    return result;
  };
}

/** The whole numbers from `start` up to `end`. */
export function range(start: number, end: number): number[] {
  return Array.from({ length: end - start }, (_, i) => start + i);
}

/** A shape that lies along one of `rank` dimensions. */
export function along(dim: number, rank: number): Shape {
  return range(0, rank).map((each) => (each === dim ? -1 : 1));
}

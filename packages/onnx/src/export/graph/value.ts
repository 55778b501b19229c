import type { Shape, Tensor } from "@kindling/tensor";
import { isPlainObject } from "@kindling/tensor/internal";
import { codeOf, type DataType } from "../../format/tensors.ts";

/** A number, or a scalar that the file computes from its inputs' sizes. */
export type Size = number | Value;
/** A number becomes a scalar of the first input's type, a list becomes int64, and null leaves an input out. */
export type Input = Size | readonly Size[] | null;
export type Attributes = Readonly<Record<string, number | boolean | string | readonly number[] | readonly string[]>>;

/** An ONNX node or, with the op `"input"` or `"weight"`, what the graph starts from. */
export interface Node {
  /** Higher than those of the nodes that it reads. */
  readonly id: number;
  readonly op: string;
  readonly inputs: readonly (Value | null)[];
  readonly attributes: Attributes;
  readonly outputs: number;
  /** Of a `Constant`. */
  readonly literal?: { readonly type: DataType; readonly shape: Shape; readonly values: ArrayLike<number> };
  readonly weight?: Tensor;
  /** Of a `Scan`: a graph of its own, which reads nothing but its inputs. */
  readonly body?: { readonly inputs: readonly Port[]; readonly outputs: readonly Port[] };
  /** Of a weight. */
  readonly name?: string;
  /** The path of the layer that it came from. */
  layer?: string;
}

/** An input or an output of a graph. A dynamic axis has a name in place of its size. */
export interface Port {
  readonly name: string;
  readonly value: Value;
  readonly shape: readonly (number | string)[];
}

/** Why a call has no counterpart in ONNX. The message follows the op's name and layer. */
export class Unsupported extends Error {}

/** The ops whose result has another type than their first input. */
const RESULT_TYPES: Readonly<Record<string, DataType>> = Object.fromEntries([
  ...["Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual", "IsNaN", "IsInf"].map((op) => [op, "bool"]),
  ...["Shape", "ArgMax", "ArgMin"].map((op) => [op, "int64"]),
]);

/** Arithmetic on sizes is done here where they are fixed. */
const FOLDS: Readonly<Record<string, (a: number, b: number) => number>> = {
  Add: (a, b) => a + b,
  Sub: (a, b) => a - b,
  Mul: (a, b) => a * b,
  Div: (a, b) => Math.trunc(a / b),
  Max: Math.max,
  Min: Math.min,
};
const NEUTRAL: Readonly<Record<string, number>> = { Add: 0, Sub: 0, Mul: 1, Div: 1 };

let nextId = 0;

/** One result of a node. A graph is whatever its outputs lead back to, so a value that nothing uses costs nothing. */
export class Value {
  readonly node: Node;
  readonly type: DataType;
  readonly index: number;

  constructor(node: Node, type: DataType, index = 0) {
    this.node = node;
    this.type = type;
    this.index = index;
  }

  /** Its number, if it is a constant without dimensions. */
  get fixed(): number | undefined {
    const { literal } = this.node;
    return literal?.shape.length === 0 ? literal.values[0] : undefined;
  }

  /** A node that takes this value first. Attributes come last. */
  op(op: string, ...rest: Input[] | [...Input[], Attributes]): Value {
    return this.ops(op, 1, ...rest)[0];
  }

  /** The same for a node with several results. */
  ops(op: string, count: number, ...rest: Input[] | [...Input[], Attributes]): Value[] {
    const attributes = isPlainObject(rest.at(-1)) ? (rest.pop() as Attributes) : {};
    const inputs = (rest as Input[]).map((input) => {
      if (typeof input === "number") return scalar(input, this.type);
      return input === null || input instanceof Value ? input : list(input);
    });
    const [own, other] = [this.fixed, inputs[0]?.fixed];
    if (op in FOLDS && other !== undefined) {
      if (own !== undefined && other !== 0 && this.type === "int64") return [int(FOLDS[op](own, other))];
      if (other === NEUTRAL[op]) return [this];
    }
    const node = makeNode(op, [this, ...inputs], attributes, { outputs: count });
    return Array.from({ length: count }, (_, index) => new Value(node, RESULT_TYPES[op] ?? this.type, index));
  }

  cast(type: DataType): Value {
    if (type === this.type) return this;
    if (this.fixed !== undefined && this.type === "int64" && type === "float32") return float(this.fixed);
    return new Value(makeNode("Cast", [this], { to: codeOf(type) }), type);
  }

  add(other: Size): Value {
    return this.op("Add", scalar(other, this.type));
  }

  sub(other: Size): Value {
    return this.op("Sub", scalar(other, this.type));
  }

  mul(other: Size): Value {
    return this.op("Mul", scalar(other, this.type));
  }

  /** Whole numbers round toward zero. */
  div(other: Size): Value {
    return this.op("Div", scalar(other, this.type));
  }

  max(other: Size): Value {
    return this.op("Max", scalar(other, this.type));
  }

  min(other: Size): Value {
    return this.op("Min", scalar(other, this.type));
  }

  /** This value where `condition` holds, and `other` elsewhere. */
  where(condition: Value, other: Size): Value {
    return new Value(makeNode("Where", [condition, this, scalar(other, this.type)]), this.type);
  }

  reshape(shape: readonly Size[] | Value): Value {
    return this.op("Reshape", shape, { allowzero: 1 });
  }

  unsqueeze(...axes: number[]): Value {
    return axes.length === 0 ? this : this.op("Unsqueeze", axes);
  }

  squeeze(...axes: number[]): Value {
    return axes.length === 0 ? this : this.op("Squeeze", axes);
  }

  permute(perm: readonly number[]): Value {
    return perm.every((dim, i) => dim === i) ? this : this.op("Transpose", { perm });
  }

  gather(indices: Value | readonly Size[], axis: number): Value {
    return this.op("Gather", indices, { axis });
  }

  slice(axis: number, start: Size, end: Size, step: Size = 1): Value {
    return this.op("Slice", [start], [end], [axis], [step]);
  }

  /** A mapping that calculates with a size in JavaScript would freeze it. */
  [Symbol.toPrimitive](): never {
    throw new Unsupported("needs a fixed number in ONNX, but is given one that follows a dynamic axis");
  }
}

/** A tensor that an op is given. Each size that varies is a value. */
export class Operand extends Value {
  readonly shape: readonly Size[];
  readonly ndim: number;

  constructor({ node, type, index }: Value, shape: readonly Size[]) {
    super(node, type, index);
    this.shape = shape;
    this.ndim = shape.length;
  }

  /** Counts a dimension from the start. */
  axis(dim: number): number {
    return dim < 0 ? dim + this.ndim : dim;
  }

  size(dim: number): Size {
    return this.shape[this.axis(dim)] ?? 1;
  }
}

export function makeNode(op: string, inputs: Node["inputs"], attributes: Attributes = {}, rest?: Partial<Node>): Node {
  // An attribute cannot vary.
  for (const item of Object.values(attributes).flat()) if (Object(item) instanceof Value) Number(item);
  return { id: nextId++, op, inputs, attributes, outputs: 1, ...rest };
}

export function input(type: DataType): Value {
  return new Value(makeNode("input", []), type);
}

export function constant(values: ArrayLike<number>, type: DataType, shape: Shape = [values.length]): Value {
  return new Value(makeNode("Constant", [], {}, { literal: { type, shape, values } }), type);
}

/** A number or a value, as that type. */
export function scalar(value: Size | boolean, type: DataType): Value {
  if (value instanceof Value) return value.cast(type);
  const number = type === "bool" ? Number(Number(value) !== 0) : Number(value);
  return constant([type.includes("int") ? Math.trunc(number) : number], type, []);
}

export function int(value: Size): Value {
  return scalar(value, "int64");
}

export function float(value: Size): Value {
  return scalar(value, "float32");
}

export function wide(value: Size): Value {
  return scalar(value, "float64");
}

/** A vector of scalars. */
export function list(items: readonly Size[], type: DataType = "int64"): Value {
  const values = items.map((item) => scalar(item, type));
  const fixed = values.flatMap((value) => value.fixed ?? []);
  if (fixed.length === values.length) return constant(fixed, type);
  return concat(
    values.map((value) => (value.fixed === undefined ? value.unsqueeze(0) : constant([value.fixed], type))),
    0,
  );
}

export function concat([first, ...rest]: readonly Value[], axis: number): Value {
  return rest.length === 0 ? first : first.op("Concat", ...rest, { axis });
}

/** 0, 1, 2 and so on, as int64. */
export function range(count: Size): Value {
  return int(0).op("Range", int(count), 1);
}

export function product(sizes: readonly Size[]): Value {
  return sizes.length === 0 ? int(1) : sizes.map(int).reduce((a, b) => a.mul(b));
}

export function dimsFrom(start: number, end: number): number[] {
  return Array.from({ length: Math.max(end - start, 0) }, (_, i) => start + i);
}

/** The nodes that `values` lead back to, in the order that they were made. It stops at those that fail `test`. */
export function nodesBehind(values: readonly Value[], test: (node: Node) => boolean = (): boolean => true): Node[] {
  const found = new Set(values.map(({ node }) => node).filter(test));
  for (const { inputs } of found) for (const input of inputs) if (input && test(input.node)) found.add(input.node);
  return [...found].sort((a, b) => a.id - b.id);
}

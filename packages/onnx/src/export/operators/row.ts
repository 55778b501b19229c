import { type Size, scalar, Value } from "../graph/value.ts";

/**
 * One op's mapping. It gets the arguments that the op's implementation does, and then the number of results. A tensor
 * is an `Operand`, whose floats are float32, and any number may be a `Value`: calculating with one as a number
 * refuses the export. Results are converted to the dtypes that the op gives.
 */
export type Row = (...args: never[]) => Value | readonly Value[];
export type Rows = Readonly<Record<string, Row>>;

/** The operands in the type that arithmetic on them has: float32 or int64. */
export function common(...operands: Size[]): Value[] {
  const isFloat = (x: Size): boolean => (x instanceof Value ? x.type === "float32" : !Number.isSafeInteger(x));
  const type = operands.some(isFloat) ? "float32" : "int64";
  return operands.map((operand) => scalar(operand, type));
}

/** Few of ONNX's ops take bool or uint8. */
export function numeric(x: Value): Value {
  return common(x)[0];
}

export function listOf<Item>(items: Item | readonly Item[], length = 1): Item[] {
  return Array.isArray(items) ? [...items] : new Array(length).fill(items);
}

/** One mapping for the ops that differ only in the number of spatial dimensions, which ends their names. */
export function ranks(name: string, row: (rank: number) => Row): Rows {
  return Object.fromEntries([1, 2, 3].map((rank) => [`${name}${rank}d`, row(rank)]));
}

import type { Tensor } from "@kindling/tensor";
import * as ort from "onnxruntime-node";
import { ATTRIBUTE_TYPES, type Draft, encodeModel } from "../../src/format/schema.ts";
import { codeOf, type DataType } from "../../src/format/tensors.ts";

type Attribute = number | string | number[] | Draft<"Attribute">;
type Answers = Record<string, { dims: readonly number[]; data: number[] }>;

/** Whole numbers are ints. `float` makes one a float. */
export function node(
  opType: string,
  inputs: string,
  outputs: string,
  attributes: Record<string, Attribute> = {},
): Draft<"Node"> {
  const fieldsOf = (value: Attribute): Draft<"Attribute"> => {
    if (typeof value === "string") return { type: ATTRIBUTE_TYPES.s, s: new TextEncoder().encode(value) };
    if (Array.isArray(value)) return { type: ATTRIBUTE_TYPES.ints, ints: value.map(BigInt) };
    if (typeof value === "object") return value;
    return Number.isInteger(value) ? { type: ATTRIBUTE_TYPES.i, i: BigInt(value) } : float(value);
  };
  const [input, output] = [inputs, outputs].map((names) =>
    (names ? names.split(" ") : []).map((name) => name.replace(/^-$/, "")),
  );
  const attribute = Object.entries(attributes).map(([name, value]) => ({ name, ...fieldsOf(value) }));
  return { opType: opType.replace(/.*\./, ""), domain: opType.replace(/\.?[^.]*$/, ""), input, output, attribute };
}

export const float = (f: number): Draft<"Attribute"> => ({ type: ATTRIBUTE_TYPES.f, f });
export const branch = (
  output: string,
  nodes: Draft<"Node">[],
  initializer: Draft<"Tensor">[] = [],
): Draft<"Attribute"> => ({
  type: ATTRIBUTE_TYPES.g,
  g: { name: "branch", node: nodes, initializer, output: [{ name: output }] },
});

/** A graph of float matrices. */
export const body = (inputs: string, outputs: string, nodes: Draft<"Node">[]): Draft<"Attribute"> => {
  const [input, output] = [inputs, outputs].map((names) =>
    names
      .split(" ")
      .map((name) => ({ name, type: { tensorType: { elemType: codeOf("float32"), shape: { dim: [{}, {}] } } } })),
  );
  return { type: ATTRIBUTE_TYPES.g, g: { name: "body", node: nodes, input, output } };
};

export const double = (name: string, value: number): Draft<"Tensor"> => ({
  name,
  dataType: codeOf("float64"),
  doubleData: [value],
});

/** By default, fixed numbers that look random. */
export function floats(name: string, dims: number[], values?: number[]): Draft<"Tensor"> {
  const floatData =
    values ??
    Array.from({ length: dims.reduce((a, b) => a * b, 1) }, (_, i) => Math.sin(7 * i * i + name.charCodeAt(0)));
  return { name, dims: dims.map(BigInt), dataType: codeOf("float32"), floatData };
}

export function ints(name: string, values: number | (number | bigint)[]): Draft<"Tensor"> {
  const dims = Array.isArray(values) ? [BigInt(values.length)] : [];
  return { name, dims, dataType: codeOf("int64"), int64Data: [values].flat().map(BigInt) };
}

export interface ModelOptions {
  readonly opset?: number;
  readonly inputs?: Record<string, DataType | [DataType, ...(number | string)[]]>;
  readonly outputs?: string[];
}

/** A model from `x`, of any shape, to `y`. */
export function modelOf(
  nodes: Draft<"Node">[],
  initializer: Draft<"Tensor">[] = [],
  options: ModelOptions = {},
): Uint8Array {
  const { opset = 18, inputs = { x: "float32" }, outputs = ["y"] } = options;
  const input = Object.entries(inputs).map(([name, declared]) => {
    const [type, ...sizes] = typeof declared === "string" ? [declared] : declared;
    const dim = sizes.map((size) => (typeof size === "string" ? { dimParam: size } : { dimValue: BigInt(size) }));
    return { name, type: { tensorType: { elemType: codeOf(type), shape: sizes.length > 0 ? { dim } : undefined } } };
  });
  const graph = { name: "test", node: nodes, initializer, input, output: outputs.map((name) => ({ name })) };
  const opsetImport = [{ version: BigInt(opset) }, { domain: "ai.onnx.ml", version: 1n }];
  return encodeModel({ irVersion: 9n, opsetImport, graph });
}

/** ONNX Runtime's answers. */
export async function inRuntime(model: string | Uint8Array, inputs: Record<string, Tensor>): Promise<Answers> {
  const session = await ort.InferenceSession.create(model as string, { intraOpNumThreads: 1, logSeverityLevel: 3 });
  const feeds = session.inputMetadata.map((input) => {
    const [{ shape }, data] = [inputs[input.name], inputs[input.name].dataSync()];
    const type = (input as ort.InferenceSession.TensorValueMetadata).type;
    return [
      input.name,
      new ort.Tensor(type, type === "int64" ? BigInt64Array.from(data as Int32Array, BigInt) : data, shape),
    ];
  });
  const results = Object.entries(await session.run(Object.fromEntries(feeds)));
  await session.release();
  return Object.fromEntries(
    results.map(([name, { dims, data }]) => [name, { dims, data: Array.from(data as Float32Array, Number) }]),
  );
}

/** The largest difference, as a share of the largest answer if that is above 1. It is infinite for another shape. */
export function distance(results: Record<string, Tensor>, answers: Answers): number {
  const each = Object.entries(answers).map(([name, { dims, data }]) => {
    if (String(results[name].shape) !== String(dims)) return Infinity;
    const values = results[name].dataSync();
    const largest = (of: (answer: number, i: number) => number) =>
      data.reduce((most, answer, i) => Math.max(most, Math.abs(of(answer, i))), 0);
    return largest((answer, i) => answer - values[i]) / Math.max(largest(Number), 1);
  });
  return Math.max(...each);
}

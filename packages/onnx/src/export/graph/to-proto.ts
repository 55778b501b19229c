import type { Role, Tensor, TensorData } from "@kindling/tensor";
import { ATTRIBUTE_TYPES, type Draft } from "../../format/schema.ts";
import { codeOf, type DataType, writeElements } from "../../format/tensors.ts";
import { type Attributes, type Node, nodesBehind, type Port, type Value } from "./value.ts";

export interface Weight {
  readonly name: string;
  readonly type: DataType;
  readonly role: Role;
  readonly tensor: Tensor;
}

/** A model that lacks only the elements of its weights. */
export interface Outline {
  readonly graph: Draft<"Graph">;
  readonly weights: readonly Weight[];
}

const FLOAT_ATTRIBUTES = ["alpha", "beta", "epsilon", "cubic_coeff_a"];
/** Larger constants are not compared to find the equal ones. */
const MOST_COMPARED = 1024;

/** Names the nodes that the outputs need, and writes equal ones once. Names in a body begin with its `scope`. */
export function outline(title: string, inputs: readonly Port[], outputs: readonly Port[], scope = ""): Outline {
  const taken = new Set([...inputs, ...outputs].map(({ name }) => name));
  const unique = (wanted: string): string => {
    let name = wanted;
    for (let n = taken.size; taken.has(name); n++) name = `${wanted}_${n}`;
    taken.add(name);
    return name;
  };
  const names = new Map<Node, string[]>(inputs.map(({ value, name }) => [value.node, [name]]));
  const nameOf = (value: Value | null): string => (value ? (names.get(value.node) as string[])[value.index] : "");
  const written = new Map<string, string[]>();
  const [nodes, weights]: [Draft<"Node">[], Weight[]] = [[], []];

  for (const node of nodesBehind(outputs.map(({ value }) => value))) {
    const { op, weight, literal, body, attributes } = node;
    if (op === "input") continue;
    if (weight) {
      const role = weight.role ?? "buffer";
      weights.push({ name: unique(node.name as string), type: fileType(weight.dtype), role, tensor: weight });
      names.set(node, [weights[weights.length - 1].name]);
      continue;
    }
    const input = node.inputs.map(nameOf);
    const isUnique = body || op.startsWith("Random") || (literal && literal.values.length > MOST_COMPARED);
    const content = literal && !isUnique && [literal.type, literal.shape, Array.from(literal.values).join()];
    const key = JSON.stringify([op, input, attributes, node.outputs, content, isUnique && node.id]);
    if (!written.has(key)) {
      const name = unique(`${scope}/${node.layer ? `${node.layer}/` : ""}${op}`);
      const output = Array.from({ length: node.outputs }, (_, index) => {
        const port = outputs.find(({ value }) => value.node === node && value.index === index);
        return port?.name ?? (index === 0 ? name : unique(name));
      });
      const attribute = literal ? [literalAttribute(literal)] : Object.entries(attributes).map(attributeOf);
      if (body) {
        const [from, to] = [body.inputs, body.outputs].map((ports) =>
          ports.map((port) => ({ ...port, name: `${name}/${port.name}` })),
        );
        attribute.push({ name: "body", type: ATTRIBUTE_TYPES.g, g: outline(name, from, to, name).graph });
      }
      nodes.push({ name, opType: op, input, output, attribute });
      written.set(key, output);
    }
    names.set(node, written.get(key) as string[]);
  }
  for (const { name, value } of outputs) {
    if (nameOf(value) === name) continue;
    nodes.push({ name: unique(`${scope}/Identity`), opType: "Identity", input: [nameOf(value)], output: [name] });
  }
  return { graph: { name: title, node: nodes, input: inputs.map(infoOf), output: outputs.map(infoOf) }, weights };
}

/** Indices are int64 in ONNX, so all of Kindling's whole numbers are. */
export function fileType(dtype: Tensor["dtype"]): DataType {
  return dtype === "int32" ? "int64" : dtype;
}

function infoOf({ name, value, shape }: Port): Draft<"ValueInfo"> {
  const dim = shape.map((size) => (typeof size === "string" ? { dimParam: size } : { dimValue: BigInt(size) }));
  return { name, type: { tensorType: { elemType: codeOf(value.type), shape: { dim } } } };
}

function literalAttribute({ type, shape, values }: NonNullable<Node["literal"]>): Draft<"Attribute"> {
  const array =
    type === "bool" || type === "uint8" ? Uint8Array : /^(int|float)64/.test(type) ? Float64Array : Float32Array;
  const rawData = writeElements(new array(values) as TensorData, type);
  return { name: "value", type: ATTRIBUTE_TYPES.t, t: { dims: shape.map(BigInt), dataType: codeOf(type), rawData } };
}

function attributeOf([name, value]: [string, Attributes[string]]): Draft<"Attribute"> {
  const bytesOf = (text: string): Uint8Array => new TextEncoder().encode(text);
  if (typeof value === "string") return { name, type: ATTRIBUTE_TYPES.s, s: bytesOf(value) };
  if (FLOAT_ATTRIBUTES.includes(name)) return { name, type: ATTRIBUTE_TYPES.f, f: value as number };
  if (typeof value !== "object") return { name, type: ATTRIBUTE_TYPES.i, i: BigInt(value) };
  return typeof value[0] === "string"
    ? { name, type: ATTRIBUTE_TYPES.strings, strings: (value as string[]).map(bytesOf) }
    : { name, type: ATTRIBUTE_TYPES.ints, ints: (value as number[]).map(BigInt) };
}

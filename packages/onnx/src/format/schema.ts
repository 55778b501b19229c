import { create, createFileRegistry, type DescMessage, fromBinary, toBinary } from "@bufbuild/protobuf";
import { FieldDescriptorProto_Label, FieldDescriptorProto_Type, FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { assertModest } from "./limits.ts";

/** The part of onnx.proto that Kindling reads or writes: each field's number and type. */
const MESSAGES = {
  Model: {
    irVersion: [1, "int64"],
    producerName: [2, "string"],
    graph: [7, "Graph"],
    opsetImport: [8, "OperatorSet[]"],
    metadataProps: [14, "Entry[]"],
  },
  OperatorSet: { domain: [1, "string"], version: [2, "int64"] },
  Entry: { key: [1, "string"], value: [2, "string"] },
  Graph: {
    node: [1, "Node[]"],
    name: [2, "string"],
    initializer: [5, "Tensor[]"],
    input: [11, "ValueInfo[]"],
    output: [12, "ValueInfo[]"],
  },
  Node: {
    input: [1, "string[]"],
    output: [2, "string[]"],
    name: [3, "string"],
    opType: [4, "string"],
    attribute: [5, "Attribute[]"],
    domain: [7, "string"],
  },
  Attribute: {
    name: [1, "string"],
    f: [2, "float"],
    i: [3, "int64"],
    s: [4, "bytes"],
    t: [5, "Tensor"],
    g: [6, "Graph"],
    floats: [7, "float[]"],
    ints: [8, "int64[]"],
    strings: [9, "bytes[]"],
    type: [20, "int32"],
  },
  Tensor: {
    dims: [1, "int64[]"],
    dataType: [2, "int32"],
    floatData: [4, "float[]"],
    int32Data: [5, "int32[]"],
    int64Data: [7, "int64[]"],
    name: [8, "string"],
    rawData: [9, "bytes"],
    doubleData: [10, "double[]"],
    uint64Data: [11, "uint64[]"],
    docString: [12, "string"],
    externalData: [13, "Entry[]"],
    dataLocation: [14, "int32"],
  },
  ValueInfo: { name: [1, "string"], type: [2, "Type"] },
  Type: { tensorType: [1, "TensorType"] },
  TensorType: { elemType: [1, "int32"], shape: [2, "Shape"] },
  Shape: { dim: [1, "Dimension[]"] },
  Dimension: { dimValue: [1, "int64"], dimParam: [2, "string"] },
} as const;

/** The codes of an attribute's `type`. */
export const ATTRIBUTE_TYPES = { f: 1, i: 2, s: 3, t: 4, g: 5, floats: 6, ints: 7, strings: 8 } as const;
/** The `dataLocation` of a tensor whose elements are in another file. */
export const EXTERNAL = 1;

type Messages = typeof MESSAGES;

interface Scalars {
  string: string;
  bytes: Uint8Array;
  float: number;
  double: number;
  int32: number;
  int64: bigint;
  uint64: bigint;
}

type Field<Type> = Type extends `${infer Item}[]`
  ? NonNullable<Field<Item>>[]
  : Type extends keyof Messages
    ? Proto<Type> | undefined
    : Scalars[Type & keyof Scalars];

/** A message as it is read. A scalar that the file lacks reads as zero or empty, and is no own property. */
export type Proto<Name extends keyof Messages> = {
  -readonly [Key in keyof Messages[Name]]: Messages[Name][Key] extends readonly [number, infer T] ? Field<T> : never;
};

/** A message to write, in which any field may be left out. */
export type Draft<Name extends keyof Messages> = Optional<Proto<Name>>;
type Optional<T> = T extends Scalars[keyof Scalars] ? T : { [Key in keyof T]?: Optional<T[Key]> };

let modelSchema: DescMessage | undefined;

function schema(): DescMessage {
  modelSchema ??= describe();
  return modelSchema;
}

function describe(): DescMessage {
  const messageType = Object.entries(MESSAGES).map(([name, fields]) => ({
    name,
    field: Object.entries<readonly [number, string]>(fields).map(([name, [number, declared]]) => {
      const item = declared.replace("[]", "");
      const label = item === declared ? FieldDescriptorProto_Label.OPTIONAL : FieldDescriptorProto_Label.REPEATED;
      if (item in MESSAGES)
        return { name, number, label, type: FieldDescriptorProto_Type.MESSAGE, typeName: `.${item}` };
      return { name, number, label, type: FieldDescriptorProto_Type[item.toUpperCase() as Uppercase<keyof Scalars>] };
    }),
  }));
  const files = create(FileDescriptorSetSchema, { file: [{ name: "onnx.proto", messageType }] });
  return createFileRegistry(files).getMessage("Model") as DescMessage;
}

/** Fields of bytes are views of `bytes`. */
export function decodeModel(bytes: Uint8Array): Proto<"Model"> {
  assertModest(bytes, schema());
  return fromBinary(schema(), bytes, { readUnknownFields: false }) as unknown as Proto<"Model">;
}

export function encodeModel(model: Draft<"Model">): Uint8Array {
  return toBinary(schema(), create(schema(), model));
}

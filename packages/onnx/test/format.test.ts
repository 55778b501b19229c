import { expect, test } from "vitest";
import { decodeModel, encodeModel } from "../src/format/schema.ts";
import { codeOf, readTensor, writeElements } from "../src/format/tensors.ts";

const roundTrip = (tensor) =>
  readTensor(decodeModel(encodeModel({ graph: { initializer: [tensor] } })).graph.initializer[0]);

test.each([
  ["float32", Float32Array.of(1.5, -2)],
  ["float16", Float32Array.of(1.5, -2)],
  ["bfloat16", Float32Array.of(1.5, -2)],
  ["int64", Int32Array.of(7, -2)],
  ["bool", Uint8Array.of(1, 0)],
])("raw elements of %s come back", (type, data) => {
  expect(roundTrip({ dims: [2n], dataType: codeOf(type), rawData: writeElements(data, type) }).data).toEqual(data);
});

test("listed elements are read, and must fill the shape", () => {
  const tensor = { dims: [2n], dataType: codeOf("int64"), int64Data: [3n, -4n] };
  expect(roundTrip(tensor)).toEqual({ dtype: "int32", shape: [2], data: Int32Array.of(3, -4) });
  expect(() => roundTrip({ ...tensor, dims: [3n] })).toThrow("16 bytes are not the elements of int64 of shape [3]");
});

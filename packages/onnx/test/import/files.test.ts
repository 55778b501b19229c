import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { createCpuBackend } from "@kindling/backend-cpu";
import { memoryUsage, ones, tensor, useBackend } from "@kindling/tensor";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { EXTERNAL } from "../../src/format/schema.ts";
import { load } from "../../src/index.ts";
import { branch, floats, ints, modelOf, node } from "./helpers.ts";

useBackend(await createCpuBackend());

const root = mkdtempSync(`${tmpdir()}/kindling-onnx-`);
afterAll(() => rmSync(root, { recursive: true }));
const data = new Uint8Array(Float32Array.of(1, 2, 3).buffer);
for (const folder of ["model/inner", "model-2", "snapshot"]) mkdirSync(`${root}/${folder}`, { recursive: true });
for (const path of ["secret", "model-2/data", "model/data", "model/inner/data"]) writeFileSync(`${root}/${path}`, data);
symlinkSync(`${root}/secret`, `${root}/model/link`);
symlinkSync(`${root}/model-2`, `${root}/model/linked`);

const outside = (name: string, entries: Record<string, string>) => ({
  ...floats(name, [2], []),
  dataLocation: EXTERNAL,
  externalData: Object.entries(entries).map(([key, value]) => ({ key, value })),
});
const external = (location: string, offset = "4") =>
  modelOf([node("Mul", "x w", "y")], [outside("w", { location, offset })]);
const saved = (bytes: Uint8Array) => {
  writeFileSync(`${root}/model/model.onnx`, bytes);
  return `${root}/model/model.onnx`;
};
const weightsOf = async (...args: Parameters<typeof load>) =>
  (await load(...args)).forward({ x: ones([2]) }).y.toArray();

test("external data is read from the model's folder, or from what is given", async () => {
  expect(await weightsOf(saved(external("./inner/data")))).toEqual([2, 3]);
  expect(await weightsOf(external("data"), { externalData: { data: new Blob([data]) } })).toEqual([2, 3]);
  await expect(load(external("data"))).rejects.toThrow("the option externalData");
  // As in Hugging Face's cache.
  symlinkSync(saved(external("data")), `${root}/snapshot/model.onnx`);
  symlinkSync(`${root}/model/data`, `${root}/snapshot/data`);
  expect(await weightsOf(`${root}/snapshot/model.onnx`)).toEqual([2, 3]);
});

test.each(["../secret", "inner/../../secret", "..\\secret", `${root}/secret`, "C:secret", "link", "linked/data"])(
  "external data at %s is refused",
  (location) => expect(load(saved(external(location)))).rejects.toThrow("is outside the model's folder"),
);

test("external data must lie within its file, and not be claimed again and again", async () => {
  await expect(load(saved(external("data", "8")))).rejects.toThrow('ends at byte 16 of "data", which has 12');
  await expect(load(saved(external("data", "-4")))).rejects.toThrow("a bad offset");
  const names = [..."abcdefgh"];
  const greedy = modelOf(
    [node("Sum", names.join(" "), "y")],
    names.map((name) => outside(name, { location: "data" })),
  );
  const before = memoryUsage().tensors;
  await expect(load(saved(greedy))).rejects.toThrow("many times");
  expect(memoryUsage().tensors).toBe(before);
});

test("one error lists all that is not supported, but nothing that no output needs", async () => {
  const nodes = [
    ...[
      node("Loop", "x", "a"),
      node("Loop", "a", "b"),
      node("com.microsoft.FastGelu", "b", "c"),
      node("Det", "x", "unused"),
    ],
    ...[
      node("Pad", "c pads", "d", { mode: "mirror" }),
      node("Relu", "d", "e", { leak: 1 }),
      node("Cast", "e", "f", { to: 3 }),
    ],
    ...[node("LSTM", "f f f", "g", { clip: 0.5 }), node("Add", "g", "h"), node("Concat", "h", "y")],
  ];
  const error = await load(modelOf(nodes, [ints("pads", [0, 0])], { inputs: { x: "int16" } })).catch((each) => each);
  expect(error.message.split("\n  ").slice(1)).toEqual([
    "Add without input 2",
    "Cast of type int8",
    'Concat without a valid attribute "axis"',
    'LSTM with the attribute "clip"',
    "Loop",
    'Pad with mode = "mirror"',
    'Relu with the attribute "leak"',
    "com.microsoft.FastGelu",
    'the input "x" of type int16',
  ]);
});

const relu = [node("Relu", "x", "y")];
const weighted = (weight: object) => modelOf([node("Mul", "x w", "y")], [{ ...floats("w", [2]), ...weight }]);
const nested = Array.from({ length: 30 }).reduce(
  (inner) => branch("y", [node("If", "x", "y", { then_branch: inner })]),
  branch("x", []),
);
/** The model's graph, with one field that is this many times these two bytes. */
const flood = (pair: number[]) =>
  Uint8Array.from({ length: 4 + 2 ** 20 }, (_, i) => [0x3a, 0x80, 0x80, 0x40][i] ?? pair[i % 2]);

test.each([
  ["nothing", new Uint8Array(0), "it has no graph"],
  ["text", new TextEncoder().encode("<!doctype html>"), "not an ONNX model"],
  ["a zip archive", new TextEncoder().encode("PK\x03\x04"), "io.loadTorch"],
  ["an old opset", modelOf(relu, [], { opset: 6 }), "its opset is 6"],
  ["a future opset", modelOf(relu, [], { opset: 99 }), "its opset is 99"],
  ["a cycle", modelOf([node("Add", "x y", "a"), node("Relu", "a", "y")]), 'needs "y", which nothing before it gives'],
  ["a name that is given twice", modelOf([...relu, ...relu]), "two values"],
  ["a huge shape", weighted({ dims: [2n ** 30n, 2n ** 30n] }), "8 bytes are not the elements"],
  ["a negative size", weighted({ dims: [-1n, -2n] }), "a shape is at most"],
  ["a huge length", Uint8Array.of(0x3a, 0xff, 0xff, 0xff, 0xff, 0x0f), "it ends inside a message"],
  ["deep nesting", modelOf([node("If", "x", "y", { then_branch: nested })]), "nested over 64 deep"],
  ["a flood of empty nodes", flood([0x0a, 0]), "bytes of memory"],
])("%s is refused", (_, bytes, message) => expect(load(bytes)).rejects.toThrow(message));

test("names that objects have are names like any other", async () => {
  const bytes = modelOf([node("Mul", "toString constructor", "__proto__")], [floats("constructor", [2], [2, 3])], {
    inputs: { toString: "float32" },
    outputs: ["__proto__"],
  });
  const results = (await load(bytes)).forward({ toString: tensor([1, 2]) });
  expect(Object.entries(results).map(([name, y]) => [name, [...y.dataSync()]])).toEqual([["__proto__", [2, 6]]]);
  await expect(load(modelOf([node("constructor", "x", "y")]))).rejects.toThrow("not supported");
});

test("a file that is cut or damaged gives an error of Kindling's own, or loads", async () => {
  const choice = { then_branch: branch("t", [node("Relu", "a", "t")]), else_branch: branch("a", []) };
  const whole = modelOf(
    [
      node("Conv", "x w", "a", { pads: [1, 1], auto_pad: "NOTSET" }),
      node("If", "c", "b", choice),
      node("Reshape", "b s", "y"),
    ],
    [floats("w", [1, 1, 3]), ints("s", [-1]), { name: "c", dataType: 9, int32Data: [1] }],
    { inputs: { x: ["float32", "n", 1, 4] } },
  );
  // The last 16 bytes name a domain that it does not use.
  for (let length = 0; length < whole.length - 16; length++) {
    await expect(load(whole.subarray(0, length))).rejects.toThrow(/truncated/);
  }
  const edits = fc.array(fc.tuple(fc.nat(whole.length - 1), fc.oneof(fc.nat(12), fc.nat(255))), {
    minLength: 1,
    maxLength: 3,
  });
  const survives = fc.asyncProperty(edits, async (changes) => {
    const bytes = whole.slice();
    for (const [at, value] of changes) bytes[at] = value;
    await load(bytes).catch(({ message }) =>
      expect(message).not.toMatch(/undefined|is not (a function|iterable)|Invalid array/),
    );
  });
  await fc.assert(survives, { seed: 1, numRuns: 1500 });
});

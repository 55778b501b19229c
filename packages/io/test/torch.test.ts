import { readFileSync, writeFileSync } from "node:fs";
import { createCpuBackend } from "@kindling/backend-cpu";
import { memoryUsage, Tensor, useBackend } from "@kindling/tensor";
import fc from "fast-check";
import { strToU8, unzipSync, zipSync } from "fflate";
import { expect, test, vi } from "vitest";
import { loadTorch } from "../src/index.ts";
import { openSource } from "../src/storage/source.ts";
import * as browser from "../src/torch/zip/browser.ts";
import { scratchFolder } from "./helpers.ts";

useBackend(await createCpuBackend());
const warn = vi.spyOn(console, "warn").mockImplementation(() => {});

const fixture = (name: string) => `${import.meta.dirname}/torch/${name}`;
const latin1 = (text: string) => Uint8Array.from(text, (letter) => letter.charCodeAt(0));
const int = (value: number) => `J${String.fromCharCode(...new Uint8Array(Int32Array.of(value).buffer))}`;
const text = (value: string) => `X${int(value.length).slice(1)}${value}`;
const archive = (pickle: string, data = new Uint8Array(8), level: 0 | 6 = 0) =>
  zipSync({ "a/data.pkl": latin1(`\x80\x02${pickle}.`), "a/data/0": [data, { level }] }, { level: 0 });
const view = (offset: number, shape: number[], strides: number[], key = "0") =>
  `ctorch._utils\n_rebuild_tensor_v2\n((${text("storage")}ctorch\nFloatStorage\n${text(key)}${text("cpu")}K\x02tQ` +
  `${int(offset)}(${shape.map(int).join("")}t(${strides.map(int).join("")}t\x89}tR`;

test.each(["views.pt", "views-legacy.pt", "views-protocol-5.pt"])("%s: strides, offsets and dtypes", async (name) => {
  const loaded = await loadTorch(fixture(name));
  const values = Object.entries(loaded).map(([key, each]) => [key, [each.dtype, each.shape, [...each.dataSync()]]]);
  const count = (length: number, at: (i: number) => number) => Array.from({ length }, (_, i) => at(i));
  const base = ["float32", [2, 3, 4], count(24, (i) => i)];
  expect(values).toEqual([
    ["base", base],
    ["tied", base],
    ["turned", ["float32", [4, 2, 3], count(24, (i) => (i % 6) * 4 + Math.floor(i / 6))]],
    ["part", ["float32", [2, 4], count(8, (i) => 16 + i)]],
    ["stepped", ["float32", [2, 2], [9, 11, 21, 23]]],
    ["scalar", ["float32", [], [23]]],
    ["expanded", ["float32", [3, 2], [0, 1, 0, 1, 0, 1]]],
    ["empty", ["float32", [0, 3, 4], []]],
    ["parameter", ["float32", [2], [1, 1]]],
    ["tagged", ["float32", [1], [5]]],
    ["half", ["float32", [4, 3], count(12, (i) => 12 + (i % 3) * 4 + Math.floor(i / 3))]],
    ...["float64", "float16", "bfloat16"].map((key) => [key, ["float32", [3], [0, 1, -3]]]),
    ...["int64", "int32", "int16", "int8"].map((key) => [key, ["int32", [3], [0, 1, -3]]]),
    ...["uint8", "bool"].map((key) => [key, [key, [3], [0, 1, 1]]]),
  ]);
  expect(loaded.tied).toBe(loaded.base);
  const { half, bfloat16 } = await loadTorch(new Blob([readFileSync(fixture(name))]), { dtype: "auto" });
  expect([half.dtype, bfloat16.dtype]).toEqual(["float16", "bfloat16"]);
  expect(half.dataSync()).toEqual(loaded.half.dataSync());
});

test("unsigned integers load as int32", async () => {
  const loaded = Object.values(await loadTorch(fixture("unsigned.pt")));
  expect(loaded.map((each) => each.dataSync())).toEqual(Array(3).fill(Int32Array.of(1, 65535)));
});

test("a strided tensor of several pieces keeps its order", async () => {
  const [rows, columns] = [1100, 1000];
  const data = Float32Array.from({ length: rows * columns }, (_, i) => i);
  const loaded = await loadTorch<Tensor>(archive(view(0, [columns, rows], [1, columns]), new Uint8Array(data.buffer)));
  expect(
    loaded
      .t()
      .dataSync()
      .every((value, i) => value === i),
  ).toBe(true);
});

test("a Lightning checkpoint gives its weights and plain values, and its other objects throw when read", async () => {
  const checkpoint = await loadTorch(fixture("lightning.ckpt"));
  expect(Object.keys(checkpoint.state_dict)).toEqual([
    ...["0.weight", "0.bias", "1.weight", "1.bias"],
    ...["1.running_mean", "1.running_var", "1.num_batches_tracked"],
  ]);
  expect(checkpoint.optimizer_states[0].state[0].exp_avg.shape).toEqual([3, 2]);
  expect({ ...checkpoint.hyper_parameters }).toEqual({
    ...{ lr: 0.1, sizes: [2, 3], tags: ["a"], low: -(2 ** 40), seed: 2n ** 100n },
    args: { name: "é", flag: null },
  });
  expect(() => checkpoint.hyper_parameters.activation).toThrow("torch.nn.modules.activation.ReLU");
  expect(() => checkpoint.hyper_parameters.rng).toThrow("1099511627776, which does not fit int32");
  expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining("pathlib"));

  const weights = await loadTorch(fixture("lightning.ckpt"), { key: "state_dict" });
  expect(weights["0.weight"].dataSync()).toEqual(checkpoint.state_dict["0.weight"].dataSync());
  await expect(loadTorch(fixture("lightning.ckpt"), { key: "model" })).rejects.toThrow('no "model", but ["epoch","st');
});

test.each([
  ["complex", "torch.ComplexFloatStorage"],
  ["float8", "torch.float8_e4m3fn"],
  ["sparse", "_rebuild_sparse_tensor"],
  ["long", "2147483648, which does not fit int32"],
  ["negated", "negated"],
])("a state dict with a %s tensor is refused, and leaves nothing behind", async (key, message) => {
  const before = memoryUsage();
  await expect(loadTorch(fixture("refused.pt"), { key })).rejects.toThrow(new RegExp(`"${key}.w": .*${message}`));
  expect(memoryUsage().tensors).toBe(before.tensors);
});

const system = `cposix\nsystem\n${text("true")}\x85R`;
const wide = `(${"N".repeat(20_000)}tq\x00`;
test.each([
  ["a whole module", fixture("module.pt"), /container.Sequential.*state_dict\(\)/],
  ["a call", archive(system), "posix.system"],
  ["a call beside a tensor", archive(`}(${text("w")}${view(0, [2], [1])}${text("x")}${system}u`), /"x".*posix.system/],
  ["a view past its storage", archive(view(1, [2], [1])), "truncated: it has 8 bytes, where 12 are needed"],
  ["a negative stride", archive(view(1, [2], [-1])), "valid storage, offset, shape and strides"],
  ["a missing storage", archive(view(0, [2], [1], "1")), 'no "data/1"'],
  ["a huge expansion", archive(view(0, [2 ** 15, 2 ** 15], [0, 0])), "overlap or repeat"],
  ["a zip bomb", archive(view(0, [2], [1]), new Uint8Array(2 ** 20), 6), "is compressed"],
  ["a list that holds itself", archive("]2a"), "holds itself"],
  ["deep nesting", archive(`N${"\x85".repeat(100_000)}`), "nested over 100 deep"],
  ["a flood of dicts", archive("}0".repeat(1_000_000)), "its values take more than"],
  ["a flood of bytes", archive("C\x000".repeat(1_000_000)), "its values take more than"],
  ["many calls on one long tuple", archive(`${wide}ca\nb\nq\x01${"h\x01h\x00R0".repeat(20_000)}`), "take more than"],
  ["many copies of one state", archive(`${wide}${"]h\x00b".repeat(20_000)}`), "not an object"],
  ["a negative length", archive(`B${int(-5).slice(1)}`), "a length is negative"],
  ["a huge string", archive("X\xff\xff\xff\x7f"), "Unexpected end of file"],
  ["a huge integer", archive(`\x8b${text("1".repeat(100_000)).slice(1)}`), "over 64 bytes"],
  ["keys that are equal as text", archive(`}(K\x01N${text("1")}Nu`), "two keys"],
  ["another pickle", latin1("\x80\x02}."), "but another pickle"],
  ["another archive", zipSync({ "a.npy": new Uint8Array(1) }), "without a data.pkl"],
  ["a Git LFS pointer", strToU8("version https://git-lfs.github.com/spec/v1"), "Git LFS"],
  ["nothing", new Uint8Array(0), "not a file from torch.save"],
])("%s is refused", (_, source, message) => expect(loadTorch(source)).rejects.toThrow(message));

test("a value that is referred to 2^60 times is read once, and __proto__ is a key", async () => {
  const pair = await loadTorch<unknown[]>(archive(`N${"2\x86".repeat(60)}`));
  expect(pair[0] === pair[1]).toBe(true);
  const loaded = await loadTorch(archive(`}${text("__proto__")}${view(0, [2], [1])}s`));
  expect(Object.getPrototypeOf(loaded)).toBe(Object.prototype);
  expect(Object.entries(loaded)).toEqual([["__proto__", expect.any(Tensor)]]);
});

test.each(["views.pt", "views-legacy.pt"])("%s, cut or damaged, gives an error or loads", async (name) => {
  const whole = readFileSync(fixture(name));
  const path = `${scratchFolder()}/cut.pt`;
  for (let length = 2; length < whole.length; length += 131) {
    writeFileSync(path, whole.subarray(0, length));
    await expect(loadTorch(path)).rejects.toThrow(/cut.pt: .*(truncated|cannot read its pickle)/);
  }
  const edits = fc.array(fc.tuple(fc.nat(whole.length - 1), fc.nat(255)), { minLength: 1, maxLength: 3 });
  const survives = fc.asyncProperty(edits, async (changes) => {
    const bytes = new Uint8Array(whole);
    for (const [at, value] of changes) bytes[at] = value;
    // An error of the engine's own, which is not put in context, would be a check that is missing.
    await loadTorch(bytes).catch((error) => expect(error.name).not.toBe("TypeError"));
  });
  await fc.assert(survives, { seed: 1, numRuns: 250 });
});

test("one changed bit of a storage is an error, in Node and in a browser", async () => {
  const bytes = readFileSync(fixture("views.pt"));
  bytes[bytes.indexOf(new Uint8Array(Float32Array.of(21, 22, 23).buffer))] ^= 1;
  await expect(loadTorch(bytes)).rejects.toThrow(/corrupted: the checksum of ".*data\/0" is wrong/);
  const members = await browser.membersOf(await openSource(bytes));
  const failures = await Promise.allSettled([...members.values()].map(async (open) => (await open()).read(0, 0)));
  expect([...members.keys()].filter((_, i) => failures[i].status === "rejected")).toEqual([
    expect.stringMatching(/data\/0$/),
  ]);
});

test("a browser finds the same files in an archive", async () => {
  const bytes = readFileSync(fixture("views.pt"));
  const members = await browser.membersOf(await openSource(bytes));
  const expected = unzipSync(bytes);
  expect([...members.keys()]).toEqual(Object.keys(expected));
  const part = await members.get("views/data/0")?.();
  expect(await part?.read(4, 4)).toEqual(new Uint8Array(Float32Array.of(1).buffer));
  const packed = await browser.membersOf(await openSource(archive("N", new Uint8Array(99), 6)));
  await expect(packed.get("a/data/0")?.()).rejects.toThrow("is compressed");
});

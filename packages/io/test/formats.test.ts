import { createCpuBackend } from "@kindling/backend-cpu";
import { tensor, useBackend } from "@kindling/tensor";
import fc from "fast-check";
import { zipSync } from "fflate";
import { describe, expect, test, vi } from "vitest";
import * as io from "../src/index.ts";
import { scratchFolder } from "./helpers.ts";

useBackend(await createCpuBackend());

const ARRAYS: Record<string, io.HostArray> = {
  flags: { dtype: "bool", shape: [3], data: Uint8Array.of(1, 0, 1) },
  "layer/wé.ight": { dtype: "float32", shape: [2, 2], data: Float32Array.of(1.5, -0, Number.NaN, 1e-40) },
  steps: { dtype: "int32", shape: [], data: Int32Array.of(-(2 ** 31)) },
  ["__proto__"]: { dtype: "uint8", shape: [2], data: Uint8Array.of(0, 255) },
  none: { dtype: "float32", shape: [0, 3], data: new Float32Array() },
};

function npy(description: string, shape: string, body: ArrayLike<number> = [], fortran = "False") {
  const dict = `{'descr': ${description}, 'fortran_order': ${fortran}, 'shape': ${shape}, }\n`;
  return Uint8Array.of(0x93, ...Buffer.from("NUMPY"), 1, 0, dict.length, 0, ...Buffer.from(dict), ...Array.from(body));
}

function safetensors(header: object, bodyLength: number) {
  const json = Buffer.from(JSON.stringify(header));
  return Buffer.concat([new Uint8Array(BigUint64Array.of(BigInt(json.length)).buffer), json, Buffer.alloc(bodyLength)]);
}

describe("writing and reading", () => {
  test.each([
    ["float16", "F16", 0x7c00],
    ["bfloat16", "BF16", 0x7f80],
  ])("every %s loads as float32, or when asked as it is, and is saved as it was", async (dtype, storedAs, infinity) => {
    const codes = Uint16Array.from({ length: 2 ** 16 }, (_, code) => code).filter((it) => (it & 0x7fff) <= infinity);
    const body = Buffer.from(codes.subarray(1).slice().buffer);
    const entry = { dtype: storedAs, shape: [body.length / 2], data_offsets: [0, body.length] };
    const file = Buffer.concat([safetensors({ x: entry }, 0), body]);
    const [wide, { x }] = [
      (await io.loadSafetensors(file)).tensors.x,
      (await io.loadSafetensors(file, { dtype: "auto" })).tensors,
    ];
    expect([wide.dtype, x.dtype]).toEqual(["float32", dtype]);
    expect(Buffer.from((await x.data()).buffer).equals(Buffer.from((await wide.data()).buffer))).toBe(true);

    const path = `${scratchFolder()}/x`;
    await io.saveSafetensors(path, { x });
    const saved = Buffer.from(await io.storage.read(path));
    expect(saved.includes(`"${storedAs}"`) && saved.subarray(-body.length).equals(body)).toBe(true);
    await io.saveNpz(path, { x });
    const { x: again } = await io.loadNpz(path, { dtype: "auto" });
    expect([again.dtype, await again.eq(x).all().item()]).toEqual([dtype === "float16" ? dtype : "float32", 1]);
  });

  test.each(["float16", "bfloat16"])("an array is rounded to %s as a tensor is", async (dtype) => {
    const data = Float32Array.of(0.1, 1 + 2 ** -8, 1 + 3 * 2 ** -11, 2.5 * 2 ** -24, -65520, 3.4e38, Number.NaN);
    const { tensors } = io.decodeSafetensors(io.encodeSafetensors({ x: { dtype, shape: [7], data } }));
    expect(tensors.x.data).toEqual(await tensor(data, { dtype }).data());
  });

  test("every dtype and odd names survive each format", () => {
    const metadata = { note: "naïve" };
    expect(io.decodeSafetensors(io.encodeSafetensors(ARRAYS, { metadata }))).toEqual({ tensors: ARRAYS, metadata });
    for (const compress of [false, true]) expect(io.decodeNpz(io.encodeNpz(ARRAYS, { compress }))).toEqual(ARRAYS);
    expect(io.decodeNpz(io.encodeNpz({}))).toEqual({});
    for (const array of Object.values(ARRAYS)) expect(io.decodeNpy(io.encodeNpy(array))).toEqual(array);
  });

  test("an .npy header is NumPy's", () => {
    const header = "\x93NUMPY\x01\x00v\x00{'descr': '|b1', 'fortran_order': False, 'shape': (3,), }".padEnd(127);
    expect(Buffer.from(io.encodeNpy(ARRAYS.flags)).toString("latin1")).toBe(`${header}\n\x01\x00\x01`);
  });

  test("compress makes a file smaller", () => {
    const zeros = { x: { dtype: "int32", shape: [9999], data: new Int32Array(9999) } } as const;
    expect(io.encodeNpz(zeros, { compress: true }).length).toBeLessThan(io.encodeNpz(zeros).length / 50);
  });

  test("a file holds a view in logical order, with its value at the call", async () => {
    const folder = scratchFolder();
    const value = tensor([1, 2, 3, 4], { shape: [2, 2] }).transpose(0, 1);
    const saves = [io.saveNpy(`${folder}/a`, value), io.saveNpz(`${folder}/b`, { value })];
    saves.push(io.saveSafetensors(`${folder}/c`, new Map([["value", value]])));
    value.dispose();
    await Promise.all(saves);
    const loaded = [await io.loadNpy(`${folder}/a`), (await io.loadNpz(`${folder}/b`)).value];
    loaded.push((await io.loadSafetensors(new Blob([await io.storage.read(`${folder}/c`)]))).tensors.value);
    for (const each of loaded) expect([...(await each.data())]).toEqual([1, 3, 2, 4]);
    await expect(io.loadNpz(`${folder}/a`)).rejects.toThrow("/a: not an .npz file, but an .npy file");
  });

  test("column-major and big-endian elements are put in order", () => {
    const { data } = io.decodeNpy(npy("'>i2'", "(2L, 3L)", [0, 1, 0, 4, 0, 2, 0, 5, 0, 3, 255, 250], "True"));
    expect([...data]).toEqual([1, 2, 3, 4, 5, -6]);
  });

  test("misuse is refused", () => {
    expect(() => io.encodeNpz(ARRAYS, { compressed: true } as object)).toThrow('unknown option "compressed"');
    expect(() => io.encodeSafetensors(ARRAYS, { metadata: { epoch: 1 } } as object)).toThrow("must be a string");
    expect(() => io.encodeNpy({ ...ARRAYS.flags, shape: [4] })).toThrow("needs a Uint8Array of 4");
  });
});

describe("bad files", () => {
  test.each([
    [npy("'<f4'", "(2000000000, 2000000000)"), "truncated: the header describes"],
    [npy("'<f4'", "(-1,)"), "no valid shape"],
    [npy("'<f4'", "(1,)", [0, 0, 0, 0, 0]), "corrupted: the header describes 4 bytes"],
    [npy("'<i8'", "(1,)", [0, 0, 0, 128, 0, 0, 0, 0]), "element 0 is 2147483648, which does not fit int32"],
    [npy("'|O'", "(1,)"), "pickled Python objects"],
    [npy("'<U3'", "(1,)"), 'elements of type "<U3"'],
    [npy("[('a', '<f4')]", "(1,)"), "it holds records"],
    [io.encodeNpz(ARRAYS), "Use loadNpz"],
  ])(".npy %#", (bytes, message) => {
    expect(() => io.decodeNpy(bytes)).toThrow(message);
  });

  const entry = { dtype: "F32", shape: [1], data_offsets: [0, 4] };
  test.each([
    [safetensors({ a: entry, b: entry }, 4), 'tensor "b" starts at byte 0, not 4'],
    [safetensors({ a: { ...entry, shape: [1e9], data_offsets: [0, 4e9] } }, 4), "truncated"],
    [safetensors({ a: { ...entry, dtype: "constructor" } }, 4), 'its dtype is "constructor"'],
    [safetensors({ a: entry }, 4).fill(255, 0, 8), "the limit is 100000000"],
    [io.encodeNpz(ARRAYS), "PyTorch's .pt"],
  ])("safetensors %#", (bytes, message) => {
    expect(() => io.decodeSafetensors(bytes)).toThrow(message);
  });

  test("an .npz with arrays that no tensor can hold gives its others, and says why", async () => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    const unheld = {
      "names.npy": npy("'<U1'", "(1,)", [97, 0, 0, 0]),
      "ids.npy": npy("'<u4'", "(1,)", [0, 0, 0, 128]),
    };
    const file = zipSync({ ...unheld, "x.npy": io.encodeNpy(ARRAYS.flags) });
    const tensors = await io.loadNpz(file);
    expect([Object.keys(tensors), await tensors.x.toArray()]).toEqual([["x"], [1, 0, 1]]);
    expect(() => tensors.names).toThrow('array "names": it holds elements of type "<U1"');
    expect(() => tensors.ids).toThrow("does not fit int32");
    expect(warn.mock.calls.join()).toMatch(/leaving out array "names".*leaving out array "ids"/);
    expect(() => io.decodeNpz(zipSync(unheld))).toThrow('array "names"');
    const truncated = { "x.npy": io.encodeNpy(ARRAYS.flags), "y.npy": npy("'<f4'", "(1,)") };
    expect(() => io.decodeNpz(zipSync(truncated))).toThrow('array "y": truncated');
    warn.mockRestore();
  });

  test("an .npz that holds something else, or claims a huge array", () => {
    expect(() => io.decodeNpz(zipSync({ "archive/data.pkl": new Uint8Array(1) }))).toThrow("which is not an .npy file");
    const bytes = Buffer.from(io.encodeNpz({ a: ARRAYS.flags }, { compress: true }));
    bytes.writeUint32LE(4e9, bytes.indexOf("PK\x01\x02") + 24);
    expect(() => io.decodeNpz(bytes)).toThrow("not a whole .npz file");
  });
});

describe.each([
  ["safetensors", io.encodeSafetensors(ARRAYS), (bytes: Uint8Array) => io.decodeSafetensors(bytes).tensors],
  ["npy", io.encodeNpy(ARRAYS["layer/wé.ight"]), (bytes: Uint8Array) => ({ only: io.decodeNpy(bytes) })],
  ["stored npz", io.encodeNpz(ARRAYS), io.decodeNpz],
  ["deflated npz", io.encodeNpz(ARRAYS, { compress: true }), io.decodeNpz],
])("a damaged %s file", (format, file, decode) => {
  const CLEAR = /truncated|corrupted|^not an? |limit|^tensor "|^array "|^it holds|version|^a shape/;

  test("is refused wherever it is cut", () => {
    for (let length = 0; length < file.length; length++) expect(() => decode(file.slice(0, length))).toThrow(CLEAR);
  });

  test("gives its data or a clear error", () => {
    const byte = fc.oneof(fc.nat(255), fc.constantFrom(0, 255, ...Buffer.from('09-e,"')));
    const edits = fc.array(fc.tuple(fc.nat(file.length - 1), byte), { minLength: 1, maxLength: 3 });
    const property = fc.property(edits, (changes) => {
      const damaged = file.slice();
      for (const [at, value] of changes) damaged[at] = value;
      let arrays: io.HostArray[];
      try {
        arrays = Object.values(decode(damaged));
      } catch (error) {
        return void expect((error as Error).message).toMatch(CLEAR);
      }
      // Only a zip archive has checksums. In the others, a changed element is just another element.
      if (format.includes("npz")) expect(arrays).toEqual(Object.values(ARRAYS));
      for (const { data, shape } of arrays) expect(data.length).toBe(shape.reduce((a, b) => a * b, 1));
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});

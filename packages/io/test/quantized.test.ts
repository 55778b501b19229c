import { readFileSync, statSync } from "node:fs";
import { createCpuBackend } from "@kindling/backend-cpu";
import { arange, manualSeed, randn, tensor, useBackend } from "@kindling/tensor";
import { describe, expect, test } from "vitest";
import * as io from "../src/index.ts";
import { scratchFolder } from "./helpers.ts";

useBackend(await createCpuBackend());
manualSeed(1);

const bytesOf = ({ buffer }: { buffer: ArrayBufferLike }) => Buffer.from(buffer).toString("base64");

describe.each(["int8", "int4"] as const)("%s", (quantization) => {
  const shapes = { odd: [7, 13], one: [], none: [0, 3], large: [4099, 1025] };
  const tensors = Object.fromEntries(
    Object.entries(shapes).map(([name, shape]) => [name, randn(shape).quantize(quantization)]),
  );

  test.each([undefined, 100])("blocks come back as they were, or as float32 (shards of %s)", async (maxShardBytes) => {
    const path = `${scratchFolder()}/file`;
    await io.saveSafetensors(path, tensors, { keepQuantized: true, maxShardBytes, metadata: { a: "b" } });
    for (const dtype of ["auto", "float32"] as const) {
      const loaded = await io.loadSafetensors(maxShardBytes ? `${path}.index.json` : path, { dtype });
      expect(loaded.metadata).toEqual({ a: "b" });
      for (const [name, saved] of Object.entries(tensors)) {
        const { shape, quantization: format } = loaded.tensors[name];
        expect([shape, format]).toEqual([saved.shape, dtype === "auto" ? quantization : null]);
        expect(bytesOf(loaded.tensors[name].dataSync()) === bytesOf(saved.dataSync()), name).toBe(true);
      }
    }
  });

  test("rows and whole files are decoded on the host, and a view is stored as float32", async () => {
    const [path, { odd }] = [`${scratchFolder()}/file`, tensors];
    await io.saveSafetensors(path, { odd, turned: odd.t() }, { keepQuantized: true });
    const file = await io.openSafetensors(path);
    expect([...file.entries].map(([name, entry]) => [name, entry.quantization])).toEqual([
      ["turned", undefined],
      ["odd", quantization],
    ]);
    expect((await file.read("odd", { rows: [3, 6] })).data).toEqual(odd.narrow(0, 3, 3).dataSync());
    await file.close();
    const decoded = io.decodeSafetensors(readFileSync(path)).tensors;
    expect([decoded.odd.data, decoded.turned.data]).toEqual([odd.dataSync(), odd.t().dataSync()]);
  });

  test("without the option, the file has float32", async () => {
    const path = `${scratchFolder()}/file`;
    await io.saveSafetensors(path, { odd: tensors.odd });
    expect(statSync(path).size).toBeGreaterThan(4 * tensors.odd.numel());
    expect((await io.loadSafetensors(path, { dtype: "auto" })).tensors.odd.quantization).toBe(null);
  });
});

test("the bytes of a block are as documented, and a note that does not fit them is an error", async () => {
  const path = `${scratchFolder()}/file`;
  const values = arange(32).floorDivide(2).sub(8).mul(tensor(0.5));
  await io.saveSafetensors(path, { w: values.quantize("int4") }, { keepQuantized: true });
  const bytes = readFileSync(path);
  expect(bytes.subarray(-18).toString("hex")).toBe("080819192a2a3b3b4c4c5d5d6e6e7f7f003f");
  const changed = Buffer.from(bytes.toString("latin1").replace("int4 [32]", "int4 [33]"), "latin1");
  await expect(io.loadSafetensors(changed)).rejects.toThrow(/tensor "w".*cannot be the blocks "int4 \[33\]"/);
});

import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { canTestOn, useSoftwareAdapter } from "@kindling/adapters";
import { OutOfMemoryError } from "@kindling/graph";
import { Job } from "@kindling/kernel-suite";
import { afterEach, describe, expect, test, vi } from "vitest";
import { loadGpu as loadBrowserGpu } from "../src/device/gpu-browser.ts";
import { createWebGpuBackend } from "../src/index.ts";
import { doubling, download, named, open, ownDevice, prepareApart, upload } from "./support.ts";

afterEach(() => {
  vi.unstubAllGlobals();
  vi.doUnmock("webgpu");
});

describe("starting", () => {
  const withAdapter = (adapter: unknown) =>
    vi.stubGlobal("navigator", { gpu: { requestAdapter: async () => adapter } });

  test("without navigator.gpu", async () => {
    await expect(loadBrowserGpu(false, [])).rejects.toThrow(/no navigator\.gpu.*https/);
  });

  test("without a working webgpu package", async () => {
    vi.doMock("webgpu", () => Promise.reject(new Error("missing")));
    await expect(createWebGpuBackend({ allowSoftware: true })).rejects.toThrow("npm install webgpu");
  });

  test("without an adapter", async () => {
    withAdapter(null);
    await expect(createWebGpuBackend()).rejects.toThrow(/no GPU adapter.*driver/);
  });

  test("with only a software adapter", async () => {
    withAdapter({ info: { isFallbackAdapter: true, description: "llvmpipe" } });
    await expect(createWebGpuBackend()).rejects.toThrow(/llvmpipe.*software.*allowSoftware/);
  });

  test("with bad options", async () => {
    await expect(createWebGpuBackend({ limits: "most" as never })).rejects.toThrow('not "most"');
    await expect(createWebGpuBackend({ memoryLimit: Number.NaN })).rejects.toThrow("memoryLimit");
  });
});

describe.runIf(canTestOn("swiftshader"))("failures", () => {
  test("a tensor above five bindings or the memory limit is refused by name", async () => {
    const backend = await open("swiftshader", { limits: "default", memoryLimit: 4096 });
    expect(() => backend.allocate(5 * 2 ** 27 + 4)).toThrow(/671088640.*maxStorageBufferBindingSize/);
    const first = backend.allocate(4000);
    expect(() => backend.allocate(200)).toThrow(/200 more bytes.*memoryLimit of 4096/);
    expect(() => backend.write(first, new Float32Array(1001))).toThrow(RangeError);
    backend.free(first);
    expect(await download(backend, upload(backend, [1]))).toEqual([1]);
    backend.dispose();
  });

  test("running out of memory names the op, spoils only its results, and can be recovered from", async () => {
    const device = await ownDevice("swiftshader");
    const createBuffer = device.createBuffer.bind(device);
    device.createBuffer = (buffer) => createBuffer(buffer.size > 2 ** 23 ? { ...buffer, size: 2 ** 40 } : buffer);
    const backend = await createWebGpuBackend({ device });
    const double = doubling(backend, 2);
    const [x, derived, huge] = [upload(backend, [1, 2]), backend.allocate(8), backend.allocate(2 ** 24)];
    double(x, huge);
    double(huge, derived);
    const error = await download(backend, x).catch((error) => error);
    expect(error).toBeInstanceOf(OutOfMemoryError);
    expect(error.message).toMatch(/out of memory in double.*scope/);
    expect(await download(backend, x)).toEqual([1, 2]);
    for (const spoiled of [huge, derived])
      await expect(download(backend, spoiled, 2)).rejects.toThrow(OutOfMemoryError);

    backend.free(huge);
    const smaller = backend.allocate(2 ** 22);
    double(x, smaller);
    expect(await download(backend, smaller, 2)).toEqual([2, 4]);
    device.destroy();
  });

  test("a validation error names the op at every later read", async () => {
    const device = await ownDevice("swiftshader");
    const createBindGroup = device.createBindGroup.bind(device);
    device.createBindGroup = (group) => {
      device.pushErrorScope("validation");
      const invalid = createBindGroup({ ...group, entries: [] });
      void device.popErrorScope();
      return invalid;
    };
    const backend = await createWebGpuBackend({ device });
    const [x, y] = [upload(backend, [1]), backend.allocate(4)];
    doubling(backend, 1)(x, y);
    await expect(download(backend, y)).rejects.toThrow(/refused the commands for double.*BindGroup/s);
    await expect(download(backend, x)).rejects.toThrow("double");
    await expect(backend.synchronize()).rejects.toThrow("double");
    device.destroy();
  });

  test.each(["compiling", "unsubmitted", "in flight", "idle"])(
    "destroying the device while %s rejects reads",
    async (moment) => {
      const backend = await open("swiftshader");
      const double = doubling(backend, 1);
      const [x, y] = [upload(backend, [1]), backend.allocate(4)];
      double(x, y);
      if (moment !== "compiling") await backend.synchronize();
      if (moment === "idle") backend.gpuDevice.destroy();
      double(x, y);
      const read = download(backend, y);
      if (moment === "in flight") await Promise.resolve();
      backend.gpuDevice.destroy();
      await expect(read).rejects.toThrow(/device was lost.*double/);
      double(x, y);
      await expect(backend.synchronize()).rejects.toThrow("device was lost");
    },
  );

  test("the first fault survives any number of later runs, with its own report", async () => {
    const backend = await open("swiftshader");
    const job = new Job(backend);
    job.map([1], (body) => {
      const index = body.input().cast("i32");
      body.output(index.guard(index.lt(5), String));
    });
    const executable = prepareApart(job);
    const [good, bad, output] = [upload(backend, [1]), upload(backend, [9]), backend.allocate(4)];
    for (let i = 0; i < 4200; i++)
      executable.run([i === 3 || i === 4150 ? bad : good, output], new Int32Array(0), named(`op ${i}`));
    await expect(backend.synchronize()).rejects.toThrow("op 3: 9 is out of range");
    await backend.synchronize();
    backend.dispose();
  });

  test("disposing ends the backend, but not a device of the user's", async () => {
    const device = await ownDevice("swiftshader");
    const first = await createWebGpuBackend({ device });
    const x = upload(first, [1]);
    first.dispose();
    await expect(download(first, x)).rejects.toThrow("disposed");
    const second = await createWebGpuBackend({ device });
    expect(second.info.features.subgroups).toMatchObject({
      enabled: false,
      reason: expect.stringContaining("request"),
    });
    expect(await download(second, upload(second, [3]))).toEqual([3]);
    device.destroy();
  });

  test("Node exits by itself, with work still queued and no dispose", () => {
    useSoftwareAdapter("swiftshader");
    const script = fileURLToPath(new URL("exits.ts", import.meta.url));
    const args = ["--conditions=@kindling/source", "--import=tsx", "--expose-gc", script];
    const { status, stdout } = spawnSync(process.execPath, args, { encoding: "utf8", timeout: 60_000 });
    expect({ status, stdout }).toEqual({ status: 0, stdout: "42\n" });
  });
});

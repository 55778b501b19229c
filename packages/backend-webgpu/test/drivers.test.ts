import { canTestOn, rewriteShaders } from "@kindling/adapters";
import { OutOfMemoryError } from "@kindling/graph";
import { checkJob, Job, matmul } from "@kindling/kernel-suite";
import { afterEach, describe, expect, test, vi } from "vitest";
import { createWebGpuBackend } from "../src/index.ts";
import { mostWork } from "../src/kernels/target.ts";
import { doubling, download, ownDevice, upload } from "./support.ts";

vi.mock("../src/kernels/target.ts", { spy: true });

afterEach(() => {
  vi.unstubAllGlobals();
  vi.mocked(mostWork).mockReset();
});

describe.runIf(canTestOn("swiftshader"))("what real drivers do", () => {
  test("long work is cut into submits, within one kernel too", async () => {
    vi.mocked(mostWork).mockReturnValue(2 ** 17);
    const backend = await createWebGpuBackend({ device: await ownDevice("swiftshader") });
    const job = new Job(backend);
    job.contract(matmul(130, 140, 30));
    job.group([5000, 3, 7000], (body) => body.output(body.input().neg()));
    await checkJob(job);
    expect(backend.counters().submits).toBeGreaterThanOrEqual(7);
    backend.gpuDevice.destroy();
  });

  test.each(["the read's own", "an earlier"])(
    "a read throws if %s command buffer was ended in silence",
    async (which) => {
      const device = await ownDevice("swiftshader");
      const backend = await createWebGpuBackend({ device });
      const double = doubling(backend, 1);
      const [x, y] = [upload(backend, [1]), backend.allocate(4)];
      double(x, y);
      expect(await download(backend, y)).toEqual([2]);

      backend.write(x, Float32Array.of(5));
      const { queue } = device;
      const submit = queue.submit.bind(queue);
      queue.submit = () => {
        queue.submit = submit;
      };
      double(x, y);
      if (which === "an earlier") await Promise.resolve();
      await expect(download(backend, y)).rejects.toThrow(/during or after double.*ended its work.*checkpoint/);
      device.destroy();
    },
  );

  test("a read does not wait for a device that looks only when it is given work", async () => {
    const device = await ownDevice("swiftshader");
    const waiting: (() => void)[] = [];
    const { queue } = device;
    const [submit, createBuffer] = [queue.submit.bind(queue), device.createBuffer.bind(device)];
    queue.submit = (commands) => {
      for (const resolve of waiting.splice(0)) resolve();
      return submit(commands);
    };
    device.createBuffer = (descriptor) => {
      const buffer = createBuffer(descriptor);
      const mapAsync = buffer.mapAsync.bind(buffer);
      buffer.mapAsync = (...args) => mapAsync(...args).then(() => new Promise((done) => waiting.push(done as never)));
      return buffer;
    };
    const backend = await createWebGpuBackend({ device });
    expect(await download(backend, upload(backend, [3]))).toEqual([3]);
    device.destroy();
  });

  test("a slab grows where there is no room for two, and loses nothing where there is none for one", async () => {
    const MiB = 2 ** 20;
    const device = await ownDevice("swiftshader");
    let room = 30 * MiB;
    let largest = Infinity;
    const createBuffer = device.createBuffer.bind(device);
    device.createBuffer = (descriptor) => {
      const size = descriptor.usage & 128 ? descriptor.size : 0;
      if (size > Math.min(room, largest)) return createBuffer({ ...descriptor, size: 2 ** 40 });
      const buffer = createBuffer(descriptor);
      const destroy = buffer.destroy.bind(buffer);
      room -= size;
      buffer.destroy = () => {
        room += size;
        return destroy();
      };
      return buffer;
    };
    const backend = await createWebGpuBackend({ device });
    const values = Float32Array.from({ length: 3.5 * MiB }, (_, i) => i);
    const first = upload(backend, values);
    const expectWhole = async () =>
      expect(Buffer.from(await backend.read(first, 0, first.bytes)).equals(Buffer.from(values.buffer))).toBe(true);
    const grow = (bytes: number) => {
      const added = backend.allocate(bytes);
      backend.write(added, Float32Array.of(7));
      return download(backend, added, 1).finally(() => backend.free(added));
    };

    await expect(grow(20 * MiB)).rejects.toThrow(OutOfMemoryError);
    await expectWhole();
    largest = 20 * MiB;
    await expect(grow(10 * MiB)).rejects.toThrow(OutOfMemoryError);
    await expectWhole();
    largest = Infinity;
    expect(await grow(12 * MiB)).toEqual([7]);
    await expectWhole();
    device.destroy();
  });

  describe("a hardware GPU's self-test", () => {
    async function startWith(rewrite: (code: string) => string) {
      const device = await ownDevice("swiftshader");
      rewriteShaders(device, rewrite);
      const info = { vendor: "", description: "a test GPU" };
      Object.defineProperty(device, "adapterInfo", { value: info });
      const adapter = { info, features: new Set(), limits: device.limits, requestDevice: async () => device };
      vi.stubGlobal("navigator", { gpu: { requestAdapter: async () => adapter } });
      return createWebGpuBackend();
    }

    test("passes, and leaves nothing behind", async () => {
      const backend = await startWith((code) => code);
      expect(backend.memory()).toEqual({ usedBytes: 0, peakBytes: 0, reservedBytes: 0 });
      expect(await download(backend, upload(backend, [3]))).toEqual([3]);
      backend.dispose();
    });

    test.each([
      ["a matrix product", "fma(vec4(", "fma(1.0001 * vec4("],
      ["a sum with a test for NaN", "(0x7f800000u))", "(0x7fffffffu))"],
    ])("finds a fault in %s", async (what, right, wrong) => {
      await expect(startWith((code) => code.replaceAll(right, wrong))).rejects.toMatchObject({
        reason: `a test GPU gave a wrong answer for ${what}. Update the graphics driver.`,
      });
    });
  });
});

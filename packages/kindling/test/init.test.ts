import { createWebGpuBackend } from "@kindling/backend-webgpu";
import { referenceBackend } from "@kindling/kernel-suite";
import { beforeEach, expect, test, vi } from "vitest";

vi.mock("@kindling/backend-webgpu", () => ({ createWebGpuBackend: vi.fn() }));
beforeEach(() => vi.resetModules());

/** A fresh copy of the library, on a machine with the given adapter. */
async function load(adapter: "hardware" | "software" | "none") {
  const lost = withResolvers();
  vi.mocked(createWebGpuBackend).mockReset();
  vi.mocked(createWebGpuBackend).mockImplementation(async ({ allowSoftware, device } = {}) => {
    if (adapter === "none" && !device) throw new Error("webgpu: no GPU adapter was found. Install a driver.");
    const reason = "it runs in software";
    if (adapter === "software" && !allowSoftware) throw Object.assign(new Error(`webgpu: ${reason}`), { reason });
    return Object.assign(referenceBackend({ device: "webgpu" }), { gpuDevice: { lost: lost.promise } });
  });
  return { ...(await import("@kindling/tensor")), ...(await import("../src/init.ts")), loseDevice: lost.resolve };
}

function withResolvers() {
  let resolve = () => {};
  const promise = new Promise<void>((done) => {
    resolve = done;
  });
  return { promise, resolve };
}

test("auto takes a hardware GPU, and the CPU starts when a tensor moves there", async () => {
  const { init, ones, deviceInfo } = await load("hardware");
  expect(await init({ threads: 1 })).toMatchObject({ device: "webgpu", reason: "a hardware GPU was found" });
  expect([(await ones([1]).to("cpu")).device, deviceInfo("cpu").threads]).toEqual(["cpu", 1]);
});

test("a software adapter is only taken by name", async () => {
  const { init } = await load("software");
  expect((await init({ device: "webgpu" })).device).toBe("webgpu");
  expect(await init()).toMatchObject({ device: "cpu", reason: "there is no usable GPU: it runs in software" });
});

test("asking for a GPU where there is none gives the cause, and leaves the CPU in use", async () => {
  const { init, ones } = await load("none");
  await init();
  await expect(init({ device: "webgpu" })).rejects.toThrow("Install a driver");
  expect(ones([1]).device).toBe("cpu");
});

test("a GPUDevice of the user's is passed on, and then stands for webgpu", async () => {
  const { init } = await load("none");
  const device = { createBuffer() {} };
  expect((await init({ device })).device).toBe("webgpu");
  await init({ device: "webgpu" });
  expect(vi.mocked(createWebGpuBackend).mock.calls).toEqual([[{ device }]]);
});

test("calling it again keeps tensors usable, and other threads start afresh", async () => {
  const { init, ones } = await load("none");
  const [{ info }] = await Promise.all([init(), init({ device: "cpu" })]);
  const early = ones([1]);
  await init({ threads: info.threads });
  expect(await early.add(ones([1])).item()).toBe(2);
  const threads = info.threads === 1 ? 2 : 1;
  expect((await init({ threads })).info.threads).toBe(threads);
  expect(await (await early.to("cpu")).add(ones([1])).item()).toBe(2);
});

test("a lost GPU is replaced", async () => {
  const { init, loseDevice } = await load("hardware");
  await init();
  await init();
  expect(createWebGpuBackend).toHaveBeenCalledTimes(1);
  await loseDevice();
  await init();
  expect(createWebGpuBackend).toHaveBeenCalledTimes(2);
});

test("bad options are named", async () => {
  const { init } = await load("hardware");
  await expect(init({ device: "cuda" })).rejects.toThrow('"auto", "cpu", "webgpu", or a GPUDevice, not "cuda"');
  await expect(init({ threads: 0 })).rejects.toThrow("threads must be a whole number");
  await expect(init({ thread: 1 })).rejects.toThrow('unknown option "thread"');
  await expect(init("cpu")).rejects.toThrow('go in an object, { device, threads, native }, but got "cpu"');
});

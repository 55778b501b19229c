import { canTestOn, testBackendOptions, useSoftwareAdapter } from "@kindling/adapters";
import { openPage } from "@kindling/adapters/browser";
import { createCpuBackend } from "@kindling/backend-cpu";
import { createWebGpuBackend } from "@kindling/backend-webgpu";
import { defaultDevice, listOps, ones, useBackend } from "@kindling/tensor";
import { describe, expect, onTestFinished, test } from "vitest";
import { type Report, runPerformanceTest } from "../src/index.ts";

const once = { warmup: 0, runs: 1 };

test("every default case of every op runs", async () => {
  useBackend(await createCpuBackend());
  const { results } = await runPerformanceTest(undefined, once);
  expect(results.filter(({ forward }) => !forward)).toEqual([]);
  expect(new Set(results.map(({ op, size }) => `${op} ${size}`)).size).toBe(3 * listOps().length);
});

describe.runIf(canTestOn("swiftshader"))("on SwiftShader", () => {
  test("both profilers measure a device that is not the default one", async () => {
    useSoftwareAdapter("swiftshader");
    const gpu = await createWebGpuBackend(testBackendOptions);
    onTestFinished(() => gpu.dispose());
    useBackend(gpu);
    useBackend(await createCpuBackend());
    const inputs = {
      gather: [{ input: [4], dim: 0, index: { data: [9], dtype: "int32" } }],
      exp: [{ input: ones([256, 256]) }],
    };
    const options = { ...once, device: "webgpu", sizes: ["tiny"], inputs } as const;

    const native = await runPerformanceTest(["gather", "exp", "nonzero", "zeros"], options);
    const [gather, exp] = native.results;
    expect(native.environment.device).toBe("webgpu");
    expect(native.results.filter(({ error }) => error)).toEqual([gather]);
    expect(Math.min(exp.forward?.mean ?? 0, exp.backward?.mean ?? 0)).toBeGreaterThan(0);
    expect(exp.peakBytes).toBe(4 * 4 * 256 * 256);

    const wall = await runPerformanceTest("exp", { ...options, profiler: "wall" });
    expect(wall.results[0].total?.mean).toBeGreaterThan(0);
    expect(defaultDevice()).toBe("cpu");

    gpu.info.features.timestamps.enabled = false;
    await expect(runPerformanceTest("exp", options)).rejects.toThrow("Use the wall profiler");
  });

  test("the library runs in Chromium, and the HTML table sorts", async () => {
    const page = await openPage(new URL("page.ts", import.meta.url));
    onTestFinished(() => page.close());
    for (const device of ["cpu", "webgpu"]) {
      const { report, csv } = await page.call<{ report: Report; csv: string }>("benchmark", device);
      expect(report.environment).toMatchObject({ device, runtime: expect.stringContaining("Chrome") });
      expect(report.results.map(({ error, hasBackward }) => error ?? hasBackward)).toEqual([true, true, true, true]);
      expect(report.ceilings.gflops).toBeGreaterThan(0);
      expect(csv).toMatch(/^exp,[\d.]+,[\d.]+,\d+,/m);
    }
    expect(await page.call("ordersAfterClicks")).toEqual([
      ["zero", "nine", "<b>ten</b>", "absent"],
      ["<b>ten</b>", "nine", "zero", "absent"],
    ]);
  });
});

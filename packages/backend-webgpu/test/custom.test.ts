import { canTestOn } from "@kindling/adapters";
import type { CustomBuffer } from "@kindling/graph";
import { Job, runJob } from "@kindling/kernel-suite";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { WebGpuBackend, WebGpuKernelSource } from "../src/index.ts";
import { open } from "./support.ts";

describe.runIf(canTestOn("swiftshader"))("custom kernels", () => {
  let backend: WebGpuBackend;
  beforeAll(async () => {
    backend = await open("swiftshader");
  });
  afterAll(() => backend.dispose());

  /** Runs a kernel on a 2 by 3 matrix that holds 1 to 6, with the number 10. Stray writes make it throw. */
  async function run(source: WebGpuKernelSource, shape: number[], type: CustomBuffer["type"] = "f32") {
    const job = new Job(backend);
    const input = { buffer: job.input([6], { fill: (i) => i + 1 }).buffer, type: "f32", shape: [2, 3] } as const;
    const output = { buffer: job.output(shape, { type }).buffer, type, shape };
    job.kernels.push({ kind: "custom", source, inputs: [input], output, numbers: [job.number(10)] });
    return [...(await runJob(job)).buffers[1]];
  }

  test("one call for each element", async () => {
    const wgsl = "fn compute(i: u32) { setOutput(i, input0(i % 2 * input0Shape[1] + i / 2) * number0()); }";
    expect(await run({ wgsl }, [3, 2])).toEqual([10, 40, 20, 50, 30, 60]);
    expect(await run({ wgsl: "fn compute(i: u32) { setOutput(i, input0(i) > 1); }" }, [2], "bool")).toEqual([0, 1]);
  });

  test("workgroups that cooperate", async () => {
    const wgsl = `var<workgroup> row: array<f32, input0Shape[1]>;
      fn compute(group: u32, thread: u32) {
        row[thread] = input0(group * 3 + thread);
        workgroupBarrier();
        if (thread == 0) { setOutput(group, row[0] + row[1] + row[2]); }
      }`;
    expect(await run({ wgsl, workgroupSize: 3, workgroups: ([[rows]]) => rows }, [2])).toEqual([6, 15]);
  });

  test("an index past the end reaches no other tensor", async () => {
    const wgsl = "fn compute(i: u32) { setOutput(i, input0(i + 5)); setOutput(i + 2, 1); setOutput(i - 2, 1); }";
    expect(await run({ wgsl }, [2])).toEqual([6, 0]);
  });

  test("an index past the end of the kernel's own array stays inside it", async () => {
    const wgsl = `var<workgroup> own: array<f32, 2>;
      fn compute(i: u32) { own[u32(number0()) * 1000] = 7; setOutput(i, own[1]); }`;
    expect(await run({ wgsl }, [1])).toEqual([7]);
  });

  test("the user's names do not meet the backend's", async () => {
    const wgsl = `const params = 1.0; const grid = 2.0; const slab0 = 3.0;
      fn main() -> f32 { return params + grid + slab0; }
      fn getOutput() -> f32 { return main(); }
      fn compute(i: u32) { setOutput(i, getOutput()); }`;
    expect(await run({ wgsl }, [])).toEqual([6]);
  });

  test("bad code names the op and the user's line, and the backend carries on", async () => {
    const wgsl = "fn compute(i: u32) {\n  setOutput(i, nothing);\n}";
    await expect(run({ wgsl }, [2])).rejects.toThrow(/kernel 0 of a test job.*:2:16.*nothing/s);
    await expect(run({} as never, [2])).rejects.toThrow("`wgsl`");
    await expect(run({ wgsl, workgroupSize: 1000 }, [2])).rejects.toThrow("workgroupSize");
    await expect(run({ wgsl, workgroups: () => 0.5 }, [2])).rejects.toThrow("workgroups");
    expect(await run({ wgsl: "fn compute(i: u32) { setOutput(i, 7); }" }, [1], "i32")).toEqual([7]);
  });
});

import { testBackendOptions } from "@kindling/adapters";
import { createWebGpuBackend } from "../src/index.ts";

const backend = await createWebGpuBackend(testBackendOptions);
const source = { wgsl: "fn compute(i: u32) { setOutput(i, 42.0); }" };
const executable = backend.prepare({
  kernels: [{ kind: "custom", source, inputs: [], output: { buffer: 0, type: "f32", shape: [1] }, numbers: [] }],
  buffers: [{ allocation: 0, byteOffset: 0, bytes: 4 }],
  numberCount: 0,
});
const output = backend.allocate(4);
const run = () => executable.run([output], new Int32Array(0), { describe: () => "fill", fault: () => new Error() });
run();
globalThis.gc?.();
process.stdout.write(`${new Float32Array(await backend.read(output, 0, 4))}\n`);
for (let i = 0; i < 1000; i++) run();

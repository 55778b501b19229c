// TensorFlow.js's WebAssembly backend at its best, which is well above how it ships for Node.
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import { join } from "node:path";
import * as tf from "@tensorflow/tfjs";
import { BackendWasm, getThreadsCount, setThreadsCount } from "@tensorflow/tfjs-backend-wasm";

const load = createRequire(import.meta.url);
const BUILD = "tfjs-backend-wasm-threaded-simd";
/** The size of the threaded build's fixed pool. */
const MAX_THREADS = 8;

type WasmModule = ConstructorParameters<typeof BackendWasm>[0];

function shipped(extension: string): string {
  return load.resolve(`@tensorflow/tfjs-backend-wasm/wasm-out/${BUILD}${extension}`);
}

/** The build's worker script ships wrapped in a string, and has to be unwrapped beside a copy of the build. */
async function instantiateThreaded(folder: string): Promise<WasmModule> {
  const worker: string = load(shipped(".worker.js")).wasmWorkerContents;
  writeFileSync(join(folder, `${BUILD}.worker.js`), worker.replaceAll("\n", "\\n"));
  copyFileSync(shipped(".js"), join(folder, `${BUILD}.js`));
  const wasm = await load(join(folder, `${BUILD}.js`))({ wasmBinary: readFileSync(shipped(".wasm")) });
  wasm.tfjs = {
    initWithThreadsCount: wasm.cwrap("init_with_threads_count", null, ["number"]),
    getThreadsCount: wasm.cwrap("get_threads_count", "number", []),
    registerTensor: wasm.cwrap("register_tensor", null, ["number", "number", "number"]),
    disposeData: wasm.cwrap("dispose_data", null, ["number"]),
    dispose: wasm.cwrap("dispose", null, []),
  };
  return wasm;
}

/** It turns threads off in Node, but its threaded build runs there if started by hand. */
async function startThreaded(): Promise<void> {
  const threads = Math.min(os.availableParallelism(), MAX_THREADS);
  // It assumes hyper-threading, and uses at most half of the processors it is told of.
  os.cpus = (): os.CpuInfo[] => Array(2 * threads);
  setThreadsCount(threads);

  const folder = mkdtempSync(join(os.tmpdir(), "tfjs-wasm-"));
  process.on("exit", (): void => rmSync(folder, { recursive: true }));
  const backend = new BackendWasm(await instantiateThreaded(folder));
  tf.removeBackend("wasm");
  tf.registerBackend("wasm", (): BackendWasm => backend);
  await tf.setBackend("wasm");
  if (getThreadsCount() !== threads) throw new Error(`started ${getThreadsCount()} threads, not ${threads}`);
}

function flip(x: tf.Tensor): tf.Tensor {
  return tf.transpose(x, [...Array(x.rank - 2).keys(), x.rank - 1, x.rank - 2]);
}

/** Only untransposed products reach XNNPACK; the others run a naive loop. So transpose first. */
function speedUpTransposedProducts(): void {
  const stock = tf.getKernel("BatchMatMul", "wasm");
  tf.unregisterKernel("BatchMatMul", "wasm");
  tf.registerKernel({
    ...stock,
    kernelFunc({ inputs, attrs, backend }: Parameters<tf.KernelFunc>[0]): ReturnType<tf.KernelFunc> {
      const a = attrs?.transposeA ? flip(inputs.a as tf.Tensor) : inputs.a;
      const b = attrs?.transposeB ? flip(inputs.b as tf.Tensor) : inputs.b;
      const product = stock.kernelFunc({ inputs: { a, b }, attrs: { transposeA: false, transposeB: false }, backend });
      if (a !== inputs.a) tf.dispose(a as tf.Tensor);
      if (b !== inputs.b) tf.dispose(b as tf.Tensor);
      return product;
    },
  });
}

export async function startWasm(): Promise<void> {
  await startThreaded();
  speedUpTransposedProducts();
}

import * as tf from "@tensorflow/tfjs";
import type { WebGPUBackend } from "@tensorflow/tfjs-backend-webgpu";
import type { Builders, Job, Library, Setup } from "../../library.ts";
import type { Sizes } from "../../workloads.ts";
import { installNavigator } from "../navigator.ts";
import { cnn, lstm, mlp, resnet18, separable } from "./classifiers.ts";
import { gpt } from "./gpt.ts";
import { gelu, type Loss, randn } from "./tensors.ts";
import { startWasm } from "./wasm.ts";

function gpuBackend(): WebGPUBackend | undefined {
  return tf.getBackend() === "webgpu" ? (tf.backend() as WebGPUBackend) : undefined;
}

async function job(run: () => tf.Tensor, { returnsLoss }: { returnsLoss: boolean }): Promise<Job> {
  const gpu = gpuBackend();
  if (gpu) {
    // Uploads are lazy: do them before the clock starts.
    for (const tensor of tf.engine().state.activeScope.track) if (!tensor.isDisposed) gpu.uploadToGPU(tensor.dataId);
    await gpu.queue.onSubmittedWorkDone();
  }
  let latest: tf.Tensor;
  return {
    step(): void {
      latest?.dispose();
      latest = tf.tidy(run);
    },
    async finish(): Promise<number | undefined> {
      if (returnsLoss) return (await latest.data())[0];
      if (!gpu) return undefined;
      const head = tf.tidy((): tf.Tensor => latest.flatten().slice(0, 1));
      await head.data();
      head.dispose();
      return undefined;
    },
  };
}

function op(shapes: number[][], f: (...inputs: tf.Tensor[]) => tf.Tensor): Promise<Job> {
  const inputs = shapes.map((shape: number[]): tf.Tensor => randn(shape));
  return job((): tf.Tensor => f(...inputs), { returnsLoss: false });
}

function training<S>(model: (sizes: S) => Loss): (sizes: S) => Promise<Job> {
  return (sizes: S): Promise<Job> => {
    const loss = model(sizes);
    const optimizer = tf.train.adam(1e-3, 0.9, 0.999, 1e-8);
    return job((): tf.Tensor => optimizer.minimize(loss, true) as tf.Scalar, { returnsLoss: true });
  };
}

const builders: Builders = {
  mlp: training(mlp),
  cnn: training(cnn),
  gpt: training(gpt),
  resnet18: training(resnet18),
  lstm: training(lstm),
  separable: training(separable),
  matmul: ({ n }: Sizes["matmul"]): Promise<Job> =>
    op(Array(2).fill([n, n]), (a: tf.Tensor, b: tf.Tensor): tf.Tensor => tf.matMul(a, b)),
  chain: ({ n }: Sizes["chain"]): Promise<Job> =>
    op([[n], [n], [n]], (x: tf.Tensor, a: tf.Tensor, b: tf.Tensor): tf.Tensor => gelu(x.mul(a).add(b))),
  softmax: ({ rows, cols }: Sizes["softmax"]): Promise<Job> =>
    op([[rows, cols]], (x: tf.Tensor): tf.Tensor => tf.softmax(x)),
  tinyop: ({ n, count }: Sizes["tinyop"]): Promise<Job> =>
    op([[n], [n]], (x: tf.Tensor, y: tf.Tensor): tf.Tensor => {
      let sum = x;
      for (let i = 0; i < count; i++) sum = sum.add(y);
      return sum;
    }),
};

async function startWebGpu(): Promise<void> {
  await installNavigator("webgpu");
  await import("@tensorflow/tfjs-backend-webgpu"); // It looks for navigator.gpu as it loads.
  if (!(await tf.setBackend("webgpu"))) throw new Error("could not start the WebGPU backend");
}

export async function start({ device }: Setup): Promise<Library> {
  tf.enableProdMode();
  await (device === "cpu" ? startWasm() : startWebGpu());
  tf.engine().startScope(); // Lists the inputs and weights, for uploading.
  return { builders, gpu: gpuBackend()?.device };
}

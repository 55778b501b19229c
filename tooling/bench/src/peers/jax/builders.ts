import { blockUntilReady, defaultDevice, jit, nn, numpy as np, tree, valueAndGrad } from "@jax-js/jax";
import type { Builders, Job } from "../../library.ts";
import type { Sizes } from "../../workloads.ts";
import { cnn, mlp } from "./classifiers.ts";
import { gpt } from "./gpt.ts";
import { constant, type Model, randn, type Tree } from "./layers.ts";

const onGpu = defaultDevice() === "webgpu";

/** Arrays are lazy, and dropped ones never run. `gpuBuffer` submits the work without waiting for it. */
async function submit(x: np.Array): Promise<void> {
  await (onGpu ? x.ref.gpuBuffer() : x.blockUntilReady());
}

async function op(shapes: number[][], f: (...inputs: np.Array[]) => np.Array | Promise<np.Array>): Promise<Job> {
  const inputs = await blockUntilReady(shapes.map((shape: number[]): np.Array => randn(shape)));
  let latest: np.Array;
  return {
    async step(): Promise<void> {
      latest?.dispose();
      latest = await f(...tree.ref(inputs));
      await submit(latest);
    },
    async finish(): Promise<undefined> {
      await latest.blockUntilReady();
    },
  };
}

/** Parameters and Adam's moments as flat lists, and the powers of its two decay rates. */
type Adam = { params: np.Array[]; m: np.Array[]; v: np.Array[]; decay1: np.Array; decay2: np.Array };

function startAdam(params: np.Array[]): Adam {
  const zeros = (): np.Array[] => params.map(({ shape }: np.Array): np.Array => constant(shape, 0));
  return { params, m: zeros(), v: zeros(), decay1: constant([], 1), decay2: constant([], 1) };
}

function stepAdam({ params, m, v, decay1, decay2 }: Adam, grads: np.Array[]): Adam {
  const next: Adam = { params: [], m: [], v: [], decay1: decay1.mul(0.9), decay2: decay2.mul(0.999) };
  const unbias = (moment: np.Array, decay: np.Array): np.Array => moment.ref.div(np.subtract(1, decay.ref));
  for (const [i, grad] of grads.entries()) {
    next.m[i] = m[i].mul(0.9).add(grad.ref.mul(0.1));
    next.v[i] = v[i].mul(0.999).add(np.square(grad).mul(0.001));
    const scale = np.sqrt(unbias(next.v[i], next.decay2)).add(1e-8);
    next.params[i] = params[i].sub(unbias(next.m[i], next.decay1).mul(1e-3).div(scale));
  }
  return next;
}

/** Forward, backward and Adam in one jit. */
async function train<Params extends Tree>(model: Model<Params>): Promise<Job> {
  type Stats = np.Array[][];
  const [leaves, structure] = tree.flatten<np.Array>(model.params);
  const objective = (params: np.Array[], stats: Stats, x: np.Array, y: np.Array): [np.Array, Stats] => {
    const [logits, nextStats] = model.forward(tree.unflatten(structure, params) as Params, stats, x);
    const [rows, classes] = logits.shape;
    const picked = nn.logSoftmax(logits).mul(nn.oneHot(y, classes));
    return [picked.sum().mul(-1 / rows), nextStats];
  };
  const update = jit((adam: Adam, stats: Stats, x: np.Array, y: np.Array): [np.Array, Adam, Stats] => {
    const [[loss, nextStats], grads] = valueAndGrad(objective, { hasAux: true })(tree.ref(adam.params), stats, x, y);
    return [loss, stepAdam(adam, grads), nextStats];
  });

  let { stats } = model;
  let adam = startAdam(leaves);
  let loss: np.Array;
  await blockUntilReady([adam, stats, model.x, model.y]);
  return {
    async step(): Promise<void> {
      loss?.dispose();
      [loss, adam, stats] = update(adam, stats, model.x.ref, model.y.ref);
      await submit(loss); // Any one output of a jit runs all of its kernels.
    },
    async finish(): Promise<number> {
      if (!onGpu) await blockUntilReady([adam, stats]); // Workers may still be updating the weights.
      return (await loss.ref.data())[0];
    },
  };
}

async function addChain(x: np.Array, y: np.Array, count: number): Promise<np.Array> {
  let sum = x;
  for (let i = 1; i <= count; i++) {
    sum = sum.add(y.ref);
    // Every op copies the list of kernels not yet submitted, so an unflushed chain is quadratic.
    // On the CPU, the synchronous read also keeps these tiny kernels off the workers.
    if (i % 50 !== 0) continue;
    if (onGpu) await submit(sum);
    else sum.ref.dataSync();
  }
  y.dispose();
  return sum;
}

const matmul = jit((a: np.Array, b: np.Array): np.Array => np.matmul(a, b));
const chain = jit((x: np.Array, a: np.Array, b: np.Array): np.Array => nn.gelu(x.mul(a).add(b)));
const softmax = jit((x: np.Array): np.Array => nn.softmax(x));

export const builders: Builders = {
  mlp: (sizes: Sizes["mlp"]): Promise<Job> => train(mlp(sizes)),
  cnn: (sizes: Sizes["cnn"]): Promise<Job> => train(cnn(sizes)),
  gpt: (sizes: Sizes["gpt"]): Promise<Job> => train(gpt(sizes)),
  matmul: ({ n }: Sizes["matmul"]): Promise<Job> => op(Array(2).fill([n, n]), matmul),
  chain: ({ n }: Sizes["chain"]): Promise<Job> => op([[n], [n], [n]], chain),
  softmax: ({ rows, cols }: Sizes["softmax"]): Promise<Job> => op([[rows, cols]], softmax),
  tinyop: ({ n, count }: Sizes["tinyop"]): Promise<Job> =>
    op([[n], [n]], (x: np.Array, y: np.Array): Promise<np.Array> => addChain(x, y, count)),
};

import {
  type DType,
  defaultDevice,
  getRandomState,
  grad,
  manualSeed,
  onesLike,
  scope,
  setRandomState,
  Tensor,
} from "@kindling/tensor";
import { isFloat, isPlainObject } from "@kindling/tensor/internal";
import { type InputSet, mapTensors, type TensorSpec } from "../inputs/input-set.ts";
import { makeTensor } from "../inputs/make-tensor.ts";
import type { OpEntry } from "../inputs/ops.ts";

const SEED = 41;
const CONSTANTS = ["target", "attnMask", "runningMean", "runningVar", "posWeight"];

/** An op with its inputs ready on the default device. Every profiler calls ops through this alone. */
export class Invocation {
  readonly op: OpEntry;
  /** The inputs, with real tensors. */
  values: InputSet = {};
  readonly tensors: Tensor[] = [];
  /** What the latest `forward` gave, until `releaseOutputs`. */
  outputs: Tensor[] = [];
  #args: unknown[] = [];
  #leaves: Tensor[] = [];
  #outputGradients: Tensor[] = [];

  constructor(op: OpEntry) {
    this.op = op;
  }

  get hasBackward(): boolean {
    return this.#outputGradients.length > 0;
  }

  /** Makes the inputs and runs once, which compiles the kernels and shows whether there is a gradient. */
  async prepare(inputs: InputSet, dtype: DType, runBackward: boolean): Promise<void> {
    await this.#makeInputs(inputs, dtype, runBackward);
    const { args, options } = this.op.signature;
    const given = Object.entries(this.values).filter(([name]) => options.has(name));
    this.#args = args.map(({ name }) => this.values[name]);
    if (given.length > 0) this.#args.push(Object.fromEntries(given));
    this.#leaves = this.tensors.filter(({ requiresGrad }) => requiresGrad);

    await this.forward();
    if (this.#leaves.length > 0) this.#outputGradients = this.#differentiableOutputs().map((out) => onesLike(out));
    if (this.hasBackward) this.backward();
  }

  /** Returns a promise only if the op does. */
  forward(): Promise<void> | undefined {
    const result = this.op.call(...this.#args);
    const keep = (value: unknown): undefined => {
      this.outputs = tensorsIn(value);
    };
    return result instanceof Promise ? result.then(keep) : keep(result);
  }

  backward(): void {
    scope(() => {
      grad(this.#differentiableOutputs(), this.#leaves, { gradOutputs: this.#outputGradients, allowUnused: true });
    });
  }

  releaseOutputs(): void {
    for (const output of this.outputs.splice(0)) if (!this.tensors.includes(output)) output.expire();
  }

  dispose(): void {
    this.releaseOutputs();
    for (const tensor of [...this.tensors, ...this.#outputGradients]) tensor.dispose();
  }

  #differentiableOutputs(): Tensor[] {
    return this.outputs.filter(({ requiresGrad }) => requiresGrad);
  }

  async #makeInputs(inputs: InputSet, dtype: DType, runBackward: boolean): Promise<void> {
    const sources: (TensorSpec | Tensor)[] = [];
    const differentiated: boolean[] = [];
    mapTensors(this.op, inputs, (source, parameter) => {
      const asked = source instanceof Tensor ? undefined : source.requiresGrad;
      sources.push(source);
      differentiated.push(runBackward && (asked ?? !this.#isConstant(parameter)));
    });
    for (const [at, source] of sources.entries()) {
      const tensor = source instanceof Tensor ? await borrow(source) : seeded(at, () => makeTensor(source, dtype));
      this.tensors.push(tensor);
      tensor.requiresGrad = differentiated[at] && isFloat(tensor.dtype);
    }
    let next = 0;
    this.values = mapTensors(this.op, inputs, () => this.tensors[next++]);
  }

  #isConstant(parameter: string): boolean {
    return CONSTANTS.includes(parameter) || (parameter === "weight" && this.op.meta.category === "loss");
  }
}

/** A handle of our own, so that the caller's tensor is neither changed nor freed. */
async function borrow(tensor: Tensor): Promise<Tensor> {
  const handle = tensor.detach();
  if (handle.device === defaultDevice()) return handle;
  return handle.to(defaultDevice()).finally(() => handle.dispose());
}

function seeded(position: number, make: () => Tensor): Tensor {
  const state = getRandomState();
  manualSeed(SEED + position);
  try {
    return make();
  } finally {
    setRandomState(state);
  }
}

export function tensorsIn(value: unknown): Tensor[] {
  if (value instanceof Tensor) return [value];
  return Array.isArray(value) || isPlainObject(value) ? Object.values(value).flatMap(tensorsIn) : [];
}

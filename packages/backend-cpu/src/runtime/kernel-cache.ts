import type { FunctionBuilder } from "../builder/function.ts";
import type { GeneratedKernel, PartitionedKernel, Work } from "../codegen/kernel-builder.ts";
import type { Target } from "../codegen/target.ts";
import { encodeModule } from "../wasm/module.ts";

export const MAX_CACHED_KERNELS = 1024;

export interface KernelCode {
  readonly run: (task: number, argumentList: number, scratch: number) => void;
  /** What a worker needs to run it: a WebAssembly module, or where its machine code is. */
  readonly bytes?: Uint8Array;
  readonly address?: number;
}

/** One way to run kernels: WebAssembly, or machine code. */
export interface Tier {
  readonly target: Target;
  compile(fn: FunctionBuilder): KernelCode;
}

export interface CompiledKernel extends KernelCode, Pick<GeneratedKernel<Work>, "argumentsOf"> {
  /** What workers know it by. Never reused. */
  readonly id: number;
}

/** Compiles each class of kernel once, and forgets the least recently used. Plans keep their own kernels alive. */
export class KernelCache {
  readonly #kernels = new Map<string, CompiledKernel>();
  readonly #tiers: readonly Tier[];
  #lastId = 0;

  constructor(tiers: readonly Tier[]) {
    this.#tiers = tiers;
  }

  get(partitioned: PartitionedKernel): CompiledKernel {
    const kernels = this.#kernels;
    const key = `${partitioned.target.lanes} ${partitioned.key}`;
    const kernel = kernels.get(key) ?? this.#compile(partitioned);
    kernels.delete(key);
    kernels.set(key, kernel);
    if (kernels.size > MAX_CACHED_KERNELS) {
      const [oldest] = kernels.keys();
      kernels.delete(oldest);
    }
    return kernel;
  }

  clear(): void {
    this.#kernels.clear();
  }

  #compile({ target, generate }: PartitionedKernel): CompiledKernel {
    const { fn, argumentsOf } = generate();
    const tier = this.#tiers.find((each) => each.target === target) as Tier;
    return { id: ++this.#lastId, argumentsOf, ...tier.compile(fn) };
  }
}

export function webAssemblyTier(target: Target, memory: WebAssembly.Memory, library: Uint8Array<ArrayBuffer>): Tier {
  const env = { memory, ...instantiate(library, { memory }) };
  return {
    target,
    compile(run: FunctionBuilder): KernelCode {
      const bytes = encodeModule({ run }, target);
      return { bytes, run: instantiate(bytes, env).run as KernelCode["run"] };
    },
  };
}

export function instantiate(bytes: Uint8Array<ArrayBuffer>, env: WebAssembly.ModuleImports): WebAssembly.Exports {
  return new WebAssembly.Instance(new WebAssembly.Module(bytes), { env }).exports;
}

import type { GeneratedKernel, PartitionedKernel, Work } from "../codegen/kernel-builder.ts";

export const MAX_CACHED_KERNELS = 1024;

export interface CompiledKernel extends GeneratedKernel<Work> {
  /** What workers know it by. Never reused. */
  readonly id: number;
  readonly run: (task: number, argumentList: number, scratch: number) => void;
}

/** Compiles each class of kernel once, and forgets the least recently used. Plans keep their own kernels alive. */
export class KernelCache {
  readonly #kernels = new Map<string, CompiledKernel>();
  readonly #env: WebAssembly.ModuleImports;
  #lastId = 0;

  constructor(memory: WebAssembly.Memory, library: Uint8Array<ArrayBuffer>) {
    this.#env = { memory, ...instantiate(library, { memory }) };
  }

  get(partitioned: PartitionedKernel): CompiledKernel {
    const kernels = this.#kernels;
    const kernel = kernels.get(partitioned.key) ?? this.#compile(partitioned.generate());
    kernels.delete(partitioned.key);
    kernels.set(partitioned.key, kernel);
    if (kernels.size > MAX_CACHED_KERNELS) {
      const [oldest] = kernels.keys();
      kernels.delete(oldest);
    }
    return kernel;
  }

  clear(): void {
    this.#kernels.clear();
  }

  #compile({ bytes, argumentsOf }: GeneratedKernel<Work>): CompiledKernel {
    return { id: ++this.#lastId, bytes, argumentsOf, run: instantiate(bytes, this.#env).run as CompiledKernel["run"] };
  }
}

export function instantiate(bytes: Uint8Array<ArrayBuffer>, env: WebAssembly.ModuleImports): WebAssembly.Exports {
  return new WebAssembly.Instance(new WebAssembly.Module(bytes), { env }).exports;
}

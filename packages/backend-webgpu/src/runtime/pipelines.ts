import { range } from "../integers.ts";
import { LruCache } from "../lru-cache.ts";
import { Binding, ENTRY_POINT, link, PARAM_BYTES } from "../wgsl/link.ts";
import type { Launch } from "../wgsl/shader.ts";
import { type Gpu, watch } from "./gpu.ts";

/** A shader that compiles in the background. */
export class Pipeline {
  compiled: GPUComputePipeline | undefined;
  error: Error | undefined;
  /** Resolves when one of the two is set. */
  readonly settled: Promise<void>;

  constructor(compiling: Promise<GPUComputePipeline>) {
    this.settled = compiling.then(
      (compiled) => {
        this.compiled = compiled;
      },
      (error) => {
        this.error = error;
      },
    );
  }
}

const CACHED_PIPELINES = 1024;
const COMPUTE_STAGE = 4;

/** Pipelines by their source, shared by all plans. */
export class Pipelines {
  readonly #gpu: Gpu;
  readonly #cache = new LruCache<Pipeline>(CACHED_PIPELINES);
  readonly #layouts: { group: GPUBindGroupLayout; pipeline: GPUPipelineLayout }[] = [];

  constructor(gpu: Gpu) {
    this.#gpu = gpu;
  }

  get(launch: Launch, bindings: readonly (readonly number[])[], slabBytes: number): Pipeline {
    const code = link(launch, bindings, slabBytes);
    return this.#cache.get(code, () => {
      this.#gpu.counters.pipelines++;
      return new Pipeline(compilePipeline(this.#gpu.device, code, this.layout(new Set(bindings.flat()).size).pipeline));
    });
  }

  /** All pipelines that bind equally many slabs have one layout, and so can share bind groups. */
  layout(slabs: number): { group: GPUBindGroupLayout; pipeline: GPUPipelineLayout } {
    if (!this.#layouts[slabs]) {
      const { device } = this.#gpu;
      const entry = (binding: number, buffer: GPUBufferBindingLayout): GPUBindGroupLayoutEntry => ({
        binding,
        visibility: COMPUTE_STAGE,
        buffer,
      });
      const group = device.createBindGroupLayout({
        entries: [
          entry(Binding.params, { type: "uniform", hasDynamicOffset: true, minBindingSize: PARAM_BYTES }),
          entry(Binding.faultRecord, { type: "storage" }),
          entry(Binding.gate, { type: "uniform" }),
          ...range(slabs).map((slab) => entry(Binding.firstSlab + slab, { type: "storage" })),
        ],
      });
      this.#layouts[slabs] = { group, pipeline: device.createPipelineLayout({ bindGroupLayouts: [group] }) };
    }
    return this.#layouts[slabs];
  }
}

/** Rejects with the compiler's message, and prints nothing. */
export async function compilePipeline(
  device: GPUDevice,
  code: string,
  layout: GPUPipelineLayout | "auto",
): Promise<GPUComputePipeline> {
  const [module, failure] = watch(device, () => device.createShaderModule({ code }));
  const pipeline = device.createComputePipelineAsync({ layout, compute: { module, entryPoint: ENTRY_POINT } });
  return pipeline.catch(async (cause: Error) => {
    throw new Error(((await failure) ?? cause).message, { cause });
  });
}

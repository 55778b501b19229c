/** What the backend looks at when it chooses fusions, tiles and splits. */
export interface GpuModel {
  vendor: string;
  /** Absent without subgroups. */
  subgroupSize?: number;
  storageBuffers: number;
  bindingBytes: number;
  workgroupBytes: number;
}

export const GPU_MODELS: Readonly<Record<string, GpuModel>> = {
  "default limits": { vendor: "", storageBuffers: 8, bindingBytes: 2 ** 27, workgroupBytes: 2 ** 14 },
  "large GPU": {
    vendor: "nvidia",
    subgroupSize: 32,
    storageBuffers: 16,
    bindingBytes: 2 ** 31,
    workgroupBytes: 49_152,
  },
};

/** Takes any call, and returns itself. What it has once been asked for is a plain method, as a trap is slow. */
const inert: Record<PropertyKey, unknown> = Object.create(
  new Proxy({}, { get: (_, name) => (name === "then" ? undefined : define(name)) }),
);

function define(name: PropertyKey): unknown {
  return Object.defineProperty(inert, name, { value: (): object => inert, writable: true })[name];
}

/** A device that accepts every command and runs none, so that a step of any size can be counted without a GPU. */
export function idleGpu({ vendor, subgroupSize, storageBuffers, bindingBytes, workgroupBytes }: GpuModel): GPUDevice {
  let submits = 0;
  const device = {
    adapterInfo: { vendor, description: "an idle GPU", subgroupMinSize: subgroupSize },
    features: new Set(subgroupSize ? ["subgroups"] : []),
    limits: {
      maxBufferSize: bindingBytes,
      maxStorageBufferBindingSize: bindingBytes,
      maxStorageBuffersPerShaderStage: storageBuffers,
      maxComputeWorkgroupStorageSize: workgroupBytes,
      minUniformBufferOffsetAlignment: 256,
    },
    queue: withInertRest({ submit: ({ length }: unknown[]): number => (submits += length) }),
    lost: new Promise((): void => {}),
    popErrorScope: async (): Promise<null> => null,
    createComputePipelineAsync: async (): Promise<object> => ({}),
    createBuffer: ({ size }: GPUBufferDescriptor): object =>
      withInertRest({
        size,
        mapState: "mapped",
        // A read opens with the count of the submits that have run.
        async mapAsync(this: { receipt: number }): Promise<void> {
          this.receipt = submits;
        },
        getMappedRange(this: { receipt: number }, _: number, bytes: number): ArrayBuffer {
          return new Int32Array(bytes / 4).fill(this.receipt, 0, 1).buffer;
        },
      }),
  };
  return withInertRest(device) as GPUDevice;
}

function withInertRest(members: object): object {
  return Object.setPrototypeOf(members, inert);
}

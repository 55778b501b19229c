import { type Gpu, Usage } from "./gpu.ts";

/** The fault record's bytes come first, and then the count. */
export const FAULT_BYTES = 20;
export const RECEIPT_BYTES = 4;

const COUNT = `@group(0) @binding(0) var<storage, read_write> status: array<u32>;
@compute @workgroup_size(1) fn main() { status[${FAULT_BYTES / 4}] += 1u; }`;

/**
 * A system may end a command buffer and report nothing, and a read would then give what was there before. So each
 * ends by counting itself on the device, and a read holds only if it finds the host's count there.
 */
export class Receipts {
  /** Every kernel binds it, for the fault record, which keeps the count from overtaking any of them. */
  readonly buffer: GPUBuffer;
  /** The submits so far, as the device counts them. */
  expected = 0;
  readonly #pipeline: GPUComputePipeline;
  readonly #bindGroup: GPUBindGroup;

  constructor(gpu: Gpu) {
    const { device } = gpu;
    this.buffer = gpu.createBuffer(FAULT_BYTES + RECEIPT_BYTES, Usage.storage | Usage.copySource | Usage.copyTarget);
    const module = device.createShaderModule({ code: COUNT });
    this.#pipeline = device.createComputePipeline({ layout: "auto", compute: { module } });
    const entries = [{ binding: 0, resource: { buffer: this.buffer } }];
    this.#bindGroup = device.createBindGroup({ layout: this.#pipeline.getBindGroupLayout(0), entries });
  }

  count(pass: GPUComputePassEncoder): void {
    pass.setPipeline(this.#pipeline);
    pass.setBindGroup(0, this.#bindGroup);
    pass.dispatchWorkgroups(1);
    this.expected = (this.expected + 1) | 0;
  }

  copyTo(encoder: GPUCommandEncoder, target: GPUBuffer): void {
    encoder.copyBufferToBuffer(this.buffer, FAULT_BYTES, target, 0, RECEIPT_BYTES);
  }
}

import type { BackendInfo, BackendLimits } from "@kindling/graph";
import { MATRIX_DIRECTIVES } from "../kernels/contract/matrix-multiplier.ts";
import type { MatrixShape, Target } from "../kernels/target.ts";
import { compilePipeline } from "../runtime/pipelines.ts";
import { ENTRY_POINT } from "../wgsl/link.ts";
import { ENABLE_SUBGROUPS } from "../wgsl/shader.ts";

const SUBGROUP_MATRIX = "chromium-experimental-subgroup-matrix";

export interface Capabilities {
  readonly info: BackendInfo;
  readonly limits: BackendLimits;
  readonly target: Target;
}

/** A cache line, so that no two tensors share one and rows tend to start on one. */
const ALIGNMENT = 128;

/** WebGPU does not tell the size of a GPU, so kernels are tuned for a large one of its make. */
const CORES: Readonly<Record<string, number>> = { nvidia: 128, amd: 64 };

export async function capabilitiesOf(device: GPUDevice): Promise<Capabilities> {
  const { adapterInfo, limits, features } = device;
  const float16 = features.has("shader-f16");
  const subgroups = features.has("subgroups") && (await compiles(device, SUBGROUP_PROBE));
  const matrices = subgroups && float16 && features.has(SUBGROUP_MATRIX) ? await matricesOf(device) : undefined;
  const largest = Math.min(limits.maxStorageBufferBindingSize, limits.maxBufferSize, 2 ** 31);
  const slabBytes = largest - (largest % ALIGNMENT);
  // Each buffer may be in a slab of its own, and one binding holds the fault record.
  const maxBuffers = Math.min(limits.maxStorageBuffersPerShaderStage, 32) - 1;
  return {
    info: {
      description: adapterInfo.description || `${adapterInfo.vendor} ${adapterInfo.architecture}`.trim() || "a GPU",
      float16,
      features: {
        bfloat16: feature(false, 'WebGPU has none; "mixed-bfloat16" rounds the same without, and is no faster'),
        float16: feature(float16, 'the device lacks the "shader-f16" feature'),
        subgroups: feature(subgroups, 'the device lacks the "subgroups" feature, or its WGSL lacks subgroup_id'),
        subgroupMatrices: feature(
          matrices !== undefined,
          `the device lacks a form of "${SUBGROUP_MATRIX}" that sums in float32`,
        ),
        timestamps: feature(features.has("timestamp-query"), 'the device lacks the "timestamp-query" feature'),
      },
    },
    limits: {
      maxBuffers,
      // A kernel may need all of a tensor's slabs at once, beside another operand and its result.
      maxBytes: Math.min((maxBuffers - 2) * slabBytes, 2 ** 32),
      slabBytes,
      alignment: ALIGNMENT,
    },
    target: {
      slabBytes,
      cores: CORES[adapterInfo.vendor] ?? 32,
      workgroupBytes: limits.maxComputeWorkgroupStorageSize,
      maxBuffers,
      subgroupSize: subgroups ? (adapterInfo.subgroupMinSize ?? 4) : 1,
      matrices,
    },
  };
}

function feature(enabled: boolean, lack: string): BackendInfo["features"][string] {
  return enabled
    ? { enabled }
    : { enabled, reason: `${lack}; a newer driver or browser may have it, and a device of your own must request it` };
}

/** Best first. Apple's GPUs have only the last: their sums are of their operands' type. */
const MATRIX_SHAPES: readonly MatrixShape[] = [
  { size: 16, operands: "f16" },
  { size: 8, operands: "f16" },
  { size: 8, operands: "f32" },
];

const SUBGROUP_PROBE = `${ENABLE_SUBGROUPS}
@compute @workgroup_size(64) fn ${ENTRY_POINT}(@builtin(subgroup_id) subgroup: u32) { _ = subgroupShuffleXor(subgroup, 1u); }`;

/**
 * Subgroup matrices are a draft, and in Node a device does not list their shapes. So each is tried: a pipeline
 * is refused for an unknown syntax and for a shape that the device lacks.
 */
async function matricesOf(device: GPUDevice): Promise<Target["matrices"]> {
  const subgroupSize = device.adapterInfo.subgroupMaxSize;
  if (!subgroupSize) return undefined;
  const accepted = await Promise.all(MATRIX_SHAPES.map((shape) => compiles(device, matrixProbe(shape, subgroupSize))));
  const shape = MATRIX_SHAPES.find((_, i) => accepted[i]);
  return shape && { ...shape, subgroupSize };
}

function matrixProbe({ size, operands }: MatrixShape, subgroupSize: number): string {
  return `${MATRIX_DIRECTIVES.join("\n")}
var<workgroup> slice: array<${operands}, ${size * size}>;
var<workgroup> sums: array<f32, ${size * size}>;
@compute @workgroup_size(${subgroupSize}) fn ${ENTRY_POINT}() {
let left = subgroupMatrixLoad<subgroup_matrix_left<${operands}, ${size}, ${size}>, row_major>(&slice, 0u, ${size}u);
let right = subgroupMatrixLoad<subgroup_matrix_right<${operands}, ${size}, ${size}>, col_major>(&slice, 0u, ${size}u);
let zero = subgroup_matrix_result<f32, ${size}, ${size}>();
subgroupMatrixStore<row_major>(&sums, 0u, subgroupMatrixMultiplyAccumulate(left, right, zero), ${size}u);
}`;
}

function compiles(device: GPUDevice, code: string): Promise<boolean> {
  return compilePipeline(device, code, "auto").then(
    () => true,
    () => false,
  );
}

import { canTestOn, rewriteShaders } from "@kindling/adapters";
import { checkJob, Job, matmul } from "@kindling/kernel-suite";
import { expect, test } from "vitest";
import { createWebGpuBackend } from "../src/index.ts";
import { expectFloat16Products, saturating } from "./float16.ts";
import { ownDevice } from "./support.ts";

/** A device that has only float32 matrices, as Apple's have. */
async function withFloat32Matrices() {
  const features = ["shader-f16", "subgroups", "chromium-experimental-subgroup-matrix"] as GPUFeatureName[];
  const device = await ownDevice("lavapipe", features);
  rewriteShaders(device, (code) => saturating(emulatingMatrices(code)));
  return createWebGpuBackend({ device });
}

/** lavapipe has no float32 matrices, so each thread holds whole ones. A shader with float16 ones then fails to compile. */
function emulatingMatrices(code: string) {
  const functions = new Set<string>();
  const each = "for (var i = 0u; i < 64u; i++)";
  const emulated = code
    .replaceAll("subgroup_matrix_result<f32, 8, 8>", "Matrix")
    .replace(/subgroupMatrixLoad<\w+<f32, 8, 8>, (\w+)>\(&(\w+),/g, (_, order, array) => {
      const at = order === "row_major" ? "i / 8u * stride + i % 8u" : "i % 8u * stride + i / 8u";
      const load = `fn ${order}_${array}(at: u32, stride: u32) -> Matrix`;
      functions.add(`${load} { var m: Matrix; ${each} { m[i] = ${array}[at + ${at}]; } return m; }`);
      return `${order}_${array}(`;
    })
    .replace(/subgroupMatrixStore<row_major>\(&(\w+),/g, (_, array) => {
      functions.add(
        `fn store(at: u32, m: Matrix, stride: u32) { ${each} { ${array}[at + i / 8u * stride + i % 8u] = m[i]; } }`,
      );
      return "store(";
    });
  return `${emulated.replaceAll("subgroupMatrixMultiplyAccumulate", "multiply")}
alias Matrix = array<f32, 64>;
fn multiply(a: Matrix, b: Matrix, c: Matrix) -> Matrix {
  var m = c;
  for (var i = 0u; i < 512u; i++) { m[i / 8u] += a[i / 64u * 8u + i % 8u] * b[i % 8u * 8u + i / 8u % 8u]; }
  return m;
}
${[...functions].join("\n")}`;
}

test.runIf(canTestOn("lavapipe"))("float32 matrices serve both precisions", async () => {
  const backend = await withFloat32Matrices();
  const shaders: string[] = [];
  rewriteShaders(backend.gpuDevice, (code) => {
    shaders.push(code);
    return code;
  });
  const job = new Job(backend);
  job.contract(matmul(35, 20, 44, "tn"));
  await checkJob(job);
  expect(shaders).toEqual([expect.stringContaining("subgroup_matrix_left<f32, 8, 8>")]);
  await expectFloat16Products(backend);
  backend.dispose();
});

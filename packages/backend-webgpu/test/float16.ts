import type { Backend } from "@kindling/graph";
import { checkJob, Job, matmul } from "@kindling/kernel-suite";
import { expect } from "vitest";

/** A shader for a device that rounds an overflow to the largest float16. */
export function saturating(code: string) {
  if (!code.includes("vec4h(")) return code;
  return `${code.replaceAll("vec4h(", "saturate16(")}
fn saturate16(x: vec4f) -> vec4h {
  let isFinite = (bitcast<vec4u>(x) & vec4(0x7fffffffu)) < vec4(0x7f800000u);
  return vec4h(select(x, clamp(x, vec4(-65504.0), vec4(65504.0)), isFinite));
}`;
}

export async function expectFloat16Products(backend: Backend) {
  const job = new Job(backend);
  const fill = (i: number) => (i === 40 ? 70_000 : job.random.integer(1, 150) + 0.0001);
  // The second is too small for a tile.
  for (const spec of [matmul(35, 20, 44, "nt"), matmul(2, 20, 44)]) {
    const right = { ...spec.right, fill: () => job.random.integer(1, 150) };
    job.contract({ ...spec, left: { ...spec.left, fill }, right, float16: true });
  }
  const { buffers } = await checkJob(job);
  expect(buffers[2][0]).toBe(Infinity);
}

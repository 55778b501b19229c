import type { Reducer } from "@kindling/graph";
import { accumulate, typeName, type Value } from "../../wgsl/scalar.ts";
import { ENABLE_SUBGROUPS, type Shader } from "../../wgsl/shader.ts";
import type { Target } from "../target.ts";

/** The threads that share a row: `count` of them, `stride` apart, both powers of two. */
export interface Lanes {
  readonly count: number;
  readonly stride: number;
}

/** The most values that a thread reads from workgroup memory between two barriers. */
const RADIX = 16;

/**
 * Leaves in each lane's accumulator the total of them all, with the same bits in each. Lanes that share a subgroup
 * at any size the device may choose exchange by shuffles, and the others through workgroup memory.
 */
export function combineLanes(shader: Shader, target: Target, lanes: Lanes, reducer: Reducer, total: Value): void {
  const span = lanes.count * lanes.stride;
  let stride = lanes.stride;
  for (; stride < Math.min(span, target.subgroupSize); stride *= 2) {
    shader.directive(ENABLE_SUBGROUPS, "diagnostic(off, subgroup_uniformity);");
    shader.line(accumulate(reducer, total, shader.let("other", `subgroupShuffleXor(${total.code}, ${stride}u)`)));
  }
  for (; stride < span; stride *= RADIX) {
    const count = Math.min(RADIX, span / stride);
    const exchange = `exchange_${total.type}${total.wide ? 4 : 1}`;
    shader.declare(`var<workgroup> ${exchange}: array<${typeName(total.type, total.wide)}, ${shader.threads}>;`);
    shader.line(`${exchange}[thread] = ${total.code};`, "workgroupBarrier();");
    const first = shader.let("first", `thread & ~${(count - 1) * stride}u`);
    shader.line(`${total.code} = ${exchange}[${first}];`);
    shader.loop("lane", "1u", `${count}u`, 1, (lane) => {
      shader.line(accumulate(reducer, total, shader.let("other", `${exchange}[${first} + ${lane} * ${stride}u]`)));
    });
    shader.line("workgroupBarrier();");
  }
}

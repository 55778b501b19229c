import type { ContractKernel, LoopKernel } from "../ir/kernel.ts";
import { BodyBuilder, storesOf } from "./body-builder.ts";

/**
 * A contraction as a sum of products in a loop kernel. That suits those with nothing to reuse from a tile: dot
 * products, and depthwise convolutions, whose lanes then run along the channels.
 */
export function asLoop(kernel: ContractKernel): LoopKernel {
  const body = new BodyBuilder();
  const { program } = body;
  const factors = [kernel.left, kernel.right].map((operand) =>
    body.round(kernel.float16 ? "f16" : kernel.bfloat16 ? "bf16" : "f32", body.read(operand, "f32")),
  );
  const sum = program.add({ op: "reduce", reducer: "sum" }, "f32", [program.add({ op: "mul" }, "f32", factors)]);
  const moved = body.include(kernel, ({ op }) => (op === "product" ? sum : undefined));
  return { ...kernel, kind: "loop", ...body.finish(storesOf(kernel, moved)) };
}

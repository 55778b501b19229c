import { type ContractKernel, type Expr, type LoopKernel, ProgramBuilder, ScalarFunction } from "@kindling/graph";

/** The same contraction as a plain sum of products, for those that have no reuse for a tile to exploit. */
export function asReduction(kernel: ContractKernel): LoopKernel {
  const builder = new ProgramBuilder();
  const { body } = new ScalarFunction(["f32", "f32"], (left, right) =>
    kernel.float16 ? roundToFloat16(left).mul(roundToFloat16(right)) : left.mul(right),
  );
  const term = builder.addExpr(body, (leaf) =>
    builder.add({ op: "load", ref: leaf.op === "arg" ? leaf.index : 0 }, "f32"),
  );
  const sum = builder.add({ op: "reduce", reducer: "sum" }, "f32", [term]);
  const moved: number[] = [];
  for (const instruction of kernel.program.instructions) {
    const opcode = instruction.op === "load" ? { ...instruction, ref: instruction.ref + 2 } : instruction;
    const args = instruction.args.map((arg) => moved[arg]);
    moved.push(instruction.op === "product" ? sum : builder.add(opcode, instruction.type, args));
  }
  const program = builder.finish(kernel.program.results.map((result) => moved[result]));
  return { ...kernel, kind: "loop", program, loads: [kernel.left, kernel.right, ...kernel.loads] };
}

/** To the nearest float16, ties to even. */
function roundToFloat16(x: Expr): Expr {
  const bits = x.bitcast();
  const normal = bits.add(bits.ushr(13).and(1)).add(0xfff).and(~0x1fff).bitcast();
  const subnormal = x
    .mul(2 ** 24)
    .round()
    .mul(2 ** -24);
  return x
    .abs()
    .lt(65520)
    .select(
      x
        .abs()
        .lt(2 ** -14)
        .select(subnormal, normal),
      x.mul(Infinity),
    );
}

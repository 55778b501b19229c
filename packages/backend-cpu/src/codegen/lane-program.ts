import type { PrimitiveOp, Program } from "@kindling/graph";
import type { Vec } from "../builder/vector.ts";
import type { KernelBuilder, Work } from "./kernel-builder.ts";
import { bitsOf, vectorOp } from "./vector-ops.ts";

type Kernel = Pick<KernelBuilder<Work>, "fn" | "target"> & { splat(bits: () => number): Vec };

/**
 * A program of primitives whose `number`s are vectors. Each value is emitted as soon as what it needs has been given,
 * so give those that a loop does not change before the loop.
 */
export class LaneProgram {
  readonly #kernel: Kernel;
  readonly #program: Program;
  readonly #values: (Vec | undefined)[];

  constructor(kernel: Kernel, program: Program, values?: (Vec | undefined)[]) {
    this.#kernel = kernel;
    this.#program = program;
    this.#values =
      values ??
      program.instructions.map((each) => {
        if (each.op !== "const") return undefined;
        return kernel.splat(() => (each.type === "bool" ? -each.value : bitsOf(each.value, each.type)));
      });
  }

  given(numbers: readonly (Vec | undefined)[]): LaneProgram {
    const { instructions } = this.#program;
    const values = [...this.#values];
    for (const [i, instruction] of instructions.entries()) {
      const args = instruction.args.flatMap((arg) => values[arg] ?? []);
      if (instruction.op === "number") values[i] ??= numbers[instruction.ref];
      else if (!values[i] && args.length === instruction.args.length) {
        const primitive = { op: instruction.op as PrimitiveOp, type: instruction.type };
        const operands = instruction.args.map((arg) => instructions[arg]);
        values[i] = this.#kernel.fn.let(vectorOp(this.#kernel, primitive, operands, args));
      }
    }
    return new LaneProgram(this.#kernel, this.#program, values);
  }

  /** Once every number has been given. */
  get result(): Vec {
    return this.#values[this.#program.results[0]] as Vec;
  }
}

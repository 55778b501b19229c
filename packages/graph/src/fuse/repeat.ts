import { accessTo, type Op, type Read } from "../flow/dataflow.ts";
import { withAccesses } from "../ir/analysis.ts";
import type { Access, ContractKernel, LoopKernel, RepeatKernel } from "../ir/kernel.ts";
import type { RepeatOperation, ScalarFunction } from "../record/operation.ts";
import { BodyBuilder } from "./body-builder.ts";
import { collapse, LOOP, type Nest, nestOf } from "./nest.ts";

type Precision = Pick<ContractKernel, "float16" | "bfloat16">;

let lastId = 0;

/** Each function gives one of a step's results. */
export function repeatOperation(fns: readonly ScalarFunction[], precision: Precision, copies: number): RepeatOperation {
  const lower = ({ args, output }: Op): RepeatKernel => repeatKernel(args.slice(2 * copies), output, fns, precision);
  return { kind: "repeat", id: ++lastId, copies, lower };
}

function repeatKernel(
  args: Op["args"],
  output: Op["output"],
  fns: readonly ScalarFunction[],
  precision: Precision,
): RepeatKernel {
  const reads = args as readonly Read[];
  const place = (i: number): Access => accessTo(reads[i].value ?? output, reads[i]);
  const [sums, step] = [new BodyBuilder(), new BodyBuilder()];
  const firstResult = args.length - fns.length;
  const stores = fns.map(({ body }, i) => ({
    access: place(firstResult + i),
    result: step.program.addExpr(body, (leaf, type) => {
      const at = 3 + (leaf as { index: number }).index;
      const arg = args[at];
      return arg.kind === "number" ? step.number(arg.slot, type) : step.read(place(at), type);
    }),
  }));
  const [sizes, points] = [reads[0].shape, reads[firstResult].shape];
  const product: ContractKernel = {
    kind: "contract",
    sizes,
    reduced: sizes.map((_, axis) => axis >= sizes.length - 2),
    left: place(0),
    right: place(1),
    ...precision,
    ...sums.finish([{ access: place(2), result: sums.program.add({ op: "product" }, "f32") }]),
  };
  const map = nestOf(
    LOOP,
    points,
    points.map(() => false),
    step.finish(stores),
  );
  return { kind: "repeat", members: [product, map as LoopKernel] };
}

/** One step of a `RepeatKernel`, as ordinary kernels whose numbers make them any other step. */
export interface Step {
  readonly kernels: readonly [ContractKernel, LoopKernel];
  /**
   * What their shifts and numbers point into. `n` steps later, each is `n * stride` plus the run's number at `from`,
   * if that is set. So shifts are multiples of 4 whenever `n` is. The first is `n` itself.
   */
  readonly numbers: readonly { readonly from?: number; readonly stride: number }[];
}

/** The kernels of one step. */
export function stepOf({ members }: RepeatKernel, step: number): Step {
  const numbers: Step["numbers"][number][] = [{ stride: 1 }];
  const number = (from: number | undefined, stride: number): number => numbers.push({ from, stride }) - 1;
  const kernels = members.map((member): Nest => {
    const moved = withAccesses(member, (access) => {
      const { offset, strides, shift } = access as typeof access & Access;
      return { ...access, offset: offset + step * strides[0], shift: number(shift, strides[0]) };
    });
    return collapse({ ...moved, sizes: moved.sizes.with(0, 1), numbers: moved.numbers.map((from) => number(from, 0)) });
  });
  return { kernels: kernels as [ContractKernel, LoopKernel], numbers };
}

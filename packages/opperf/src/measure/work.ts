import type { Tensor } from "@kindling/tensor";
import { elementBytes } from "@kindling/tensor/internal";
import type { CaseResult, Ceilings, Throughput } from "../report/report.ts";
import { type Invocation, tensorsIn } from "./invocation.ts";

/** The least that a forward pass must do, however it is implemented. */
export interface Work {
  readonly flops: number;
  readonly bytes: number;
  /** Whether `flops` counts multiplications and additions. Otherwise it is a nominal one for each element. */
  readonly isContraction: boolean;
}

type Inputs = Readonly<Record<string, Tensor>>;

const MULTIPLY_ADDS = new Map<string, (inputs: Inputs, output: Tensor) => number>([
  ["matmul", ({ input }, output) => output.numel() * input.size(-1)],
  ["bmm", ({ input }, output) => output.numel() * input.size(-1)],
  ["linear", ({ input }, output) => output.numel() * input.size(-1)],
  ["addmm", ({ mat1 }, output) => output.numel() * mat1.size(-1)],
  ["linearCrossEntropy", ({ input, weight }) => input.numel() * weight.size(0)],
  ["conv1d", convMultiplyAdds],
  ["conv2d", convMultiplyAdds],
  ["conv3d", convMultiplyAdds],
  ["convTranspose2d", (inputs) => convMultiplyAdds(inputs, inputs.input)],
  ["convTranspose3d", (inputs) => convMultiplyAdds(inputs, inputs.input)],
  [
    "recurrence",
    ({ input, weightIh, weightHh }) => input.size(0) * input.size(1) * (weightIh.numel() + weightHh.numel()),
  ],
  ["scaledDotProductAttention", attentionMultiplyAdds],
  ["einsum", einsumMultiplyAdds],
]);

/** Ops that use only their input's shape, and ops that pick elements from it. */
const READS_NOTHING = ["zerosLike", "onesLike", "fullLike", "randLike", "randnLike"];
const READS_A_PART = ["index", "indexSelect", "gather", "takeAlongDim", "embedding", "diag"];

/** Call it while the outputs exist. */
export function workOf({ op: { name }, values, tensors, outputs }: Invocation): Work {
  const written = outputs.reduce((sum, output) => sum + output.numel(), 0);
  const reads = tensors.map((tensor) => Math.min(tensor.numel(), mostReadOf(name, values as Inputs, written)));
  const counts = [...reads, ...outputs.map((output) => output.numel())];
  const bytes = [...tensors, ...outputs].reduce((sum, tensor, i) => sum + counts[i] * elementBytes(tensor), 0);
  const multiplyAdds = MULTIPLY_ADDS.get(name)?.(values as Inputs, outputs[0]) ?? 0;
  const isContraction = multiplyAdds > 0;
  return { flops: isContraction ? 2 * multiplyAdds : Math.max(written, ...reads), bytes, isContraction };
}

function mostReadOf(op: string, { target }: Inputs, written: number): number {
  if (READS_NOTHING.includes(op)) return 0;
  if (op === "nllLoss") return target.numel();
  return READS_A_PART.includes(op) ? written : Infinity;
}

/** Each element on the side with `weight`'s first dimension meets one filter. */
function convMultiplyAdds({ weight }: Inputs, filtered: Tensor): number {
  return (filtered.numel() * weight.numel()) / weight.size(0);
}

function attentionMultiplyAdds({ query, key, value, isCausal }: Inputs, output: Tensor): number {
  const [queries, keys] = [query.size(-2), key.size(-2)];
  const square = Math.min(queries, keys);
  const pairs = isCausal ? (square * (square + 1)) / 2 + (queries - square) * keys : queries * keys;
  return (output.numel() / (queries * value.size(-1))) * pairs * (query.size(-1) + value.size(-1));
}

/** Known only for two operands with every dimension labelled; with more, it depends on the order. */
function einsumMultiplyAdds({ equation, operands }: InputsOfAnyType): number {
  const terms = String(equation).replaceAll(" ", "").split("->")[0].split(",");
  if (terms.length !== 2 || terms.some((term) => term.includes("..."))) return 0;
  const sizes = new Map<string, number>();
  for (const [at, { shape }] of tensorsIn(operands).entries()) {
    for (const [dim, size] of shape.entries())
      sizes.set(terms[at][dim], Math.max(size, sizes.get(terms[at][dim]) ?? 0));
  }
  return [...sizes.values()].reduce((product, size) => product * size, 1);
}

type InputsOfAnyType = Readonly<Record<string, unknown>>;

/** Rates the forward pass, or for `wall` the whole run, at its median time. */
export function throughputOf(
  work: Work,
  { forward, total, hasBackward }: Pick<CaseResult, "forward" | "total" | "hasBackward">,
  ceilings: Ceilings,
): Throughput | undefined {
  const { min = 0, p50 = 0 } = forward ?? total ?? {};
  if (min === 0 || work.bytes === 0) return undefined;
  const nanoseconds = 1e6 * p50;
  // A backward pass moves at least the same bytes again, and does two products for each one of the forward pass.
  const both = total !== undefined && hasBackward;
  const gflops = ((both ? 3 : 1) * work.flops) / nanoseconds;
  const gbps = ((both ? 2 : 1) * work.bytes) / nanoseconds;
  return work.isContraction
    ? { gflops, gbps, unit: "GFLOP/s", share: gflops / ceilings.gflops }
    : { gflops, gbps, unit: "GB/s", share: gbps / ceilings.gbps };
}

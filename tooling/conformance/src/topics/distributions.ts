import { distributions, type Tensor } from "@kindling/tensor";
import { assertMatches } from "../compare.ts";
import { decode } from "../decode.ts";
import { gradsOf, weightedSum } from "../gradients.ts";
import { type Case, type Context, exported } from "../topic.ts";

interface DistributionCase extends Case {
  readonly distribution: string;
  /** A property, a method, or `klDivergence`, which alone has a second set of parameters. */
  readonly member: string;
  readonly parameters: Record<string, unknown>[];
  readonly args: unknown[];
  readonly out: unknown;
  readonly gradOut?: unknown;
  /** Of all the parameters, in order. */
  readonly grads?: unknown[];
}

export async function check(testCase: DistributionCase, { step, tolerance }: Context): Promise<void> {
  const Kind = exported<new (...args: unknown[]) => distributions.Distribution>(distributions, testCase.distribution);
  const parameters = decode<Record<string, Tensor>[]>(testCase.parameters);
  const [args, gradOut] = [decode<unknown[]>(testCase.args), decode(testCase.gradOut)];
  const leaves = parameters.flatMap(Object.values<Tensor>);
  for (const leaf of leaves) leaf.requiresGrad = true;

  const out = step(() => {
    const [p, q] = parameters.map((given) => (given.loc ? new Kind(given.loc, given.scale) : new Kind(given)));
    const member: unknown = q ? distributions.klDivergence(p, q) : Reflect.get(p, testCase.member);
    const result: unknown = typeof member === "function" ? member.apply(p, args) : member;
    if (gradOut) weightedSum(result, gradOut).backward();
    return result;
  });
  await assertMatches("out", out, testCase.out, tolerance);
  if (gradOut) await assertMatches("grads", gradsOf(leaves, testCase.grads), testCase.grads, tolerance);
}

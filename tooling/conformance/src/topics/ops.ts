import * as library from "@kindling/tensor";
import { assertMatches } from "../compare.ts";
import { decode, isGoldenTensor, trailing } from "../decode.ts";
import { gradsOf, mapSelected, selected, weightedSum } from "../gradients.ts";
import { type Case, type Context, exported } from "../topic.ts";

export interface OpCase extends Case {
  readonly op: string;
  readonly args: unknown[];
  readonly options: Record<string, unknown>;
  readonly out: unknown;
  readonly gradOut?: unknown;
  readonly grads?: unknown[];
  readonly argsAfter?: unknown[];
  readonly vectors?: unknown[];
  readonly hvp?: unknown[];
}

interface Results {
  out: unknown;
  grads?: unknown;
  hvp?: unknown;
}

export async function check(testCase: OpCase, { step, tolerance }: Context): Promise<void> {
  const op = exported<(...args: unknown[]) => unknown>(library, testCase.op);
  const args = decode<unknown[]>(testCase.args, testCase.grads);
  const options = decode<object>(testCase.options);
  const gradOut = decode(testCase.gradOut);
  const vectors = decode(testCase.vectors);

  const forward = (): unknown => op(...args, ...trailing(options));
  const backward = (out: unknown): Results => {
    if (!testCase.grads) return { out };
    const loss = weightedSum(out, gradOut);
    if (vectors) return { out, ...secondOrder(loss, args, vectors, testCase) };
    loss.backward();
    return { out, grads: gradsOf(args, testCase.grads) };
  };
  const results = isAsync(testCase) ? backward(await forward()) : step(() => backward(forward()));

  for (const key of ["out", "grads", "hvp"] as const) await assertMatches(key, results[key], testCase[key], tolerance);
  if (testCase.argsAfter) {
    const after = mapSelected(args, testCase.argsAfter, (arg) => arg);
    await assertMatches("argsAfter", after, testCase.argsAfter, tolerance);
  }
}

function secondOrder(loss: library.Tensor, args: unknown[], vectors: unknown, expected: OpCase): Partial<Results> {
  const leaves = selected(args, expected.grads);
  const found = library.grad(loss, leaves, { createGraph: true });
  const grads = mapSelected(args, expected.grads, (leaf) => found[leaves.indexOf(leaf)]);
  const product = weightedSum(grads, vectors);
  // A gradient that does not depend on an argument has a second derivative of zero, and no graph to say so.
  if (product.requiresGrad) product.backward();
  return { grads, hvp: mapSelected(args, expected.hvp, (leaf) => leaf.grad ?? library.zerosLike(leaf)) };
}

/** Whether the shape of the result depends on the data. Such a call cannot be compiled. */
export function isAsync({ op, args, options }: OpCase): boolean {
  if (op === "oneHot") return (options.numClasses ?? -1) === -1;
  if (op === "index") return [args[1]].flat().some((index) => isGoldenTensor(index) && index.dtype === "bool");
  if (op === "repeatInterleave") return isGoldenTensor(args[1]) && options.outputSize === undefined;
  return ["nonzero", "maskedSelect", "bincount"].includes(op);
}

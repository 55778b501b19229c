import type { StateDict } from "@kindling/nn";
import type { Tensor } from "@kindling/tensor";
import { assertMatches } from "../compare.ts";
import { decode, trailing } from "../decode.ts";
import { gradsOf, weightedSum } from "../gradients.ts";
import { buildLayer } from "../networks/layers.ts";
import type { Case, Context } from "../topic.ts";

interface ModuleCase extends Case {
  readonly module: string;
  readonly options: Record<string, unknown>;
  readonly stateDict: Record<string, unknown>;
  readonly calls: { training: boolean; inputs: unknown[]; options: object; gradOut: unknown }[];
  readonly results: { out: unknown; inputGrads: unknown[]; grads: object; buffers?: object }[];
}

export async function check(testCase: ModuleCase, { step, tolerance }: Context): Promise<void> {
  const module = buildLayer(testCase.module, decode(testCase.options));
  module.loadStateDict(decode<StateDict>(testCase.stateDict));
  await assertMatches("the order of keys", Object.keys(module.stateDict()), Object.keys(testCase.stateDict), tolerance);

  for (const [i, call] of testCase.calls.entries()) {
    const { grads = {}, buffers = {}, ...expected } = testCase.results[i];
    const inputs = decode<unknown[]>(call.inputs, expected.inputGrads);
    const options = decode<object>(call.options);
    const gradOut = decode(call.gradOut);
    module.train(call.training).zeroGrad();
    const out = step(() => {
      const result = module.forward(...inputs, ...trailing(options));
      weightedSum(result, gradOut).backward();
      return result;
    });
    const actual = {
      out,
      inputGrads: gradsOf(inputs, expected.inputGrads),
      grads: Object.fromEntries(
        module.namedParameters().map(([name, { grad }]): [string, Tensor | null] => [name, grad]),
      ),
      buffers: Object.fromEntries(module.namedBuffers()),
    };
    await assertMatches(`results[${i}]`, actual, { ...expected, grads, buffers }, tolerance);
  }
  module.dispose();
}

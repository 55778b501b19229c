import * as optim from "@kindling/optim";
import type { Tensor } from "@kindling/tensor";
import { assertMatches } from "../compare.ts";
import { decode, type GoldenTensor, toTensor } from "../decode.ts";
import { type Case, type Context, exported } from "../topic.ts";

interface OptimizerCase extends Case {
  readonly optimizer: string;
  readonly options: object;
  readonly groups: { params: number[]; options: object }[];
  readonly params: GoldenTensor[];
  readonly grads: (GoldenTensor | null)[][];
  readonly paramsAfter: GoldenTensor[][];
  readonly clipGradNorm?: { maxNorm: number; normType?: number };
  readonly clipGradValue?: { clipValue: number };
  readonly totalNorms?: unknown[];
}

export type OptimizerClass = new (params: optim.Params, options?: object) => optim.Optimizer;

export async function check(testCase: OptimizerCase, { step, tolerance }: Context): Promise<void> {
  const { clipGradNorm, clipGradValue, totalNorms } = testCase;
  const params = testCase.params.map((value) => toTensor(value, true));
  const groups = testCase.groups.map((group) => ({ ...group.options, params: group.params.map((i) => params[i]) }));
  const optimizer = new (exported<OptimizerClass>(optim, testCase.optimizer))(groups, testCase.options);

  for (const [s, grads] of decode<(Tensor | null)[][]>(testCase.grads).entries()) {
    const norm = step(() => {
      for (const [i, grad] of grads.entries()) params[i].grad = grad;
      const total =
        clipGradNorm && optim.clipGradNorm(params, clipGradNorm.maxNorm, { normType: clipGradNorm.normType });
      if (clipGradValue) optim.clipGradValue(params, clipGradValue.clipValue);
      optimizer.step();
      return total;
    });
    if (totalNorms) await assertMatches(`totalNorms[${s}]`, norm, totalNorms[s], tolerance);
    await assertMatches(`paramsAfter[${s}]`, params, testCase.paramsAfter[s], tolerance);
  }
}

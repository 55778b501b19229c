import { loadSafetensors } from "@kindling/io";
import type { Sequential, StateDict } from "@kindling/nn";
import * as optim from "@kindling/optim";
import * as ops from "@kindling/tensor";
import { noGrad, type Tensor } from "@kindling/tensor";
import { assertMatches } from "../compare.ts";
import { trailing } from "../decode.ts";
import { buildNetwork, type LayerSpec } from "../networks/network.ts";
import { type Case, type Context, exported } from "../topic.ts";

interface ModelCase extends Case {
  readonly layers: LayerSpec[];
  readonly tied: Record<string, string>;
  readonly loss: { op: string; options: object };
  readonly optimizer: { optimizer: string; options: object; groups: { params: string[]; options: object }[] };
  readonly lrScheduler: { scheduler: string; options: object } | null;
  readonly clipGradNorm: { maxNorm: number; normType?: number } | null;
  readonly steps: number;
  readonly files: Record<"initial" | "batches" | "firstGrads" | "final", string>;
  readonly losses: number[];
  readonly gradNorms: number[];
  readonly evalLoss: number;
}

export async function check(testCase: ModelCase, { golden, step, tolerance }: Context): Promise<void> {
  const load = async (file: keyof ModelCase["files"]): Promise<StateDict> =>
    (await loadSafetensors(await golden.read(`models/${testCase.files[file]}`))).tensors;
  const withTied = (state: StateDict): StateDict => ({
    ...state,
    ...Object.fromEntries(Object.entries(testCase.tied).map(([name, shared]) => [name, state[shared]])),
  });
  const model = buildNetwork(testCase.layers, testCase.tied);
  model.loadStateDict(withTied(await load("initial")));
  const { inputs, targets, evalInputs, evalTargets } = await load("batches");
  const optimizer = buildOptimizer(model, testCase.optimizer);
  const scheduler = testCase.lrScheduler && buildScheduler(optimizer, testCase.lrScheduler);

  const criterion = exported<(...args: unknown[]) => Tensor>(ops, testCase.loss.op);
  const lossOf = (input: Tensor, target: Tensor): Tensor => {
    const logits = model.forward(input);
    return criterion(logits.reshape([-1, logits.size(-1)]), target.flatten(), ...trailing(testCase.loss.options));
  };
  const { maxNorm, ...clipOptions } = testCase.clipGradNorm ?? { maxNorm: null };

  for (let s = 0; s < testCase.steps; s++) {
    const { loss, gradNorm, grads } = step(() => {
      optimizer.zeroGrad();
      const loss = lossOf(inputs.select(0, s), targets.select(0, s));
      loss.backward();
      const named = model.namedParameters().flatMap(([name, { grad }]) => (grad ? [[name, grad] as const] : []));
      const gradNorm = ops.vectorNorm(ops.stack(named.map(([, grad]) => ops.vectorNorm(grad))));
      if (maxNorm !== null) optim.clipGradNorm(model.parameters(), maxNorm, clipOptions);
      optimizer.step();
      return { loss, gradNorm, grads: s === 0 ? Object.fromEntries(named) : null };
    });
    scheduler?.step();
    await assertMatches(`losses[${s}]`, loss, testCase.losses[s], tolerance);
    await assertMatches(`gradNorms[${s}]`, gradNorm, testCase.gradNorms[s], tolerance);
    if (grads) await assertMatches("firstGrads", grads, await load("firstGrads"), tolerance);
  }

  await assertMatches("final", model.stateDict(), withTied(await load("final")), tolerance);
  model.eval();
  const evalLoss = step(() => noGrad(() => lossOf(evalInputs, evalTargets)));
  await assertMatches("evalLoss", evalLoss, testCase.evalLoss, tolerance);
  model.dispose();
}

function buildOptimizer(model: Sequential, { optimizer, options, groups }: ModelCase["optimizer"]): optim.Optimizer {
  const parameters = new Map(model.namedParameters());
  const Optimizer = exported<new (groups: object[], options: object) => optim.Optimizer>(optim, optimizer);
  return new Optimizer(
    groups.map((group) => ({ params: group.params.map((name) => parameters.get(name)), ...group.options })),
    options,
  );
}

function buildScheduler(optimizer: optim.Optimizer, spec: NonNullable<ModelCase["lrScheduler"]>): { step(): void } {
  const Scheduler = exported<new (optimizer: optim.Optimizer, options: object) => { step(): void }>(
    optim,
    spec.scheduler,
  );
  return new Scheduler(optimizer, spec.options);
}

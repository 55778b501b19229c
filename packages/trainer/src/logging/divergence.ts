import { compile, noGrad, type Tensor } from "@kindling/tensor";
import type { Run } from "../run.ts";
import { NonFiniteError } from "./logbook.ts";

/** Waits for every loss, and looks at the weights too, which the last step may have ruined under a finite loss. */
export async function assertNotDiverged({ logs, module, progress }: Run): Promise<void> {
  await logs.flush();
  if (logs.divergence) throw logs.divergence;
  const trained = module.namedParameters().filter(([, { requiresGrad }]) => requiresGrad);
  const ruined = (await areFinite(trained.map(([, parameter]) => parameter))).indexOf(false);
  if (ruined < 0) return;
  throw new NonFiniteError(
    `${trained[ruined][0]} is not finite after step ${progress.globalStep}, so these weights are not saved. ` +
      "Run with detectAnomaly: true to find the op that causes it, or lower the learning rate.",
  );
}

const readFiniteness = compile((tensors: Tensor[]): Promise<unknown>[] =>
  noGrad(() => tensors.map((each) => each.isfinite().all().item())),
);

async function areFinite(tensors: Tensor[]): Promise<boolean[]> {
  return (await Promise.all(readFiniteness(tensors))).map(Boolean);
}

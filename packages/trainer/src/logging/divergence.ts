import { compile, stack, type Tensor } from "@kindling/tensor";
import type { Run } from "../run.ts";
import { NonFiniteError } from "./logbook.ts";

const finiteness = compile((tensors: Tensor[]): Tensor => stack(tensors.map((each) => each.isfinite().all())));

/** Waits for every loss, and looks at the weights too, which the last step may have ruined under a finite loss. */
export async function assertNotDiverged({ logs, module, progress }: Run): Promise<void> {
  await logs.flush();
  if (logs.divergence) throw logs.divergence;
  const trained = module.namedParameters().filter(([, { requiresGrad }]) => requiresGrad);
  if (trained.length === 0) return;
  const flags = finiteness(trained.map(([, parameter]) => parameter));
  const ruined = (await flags.data().finally(() => flags.dispose())).indexOf(0);
  if (ruined < 0) return;
  throw new NonFiniteError(
    `${trained[ruined][0]} is not finite after step ${progress.globalStep}, so these weights are not saved. ` +
      "Run with detectAnomaly: true to find the op that causes it, or lower the learning rate.",
  );
}

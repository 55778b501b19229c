import type { Run } from "../run.ts";

/** Takes a loader's batch through the transfer hooks, and lends the result to `use`. */
export async function withBatch<R>(
  run: Run,
  loaded: unknown,
  dataloaderIdx: number,
  use: (batch: unknown) => Promise<R>,
): Promise<R> {
  const { hooks, transferred } = run;
  run.hasHadBatch = true;
  try {
    const before = (await hooks.ofModule("onBeforeBatchTransfer", loaded, dataloaderIdx)) ?? loaded;
    const moved = (await hooks.ofModule("transferBatchToDevice", before, run.device, dataloaderIdx)) ?? before;
    const value = (await hooks.ofModule("onAfterBatchTransfer", moved, dataloaderIdx)) ?? moved;
    run.batch = { value, dataloaderIdx };
    return await use(value);
  } finally {
    run.batch = null;
    for (const tensor of transferred.splice(0)) tensor.expire("its batch ended. Call keep() on it first.");
  }
}

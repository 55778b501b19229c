import { context, withGradMode, within } from "../../core/context.ts";
import type { TensorData } from "../../core/dtype.ts";
import { Tensor } from "../../core/tensor.ts";
import { runOp } from "../../execution/run-op.ts";

/** A new handle that stands for an argument once the wait is over. */
export type Hold = (argument: Tensor) => Tensor;

export interface TwoSteps {
  /** The tensors whose elements decide the result's shape. */
  readonly read: readonly Tensor[];
  /** Gets their elements. Of the first step's tensors, it may use only those that were held. */
  finish(data: TensorData[]): Tensor;
}

/**
 * Runs an op whose result's shape depends on data. The result is that of the arguments, layer and gradient mode at
 * the call, though the caller's scope may end, or an argument be assigned or disposed, while it waits.
 */
export async function afterReading(name: string, start: (hold: Hold) => TwoSteps): Promise<Tensor> {
  const { gradEnabled, layer } = context;
  const held: Tensor[] = [];
  const hold = (argument: Tensor): Tensor => {
    const handle = Tensor.owned(argument.view, argument.dtype);
    handle.cell.connect(argument.cell.edge);
    held.push(handle);
    return handle;
  };
  try {
    const { read, finish } = runOp(name, () => {
      const steps = withGradMode(false, () => start(hold));
      return { read: steps.read.map(hold), finish: steps.finish };
    });
    const data = await Promise.all(read.map((tensor) => tensor.data()));
    const resume = (): Tensor => withGradMode(gradEnabled, () => finish(data));
    return within("layer", layer, () => runOp(name, resume));
  } finally {
    for (const handle of held) handle.dispose();
  }
}

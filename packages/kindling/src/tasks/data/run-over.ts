import { DataLoader, fromFunction } from "@kindling/data";
import type { ModelInputs } from "@kindling/models";
import { compile, noGrad, type Tensor } from "@kindling/tensor";
import type { TaskOptions } from "../options.ts";

/** What goes into the model, a row at a time. */
export interface Rows {
  readonly sizes: readonly number[];
  sample(row: number): object | Promise<object>;
}

const BATCH_SIZE = 16;

/** Runs rows of about one length together, and gives their outputs in the rows' own order. */
export async function runOver(
  { sizes, sample }: Rows,
  { signal }: TaskOptions,
  forward: (inputs: ModelInputs) => Tensor,
): Promise<Float32Array[]> {
  const order = [...sizes.keys()].sort((a, b) => sizes[b] - sizes[a]);
  const outputs = new Array<Float32Array>(order.length);
  const step = compile((inputs: ModelInputs) => noGrad(() => forward(inputs)));
  let done = 0;
  for await (const inputs of new DataLoader(
    fromFunction(order.length, (i) => sample(order[i])),
    { batchSize: BATCH_SIZE, seed: 0 },
  )) {
    signal?.throwIfAborted();
    const output = step(inputs);
    const [values, width] = [await output.data<Float32Array>(), output.size(1)];
    output.dispose();
    for (let at = 0; at < values.length; at += width) outputs[order[done++]] = values.slice(at, at + width);
  }
  return outputs;
}

import { type LazyTensor, saveSafetensors } from "@kindling/io";
import { scope, type Tensor } from "@kindling/tensor";
import { isFloat } from "@kindling/tensor/internal";

/** What transformers puts in one file at most. */
const SHARD_BYTES = 50e9;

/** Writes tensors with the values that they have now. Floats are widened to float32, one at a time. */
export async function saveWeights(
  path: string,
  tensors: readonly (readonly [key: string, tensor: Tensor])[],
  metadata: Readonly<Record<string, string>> = {},
): Promise<void> {
  const held = scope(() => tensors.map(([, tensor]) => tensor.detach().keep()));
  const entries = held.map((tensor, i): [string, LazyTensor] => {
    const dtype = isFloat(tensor.dtype) ? "float32" : tensor.dtype;
    return [tensors[i][0], { dtype, shape: tensor.shape, make: () => tensor.detach().to(dtype) }];
  });
  try {
    await saveSafetensors(path, new Map(entries), {
      metadata: { format: "pt", ...metadata },
      maxShardBytes: SHARD_BYTES,
    });
  } finally {
    for (const tensor of held) tensor.dispose();
  }
}

import type { Shape } from "@kindling/graph";
import type { TensorData } from "../../core/dtype.ts";
import type { Tensor } from "../../core/tensor.ts";
import { upload } from "../../host/upload.ts";

/**
 * The coordinates of the elements of `data` that are not 0, when it has the given shape: an int32 tensor
 * `[count, shape.length]` on the device of `like`.
 */
export function coordinatesOf(data: TensorData, shape: Shape, like: Tensor): Tensor {
  let count = 0;
  for (let i = 0; i < data.length; i++) if (data[i] !== 0) count++;
  const rank = shape.length;
  const coordinates = new Int32Array(count * rank);
  for (let i = 0, row = 0; i < data.length; i++) {
    if (data[i] === 0) continue;
    for (let dim = rank - 1, rest = i; dim >= 0; dim--) {
      coordinates[row + dim] = rest % shape[dim];
      rest = Math.floor(rest / shape[dim]);
    }
    row += rank;
  }
  return upload(coordinates, [count, rank], "int32", like.view.storage.stream);
}

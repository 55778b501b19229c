import type { Tensor } from "../core/tensor.ts";
import { oneOff } from "../core/trace.ts";

/** Whether a tensor's device has loaded its specialised kernels. What an op records in their place is not repeated. */
export function hasKernels({ view }: Tensor): boolean {
  const { lacksKernels } = view.storage.stream.backend;
  if (lacksKernels) oneOff();
  return !lacksKernels;
}

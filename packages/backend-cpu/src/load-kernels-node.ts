// Node has nothing to download, so it takes every generator at once.
import { useSpecialised } from "./kernels/specialised.ts";
import * as generators from "./specialised-kernels.ts";

useSpecialised(generators);

export function loadKernels(): Promise<void> | undefined {
  return undefined;
}

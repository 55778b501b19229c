// A page downloads the specialised generators only if its bundle has an op that needs them.
import { specialisedKernels } from "@kindling/graph";
import { specialised, useSpecialised } from "./kernels/specialised.ts";

let loading: Promise<void> | undefined;
let hasFailed = false;

/** Gives a promise if there is something to wait for. */
export function loadKernels(): Promise<void> | undefined {
  if (specialised || hasFailed || !specialisedKernels.wanted) return undefined;
  loading ??= import("./specialised-kernels.ts").then(useSpecialised, (error) => {
    hasFailed = true;
    console.warn(`kindling: some ops will be slower, as their kernels did not load: ${error}`);
  });
  return loading;
}

import { type Backend, type Kernel, lowerMath } from "@kindling/graph";
import { type ReferenceOptions, referenceBackend } from "../src/index.ts";

/** The reference, running a changed form of each kernel. */
export function rewriting(rewrite: (kernel: Kernel) => Kernel, options?: ReferenceOptions): Backend {
  const backend = referenceBackend(options);
  const prepare = backend.prepare.bind(backend);
  backend.prepare = (plan) => prepare({ ...plan, kernels: plan.kernels.map(rewrite) });
  return backend;
}

/** The reference with no math functions of its own. */
export function loweredBackend(options?: ReferenceOptions): Backend {
  return rewriting(
    (kernel) => ("program" in kernel ? { ...kernel, program: lowerMath(kernel.program) } : kernel),
    options,
  );
}

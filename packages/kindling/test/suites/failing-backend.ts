import { type Backend, OutOfMemoryError } from "../../src/index.ts";

/** Wraps a backend so that a chosen allocation or kernel fails. Both count from 0, since `arm` was called. */
export function failingBackend(inner: Backend) {
  let allocation = Infinity;
  let kernel = Infinity;
  const broken = {
    wgsl: "this is not WGSL",
    run() {
      throw new Error("a broken kernel");
    },
  };
  const prepare: Backend["prepare"] = (plan) => {
    const whole = inner.prepare(plan);
    return {
      dispose: () => whole.dispose(),
      run(allocations, numbers, report) {
        // On the CPU, the kernels that commit are the compiler's own and have no guards, so they cannot fail.
        const fallible = inner.readSync
          ? Math.min(report.commitFrom ?? Infinity, plan.kernels.length - 1) + 1
          : plan.kernels.length;
        const at = kernel;
        kernel -= fallible;
        if (at < 0 || at >= fallible) return whole.run(allocations, numbers, report);
        const victim = plan.kernels[at].members?.[0] ?? plan.kernels[at];
        const output = {
          buffer: (victim.stores?.[0] ?? victim.target ?? victim.output).buffer,
          type: "f32",
          shape: [1],
        };
        const kernels = plan.kernels.with(at, { kind: "custom", source: broken, inputs: [], numbers: [], output });
        inner.prepare({ ...plan, kernels }).run(allocations, numbers, report);
      },
    };
  };
  const allocate: Backend["allocate"] = (bytes) => {
    if (allocation-- <= 0) throw new OutOfMemoryError("no room");
    return inner.allocate(bytes);
  };
  const backend = new Proxy(inner, {
    get(target, key) {
      const value = { prepare, allocate }[key] ?? target[key];
      return typeof value === "function" ? value.bind(target) : value;
    },
  });
  return {
    backend,
    arm(failures: { allocation?: number; kernel?: number } = {}) {
      ({ allocation = Infinity, kernel = Infinity } = failures);
    },
  };
}

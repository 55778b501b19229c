import { expect, test } from "vitest";
import { KernelCache, MAX_CACHED_KERNELS } from "../src/runtime/kernel-cache.ts";
import { FunctionBuilder } from "../src/wasm/function.ts";
import { ModuleBuilder } from "../src/wasm/module.ts";

test("a full cache forgets the kernel that was used longest ago", () => {
  const bytes = new ModuleBuilder(false).encode({ run: new FunctionBuilder(3) });
  const cache = new KernelCache(new WebAssembly.Memory({ initial: 1, maximum: 1 }), bytes);
  const get = (key: number) =>
    cache.get({
      key: `${key}`,
      partition: { tasks: 1, cycles: 1 },
      generate: () => ({ bytes, argumentsOf: () => [] }),
    });

  const [first, second] = Array.from({ length: MAX_CACHED_KERNELS }, (_, key) => get(key));
  expect(get(0)).toBe(first);
  get(MAX_CACHED_KERNELS);
  expect(get(0)).toBe(first);
  expect(get(1).id).not.toBe(second.id);
});

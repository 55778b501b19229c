import { expect, test } from "vitest";
import { FunctionBuilder } from "../src/builder/function.ts";
import { KernelCache, MAX_CACHED_KERNELS } from "../src/runtime/kernel-cache.ts";

test("a full cache forgets the kernel that was used longest ago", () => {
  const target = { lanes: 4 };
  const cache = new KernelCache([{ target, compile: () => ({ run() {} }) }]);
  const get = (key: number) =>
    cache.get({
      key: `${key}`,
      target,
      partition: { tasks: 1, cycles: 1 },
      generate: () => ({ fn: new FunctionBuilder(3), argumentsOf: () => [] }),
    });

  const [first, second] = Array.from({ length: MAX_CACHED_KERNELS }, (_, key) => get(key));
  expect(get(0)).toBe(first);
  get(MAX_CACHED_KERNELS);
  expect(get(0)).toBe(first);
  expect(get(1).id).not.toBe(second.id);
});

import { expect, onTestFinished, test } from "vitest";
import { FunctionBuilder } from "../src/builder/function.ts";
import { atomic } from "../src/builder/int.ts";
import { scratchAddress } from "../src/codegen/memory-map.ts";
import { platform } from "../src/platform/node.ts";
import { instantiate } from "../src/runtime/kernel-cache.ts";
import { LinearMemory } from "../src/runtime/linear-memory.ts";
import { ThreadPool } from "../src/runtime/thread-pool.ts";
import { encodeModule } from "../src/wasm/module.ts";

test.each([2, 3, 7])("%i threads run each task once, and none that a job does not have", (threads) => {
  const counts = scratchAddress(threads);
  const target = { threads, sharedMemory: true };
  const memory = new LinearMemory(counts + 4096, target);
  const pool = new ThreadPool(platform, memory, { library: encodeModule({}, target) }, target);
  onTestFinished(() => pool.dispose());
  const fn = new FunctionBuilder(3);
  fn.let(atomic.sub(fn.parameters[0].mul(4).add(counts), -1));
  const bytes = encodeModule({ run: fn }, target);
  const kernel = { id: 1, bytes, run: instantiate(bytes, { memory: memory.wasm }).run };

  const counted = memory.ints.subarray(counts / 4, counts / 4 + 1000);
  for (let job = 0; job < 5000; job++) {
    const tasks = 1 + ((job * job) % 997);
    pool.runShared(kernel, tasks);
    if (counted.some((count, task) => count !== Number(task < tasks))) expect.fail(`job ${job} of ${tasks} tasks`);
    counted.fill(0);
  }
  expect(pool.failure).toBeUndefined();
});

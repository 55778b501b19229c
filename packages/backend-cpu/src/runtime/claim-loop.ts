import { FunctionBuilder } from "../builder/function.ts";
import { atomic, i32, int } from "../builder/int.ts";
import { withSegments } from "../builder/segments.ts";
import { CONTROL, SHARE, scratchAddress } from "../codegen/memory-map.ts";
import type { Target } from "../codegen/target.ts";
import { encodeModule } from "../wasm/module.ts";

/**
 * A module whose `claimTasks(thread)` passes `env.runTask` the tasks of that thread's share, and then those that are
 * left of the others'. It is WebAssembly so that the workers and the main thread can all run the same bytes.
 */
export function generateClaimLoop({ threads, wide }: Target): Uint8Array<ArrayBuffer> {
  const fn = new FunctionBuilder(1);
  const [thread] = fn.parameters;
  const done = fn.variable(int(0));
  fn.for(thread, thread.add(threads), 1, (turn) => {
    const owner = turn.rem(threads);
    const share = fn.let(owner.mul(scratchAddress(1) - scratchAddress(0)).add(scratchAddress(0)));
    const unclaimed = share.add(4 * SHARE.unclaimed);
    // Looking first leaves the cache line of a finished share unwritten.
    fn.until(atomic.load(unclaimed).leSigned(0), () => {
      const left = fn.let(atomic.sub(unclaimed, 1));
      fn.if(int(0).ltSigned(left), () => {
        fn.call("runTask", i32.load(share, 4 * SHARE.end).sub(left));
        done.set(done.add(1));
      });
    });
  });
  fn.if(done, () => {
    const wasLast = fn.let(atomic.sub(4 * CONTROL.unfinished, done).eq(done));
    fn.if(wasLast.and(atomic.load(4 * CONTROL.mainSleeps)), () => fn.do(atomic.wakeOne(4 * CONTROL.unfinished)));
  });
  return encodeModule({ claimTasks: wide ? withSegments(fn, true) : fn }, { sharedMemory: true, wide });
}

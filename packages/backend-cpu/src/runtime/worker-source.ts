import { ARGUMENTS, CODE, CONTROL, ERROR_TEXT } from "../codegen/memory-map.ts";
import { MAX_CACHED_KERNELS } from "./kernel-cache.ts";

/**
 * The whole life of a worker, as text so that no bundler can break it. It never returns to its event loop: jobs and
 * their code come through shared memory. It reads a job only after claiming one of its tasks, since the main thread
 * leaves the job alone until all of them have finished.
 */
export const WORKER_SOURCE = `function work({ memory, wide, library, claimLoop, thread, scratch, spinMilliseconds }, enter) {
  const control = new Int32Array(memory.buffer);
  const bytes = new Uint8Array(memory.buffer);
  const instantiate = (code, env) => new WebAssembly.Instance(new WebAssembly.Module(code), { env }).exports;
  const env = { memory, ...instantiate(library, { memory }) };
  const kernels = new Map();
  let pages = 0;

  function runMachineCode(task, argumentList, scratch) {
    enter((control[${CONTROL.addressLow}] >>> 0) + control[${CONTROL.addressHigh}] * 2 ** 32, task, argumentList, scratch);
  }

  function currentKernel() {
    if (control[${CONTROL.codeBytes}] === 0) return runMachineCode;
    // Growing by nothing makes this thread's code see the memory's present size.
    if (pages !== control[${CONTROL.pages}]) pages = Number(memory.grow(wide ? 0n : 0));
    const id = control[${CONTROL.codeId}];
    if (!kernels.has(id)) {
      if (kernels.size >= ${MAX_CACHED_KERNELS}) kernels.delete(kernels.keys().next().value);
      kernels.set(id, instantiate(bytes.slice(${CODE.address}, ${CODE.address} + control[${CONTROL.codeBytes}]), env).run);
    }
    return kernels.get(id);
  }

  function runTask(task) {
    try {
      currentKernel()(task, ${ARGUMENTS.address}, scratch);
    } catch (error) {
      const text = new TextEncoder().encode(String(error?.message)).subarray(0, ${ERROR_TEXT.bytes});
      if (Atomics.compareExchange(control, ${CONTROL.failed}, 0, 1 + text.length) === 0) bytes.set(text, ${ERROR_TEXT.address});
    }
  }

  const { claimTasks } = instantiate(claimLoop, { memory, runTask });

  let epoch;
  const hasWork = () => Atomics.load(control, ${CONTROL.epoch}) !== epoch;

  function spinUntil(deadline) {
    do {
      for (let i = 0; i < 256; i++) if (hasWork()) return true;
    } while (performance.now() < deadline);
    return false;
  }

  function sleep() {
    Atomics.add(control, ${CONTROL.sleepers}, 1);
    Atomics.wait(control, ${CONTROL.epoch}, epoch);
    Atomics.sub(control, ${CONTROL.sleepers}, 1);
  }

  // Spinning pays only while jobs come close together. Long gaps, as on a busy machine, shorten it.
  for (let patience = spinMilliseconds; ; ) {
    epoch = Atomics.load(control, ${CONTROL.epoch});
    claimTasks(thread);
    const idleSince = performance.now();
    if (!spinUntil(idleSince + patience)) sleep();
    patience = performance.now() - idleSince < 2 * spinMilliseconds ? spinMilliseconds : patience / 2;
  }
}`;

// Workers get this file as text, in worker-source.ts. After a change, run `pnpm worker-source`.
import { ARGUMENTS, CODE, CONTROL, ERROR_TEXT, LISTED, listedAt, PAGE_BYTES } from "../codegen/memory-map.ts";
import type { Enter, WorkerData } from "../platform/platform.ts";
import { instantiate, type KernelCode, MAX_CACHED_KERNELS } from "./kernel-cache.ts";
import { runChain } from "./run-chain.ts";

/**
 * The whole life of a worker. It never returns to its event loop: jobs and their code come through shared memory. It
 * reads a job only after claiming one of its tasks, since the main thread leaves the job alone until all of them have
 * finished.
 */
export default function work(data: WorkerData, enter?: Enter): never {
  const { memory, wide, library, claimLoop, thread, scratch, spinMilliseconds } = data;
  const control = new Int32Array(memory.buffer);
  const bytes = new Uint8Array(memory.buffer);
  const env = { memory, ...instantiate(library, { memory }) };
  const kernels = new Map<number, KernelCode["run"]>();
  let pages = 0;
  let epoch = 0;

  function runKernel(position: number, task: number, argumentList: number): void {
    const listed = listedAt(position);
    const length = control[listed + LISTED.bytes];
    const address = (control[listed + LISTED.addressLow] >>> 0) + control[listed + LISTED.addressHigh] * 2 ** 32;
    if (length === 0) (enter as Enter)(address, task, argumentList, scratch);
    else instanceOf(control[listed + LISTED.id], address, length)(task, argumentList, scratch);
  }

  function instanceOf(id: number, address: number, length: number): KernelCode["run"] {
    // Growing by nothing makes this thread's code see the memory's present size.
    if (pages !== control[CONTROL.pages]) pages = Number(memory.grow((wide ? 0n : 0) as number));
    let kernel = kernels.get(id);
    if (!kernel) {
      if (kernels.size >= MAX_CACHED_KERNELS) kernels.delete(kernels.keys().next().value as number);
      kernel = instantiate(bytes.slice(address, address + length), env).run as KernelCode["run"];
      kernels.set(id, kernel);
    }
    return kernel;
  }

  function runTask(task: number): void {
    try {
      const stages = control[CODE.address / 4];
      if (stages > 0) runChain(control, stages, task, thread, runKernel);
      else runKernel(0, task, ARGUMENTS.address);
    } catch (error) {
      const text = new TextEncoder().encode(String((error as Error)?.message)).subarray(0, ERROR_TEXT.bytes);
      if (Atomics.compareExchange(control, CONTROL.failed, 0, 1 + text.length) === 0)
        bytes.set(text, ERROR_TEXT.address);
    }
  }

  /** Until a job comes. Putting 0 for 0 changes nothing, whoever else writes there, and faults once, as it does not read first. */
  function touchPages(): void {
    const isDue = (page: number): boolean => page < Atomics.load(control, CONTROL.touchEnd);
    while (isDue(Atomics.load(control, CONTROL.touchNext)) && Atomics.load(control, CONTROL.epoch) === epoch) {
      const page = Atomics.add(control, CONTROL.touchNext, 1);
      if (!isDue(page)) return;
      if (page >= pages) pages = Number(memory.grow((wide ? 0n : 0) as number));
      const words = new Int32Array(memory.buffer, page * PAGE_BYTES, PAGE_BYTES / 4);
      for (let word = 0; word < words.length; word += 1024) Atomics.compareExchange(words, word, 0, 0);
    }
  }

  function spinUntil(deadline: number): boolean {
    do {
      for (let i = 0; i < 256; i++) if (Atomics.load(control, CONTROL.epoch) !== epoch) return true;
    } while (performance.now() < deadline);
    return false;
  }

  function sleep(): void {
    Atomics.add(control, CONTROL.sleepers, 1);
    Atomics.wait(control, CONTROL.epoch, epoch);
    Atomics.sub(control, CONTROL.sleepers, 1);
  }

  const claimTasks = instantiate(claimLoop, { memory, runTask }).claimTasks as (thread: number) => void;
  // Spinning pays only while jobs come close together. Long gaps, as on a busy machine, shorten it.
  for (let patience = spinMilliseconds; ; ) {
    epoch = Atomics.load(control, CONTROL.epoch);
    claimTasks(thread);
    touchPages();
    const idleSince = performance.now();
    if (!spinUntil(idleSince + patience)) sleep();
    patience = performance.now() - idleSince < 2 * spinMilliseconds ? spinMilliseconds : patience / 2;
  }
}

import type { Platform } from "../../src/platform/platform.ts";

/** A platform that counts its workers' calls of machine code. The main thread would finish every job without them. */
export function countingWorkerCalls(platform: Platform): { platform: Platform; calls(): number } {
  const counter = new Int32Array(new SharedArrayBuffer(4));
  const startWorker: Platform["startWorker"] = (source, data, onError) => {
    const counting = `(data, enter) => (${source})(data, (...args) => { enter(...args); Atomics.add(data.counter, 0, 1); })`;
    return platform.startWorker(counting, { ...data, counter }, onError);
  };
  return { platform: { ...platform, startWorker }, calls: () => Atomics.load(counter, 0) };
}

import { Worker } from "node:worker_threads";
import type { Platform } from "./platform.ts";

// Node aborts if a worker is terminated while it loads an addon. So whoever stops one, as the process's exit does
// too, either forbids the load or waits for its end.
const [WAITING, LOADING, SETTLED] = [0, 1, 2];
const LONGEST_LOAD_MILLISECONDS = 10_000;
const loads = new Set<Int32Array>();

function settle(load: Int32Array): void {
  Atomics.compareExchange(load, 0, WAITING, SETTLED);
  Atomics.wait(load, 0, LOADING, LONGEST_LOAD_MILLISECONDS);
}

function settleAll(): void {
  for (const load of loads) settle(load);
}

export const startWorker: Platform["startWorker"] = (source, data, onError): (() => void) => {
  const load = new Int32Array(new SharedArrayBuffer(4));
  const program = `const { data, load } = require("node:worker_threads").workerData;
    if (Atomics.compareExchange(load, 0, ${WAITING}, ${LOADING}) === ${WAITING}) {
      let enter;
      try {
        enter = ${data.connect};
      } finally {
        Atomics.store(load, 0, ${SETTLED});
        Atomics.notify(load, 0);
      }
      (${source})(data, enter);
    }`;
  // Without the parent's options and NODE_OPTIONS, no loader or preloaded module runs in the worker.
  const worker = new Worker(program, { eval: true, workerData: { data, load }, execArgv: [], env: {} });
  worker.on("error", (error) => onError(error.message));
  worker.unref();
  if (loads.size === 0) process.on("exit", settleAll);
  loads.add(load);
  return (): void => {
    settle(load);
    loads.delete(load);
    if (loads.size === 0) process.off("exit", settleAll);
    void worker.terminate();
  };
};

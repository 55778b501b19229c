import { Worker } from "node:worker_threads";
import { LOADING, SETTLED, WAITING } from "./load-states.ts";
import { NODE_START_SOURCE } from "./node-start-source.ts";
import type { Platform } from "./platform.ts";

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
  const program = `(${NODE_START_SOURCE})(require, ${source})`;
  // Without the parent's options and NODE_OPTIONS, no loader or preloaded module runs in the worker.
  const worker = new Worker(program, { eval: true, workerData: { data, state: load }, execArgv: [], env: {} });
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

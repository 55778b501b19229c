// Workers get this file as text, in node-start-source.ts. After a change, run `pnpm worker-source`.
import type * as Koffi from "koffi";
import { LOADING, SETTLED, WAITING } from "./load-states.ts";
import type { Connection, Enter, WorkerData } from "./platform.ts";

/** What a worker in Node does first: it loads the addon, unless it has been told to stop, and then starts `work`. */
export default function start(load: NodeJS.Require, work: (data: WorkerData, enter?: Enter) => void): void {
  const { data, state }: { data: WorkerData; state: Int32Array } = load("node:worker_threads").workerData;
  if (Atomics.compareExchange(state, 0, WAITING, LOADING) !== WAITING) return;
  let enter: Enter | undefined;
  try {
    enter = data.connection && connect(load(data.connection.addon), data.connection);
  } finally {
    Atomics.store(state, 0, SETTLED);
    Atomics.notify(state, 0);
  }
  work(data, enter);
}

function connect(koffi: typeof Koffi, { systemLibrary, entry, types }: Connection): Enter {
  // koffi sets up a thread's stack for calls only when that thread loads a library.
  koffi.load(systemLibrary);
  return koffi.decode(BigInt(entry), koffi.proto("void", types));
}

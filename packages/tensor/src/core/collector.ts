import { BYTES_PER_ELEMENT } from "@kindling/graph";
import type { Cell } from "./cell.ts";
import type { Tensor } from "./tensor.ts";

// The garbage collector cannot see device memory, and runs finalizers only between macrotasks. So handles that no
// scope owns carry untouched host memory as ballast, and async reads yield a macrotask now and then.
const BALLAST_STEP = 2 ** 22;
const BALLAST_SHARE = 1 / 4;
const YIELD_STEP = 2 ** 23;
/** About what a handle and its records cost on the host. */
const HANDLE_BYTES = 512;

const finalizers = new FinalizationRegistry<Cell>((cell) => cell.release());
const ballast = new WeakMap<Tensor, ArrayBuffer>();
let bytesSinceBallast = 0;
let bytesSinceYield = 0;

/** Releases the tensor's storage some time after the tensor becomes unreachable. */
export function leaveToCollector(tensor: Tensor): void {
  const { cell } = tensor;
  if (!cell.view) return;
  finalizers.register(tensor, cell);
  const bytes = HANDLE_BYTES + (tensor.isView ? 0 : cell.view.storage.length * BYTES_PER_ELEMENT);
  bytesSinceYield += bytes;
  bytesSinceBallast += bytes;
  if (bytesSinceBallast < BALLAST_STEP) return;
  ballast.set(tensor, new ArrayBuffer(Math.floor(Math.min(bytesSinceBallast, 2 ** 31) * BALLAST_SHARE)));
  bytesSinceBallast = 0;
}

/** Gives finalizers a turn, if enough memory waits for one. */
export async function letFinalizersRun(): Promise<void> {
  if (bytesSinceYield < YIELD_STEP) return;
  bytesSinceYield = 0;
  await nextMacrotask();
}

/** Lets timers, input and signals run. Unlike `setTimeout`, it is not slowed in a background tab. */
export function nextMacrotask(): Promise<void> {
  return new Promise((resolve) => {
    if (typeof setImmediate === "function") return void setImmediate(resolve);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = (): void => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

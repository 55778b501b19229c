import type { Stream } from "@kindling/graph";
import type { Cell } from "./cell.ts";
import type { Tensor } from "./tensor.ts";

// The garbage collector cannot see device memory, and runs finalizers only between macrotasks. So handles that no
// scope owns carry untouched host memory as ballast, and async reads yield a macrotask now and then. A program that
// never yields is left to eviction (see the graph's `Residents`).
const BALLAST_STEP = 2 ** 22;
const BALLAST_SHARE = 1 / 2;
const YIELD_STEP = 2 ** 23;
const GENERATION_BYTES = 2 ** 26;
/** About what a handle and its records cost on the host. */
const HANDLE_BYTES = 512;

const finalizers = new FinalizationRegistry<Cell>((cell) => cell.release());
const ballast = new WeakMap<Tensor, ArrayBuffer>();
let bytesSinceBallast = 0;
let bytesSinceYield = 0;

// A finalizer keeps its cell, and so evicted elements, alive until it has run. So where storage can be evicted, a
// handle gets its finalizer at the next macrotask, and none if two generations pass without one.
let newer: Tensor[] = [];
let older: Tensor[] = [];
let bytesInNewer = 0;
const withoutFinalizers = new WeakSet<Stream>();

/** Releases the tensor's storage some time after the tensor becomes unreachable. */
export function leaveToCollector(tensor: Tensor): void {
  const stream = tensor.cell.view?.storage.stream;
  if (tensor.cell.isReleased) return;
  // Growth, unlike the tensor's own size, counts what its autograd graph has saved.
  const bytes = HANDLE_BYTES + (stream?.residents.tick() ?? 0);
  if (!stream || stream.inFlight) finalizers.register(tensor, tensor.cell);
  else registerLater(tensor, bytes);
  bytesSinceYield += bytes;
  bytesSinceBallast += bytes;
  if (bytesSinceBallast < BALLAST_STEP) return;
  ballast.set(tensor, new ArrayBuffer(Math.floor(Math.min(bytesSinceBallast, 2 ** 30) * BALLAST_SHARE)));
  bytesSinceBallast = 0;
}

/** Whether some of a stream's handles have no finalizer, so that only eviction can free their storage. */
export function needsEviction(stream: Stream): boolean {
  return withoutFinalizers.has(stream);
}

function registerLater(tensor: Tensor, bytes: number): void {
  if (newer.length + older.length === 0) void nextMacrotask().then(registerWaiting);
  if (bytesInNewer > GENERATION_BYTES) {
    for (const { cell } of older) if (cell.view) withoutFinalizers.add(cell.view.storage.stream);
    [older, newer, bytesInNewer] = [newer, [], 0];
  }
  newer.push(tensor);
  bytesInNewer += bytes;
}

function registerWaiting(): void {
  for (const tensor of older.concat(newer)) if (!tensor.cell.isReleased) finalizers.register(tensor, tensor.cell);
  [older, newer, bytesInNewer] = [[], [], 0];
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

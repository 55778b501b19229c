import { type Backend, type BackendInfo, type MemoryUsage, Stream } from "@kindling/graph";
import { needsEviction } from "./collector.ts";
import { opError } from "./errors.ts";

/** Where a tensor lives. At run time, the devices are those that have been registered or given a backend. */
export type Device = "cpu" | "webgpu";

const current = new Map<string, Stream>();
const loaders = new Map<string, () => Promise<Backend>>();
const loading = new Map<string, Promise<Stream>>();
const whenDisposed = new WeakMap<Backend, () => void>();
let defaultStream: Stream | null = null;

/** Every stream that tensors may live on, those of replaced backends too. */
export const streams: Stream[] = [];

/** Makes `backend` the one behind its device name, and the device on which new tensors are made. */
export function useBackend(backend: Backend): void {
  defaultStream = attach(backend);
}

/** Says how to start a device, should a tensor move to it or `useDevice` name it. */
export function registerDevice(device: Device, start: () => Promise<Backend>): void {
  loaders.set(device, start);
}

/** Has `backend` disposed, and then `done` called, once another has taken its place and its last tensor has gone. */
export function disposeWhenReplaced(backend: Backend, done: () => void): void {
  whenDisposed.set(backend, done);
}

export function isDevice(name: unknown): name is Device {
  return loaders.has(name as string) || current.has(name as string);
}

/** The devices' names, for a message. */
export function knownDevices(): string {
  return [...new Set([...loaders.keys(), ...current.keys()])].map((name) => JSON.stringify(name)).join(" | ");
}

/** Makes new tensors on `device` from now on, starting it if needed. */
export async function useDevice(device: Device): Promise<void> {
  defaultStream = await startDevice(device);
}

/** The device that new tensors are made on. */
export function defaultDevice(): Device {
  return deviceOf(streamOf());
}

/** A device's processor and features; by default, those of the default device. */
export function deviceInfo(device?: Device): BackendInfo {
  return streamOf(device).backend.info;
}

/** The bytes that a device uses now, and has used at most; by default, the default device. */
export function memoryUsage(device?: Device): MemoryUsage {
  return streamOf(device).backend.memory();
}

/** Starts the peak of `memoryUsage` again from the present use. */
export function resetPeakMemory(device?: Device): void {
  streamOf(device).backend.resetPeak();
}

/** Resolves when the device has finished all its work, and rejects if any of it failed. */
export async function synchronize(device?: Device): Promise<void> {
  await streamOf(device).synchronize();
}

export function deviceOf(stream: Stream): Device {
  return stream.backend.device as Device;
}

export function streamOf(device?: Device): Stream {
  const stream = device === undefined ? defaultStream : current.get(device);
  if (stream) return stream;
  if (device === undefined) throw opError("no device is running. Call `await init()` first, or useBackend(backend).");
  assertDevice(device);
  throw opError(`the ${device} device is not running. Call \`await init({ device: "${device}" })\` first.`);
}

export async function startDevice(device: Device): Promise<Stream> {
  assertDevice(device);
  const running = current.get(device) ?? loading.get(device);
  if (running) return running;
  const start = loaders.get(device) as () => Promise<Backend>;
  const started = start()
    .then(attach)
    .finally(() => loading.delete(device));
  loading.set(device, started);
  return started;
}

function attach(backend: Backend): Stream {
  let stream = streams.find((known) => known.backend === backend);
  if (!stream) {
    stream = new Stream(backend);
    streams.push(stream);
  }
  const replaced = current.get(backend.device);
  current.set(backend.device, stream);
  stream.residents.onEmpty = undefined;
  if (replaced && replaced !== stream) retire(replaced);
  return stream;
}

function retire(stream: Stream): void {
  const { backend, residents } = stream;
  const done = whenDisposed.get(backend);
  if (!done) return;
  if (needsEviction(stream)) residents.evictAll();
  // In a microtask, since the last tensor may go in the middle of a run.
  residents.onEmpty = (): void =>
    queueMicrotask(() => {
      if (!residents.onEmpty || !residents.isEmpty) return;
      residents.onEmpty = undefined;
      streams.splice(streams.indexOf(stream), 1);
      backend.dispose();
      done();
    });
  residents.onEmpty();
}

function assertDevice(device: string): void {
  if (isDevice(device)) return;
  const advice = `Import "kindling", or pass a backend for it to useBackend().`;
  throw opError(`unknown device ${JSON.stringify(device)}; choose ${knownDevices() || "none"}. ${advice}`, TypeError);
}

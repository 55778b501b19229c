import { type Backend, type BackendInfo, type MemoryUsage, Stream } from "@kindling/graph";
import { opError } from "../core/errors.ts";

export const DEVICES = ["cpu", "webgpu"] as const;
/** Where a tensor lives. */
export type Device = (typeof DEVICES)[number];

const current = new Map<string, Stream>();
const loaders = new Map<string, () => Promise<Backend>>();
const loading = new Map<string, Promise<Stream>>();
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
  await streamOf(device).backend.synchronize();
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
  const start = loaders.get(device);
  if (!start) {
    throw new Error(
      `no backend is known for ${device}. Import "kindling", or pass one from @kindling/backend-${device} to useBackend().`,
    );
  }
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
  current.set(backend.device, stream);
  return stream;
}

function assertDevice(device: string): void {
  if (!DEVICES.some((known) => known === device)) {
    throw opError(`unknown device ${JSON.stringify(device)}; choose ${DEVICES.join(" or ")}`, TypeError);
  }
}

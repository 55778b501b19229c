import { powerOfTwo } from "../integers.ts";
import type { Commands } from "./commands.ts";
import type { Failures } from "./failures.ts";
import { type Gpu, Usage } from "./gpu.ts";

const PAGE_BYTES = 2 ** 16;
const POOLED_BYTES = 2 ** 26;
const STAGING_USAGE = Usage.mapRead | Usage.copyTarget;
const MAP_READ = 1;

/** A staging buffer that the reads of one submit fill in turn. */
interface Page {
  readonly buffer: GPUBuffer;
  readonly reads: { start: number; bytes: number; resolve(data: ArrayBuffer): void; reject(error: Error): void }[];
  usedBytes: number;
}

/** Copies ranges of GPU memory back, through a pool of staging buffers. */
export class Readbacks {
  readonly #gpu: Gpu;
  readonly #commands: Commands;
  readonly #failures: Failures;
  /** Smallest first. */
  readonly #pool: GPUBuffer[] = [];
  #open: Page[] = [];

  constructor(gpu: Gpu, commands: Commands, failures: Failures) {
    this.#gpu = gpu;
    this.#commands = commands;
    this.#failures = failures;
  }

  /** Whether a read of this size can start without `makeRoom`. */
  hasRoom(bytes: number): boolean {
    return bytes <= PAGE_BYTES || this.#pool.some(({ size }) => size >= bytes);
  }

  async makeRoom(bytes: number): Promise<void> {
    if (this.hasRoom(bytes)) return;
    this.#pool.push(await this.#gpu.createLargeBuffer(bytes > POOLED_BYTES ? bytes : powerOfTwo(bytes), STAGING_USAGE));
  }

  read(source: GPUBuffer, byteOffset: number, bytes: number): Promise<ArrayBuffer> {
    const page =
      this.#open.findLast(({ buffer, usedBytes }) => usedBytes + bytes <= buffer.size) ?? this.#openPage(bytes);
    const start = page.usedBytes;
    page.usedBytes += bytes;
    this.#commands.encoder().copyBufferToBuffer(source, byteOffset, page.buffer, start, bytes);
    return new Promise((resolve, reject) => page.reads.push({ start, bytes, resolve, reject }));
  }

  dispose(): void {
    for (const buffer of this.#pool.splice(0)) buffer.destroy();
  }

  #openPage(bytes: number): Page {
    const index = this.#pool.findIndex(({ size }) => size >= bytes);
    const buffer =
      index < 0 ? this.#gpu.createBuffer(Math.max(bytes, PAGE_BYTES), STAGING_USAGE) : this.#pool.splice(index, 1)[0];
    const page = { buffer, reads: [], usedBytes: 0 };
    this.#open.push(page);
    this.#commands.onSubmit(() => {
      this.#open = [];
      void this.#deliver(page);
    });
    return page;
  }

  async #deliver({ buffer, reads, usedBytes }: Page): Promise<void> {
    const failures = this.#failures;
    this.#gpu.counters.readbacks++;
    const checked = failures.submitsChecked();
    const refusal = await buffer.mapAsync(MAP_READ, 0, usedBytes).catch((error: Error) => error);
    await checked;
    try {
      if (failures.fatal) throw failures.fatal;
      if (refusal || buffer.mapState !== "mapped") throw failures.deviceLost(refusal?.message ?? "it was destroyed");
      const mapped = buffer.getMappedRange(0, usedBytes);
      for (const { start, bytes, resolve } of reads) resolve(mapped.slice(start, start + bytes));
      buffer.unmap();
      this.#recycle(buffer);
    } catch (error) {
      buffer.destroy();
      for (const { reject } of reads) reject(error as Error);
    }
  }

  /** The largest go first, so that the pages for every step's small reads stay. */
  #recycle(buffer: GPUBuffer): void {
    this.#pool.push(buffer);
    this.#pool.sort((a, b) => a.size - b.size);
    while (this.#pool.reduce((sum, { size }) => sum + size, 0) > POOLED_BYTES) this.#pool.pop()?.destroy();
  }
}

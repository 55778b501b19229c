import { powerOfTwo } from "../integers.ts";
import type { Commands } from "./commands.ts";
import type { Failures } from "./failures.ts";
import { type Gpu, Usage } from "./gpu.ts";
import { RECEIPT_BYTES } from "./receipts.ts";

const PAGE_BYTES = 2 ** 16;
const POOLED_BYTES = 2 ** 26;
const STAGING_USAGE = Usage.mapRead | Usage.copyTarget;
const MAP_READ = 1;
/** Firefox looks for finished reads only every 100 ms, or when it is given more work. */
const NUDGE_MS = 2;

/** A staging buffer that the reads of one submit fill in turn, after its receipt. */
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
    return bytes <= PAGE_BYTES || this.#pool.some(({ size }) => size >= RECEIPT_BYTES + bytes);
  }

  async makeRoom(bytes: number): Promise<void> {
    if (this.hasRoom(bytes)) return;
    const size = RECEIPT_BYTES + (bytes > POOLED_BYTES / 2 ? bytes : powerOfTwo(bytes));
    this.#pool.push(await this.#gpu.createLargeBuffer(size, STAGING_USAGE));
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
    const index = this.#pool.findIndex(({ size }) => size >= RECEIPT_BYTES + bytes);
    const size = RECEIPT_BYTES + Math.max(bytes, PAGE_BYTES);
    const buffer = index < 0 ? this.#gpu.createBuffer(size, STAGING_USAGE) : this.#pool.splice(index, 1)[0];
    const page = { buffer, reads: [], usedBytes: RECEIPT_BYTES };
    this.#open.push(page);
    const { receipts } = this.#commands;
    this.#commands.onSubmit({
      encode: (encoder: GPUCommandEncoder): void => receipts.copyTo(encoder, buffer),
      submitted: (): void => {
        this.#open = [];
        void this.#deliver(page, receipts.expected);
      },
    });
    return page;
  }

  async #deliver({ buffer, reads, usedBytes }: Page, receipt: number): Promise<void> {
    const failures = this.#failures;
    this.#gpu.counters.readbacks++;
    const checked = failures.submitsChecked();
    const nudges = setInterval(() => this.#gpu.device.queue.submit([]), NUDGE_MS);
    const refusal = await buffer.mapAsync(MAP_READ, 0, usedBytes).catch((error: Error) => error);
    clearInterval(nudges);
    await checked;
    try {
      if (failures.fatal) throw failures.fatal;
      if (refusal || buffer.mapState !== "mapped") throw failures.deviceLost(refusal?.message ?? "it was destroyed");
      const mapped = buffer.getMappedRange(0, usedBytes);
      if (new Int32Array(mapped, 0, 1)[0] !== receipt)
        throw failures.deviceLost("the system ended its work unfinished");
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

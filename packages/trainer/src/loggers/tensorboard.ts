import { storage } from "@kindling/io";
import CRC32C from "crc-32/crc32c.js";
import { FileLogger, type FileLoggerOptions, type Row } from "./file-logger.ts";

/** Writes event files for TensorBoard. After a resume, it hides the values that came after the checkpoint. */
export class TensorBoardLogger extends FileLogger {
  #path = "";

  constructor(options: FileLoggerOptions = {}) {
    super("TensorBoardLogger", options);
  }

  protected async open(resumedStep: number | null): Promise<void> {
    // TensorBoard reads a folder's files in the order of their names.
    const now = Date.now();
    this.#path = `${this.dir}/events.out.tfevents.${Math.floor(now / 1000)}.kindling.${now}`;
    const events = [event(now / 1000, 0, text(FILE_VERSION, "brain.Event:2"))];
    // It takes a run's first start for the beginning, and only a later one for a restart.
    if (resumedStep !== null || (await this.#isFirst())) {
      events.push(event(now / 1000, resumedStep ?? 0, message(SESSION_LOG, integer(STATUS, START))));
    }
    await this.#append(events);
  }

  protected write(rows: readonly Row[]): Promise<void> {
    const summary = (metrics: Row["metrics"]): Bytes =>
      Object.entries(metrics).flatMap(([tag, value]) =>
        message(VALUE, [...text(TAG, tag), ...float(SIMPLE_VALUE, value)]),
      );
    return this.#append(rows.map(({ time, step, metrics }) => event(time, step, message(SUMMARY, summary(metrics)))));
  }

  async #isFirst(): Promise<boolean> {
    return !(await storage.list(this.dir)).some(({ name }) => name.includes("tfevents"));
  }

  #append(events: Bytes[]): Promise<void> {
    return storage.append(this.#path, Uint8Array.from(events.flatMap(record)));
  }
}

type Bytes = number[];

// Field numbers in TensorFlow's Event, Summary, Summary.Value and SessionLog messages.
const [WALL_TIME, STEP, FILE_VERSION, SUMMARY, SESSION_LOG] = [1, 2, 3, 5, 7];
const [VALUE, TAG, SIMPLE_VALUE, STATUS, START] = [1, 1, 2, 1, 1];
const [VARINT, FIXED64, LENGTH_DELIMITED, FIXED32] = [0, 1, 2, 5];

function event(time: number, step: number, content: Bytes): Bytes {
  return [key(WALL_TIME, FIXED64), ...bytesOf(Float64Array.of(time)), ...integer(STEP, step), ...content];
}

function key(field: number, wireType: number): number {
  return (field << 3) | wireType;
}

function integer(field: number, value: number): Bytes {
  return [key(field, VARINT), ...varint(BigInt.asUintN(64, BigInt(Math.trunc(value))))];
}

function float(field: number, value: number): Bytes {
  return [key(field, FIXED32), ...bytesOf(Float32Array.of(value))];
}

function text(field: number, value: string): Bytes {
  return message(field, [...new TextEncoder().encode(value)]);
}

function message(field: number, content: Bytes): Bytes {
  return [key(field, LENGTH_DELIMITED), ...varint(BigInt(content.length)), ...content];
}

function varint(value: bigint): Bytes {
  return value < 128n ? [Number(value)] : [Number(value & 127n) | 128, ...varint(value >> 7n)];
}

/** A TFRecord: the length and the data, each followed by its checksum. */
function record(data: Bytes): Bytes {
  const length = bytesOf(Uint32Array.of(data.length, 0));
  return [...length, ...maskedCrc32c(length), ...data, ...maskedCrc32c(data)];
}

function maskedCrc32c(data: Bytes): Bytes {
  const crc = CRC32C.buf(data);
  return bytesOf(Uint32Array.of(((crc >>> 15) | (crc << 17)) + 0xa282ead8));
}

/** Little-endian, like every platform that WebAssembly runs on. */
function bytesOf({ buffer }: ArrayBufferView): Bytes {
  return [...new Uint8Array(buffer)];
}

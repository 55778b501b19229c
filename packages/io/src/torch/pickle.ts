import { BufferReader, Parser } from "pickleparser";
import { explainingSync } from "../errors.ts";
import { MAX_PICKLE_MEMORY } from "../limits.ts";

/** A class or function that a pickle names. Nothing of that name is ever looked up. */
export interface Global {
  readonly path: string;
}

/** What a pickle asked to have called, and the items and state that it then gave to the result. */
export class Call extends Map<unknown, unknown> {
  readonly path: string;
  readonly args: readonly unknown[];
  state: unknown;

  constructor(path: string, args: readonly unknown[]) {
    super();
    this.path = path;
    this.args = args;
  }

  /** Subclasses of list are not read, so their items go nowhere. */
  push(): void {}
}

export interface Pickles {
  /** Maps, arrays, scalars, globals and calls. */
  readonly values: unknown[];
  readonly storageIds: unknown[];
  readonly end: number;
}

/** The path of the calls that stand for what torch keeps outside the pickle. */
export const PERSISTENT = "persistent id";

const OPCODES = { BINFLOAT: 0x47, BUILD: 0x62, DICT: 0x64, LONG1: 0x8a, LONG4: 0x8b };
/** Roughly what a value takes in memory. */
const COSTS = { scalar: 48, object: 256, call: 512 };
/** An empty dict, and the four kinds of bytes. */
const OBJECT_OPCODES = [0x7d, 0x42, 0x43, 0x8e, 0x96];

export function isGlobal(value: unknown): value is Global {
  return typeof value === "function";
}

/** Reads `count` pickles in a row. */
export function unpickle(bytes: Uint8Array, count = 1): Pickles {
  const reader = new GuardedReader(bytes);
  const storageIds: unknown[] = [];
  const call = (path: string, args: readonly unknown[]): Call => {
    reader.spend(COSTS.call + 8 * args.length);
    const made = new Call(path, args);
    return Object.assign(made, {
      __setstate__(state: unknown): void {
        made.state = state;
        reader.awaitsState = false;
      },
    });
  };
  const resolve = (...parts: unknown[]): Global & (() => Call) => {
    if (!parts.every((part) => typeof part === "string" && part.length < 256)) throw new Error("a name is not valid");
    reader.spend(COSTS.call);
    const path = parts.join(".");
    function global(...args: unknown[]): Call {
      return call(path, args);
    }
    return Object.assign(global, { path });
  };
  const parser = new Parser({
    nameResolver: { resolve },
    persistentResolver: {
      resolve(id: unknown): Call {
        storageIds.push(id);
        return call(PERSISTENT, [id]);
      },
    },
    unpicklingTypeOfDictionary: "Map",
  });
  const values = explainingSync("cannot read its pickle", () =>
    Array.from({ length: count }, () => parser.read(reader)),
  );
  return { values, storageIds, end: reader.position };
}

/** The parser trusts its input, and asks `hasNext` before each opcode. So this is where its time and memory are bounded. */
class GuardedReader extends BufferReader {
  /** State that no call takes is copied by the parser, as often as a file likes. */
  awaitsState = false;
  #isAtOpcode = false;
  #spent = 0;
  #long: number | bigint | null = null;

  spend(bytes: number): void {
    this.#spent += bytes;
    if (this.#spent > MAX_PICKLE_MEMORY) throw new Error(`its values take more than ${MAX_PICKLE_MEMORY} bytes`);
  }

  override hasNext(): boolean {
    if (this.awaitsState) throw new Error("it gives state to something that is not an object");
    this.#isAtOpcode = true;
    return super.hasNext();
  }

  override byte(): number {
    const byte = super.byte();
    if (!this.#isAtOpcode) return byte;
    this.#isAtOpcode = false;
    this.spend(OBJECT_OPCODES.includes(byte) ? COSTS.object : COSTS.scalar);
    if (byte === OPCODES.DICT) throw new Error("its protocol is 0, and torch.save's are 2 to 5");
    this.awaitsState = byte === OPCODES.BUILD;
    if (byte !== OPCODES.LONG1 && byte !== OPCODES.LONG4) return byte;
    // The parser drops the sign of a long integer, and refuses one of over 8 bytes. It gets the value as a float's.
    const digits = this.bytes(byte === OPCODES.LONG1 ? super.byte() : this.uint32());
    if (digits.length > 64) throw new Error("an integer has over 64 bytes");
    const unsigned = (digits as Uint8Array).reduceRight((sum, digit) => (sum << 8n) | BigInt(digit), 0n);
    const long = BigInt.asIntN(8 * digits.length, unsigned);
    this.#long = Number.isSafeInteger(Number(long)) ? Number(long) : long;
    return OPCODES.BINFLOAT;
  }

  override float64(): number {
    const value = this.#long ?? super.float64();
    this.#long = null;
    return value as number;
  }

  override skip(length: number): void {
    if (length < 0) throw new Error("a length is negative");
    super.skip(length);
  }
}

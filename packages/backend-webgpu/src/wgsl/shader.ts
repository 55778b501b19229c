import { type Access, type Affine, FORMATS, type ScalarType } from "@kindling/graph";
import { type AccessorKind, narrowAccessor } from "./narrow.ts";

/** Threads in a workgroup, unless a kernel has a reason for another number. Every device allows this many. */
export const THREADS = 256;

/** Coordinates along some of a kernel's axes, as WGSL expressions. */
export type Position = readonly { readonly axis: number; readonly coordinate: string }[];

/** One dispatch, before it is known where its buffers are. */
export interface Launch {
  /** Module-scope WGSL, directives first. */
  readonly declarations: string;
  /** The entry point's statements, which see `group` and `thread`. */
  readonly body: string;
  readonly threads: number;
  readonly workgroups: number;
  /** Whether `thread` must count through each subgroup in turn. */
  readonly subgroups: boolean;
  /** Whether launches with equal code may share one dispatch. */
  readonly shareable: boolean;
  /** The buffer in each slot. */
  readonly buffers: readonly number[];
  readonly accessors: readonly { readonly kind: AccessorKind; readonly slot: number }[];
  /** The words that the shader is given. A run adds addresses and numbers to some of them. */
  readonly params: readonly number[];
  readonly addresses: readonly { readonly param: number; readonly buffer: number }[];
  readonly numbers: readonly { readonly param: number; readonly number: number }[];
}

/** A 0 that no compiler can see through. */
export const OPAQUE_ZERO = "kindling_params[0].w";

/**
 * Writes one shader. Sizes, strides and addresses go in as parameters and not as text, so that all the kernels of
 * a class have the same source, and the source can key the pipeline cache. Addresses count elements in
 * wrapping u32 arithmetic, which makes negative strides work.
 */
export class Shader {
  readonly threads: number;
  readonly #shareable: boolean;
  readonly #directives = new Set<string>();
  readonly #declarations = new Set<string>();
  #lines: string[] = [];
  #names = 0;
  readonly #buffers: number[] = [];
  readonly #accessors = new Map<string, Launch["accessors"][number]>();
  readonly #params: number[] = [];
  readonly #addresses: Launch["addresses"][number][] = [];
  readonly #numbers: Launch["numbers"][number][] = [];
  readonly #known = new Map<object, Map<string | number, string>>();

  constructor({ threads = THREADS, shareable = false }: { threads?: number; shareable?: boolean } = {}) {
    this.threads = threads;
    this.#shareable = shareable;
    // The first workgroup of this launch within a shared dispatch.
    if (shareable) this.param(0);
  }

  /** A u32 that is given at run time. */
  param(value: number): string {
    const index = this.#params.push(value) - 1;
    const vector = this.#shareable ? `member + ${index >> 2}` : 1 + (index >> 2);
    return `kindling_params[${vector}].${"xyzw"[index & 3]}`;
  }

  /** The same parameter each time it is asked for. */
  paramOf(owner: object, key: string | number, value: number): string {
    return this.#once(owner, key, () => this.param(value));
  }

  /** The bits of one of the run's numbers. */
  number(number: number): string {
    this.#numbers.push({ param: this.#params.length, number });
    return this.param(0);
  }

  /** The terms that move an affine value from its origin to a position. */
  steps(affine: Affine, position: Position): string[] {
    return position.flatMap(({ axis, coordinate }) => {
      const stride = affine.strides[axis];
      if (stride === 0) return [];
      return stride === 1 ? coordinate : `${coordinate} * ${this.paramOf(affine, axis, stride)}`;
    });
  }

  /** Where in its slab an access is, at a position. In a format of blocks, it is where in its buffer. */
  address(access: Access, position: Position = []): string {
    const origin = this.#once(access, "origin", () => {
      const { buffer, format, shift } = access;
      const param = this.#params.length;
      if (!format) this.#addresses.push({ param, buffer });
      if (shift !== undefined) this.#numbers.push({ param, number: shift });
      const offset = this.param(access.offset);
      if (!format || FORMATS[format].scaled) return offset;
      return `${this.address({ buffer, offset: 0, strides: [] })} * ${32 / FORMATS[format].bits}u + ${offset}`;
    });
    return [origin, ...this.steps(access, position)].join(" + ");
  }

  /** The function that reads or writes a buffer's bits. Those that end in 4 take an address that is a multiple of 4. */
  accessor(kind: AccessorKind, { buffer, format }: Pick<Access, "buffer" | "format">): string {
    if (!this.#buffers.includes(buffer)) this.#buffers.push(buffer);
    const slot = this.#buffers.indexOf(buffer);
    const name = accessorName(kind, slot);
    if (!format) {
      this.#accessors.set(name, { kind, slot });
      return name;
    }
    const { bits } = FORMATS[format];
    this.declare(`fn ${name}_${bits}${narrowAccessor(kind, bits, (wide) => this.accessor(wide, { buffer }))}`);
    return `${name}_${bits}`;
  }

  load(access: Access, address: string, type: ScalarType | "u32" = "u32"): string {
    const bits = `${this.accessor("load", access)}(${address})`;
    if (type === "u32") return bits;
    return type === "bool" ? `(${bits} != 0u)` : `bitcast<${type}>(${bits})`;
  }

  /** Stores any 32-bit number. */
  store(access: Access, address: string, value: string): void {
    this.line(`${this.accessor("store", access)}(${address}, bitcast<u32>(${value}));`);
  }

  line(...lines: string[]): void {
    this.#lines.push(...lines);
  }

  let(name: string, value: string, type?: string): string {
    return this.#define("let", name, value, type);
  }

  var(name: string, value: string): string {
    return this.#define("var", name, value);
  }

  block(header: string, write: () => void): void {
    this.line(`${header} {`);
    write();
    this.line("}");
  }

  /** Runs `write` under all the conditions that are given. */
  when(conditions: readonly (string | undefined)[], write: () => void): void {
    const given = conditions.filter((condition) => condition !== undefined);
    if (given.length === 0) write();
    else this.block(`if (${given.join(" && ")})`, write);
  }

  /** `for` from `first` up to `end`. */
  loop(name: string, first: string, end: string, step: number, write: (index: string) => void): void {
    const index = `${name}_${this.#names++}`;
    this.block(`for (var ${index} = ${first}; ${index} < ${end}; ${index} += ${step}u)`, () => write(index));
  }

  /** The number of this thread among all, leaving the shader from `count` on. */
  globalThread(count: number): string {
    const index = this.let("index", `group * ${this.threads}u + thread`);
    this.line(`if (${index} >= ${this.param(count)}) { return; }`);
    return index;
  }

  /** Adds module-scope code, once however often it is given. */
  declare(code: string): void {
    this.#declarations.add(code);
  }

  function(signature: string, write: () => void): void {
    const outer = this.#lines;
    this.#lines = [];
    this.block(`fn ${signature}`, write);
    this.declare(this.#lines.join("\n"));
    this.#lines = outer;
  }

  directive(...directives: string[]): void {
    for (const directive of directives) this.#directives.add(directive);
  }

  finish(workgroups: number): Launch {
    return {
      declarations: [...this.#directives, ...this.#declarations].join("\n"),
      body: this.#lines.join("\n"),
      threads: this.threads,
      workgroups,
      subgroups: this.#directives.has(ENABLE_SUBGROUPS),
      shareable: this.#shareable,
      buffers: this.#buffers,
      accessors: [...this.#accessors.values()],
      params: this.#params,
      addresses: this.#addresses,
      numbers: this.#numbers,
    };
  }

  #define(keyword: string, name: string, value: string, type?: string): string {
    const unique = `${name}_${this.#names++}`;
    this.line(`${keyword} ${unique}${type ? `: ${type}` : ""} = ${value};`);
    return unique;
  }

  #once(owner: object, key: string | number, create: () => string): string {
    const known = this.#known.get(owner) ?? new Map<string | number, string>();
    const value = known.get(key) ?? create();
    this.#known.set(owner, known.set(key, value));
    return value;
  }
}

export const ENABLE_SUBGROUPS = "enable subgroups;";

export function accessorName(kind: AccessorKind, slot: number): string {
  return `kindling_${kind}_${slot}`;
}

import type { Access, ScatterKernel } from "@kindling/graph";
import { ceilDiv } from "../../integers.ts";
import type { Axes } from "../../wgsl/axes.ts";
import { type Launch, type Position, Shader, THREADS } from "../../wgsl/shader.ts";
import type { ReserveScratch } from "../target.ts";
import { divide, Lines } from "./lines.ts";
import { sortLaunches } from "./sort.ts";

const RADIX = 32;

/** For every multiple of `span` in the sorted order, the sum of the next `span` elements that share its bin. */
interface Level {
  readonly span: number;
  readonly sums: Access;
}

/** A scatter whose indices have been sorted, so that each bin's elements are one stretch. */
interface Stretches {
  readonly kernel: ScatterKernel;
  readonly lines: Lines;
  readonly axes: Axes;
  readonly keys: Access;
  readonly positions: Access;
}

/**
 * Sorts the indices, once for all the lines that share them, and gives each stretch to one thread. Levels of
 * partial sums let that thread skip ahead, so that a common index, such as padding, does not hold up the rest.
 */
export function sortedScatter(kernel: ScatterKernel, lines: Lines, reserve: ReserveScratch): Launch[] {
  const { sizes, source, index, target } = kernel;
  const indexSizes = sizes.map((size, axis) => (index.strides[axis] === 0 && axis < sizes.length - 1 ? 1 : size));
  const indexLines = new Lines(indexSizes, []);
  const [keys, positions] = [0, 1].map(() => indexLines.rowMajor(reserve(indexLines.count * lines.length)));
  const launches = sortLaunches(
    { kind: "sort", sizes: indexSizes, type: "i32", source: index, target: positions, descending: false },
    reserve,
    keys,
  );
  const stretches = { kernel, lines, axes: new Lines(sizes, [source, target, keys]).axes, keys, positions };
  if (kernel.mode === "set") return [...launches, setFromLast(stretches)];

  const levels: Level[] = [];
  // Each level is at most half the size of the one before.
  const buffer = reserve(lines.count * (2 * ceilDiv(lines.length, RADIX) + 8));
  for (let span = RADIX, offset = 0; span * 4 < lines.length; span *= RADIX) {
    const level = { span, sums: lines.columnMajor(buffer, offset) };
    launches.push(sumLevel(stretches, level, levels));
    levels.push(level);
    offset += lines.count * ceilDiv(lines.length, span);
  }
  return [...launches, addFromFirst(stretches, levels)];
}

function setFromLast(stretches: Stretches): Launch {
  const cursor = new Cursor(stretches, 1);
  const { shader, at, length } = cursor;
  shader.line(`if (${at} + 1u < ${length} && ${cursor.binAt(`${at} + 1u`)} == ${cursor.bin}) { return; }`);
  shader.store(stretches.kernel.target, cursor.addressIn(stretches.kernel.target, cursor.bin), cursor.valueAt(at));
  return cursor.finish();
}

function sumLevel(stretches: Stretches, { span, sums }: Level, lower: readonly Level[]): Launch {
  const cursor = new Cursor(stretches, span);
  const { shader, at, length } = cursor;
  const sum = cursor.sumUpTo(`min(${at} + ${span}u, ${length})`, lower);
  shader.store(sums, cursor.addressIn(sums, `${at} / ${span}u`), sum);
  return cursor.finish();
}

function addFromFirst(stretches: Stretches, levels: readonly Level[]): Launch {
  const { target } = stretches.kernel;
  const cursor = new Cursor(stretches, 1);
  const { shader, at } = cursor;
  shader.line(`if (${at} > 0u && ${cursor.binAt(`${at} - 1u`)} == ${cursor.bin}) { return; }`);
  const sum = cursor.sumUpTo(cursor.length, levels);
  const address = shader.let("address", cursor.addressIn(target, cursor.bin));
  shader.store(target, address, `${shader.load(target, address, "f32")} + ${sum}`);
  return cursor.finish();
}

/** A thread at every `span`-th place of each line's sorted order. It leaves if the index there is out of range. */
class Cursor {
  readonly shader = new Shader();
  readonly at: string;
  readonly bin: string;
  readonly length: string;
  readonly #stretches: Stretches;
  readonly #line: Position;
  readonly #threads: number;

  constructor(stretches: Stretches, span: number) {
    const { shader } = this;
    const { kernel, lines, axes } = stretches;
    this.#stretches = stretches;
    this.#threads = lines.count * ceilDiv(lines.length, span);
    const [step, lineIndex] = divide(shader, shader.globalThread(this.#threads), lines.count);
    this.#line = axes.locate(shader, lineIndex);
    this.length = shader.param(lines.length);
    this.at = shader.let("at", `${step} * ${span}u`);
    this.bin = shader.let("bin", this.binAt(this.at));
    shader.line(`if (${this.bin} >= ${shader.param(kernel.targetLength)}) { return; }`);
  }

  addressIn(access: Access, element: string): string {
    return this.#stretches.lines.address(this.shader, access, this.#line, element);
  }

  binAt(place: string): string {
    return `(${this.#read(this.#stretches.keys, place)} ^ 0x80000000u)`;
  }

  valueAt(place: string): string {
    return this.#read(this.#stretches.kernel.source, this.#read(this.#stretches.positions, place));
  }

  /** Adds up the rest of the stretch, in the longest strides that the levels allow. */
  sumUpTo(end: string, levels: readonly Level[]): string {
    const { shader } = this;
    const sum = shader.var("sum", "0f");
    const add = (bits: string, span: number): string => `${sum} += bitcast<f32>(${bits}); place += ${span}u;`;
    shader.block(`for (var place = ${this.at}; place < ${end} && ${this.binAt("place")} == ${this.bin};)`, () => {
      for (const { span, sums } of levels.toReversed()) {
        shader.line(`if (place % ${span}u == 0u) { ${add(this.#read(sums, `place / ${span}u`), span)} continue; }`);
      }
      shader.line(add(this.valueAt("place"), 1));
    });
    return sum;
  }

  finish(): Launch {
    return this.shader.finish(ceilDiv(this.#threads, THREADS));
  }

  #read(access: Access, element: string): string {
    return this.shader.load(access, this.addressIn(access, element));
  }
}

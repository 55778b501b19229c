import { withAccesses } from "./analysis.ts";
import type { Access, Kernel } from "./kernel.ts";

/**
 * A kernel that counts its buffers and numbers from 0, and which of a plan's they are. The calls of like layers have
 * the same kernel object, as do plans whose sizes differ elsewhere, so what is worked out for it can be kept.
 */
export interface Call<K extends Kernel = Kernel> {
  readonly kernel: K;
  readonly buffers: readonly number[];
  readonly numbers: readonly number[];
}

type Renumbering = (id: number) => number;

/** With `bufferFor`, the kernel's buffers stand for those. */
export function callOf(kernel: Kernel, bufferFor: Renumbering = (id) => id): Call {
  const [buffers, numbers] = [new Map<number, number>(), new Map<number, number>()];
  const placeIn = (places: Map<number, number>, id: number): number =>
    places.get(id) ?? places.set(id, places.size).size - 1;
  const own = renumbered(
    kernel,
    (id) => placeIn(buffers, bufferFor(id)),
    (position) => placeIn(numbers, position),
  );
  return { kernel: own, buffers: [...buffers.keys()], numbers: [...numbers.keys()] };
}

/** The kernel with the plan's own buffers and numbers. */
export function kernelOf({ kernel, buffers, numbers }: Call): Kernel {
  return renumbered(
    kernel,
    (id) => buffers[id],
    (position) => numbers[position],
  );
}

function renumbered(kernel: Kernel, buffer: Renumbering, number: Renumbering): Kernel {
  const move = <A extends { buffer: number }>(access: A): A => {
    const moved: A & Pick<Partial<Access>, "shift"> = Object.assign({}, access, { buffer: buffer(access.buffer) });
    return moved.shift === undefined ? moved : Object.assign(moved, { shift: number(moved.shift) });
  };
  const withNumbers = <Part extends object>(part: Part): Part => {
    const { numbers } = part as { numbers?: readonly number[] };
    return numbers?.length ? Object.assign({}, part, { numbers: numbers.map(number) }) : part;
  };
  const result = withAccesses(kernel, move, withNumbers);
  if (result.kind !== "attention") return result;
  const { scale, band, dropout } = result;
  return {
    ...result,
    scale: number(scale),
    band: band && [number(band[0]), number(band[1])],
    dropout: dropout && withNumbers(dropout),
  };
}

/** Remembers what `make` gives, for as long as the kernel lasts. */
export function oncePerKernel<R extends object | null>(make: (kernel: Kernel) => R): (kernel: Kernel) => R {
  const made = new WeakMap<Kernel, R>();
  return (kernel: Kernel): R => {
    const known = made.get(kernel);
    if (known !== undefined) return known;
    const result = make(kernel);
    made.set(kernel, result);
    return result;
  };
}

/** Of one program. It bounds the search where all differ, as the slices of a long sequence do. */
const MAX_COMPARED = 32;

/** Gives a function that returns an earlier kernel in place of one that equals it. */
export function sharingKernels(): (kernel: Kernel) => Kernel {
  const byProgram = new Map<string, Kernel[]>();
  return (kernel: Kernel): Kernel => {
    if (kernel.kind !== "loop" && kernel.kind !== "contract" && kernel.kind !== "attention") return kernel;
    const key = kernel.kind === "attention" ? "" : kernel.program.key;
    const known = byProgram.get(key) ?? [];
    const earlier = known.find((each) => areEqual(each, kernel));
    if (!earlier && known.push(kernel) > MAX_COMPARED) known.shift();
    byProgram.set(key, known);
    return earlier ?? kernel;
  };
}

/** Programs are told by their keys. */
function areEqual(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (!a || !b || typeof a !== "object" || typeof b !== "object") return false;
  if (Array.isArray(a) && Array.isArray(b)) {
    for (let i = 0; i < a.length; i++) if (a[i] !== b[i] && !areEqual(a[i], b[i])) return false;
    return a.length === b.length;
  }
  const [first, second] = [a, b] as Record<string, unknown>[];
  if (typeof first.key === "string") return first.key === second.key;
  for (const field in first) if (!areEqual(first[field], second[field])) return false;
  for (const field in second) if (second[field] !== undefined && first[field] === undefined) return false;
  return true;
}

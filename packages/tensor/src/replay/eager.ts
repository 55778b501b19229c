import { isPlainObject } from "@kindling/dispatch";
import { type Layout, Rerun, type Run, Storage, type Stream, sameLayout } from "@kindling/graph";
import { context, type Precision, within } from "../core/context.ts";
import type { DType } from "../core/dtype.ts";
import { isUnwatched, Slot } from "../core/memos.ts";
import { mapTensors } from "../core/structure.ts";
import { Tensor } from "../core/tensor.ts";
import { newTrace, onlyRecorded } from "../core/trace.ts";
import { withAdvice } from "../execution/buffered.ts";

/** Of calls that fall on one slot, only one has a memo. */
const SLOT_BITS = 9;

const slotsOf = new WeakMap<Stream, Slot<Memo>[]>();

/** All that an op can know of a tensor, and nothing that keeps its elements alive. */
class Likeness {
  readonly dtype: DType;
  readonly requiresGrad: boolean;
  readonly isView: boolean;
  readonly layout: Layout;
  readonly blank: Storage;

  constructor({ dtype, requiresGrad, isView, view: { storage, ...layout } }: Tensor) {
    this.dtype = dtype;
    this.requiresGrad = requiresGrad;
    this.isView = isView;
    this.layout = layout;
    this.blank = new Storage(storage.stream, storage.format, storage.length);
  }
}

interface Memo {
  readonly op: number;
  readonly gradEnabled: boolean;
  readonly precision: Precision;
  /** With a likeness for each tensor. */
  readonly args: readonly unknown[];
  readonly rerun: Rerun;
  readonly result: Likeness;
}

/**
 * Gives `call(args)` for the built-in op numbered `op`, outside `compile`. Most of a small op's time is JavaScript, so
 * where a like call gave one new tensor without a gradient, that call's plan runs again at once.
 */
export function eagerly(op: number, args: unknown[], call: (args: unknown[]) => unknown): unknown {
  const cell = args[0] instanceof Tensor ? args[0].cell : undefined;
  const first = cell?.edge?.node.active && context.gradEnabled ? undefined : cell?.view?.storage;
  if (!first || first.stream.inFlight || first.stream.observers.length > 0 || !isUnwatched()) return call(args);
  const { stream } = first;
  const second = args[1] instanceof Tensor ? args[1].cell.view?.storage : undefined;
  const slots = slotsOf.get(stream) ?? newSlots(stream);
  const sizes = Math.imul(first.length, 769) + Math.imul(second?.length ?? 0, 12289);
  const slot = slots[Math.imul(op + sizes, 0x9e3779b1) >>> (32 - SLOT_BITS)];

  const { memo } = slot;
  const sources: Storage[] = [];
  const isAlike = memo?.op === op && memo.gradEnabled === context.gradEnabled && memo.precision === context.precision;
  if (isAlike && matches(memo.args, args, sources) && memo.rerun.isCurrent) {
    slot.misses = 0;
    return repeat(memo, sources);
  }
  return slot.isDue() ? learn(slot, stream, op, args, call) : call(args);
}

function newSlots(stream: Stream): Slot<Memo>[] {
  const slots = Array.from({ length: 2 ** SLOT_BITS }, () => new Slot<Memo>());
  slotsOf.set(stream, slots);
  return slots;
}

/** Adds the storages of the tensors in `value` to `sources`. No two may be the same, as that would change the plan. */
function matches(pattern: unknown, value: unknown, sources: Storage[]): boolean {
  if (typeof pattern !== "object" || pattern === null) return Object.is(pattern, value);
  if (pattern instanceof Likeness) {
    if (!(value instanceof Tensor) || value.dtype !== pattern.dtype || value.isView !== pattern.isView) return false;
    const { view } = value.cell;
    if (!view?.storage.isLike(pattern.blank) || !sameLayout(view, pattern.layout)) return false;
    for (let i = 0; i < sources.length; i++) if (sources[i] === view.storage) return false;
    sources.push(view.storage);
    return value.requiresGrad === pattern.requiresGrad;
  }
  if (!Array.isArray(pattern)) {
    return isPlainObject(value) && matches(Object.entries(pattern), Object.entries(value), sources);
  }
  if (!Array.isArray(value) || value.length !== pattern.length) return false;
  for (let i = 0; i < pattern.length; i++) if (!matches(pattern[i], value[i], sources)) return false;
  return true;
}

function repeat({ rerun, result: { blank, layout, dtype, isView } }: Memo, sources: Storage[]): Tensor {
  const storage = new Storage(blank.stream, blank.format, blank.length);
  try {
    rerun.again(sources, storage);
  } catch (error) {
    throw withAdvice(error);
  }
  const handle = Tensor.of({ storage, shape: layout.shape, strides: layout.strides, offset: layout.offset }, dtype);
  handle.isView = isView;
  return handle;
}

/** Calls the op, and gives the slot a memo if that can do all that the op did. */
function learn(
  slot: Slot<Memo>,
  stream: Stream,
  op: number,
  args: unknown[],
  call: (args: unknown[]) => unknown,
): unknown {
  const [given, rest]: [Tensor[], unknown[]] = [[], []];
  // An op may hold on to a list, which the caller is free to change.
  const copies = mapTensors(args, (tensor) => given[given.push(tensor) - 1], rest);
  const sources = given.flatMap(({ cell }) => cell.view?.storage ?? []);
  const hasObjects = rest.some(
    (item) => item instanceof Object && item !== Tensor && item !== Array && item !== Object,
  );
  if (hasObjects || new Set(sources).size < given.length) return call(args);

  const [reruns, trace] = [[] as (Rerun | null)[], newTrace()];
  stream.observers.push((run: Run) => reruns.push(Rerun.of(stream, run, sources)));
  let result: unknown;
  try {
    result = within("trace", trace, () => call(copies));
  } finally {
    stream.observers.pop();
  }
  const [rerun] = reruns;
  if (!rerun || reruns.length > 1 || !(result instanceof Tensor) || result.cell.edge) return result;
  const cells = [...given, result].map(({ cell }) => cell);
  if (sources.includes(result.view.storage) || trace.writes.size > 0 || !onlyRecorded(trace, cells)) return result;
  const { gradEnabled, precision } = context;
  const pattern = mapTensors(copies, (tensor) => new Likeness(tensor));
  slot.memo = { op, gradEnabled, precision, args: pattern, rerun, result: new Likeness(result) };
  return result;
}

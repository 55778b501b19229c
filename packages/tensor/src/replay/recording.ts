import {
  type DataNumber,
  describeOrigin,
  type Node,
  type Operand,
  Script,
  type Storage,
  sameLayout,
  type View,
} from "@kindling/graph";
import type { Cell } from "../core/cell.ts";
import { within } from "../core/context.ts";
import { streams } from "../core/devices.ts";
import { willChange } from "../core/journal.ts";
import { runInScope } from "../core/scope.ts";
import { mapTensors, sameItems } from "../core/structure.ts";
import { Tensor } from "../core/tensor.ts";
import { newTrace, type Supply, settingsVersion, type Trace } from "../core/trace.ts";
import { observeRuns } from "../execution/inspect.ts";
import { viewOf } from "../primitives/copy.ts";

interface Piece {
  readonly start: number;
  readonly data: Float32Array | Int32Array;
}

/** One call of a function: the ops that it recorded, the cells that they start from, and those that they end in. */
export class Recording<R> {
  readonly result: R;
  /** What the function did that `play` cannot do again, if anything. */
  readonly obstacle: string | undefined;
  readonly trace: Pick<Trace, "isOneOff" | "hasHooks">;
  readonly #settings = settingsVersion();
  readonly #script: Script;
  readonly #supplies: readonly Supply[];
  readonly #uploads = new Map<Storage, Piece[]>();
  /** The arguments' views, and then those of `#cells`. */
  readonly #sources: (View | null)[];
  readonly #cells: Cell[];
  readonly #changes: { readonly cell: Cell; readonly view: View | null; readonly succeeds: Storage | null }[];
  readonly #results: View[] = [];
  readonly #resultRest: unknown[] = [];

  /** Calls `fn`, which has the handles `args` to itself, while ops are being buffered. */
  constructor(args: readonly Tensor[], fn: () => R) {
    const trace = newTrace();
    const argViews = args.map(({ view }) => view);
    const starts = streams.map((stream) => ({ stream, first: stream.buffered }));
    let [hasRun, needsBackward] = [false, false];
    const detach = (tensor: Tensor): Tensor => {
      needsBackward ||= tensor.requiresGrad;
      this.#results.push(tensor.view);
      return viewOf(tensor);
    };
    const onWrite = (storage: Storage, start: number, data: Piece["data"]): void => {
      this.#uploads.set(storage, [...(this.#uploads.get(storage) ?? []), { start, data: data.slice() }]);
    };
    for (const { stream } of starts) stream.onWrite = onWrite;
    const stop = observeRuns(() => (hasRun = true));
    try {
      this.result = runInScope("replay", () =>
        within("trace", trace, () => mapTensors(fn(), detach, this.#resultRest)),
      );
    } finally {
      stop();
      for (const { stream } of starts) stream.onWrite = undefined;
    }

    const used = starts.filter(({ stream, first }) => stream.buffered > first);
    const { stream, first } = used[0] ?? starts[0];
    const lasts = (cell: Cell): boolean =>
      !cell.isReleased && !trace.disposed.has(cell) && !args.some((arg) => arg.cell === cell);
    const reads = [...trace.reads].filter(([cell]) => lasts(cell));
    this.#supplies = trace.supplies;
    this.trace = { isOneOff: trace.isOneOff, hasHooks: trace.hasHooks };
    this.#cells = reads.map(([cell]) => cell);
    this.#sources = [...argViews, ...reads.map(([, view]) => view)];
    this.#changes = [...trace.writes]
      .filter(lasts)
      .map((cell) => ({ cell, view: cell.view, succeeds: cell.view?.storage.replaces ?? null }));
    this.#script = new Script(stream, first, {
      sources: this.#sources,
      uploads: [...this.#uploads.keys()],
      results: [...this.#changes.map(({ view }) => view), ...this.#results],
      parts: trace.supplies.flatMap(({ parts }) => parts),
    });

    const { nodes, isClosed } = this.#script;
    const hasBackward = nodes[0]?.phase !== nodes.at(-1)?.phase;
    const obstacles: [boolean, string][] = [
      [hasRun, "reads a tensor"],
      [used.length > 1, "uses more than one device"],
      [
        trace.changesHost || this.#settings !== settingsVersion(),
        "changes state on the host, as a scheduler, a metric or train() does",
      ],
      [!isClosed, "reads or keeps a tensor that it does not return"],
      [needsBackward && !hasBackward, "returns a tensor that requires a gradient, where noGrad would not"],
    ];
    this.obstacle = obstacles.find(([applies]) => applies)?.[1];
  }

  /** The storages that a call with `args` starts from, unless that call would record something else. */
  bind(args: readonly Tensor[]): Storage[] | null {
    if (this.#settings !== settingsVersion()) return null;
    const views: (View | null)[] = args.map(({ view }) => view);
    return this.#script.bind(views.concat(this.#cells.map(({ view }) => view)));
  }

  play(storages: Storage[]): R {
    const script = this.#script;
    const parts = this.#supplies.flatMap(({ make }) => make());
    const uploaded: Storage[] = [];
    let views: (View | null)[];
    try {
      for (const [old, pieces] of this.#uploads) {
        const storage = old.stream.allocate(old.length, old.format);
        uploaded.push(storage);
        for (const { start, data } of pieces) old.stream.write(storage, start, data);
        storages[script.slots.get(old) as number] = storage;
      }
      views = script.play(storages, parts);
    } finally {
      // So the flush frees them. Any sooner, the inputs would be in another order, and need a plan of their own.
      for (const storage of uploaded) storage.stream.adopt(storage);
    }
    let next = 0;
    for (const { cell, succeeds } of this.#changes) {
      const view = views[next++];
      willChange(cell);
      view?.storage.stream.residents.keep(view.storage);
      if (succeeds) view?.storage.succeed(storages[script.slots.get(succeeds) as number]);
      cell.rebind(view);
    }
    return mapTensors(this.result, ({ dtype }) => Tensor.of(views[next++] as View, dtype));
  }

  /** What it recorded and under which settings, in numbers alone, so that keeping them keeps nothing else alive. */
  get fingerprint(): ArrayLike<number>[] {
    const uploads = [...this.#uploads.values()].flatMap((pieces) => pieces.map(({ data }) => data));
    return [[this.#settings], this.#script.words, this.#script.numbers, ...uploads];
  }

  /** Names the first thing that `later` did otherwise. */
  differenceFrom(later: Recording<R>): string | undefined {
    const [was, is] = [this.#names(), later.#names()];
    const same = (a: Operand | null, b: Operand | null | undefined): boolean => {
      if (!a || !b) return a === b;
      if (was.get(a.storage ?? a) !== is.get(b.storage ?? b)) return false;
      if ("shape" in a) return "shape" in b && sameLayout(a, b);
      return was.has(a) || Object.is(a.value, (b as DataNumber).value);
    };
    const sameAll = (a: readonly (Operand | null)[], b: typeof a): boolean =>
      a.length === b.length && a.every((each, i) => same(each, b[i]));
    const text = ({ operation }: Node, names: typeof was): string =>
      JSON.stringify(operation, (_, value) => names.get(value) ?? value?.id ?? value);
    const sameNode = (a: Node | undefined, b: Node): boolean =>
      a !== undefined &&
      (a.operation === b.operation || text(a, was) === text(b, is)) &&
      same(a.output, b.output) &&
      sameAll(a.operands, b.operands);

    const { nodes } = this.#script;
    const node = later.#script.nodes.find((each, i) => !sameNode(nodes[i], each));
    if (node) return `what it gave to ${describeOrigin(node.origin)}`;
    const [before, after] = [this, later].map((each) => ({
      views: [...each.#changes.map(({ view }) => view), ...each.#results],
      rest: [each.#script.nodes.length, ...each.#changes.map(({ cell }) => cell), ...each.#resultRest, ...each.#cells],
    }));
    const isSame = sameAll(before.views, after.views) && sameItems(before.rest, after.rest);
    return isSame ? undefined : "what it returned or assigned";
  }

  /** What to compare in place of storages and supplied parts: their place in the recording, or an upload's elements. */
  #names(): Map<unknown, number | string> {
    const { nodes } = this.#script;
    const names = new Map<unknown, number | string>();
    for (const storage of new Set(storagesOf(this.#sources))) names.set(storage, names.size);
    for (const { output } of nodes) names.set(output.storage, names.size);
    for (const [storage, pieces] of this.#uploads) names.set(storage, pieces.map(({ data }) => data).join());
    for (const { parts } of this.#supplies) for (const part of parts) names.set(part, "afresh");
    return names;
  }
}

function storagesOf(views: readonly (View | null)[]): Storage[] {
  return views.flatMap((view) => view?.storage ?? []);
}

import {
  type DataNumber,
  describeOrigin,
  type Layout,
  type Node,
  type Operand,
  type Part,
  Script,
  type Storage,
  sameNumbers,
  type View,
} from "@kindling/graph";
import type { Cell } from "../core/cell.ts";
import { within } from "../core/context.ts";
import { streams } from "../core/devices.ts";
import { willChange } from "../core/journal.ts";
import { runInScope } from "../core/scope.ts";
import { mapTensors, sameItems } from "../core/structure.ts";
import { Tensor } from "../core/tensor.ts";
import { type Supply, settingsVersion, type Trace } from "../core/trace.ts";
import { observeRuns } from "../execution/inspect.ts";
import { viewOf } from "../primitives/copy.ts";

/** One call of a function: the ops that it recorded, the cells that they start from, and those that they end in. */
export class Recording<R> {
  readonly result: R;
  /** What the function did that `play` cannot do again, if anything. */
  readonly obstacle: string | undefined;
  readonly trace: Pick<Trace, "isOneOff" | "hasHooks">;
  readonly #settings = settingsVersion();
  readonly #script: Script;
  readonly #supplies: readonly Supply[];
  /** The arguments' views, and then those of `#cells`. */
  readonly #sources: (View | null)[];
  readonly #cells: Cell[];
  readonly #changes: { readonly cell: Cell; readonly view: View | null; readonly succeeds: Storage | null }[];
  readonly #results: View[] = [];
  readonly #resultRest: unknown[] = [];

  /** Calls `fn`, which has the handles `args` to itself, while ops are being buffered. */
  constructor(args: readonly Tensor[], fn: () => R) {
    const trace: Trace = {
      reads: new Map(),
      writes: new Set(),
      supplies: [],
      changesHost: false,
      isOneOff: false,
      hasHooks: false,
    };
    const argViews = args.map(({ view }) => view);
    const scripts = streams.map((stream) => new Script(stream));
    let [hasRun, needsBackward] = [false, false];
    const detach = (tensor: Tensor): Tensor => {
      needsBackward ||= tensor.requiresGrad;
      this.#results.push(tensor.view);
      return viewOf(tensor);
    };
    const stop = observeRuns(() => (hasRun = true));
    try {
      this.result = runInScope("replay", () =>
        within("trace", trace, () => mapTensors(fn(), detach, this.#resultRest)),
      );
    } finally {
      stop();
      for (const script of scripts) script.end();
    }

    const used = scripts.filter(({ nodes }) => nodes.length > 0);
    const script = used[0] ?? scripts[0];
    const lasts = (cell: Cell): boolean => !cell.isReleased && !args.some((arg) => arg.cell === cell);
    const reads = [...trace.reads].filter(([cell]) => lasts(cell));
    this.#script = script;
    this.#supplies = trace.supplies;
    this.trace = { isOneOff: trace.isOneOff, hasHooks: trace.hasHooks };
    this.#cells = reads.map(([cell]) => cell);
    this.#sources = [...argViews, ...reads.map(([, view]) => view)];
    this.#changes = [...trace.writes]
      .filter(lasts)
      .map((cell) => ({ cell, view: cell.view, succeeds: cell.view?.storage.replaces ?? null }));

    const kept = [...this.#results, ...this.#changes.map(({ view }) => view)];
    const obstacles: [boolean, string][] = [
      [hasRun, "reads a tensor"],
      [used.length > 1, "uses more than one device"],
      [
        trace.changesHost || this.#settings !== settingsVersion(),
        "changes state on the host, as a scheduler, a metric or train() does",
      ],
      [!script.hasOnly(storagesOf(this.#sources), storagesOf(kept)), "reads or keeps a tensor that it does not return"],
      [needsBackward && !script.hasBackward, "returns a tensor that requires a gradient, where noGrad would not"],
    ];
    this.obstacle = obstacles.find(([applies]) => applies)?.[1];
  }

  /** What each recorded storage stands for in a call with `args`, unless that call would record something else. */
  bind(args: readonly Tensor[]): Map<Storage, Storage> | null {
    if (this.#settings !== settingsVersion()) return null;
    const bound = new Map<Storage, Storage>();
    for (let i = 0; i < this.#sources.length; i++) {
      const [was, is] = [this.#sources[i], i < args.length ? args[i].view : this.#cells[i - args.length].view];
      if (!was || !is ? was !== is : !areAlike(was, is) || (bound.get(was.storage) ?? is.storage) !== is.storage) {
        return null;
      }
      if (was && is) bound.set(was.storage, is.storage);
    }
    return new Set(bound.values()).size === bound.size ? bound : null;
  }

  play(bound: Map<Storage, Storage>): R {
    const fresh = new Map<Part, Part>();
    for (const { make, parts } of this.#supplies) for (const [i, part] of make().entries()) fresh.set(parts[i], part);
    const storageFor = this.#script.play(bound, fresh);
    const viewFor = ({ storage, shape, strides, offset }: View): View => ({
      storage: storageFor(storage),
      shape,
      strides,
      offset,
    });
    for (const { cell, view, succeeds } of this.#changes) {
      const next = view && viewFor(view);
      willChange(cell);
      next?.storage.stream.residents.keep(next.storage);
      if (succeeds) next?.storage.succeed(storageFor(succeeds));
      cell.rebind(next);
    }
    const results = this.#results.values();
    return mapTensors(this.result, ({ dtype }) => Tensor.of(viewFor(results.next().value as View), dtype));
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
    const { nodes, uploads } = this.#script;
    const names = new Map<unknown, number | string>();
    for (const storage of new Set(storagesOf(this.#sources))) names.set(storage, names.size);
    for (const { output } of nodes) names.set(output.storage, names.size);
    for (const [storage, pieces] of uploads) names.set(storage, pieces.map(({ data }) => data).join());
    for (const { parts } of this.#supplies) for (const part of parts) names.set(part, "afresh");
    return names;
  }
}

function storagesOf(views: readonly (View | null)[]): Storage[] {
  return views.flatMap((view) => view?.storage ?? []);
}

function areAlike(a: View, b: View): boolean {
  const [first, second] = [a.storage, b.storage];
  return (
    first.stream === second.stream &&
    first.format === second.format &&
    first.length === second.length &&
    sameLayout(a, b)
  );
}

function sameLayout(a: Layout, b: Layout): boolean {
  return a.offset === b.offset && sameNumbers(a.shape, b.shape) && sameNumbers(a.strides, b.strides);
}

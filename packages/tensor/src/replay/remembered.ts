import { isPlainObject } from "@kindling/dispatch";
import { type DataNumber, Script, type Storage, type Stream, type View } from "@kindling/graph";
import { setValue } from "../autograd/assign.ts";
import type { Edge, GraphNode } from "../autograd/node.ts";
import { type Call, OpNode, type Saved } from "../autograd/op-node.ts";
import { context, within } from "../core/context.ts";
import type { DType } from "../core/dtype.ts";
import { Slot, usableMemos } from "../core/memos.ts";
import { runInScope } from "../core/scope.ts";
import { mapTensors, sameItems } from "../core/structure.ts";
import { Tensor } from "../core/tensor.ts";
import { newTrace, onlyRecorded } from "../core/trace.ts";

/** Enough for a list in the options. */
const DEEPEST_ARGUMENT = 3;

/**
 * Gives `call(args)`, which must follow from `key`, `args` and `numbers` alone. Where the running compiled function
 * made a like call in earlier steps, it repeats what that did, with the present values of the tensors and `numbers`.
 */
export function remembered<R>(
  key: unknown,
  args: unknown[],
  call: (args: unknown[]) => R,
  numbers?: readonly DataNumber[],
): R {
  const memos = usableMemos();
  const slot = memos?.next<Memo<R>>();
  // Always in a scope, as a memo keeps no temporaries either, and what is kept decides the plan.
  if (!memos || !slot) return runInScope("op", () => call(args));

  const given: Given = { form: [key, context.layer, context.gradEnabled, context.precision], tensors: [], views: [] };
  const isPlain = describe(args, given, DEEPEST_ARGUMENT);
  const { memo } = slot;
  const storages = isPlain && memo && sameItems(memo.form, given.form) && memo.script.bind(given.views);
  if (storages) {
    slot.misses = 0;
    return repeat(memo, given.tensors, storages, numbers);
  }

  memos.isPaused = true;
  try {
    const stream = isPlain && given.views[0]?.storage.stream;
    if (!stream || !slot.isDue()) return runInScope("op", () => call(args));
    // An op may hold on to a list, which the caller is free to change.
    const copies = mapTensors(args, (tensor) => tensor);
    return learn(slot, stream, given, () => call(copies), numbers);
  } finally {
    memos.isPaused = false;
  }
}

/** A call's arguments: its tensors, their views, and all else that an op can know of them. */
interface Given {
  readonly form: unknown[];
  readonly tensors: Tensor[];
  readonly views: (View | null)[];
}

/** False for arguments that cannot be compared. */
function describe(values: readonly unknown[], given: Given, depth: number): boolean {
  const { form } = given;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (value === null || (typeof value !== "object" && typeof value !== "function")) form.push(value);
    else if (value instanceof Tensor) {
      const { view, edge } = value.cell;
      given.tensors.push(value);
      given.views.push(view);
      form.push(Tensor, value.dtype, value.isView, edge?.node.active ? edge.node.constructor : null);
    } else {
      const inner = Array.isArray(value) ? value : isPlainObject(value) && Object.values(value);
      if (!inner || depth === 0) return false;
      if (inner === value) form.push(Array, inner.length);
      else form.push(Object, inner.length, ...Object.keys(value));
      if (!describe(inner, given, depth - 1)) return false;
    }
  }
  return true;
}

/**
 * What a call did. It names an edge by its place in a list of null, the arguments' edges, and each output of its
 * nodes. The script's results are the values that the nodes saved, those assigned, and those returned.
 */
interface Memo<R> {
  readonly form: readonly unknown[];
  readonly script: Script;
  readonly nodes: readonly {
    readonly call: Call;
    readonly inputs: readonly number[];
    /** A `source` below 0 is the complement of an edge's place. */
    readonly saved: readonly ({ readonly dtype: DType; readonly source: number | null } | null)[];
  }[];
  /** Places among the tensors. */
  readonly assigned: readonly number[];
  /** It has disposed handles in place of those that were returned. */
  readonly result: R;
  readonly resultEdges: readonly number[];
}

function repeat<R>(memo: Memo<R>, tensors: Tensor[], storages: Storage[], numbers?: readonly DataNumber[]): R {
  const { nodes, assigned, result, resultEdges } = memo;
  const views = memo.script.play(storages, numbers) as View[];
  let next = 0;
  const edges: (Edge | null)[] = [null];
  for (let i = 0; i < tensors.length; i++) edges.push(tensors[i].cell.edge);
  for (let i = 0; i < nodes.length; i++) {
    const { call, inputs, saved } = nodes[i];
    const values = saved.map((value): Saved | null => {
      if (!value) return null;
      const { dtype, source } = value;
      return { view: views[next++], dtype, source: source !== null && source < 0 ? edges[~source] : source };
    });
    const node = new OpNode(
      inputs.map((place) => edges[place]),
      call,
      values,
    );
    for (let index = 0; index < call.outputs.length; index++) edges.push({ node, index });
  }
  for (let i = 0; i < assigned.length; i++) setValue(tensors[assigned[i]], views[next++]);
  const first = next;
  const handleLike = ({ dtype, isView }: Tensor): Tensor => {
    const handle = Tensor.of(views[next], dtype);
    handle.isView = isView;
    handle.cell.connect(edges[resultEdges[next++ - first]]);
    return handle;
  };
  return result instanceof Tensor ? (handleLike(result) as R) : mapTensors(result, handleLike);
}

/** Calls `fn`, and gives the slot a memo if that can do all that `fn` did. */
function learn<R>(
  slot: Slot<Memo<R>>,
  stream: Stream,
  { form, tensors, views: sources }: Given,
  fn: () => R,
  parts?: readonly DataNumber[],
): R {
  const [first, trace] = [stream.buffered, newTrace()];
  const returned = runInScope("op", () => within("trace", trace, fn));

  const [handles, rest]: [Tensor[], unknown[]] = [[], []];
  const standIn = (tensor: Tensor): Tensor => {
    const disposed = Tensor.owned(tensor.view, tensor.dtype);
    disposed.isView = tensor.isView;
    disposed.dispose();
    handles.push(tensor);
    return disposed;
  };
  const result = mapTensors(returned, standIn, rest);
  const cells = [...tensors, ...handles].map(({ cell }) => cell);
  const givenEdges = tensors.map(({ cell, requiresGrad }) => (requiresGrad ? cell.edge : null));
  // With an argument given twice, it would not be known which of two a later call means.
  const distinct = [...cells, ...givenEdges.filter(Boolean)];
  const hasObjects = rest.some((item) => typeof item === "object" && item !== null);
  if (hasObjects || new Set(distinct).size < distinct.length || !onlyRecorded(trace, cells)) return returned;

  const found = new Set<GraphNode>();
  const reach = (edge: Edge | null): unknown => edge && !givenEdges.includes(edge) && found.add(edge.node);
  for (const { cell } of handles) reach(cell.edge);
  for (const { inputs } of found) inputs.forEach(reach);
  const nodes = [...found].sort((a, b) => a.sequence - b.sequence);
  if (!nodes.every(isPlainNode)) return returned;

  const owners = nodes.flatMap((node) => node.call.outputs.map((): GraphNode => node));
  const placeOf = (edge: Edge | null): number =>
    edge ? givenEdges.indexOf(edge) + 1 || 1 + tensors.length + owners.indexOf(edge.node) + edge.index : 0;
  const assigned = tensors.flatMap(({ cell }, i) => (trace.writes.has(cell) ? i : []));
  const results = [
    ...nodes.flatMap(({ saved }) => saved.flatMap((value) => value?.view ?? [])),
    ...[...assigned.map((i) => tensors[i]), ...handles].map(({ view }) => view),
  ];
  const script = new Script(stream, first, { sources, results, parts });
  if (!script.isClosed) return returned;
  for (const { call } of nodes) call.slot = new Slot();
  slot.memo = {
    form,
    script,
    nodes: nodes.map(({ call, inputs, saved }) => ({
      call,
      inputs: inputs.map(placeOf),
      saved: saved.map((value) => {
        const source = value?.source ?? null;
        return (
          value && { dtype: value.dtype, source: source && typeof source === "object" ? ~placeOf(source) : source }
        );
      }),
    })),
    assigned,
    result,
    resultEdges: handles.map(({ cell }) => placeOf(cell.edge)),
  };
  return returned;
}

function isPlainNode(node: GraphNode): node is OpNode & { saved: object } {
  return node.constructor === OpNode && (node as OpNode).saved !== null;
}
